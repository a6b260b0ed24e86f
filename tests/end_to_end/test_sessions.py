"""Spikes, trials and structs as pynwb and SciPy store them, against the same binned by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from views import estimate

FIXTURES = Path(__file__).parents[1] / "fixtures"
NWB, MAT, KNOWN = FIXTURES / "session.nwb", FIXTURES / "session.mat", np.load(FIXTURES / "session.npz")
TINY = {"kz": 4, "width": 8, "head_width": 8, "epochs": 1}
EDGES = [
    start + 0.1 * np.arange((stop - start) // 0.1 + 1)
    for start, stop in zip(KNOWN["starts"], KNOWN["stops"], strict=True)
]


def counted(all_edges):
    return np.vstack(
        [np.transpose([np.histogram(KNOWN[f"unit_{i}"], edges)[0] for i in range(6)]) for edges in all_edges]
    )


def check_same(stored, by_hand, keys=("samples", "features"), **options):
    found, wanted = estimate(*stored, set=TINY, **options), estimate(*by_hand, set=TINY)
    assert [found[key] for key in keys] == [wanted[key] for key in keys]
    assert found.cca["correlations"] == pytest.approx(wanted.cca["correlations"], abs=1e-5)
    return found


def test_units_are_counted_within_unequal_trials():
    counts, areas = counted(EDGES), [f"{NWB}:units:location=V1", f"{NWB}:units:5-6"]
    found = check_same(areas, [counts[:, :4], counts[:, 4:]], bin=0.1)
    assert [column["column"] for column in found.importance_y] == ["unit 4", "unit 5"]
    assert estimate(*areas, bin=0.1, lag=2, set=TINY).samples == len(counts) - 2 * 30


def test_a_whole_session_is_binned_from_zero():
    last = max(KNOWN[f"unit_{i}"][-1] for i in range(6))
    counts = counted([0.25 * np.arange(last // 0.25 + 2)])
    by_hand, keys = [counts[:, :3], counts[:, 3:]], ("samples", "mi_test_bits")
    check_same([f"{NWB}:units:1-3", f"{NWB}:units:4-6"], by_hand, keys, bin=0.25, ignore_trials=True)
    check_same([f"{MAT}:units:1-3", f"{MAT}:units:4-6"], by_hand, keys, bin=0.25)


def test_series_at_other_rates_are_aligned_to_the_bins():
    starts, times = np.concatenate([edges[:-1] for edges in EDGES]), KNOWN["pupil_times"]
    clock = 0.001 + np.arange(len(KNOWN["speed"])) / 40
    speed = [KNOWN["speed"][(clock >= start) & (clock < start + 0.1)].mean(axis=0) for start in starts]
    check_same([f"{NWB}:units", f"{NWB}:acquisition/speed"], [counted(EDGES), speed], bin=0.1)
    following = times[np.searchsorted(times, starts)]
    pupil = np.interp(np.where(following < starts + 0.1, following, starts + 0.05), times, np.sin(times))
    check_same([f"{NWB}:units", f"{NWB}:acquisition/pupil"], [counted(EDGES), pupil], bin=0.1)


def test_a_column_of_the_trials_table_gives_labels():
    choices = np.concatenate([[trial % 3 > 0] * (len(edges) - 1) for trial, edges in enumerate(EDGES)])
    check_same(
        [f"{NWB}:units", f"{NWB}:intervals/trials/choice"],
        [counted(EDGES), np.eye(2)[1 * choices]],
        bin=0.1,
        labels=True,
    )


@pytest.mark.parametrize("name", ["data.counts", "data.inner.sparse", "data.cells", "structs.counts", "turned"])
def test_matlab_structs_cells_and_sparse_matrices(name):
    y = KNOWN["counts"] + np.random.default_rng(0).normal(size=(240, 3))
    check_same([f"{MAT}:{name}", y], [KNOWN["counts"], y], transpose="x" if name == "turned" else None)


def test_columns_by_pattern_and_by_number(tmp_path):
    values = np.random.default_rng(1).normal(size=(150, 5))
    pd.DataFrame(values, columns=["V1_a", "V2_a", "V1_b", "V2_b", "V2_c"]).to_csv(tmp_path / "all.csv", index=False)
    np.save(tmp_path / "all.npy", np.asfortranarray(values))
    check_same([f"{tmp_path}/all.csv:V1_*", f"{tmp_path}/all.npy:2,4-5"], [values[:, [0, 2]], values[:, [1, 3, 4]]])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (f"{NWB}:units", {}, "pass --bin SECONDS"),
        (f"{NWB}:units", {"bin": 1.0}, "holds no whole bin"),
        (f"{NWB}:units:location=V3", {"bin": 0.1}, "no unit has location=V3"),
        (f"{NWB}:units:7", {"bin": 0.1}, "give numbers from 1 to 6"),
        (f"{MAT}:data", {}, "one of its fields: counts, inner"),
        (f"{MAT}:data.conts", {}, "did you mean 'counts'"),
        (f"{MAT}:data.cells{{17}}", {}, "from 1 to 16"),
        (f"{MAT}:data.note", {}, "that is text"),
        (f"{MAT}:turned", {}, "--transpose"),
    ],
)
def test_a_wrong_name_gets_its_remedy(name, options, message):
    with pytest.raises(ValueError, match=message):
        estimate(name, views="halves", **options)
