"""Spikes and signals as pynwb, MATLAB, tables and lists hold them, against the same binned by hand."""

import datetime
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pynwb
import pytest
import scipy.io
import scipy.sparse
from conftest import answer, infodim
from views import QUICK, estimate, says

from infodim import load
from infodim.readers import BadInput, Request, matlab, nwb

TINY = {"kz": 4, "width": 8, "head_width": 8, "epochs": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def poisson_units(count, start, stop, seed=0, rate=30):
    random = np.random.default_rng(seed)
    return [np.sort(random.uniform(start, stop, random.poisson(rate * (stop - start)))) for _ in range(count)]


def counted(units, *all_edges):
    return np.vstack([np.transpose([np.histogram(times, edges)[0] for times in units]) for edges in all_edges])


def session(units=(), trials=(), series=(), **columns):
    """The first half of the units lie in V1, and the rest in V2."""
    made = pynwb.NWBFile("synthetic", "test", datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC))
    if len(units):
        made.add_unit_column("area", "The area.")
    for unit, times in enumerate(units):
        own = {name: values[unit] for name, values in columns.items()}
        made.add_unit(spike_times=times, area="V1" if 2 * unit < len(units) else "V2", **own)
    if len(trials):
        made.add_trial_column("choice", "The side.")
    for trial, (start, stop) in enumerate(trials):
        made.add_trial(start_time=float(start), stop_time=float(stop), choice="left" if trial % 3 else "right")
    for name, fields in dict(series).items():
        made.add_acquisition(pynwb.TimeSeries(name=name, unit="m", **fields))
    return made


def write(made):
    with pynwb.NWBHDF5IO("s.nwb", "w") as file:
        file.write(made, cache_spec=False)


def cells(*rows):
    found = np.empty((len(rows), len(rows[0])), object)
    for place in np.ndindex(found.shape):
        found[place] = rows[place[0]][place[1]]
    return found


def read(name, bin=0.0, time_from=-np.inf, time_to=np.inf, ignore_trials=False, transposed=False):
    """What the program gets from the reader."""
    path, _, part = name.partition(":")
    reader = nwb if path.endswith(".nwb") else matlab
    return reader.read(Request(Path(path), part, bin, time_from, time_to, ignore_trials, transposed, 1e9))


def check_same(stored, by_hand, **options):
    found, wanted = (
        estimate(*views, set=TINY, embed=False, **own) for views, own in ((stored, options), (by_hand, {}))
    )
    assert (found.samples, found.features) == (wanted.samples, wanted.features)
    assert found.cca["correlations"] == pytest.approx(wanted.cca["correlations"], abs=1e-5)
    return found


def test_units_are_counted_within_unequal_trials_whose_table_gives_labels():
    units, trials = poisson_units(6, 0, 20), [(1 + 2 * trial, 1.85 + 2 * trial + trial % 2 / 2) for trial in range(8)]
    edges = [np.arange(start, stop, 0.1) for start, stop in trials]
    write(session(units, trials))
    counts, areas = counted(units, *edges), ["s.nwb:units:area=V1", "s.nwb:units:5-6"]
    assert says(
        check_same(areas, [counts[:, :3], counts[:, 4:]], bin=0.1), "spikes, which is most of them, lie outside"
    )
    assert estimate(*areas, bin=0.1, lag=2, set=TINY).samples == len(counts) - 2 * 8
    choices = np.concatenate([[trial % 3 > 0] * (len(own) - 1) for trial, own in enumerate(edges)])
    check_same(["s.nwb:units", "s.nwb:intervals/trials/choice"], [counts, np.eye(2)[1 * choices]], bin=0.1, labels=True)
    whole = read("s.nwb:units:area=V2:unit 4", 0.25, ignore_trials=True)
    assert np.array_equal(whole["values"], counted(units[4:5], np.arange(81) / 4))
    assert whole["column_labels"] == ["'unit 4'"]


def save_as(kind, *views):
    """Names or lists for these views, each of which has the times of some units."""
    if kind == "nwb":
        write(session(views[0] + views[1]))
        return ["s.nwb:units:area=V1", "s.nwb:units:area=V2"]
    if kind == "mat":
        scipy.io.savemat("s.mat", {"a": cells(views[0]), "b": cells(views[1]).T})
        return ["s.mat:a", "s.mat:b"]
    rows = [[(f"n{unit}", time) for unit, times in enumerate(view) for time in times] for view in views]
    tables = [pd.DataFrame(own, columns=["unit", "time"]).sample(frac=1, random_state=0) for own in rows]
    tables[0].to_csv("a.csv", sep=";", decimal=",", header=["Unit", "Time (s)"])
    return ["a.csv", tables[1]] if kind == "table" else views


@pytest.mark.parametrize("kind", ["nwb", "mat", "table", "lists"])
def test_spikes_on_the_edges_of_a_late_clock_fall_in_the_bins_that_begin_there(kind):
    """Y repeats X three ticks later, so it also begins and ends at other times."""
    fires = np.random.default_rng(0).random(90) < 0.4
    fires[[0, -1]] = True
    ticks = 1_700_000_000_000 + np.flatnonzero(fires)
    found = estimate(*save_as(kind, [ticks / 1000], [(ticks + 3) / 1000]), bin=0.001, lag=3, set=TINY)
    assert found.samples == (90 if kind == "nwb" else 87)
    assert found.cca["correlations"] == pytest.approx([1])
    assert says(found, "begin with the recording, at 1700000000 s")


@pytest.mark.parametrize("kind", ["nwb", "table"])
def test_a_range_of_time_can_be_chosen(kind):
    units = poisson_units(4, -10, 10)
    counts = counted(units, -2.25 + np.arange(71) / 10)
    views = save_as(kind, units[:2], units[2:])
    check_same(views, [counts[:, :2], counts[:, 2:]], bin=0.1, time_from=-2.25, time_to=4.8)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_edges_in_either_precision(kind):
    scipy.io.savemat("s.mat", {"a": cells([(np.arange(20_000) / 1000).astype(kind)])})
    assert np.array_equal(read("s.mat", 0.001)["values"], np.ones((20_000, 1)))


def test_time_beyond_the_spikes_is_no_silence():
    write(session(poisson_units(4, 0, 10), [(0, 5), (5, 10), (20, 25)]))
    assert np.array_equal(read("s.nwb:units", 0.5)["unobserved"], np.arange(30) >= 20)
    assert np.array_equal(read("s.nwb:units", 0.5, 2, 8)["unobserved"], abs(np.arange(30) - 9.5) > 6)
    scipy.io.savemat("s.mat", {"a": cells([np.r_[times, times + 20] for times in poisson_units(4, 0, 10)])})
    assert "silent for 20 bins in a row" in read("s.mat", 0.5)["notes"][0]


def test_independent_units_share_nothing_though_they_were_unobserved_together():
    part = np.array([[0, 9], [14, 22], [31, 35], [35, 40], [42, 55.05], [61, 66], [75, 86], [93, 100]])
    watched = [part, part, [[0.0, 100.0]]] * 2
    units = [
        np.concatenate([poisson_units(1, start, stop, [unit, int(start)])[0] for start, stop in own])
        for unit, own in enumerate(watched)
    ]
    made = session(units, obs_intervals=watched)
    made.add_invalid_time_interval(2.0, 3.05)
    write(made)
    found = estimate("s.nwb:units:area=V1", "s.nwb:units:area=V2", bin=0.1, lag=2, set=QUICK, embed=False)
    stretches = [20, 59, 80, 90, 130, 50, 110, 70]
    assert found.samples == sum(stretches) - 2 * len(stretches)
    assert found.verdict == "no_dependence"
    assert says(found, "380 of its 1000 bins are left out, since they lie outside the obs_intervals of 2 of its 3")
    assert says(found, "11 of its 1000 bins are left out, since the file lists them in invalid_times")
    assert read("s.nwb:units:3,6", 0.1)["unobserved"].sum() == 11


def test_the_answer_says_why_most_of_the_data_is_left_out():
    watched = [[[0.0, 100.0]], [[0.0, 5.0]]]
    write(session(poisson_units(1, 0, 100) + poisson_units(1, 0, 5), obs_intervals=watched))
    found = estimate("s.nwb:units", views="halves", bin=0.1)
    assert (found.samples, found.incomplete) == (50, 950)
    assert says(found, "which is most of them, are left out, since they lie outside the obs_intervals")
    assert says(found, "above all of unit 1")


def test_units_by_their_electrodes_and_in_another_table():
    made, units = session(), poisson_units(4, 0, 5)
    device = made.create_device("probe")
    groups = [made.create_electrode_group(area, "A shank.", area, device) for area in ("V1", "V2")]
    for group in groups * 2:
        made.add_electrode(group=group, location=group.location)
    other = pynwb.misc.Units(name="sorted")
    for times, electrodes in zip(units, [[1], [0, 2], [0, 1], [2]], strict=True):
        made.add_unit(spike_times=times, electrodes=electrodes)
        other.add_unit(spike_times=times + 50, electrode_group=groups[electrodes[0] % 2])
    made.create_processing_module("ecephys", "Sorted again.").add(other)
    write(made)
    counts, found = counted(units, np.arange(11) / 2), read("s.nwb:units:location=V1", 0.5)
    assert np.array_equal(found["values"], counts[:, [1, 3]])
    assert found["notes"] == ["1 units have another location beside V1, and are left out"]
    assert np.array_equal(read("s.nwb:processing/ecephys/sorted:location=V1", 0.5)["values"], counts[:, 1:])


def test_a_series_whose_writer_stopped_early_says_so():
    write(
        session(
            series={"speed": {"data": pynwb.H5DataIO(np.arange(40.0), chunks=(10,), maxshape=(None,)), "rate": 10.0}}
        )
    )
    with h5py.File("s.nwb", "r+") as file:
        file["acquisition/speed/data"].resize((60,))
    assert says(estimate("s.nwb:acquisition/speed", views="past-future", bin=0.1), "only 4 of the dataset's 6 chunks")


def test_a_table_of_units_that_was_written_without_pynwb():
    with h5py.File("s.nwb", "w") as file:
        file.update({"units/id": [7, 8], "units/spike_times": [0.1, 1.2, 1.3], "units/spike_times_index": [1, 3]})
    assert read("s.nwb:units", 1)["values"].tolist() == [[1, 0], [0, 2]]


def test_series_are_binned_as_their_continuity_says():
    fields = {"data": [2.0, 4, 8, 6, 1], "timestamps": [1.0, 1.25, 3.0, 4.5, 30.0]}
    made = session(series={kind: fields | {"continuity": kind} for kind in ("step", "instantaneous", "continuous")})
    made.add_acquisition(pynwb.misc.IntervalSeries(name="cue", data=[1, -1], timestamps=[1.5, 3.0]))
    write(made)
    for kind, values, unobserved in (
        ("step", [3.5, 4, 8, 7, 6], [0]),
        ("instantaneous", [6, 0, 8, 6, 0], []),
        ("continuous", [3, 4 + 4 * 1.25 / 1.75, 8, 6], [0, 5]),
        ("cue", [0.5, 1, 0, 0, 0], []),
    ):
        found = read(f"s.nwb:acquisition/{kind}", 1, 0, 6)
        assert found["values"][1 : 1 + len(values), 0] == pytest.approx(values)
        assert np.flatnonzero(found["unobserved"]).tolist() == unobserved


def test_two_series_with_no_units_are_paired_by_their_times():
    held = np.random.default_rng(0).normal(size=90)
    slow = {"data": held, "timestamps": 500 + np.arange(90) / 10, "continuity": "step"}
    write(
        session(series={"slow": slow, "fast": {"data": np.repeat(held[20:], 4), "starting_time": 502.0, "rate": 40.0}})
    )
    found = estimate("s.nwb:acquisition/slow", "s.nwb:acquisition/fast/data", bin=0.1)
    assert (found.samples, found.cca["correlations"]) == (70, pytest.approx([1]))


def save_hdf5_mat(path, variables):
    """MATLAB's version 7.3."""

    def put(group, name, value):
        if scipy.sparse.issparse(value):
            node = group.create_group(name)
            node.update({"data": value.data, "ir": value.indices, "jc": value.indptr})
            node.attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=value.shape[0])
        elif isinstance(value, dict):
            node = group.create_group(name)
            node.attrs["MATLAB_class"] = np.bytes_("struct")
            for field, own in value.items():
                put(node, field, own)
        elif isinstance(value, str):
            node = group.create_dataset(name, data=np.uint16([[ord(letter)] for letter in value]))
            node.attrs["MATLAB_class"] = np.bytes_("char")
        elif value.dtype.names:
            node = put(group, name, {field: value[field] for field in value.dtype.names})
            for field in node.values():
                del field.attrs["MATLAB_class"]
        elif value.dtype == object:
            node = group.create_dataset(name, value.T.shape, h5py.ref_dtype)
            for place, own in np.ndenumerate(value.T):
                node[place] = put(referred, f"{node.name}{place}".replace("/", "_"), own).ref
            node.attrs["MATLAB_class"] = np.bytes_("cell")
        else:
            node = group.create_dataset(name, data=np.atleast_2d(value).T if value.size else np.uint64([0, 0]))
            node.attrs.update({"MATLAB_class": np.bytes_("double")} | ({} if value.size else {"MATLAB_empty": 1}))
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        referred = file.create_group("#refs#")
        for name, value in variables.items():
            put(file, name, value)


@pytest.mark.parametrize("save", [scipy.io.savemat, save_hdf5_mat])
def test_matlab_structs_cells_and_sparse_matrices(save):
    counts = np.random.default_rng(0).poisson(0.7, (30, 3)).astype(float)
    trials = np.split(counts, [1, 4, 9])
    spikes = [poisson_units(5, 0, 2, unit) for unit in range(3)]
    spikes[1][2] = np.empty(0)
    structs = np.empty((1, 4), [("counts", object)])
    structs["counts"] = cells(trials)
    data = {"counts": counts, "inner": {"sparse": scipy.sparse.csc_array(counts)}, "cells": cells(trials), "note": "a"}
    others = {"turned": cells([own.T for own in trials]), "spikes": cells(*spikes), "words": cells(["up", "down"])}
    save("s.mat", {"data": data, "structs": structs} | others)
    for name in ("data.counts", "data.inner.sparse", "data.cells", "structs.counts", "turned"):
        found = read(f"s.mat:{name}", transposed=name == "turned")
        assert np.array_equal(found["values"], counts)
        assert list(found.get("trial_starts", [])) == ([] if name[5:] in ("counts", "inner.sparse") else [0, 1, 4, 9])
    for name in ("data.cells{3}:2-3", "structs(3).counts:2,3"):
        assert np.array_equal(read(f"s.mat:{name}")["values"], trials[2][:, 1:])
    assert read("s.mat:words")["values"] == ["up", "down"]

    found, by_hand = (
        read("s.mat:spikes", 0.5),
        [counted(trial, np.arange(5) / 2) for trial in zip(*spikes, strict=True)],
    )
    assert np.array_equal(found["values"], np.vstack(by_hand))
    assert list(found["trial_starts"]) == [0, 4, 8, 12, 16]
    assert read("s.mat:spikes", 0.5, transposed=True)["values"].shape == (12, 5)
    for name, message in (
        ("data", "one of its fields: .*inner"),
        ("data.conts", "did you mean 'counts'"),
        ("data.cells{5}", "from 1 to 4"),
        ("data.note", "that is text"),
        ("data.counts:4", "numbers from 1 to 3"),
        ("turned", "--transpose"),
    ):
        with pytest.raises(BadInput, match=message):
            read(f"s.mat:{name}")


def test_trials_of_spikes_in_lists_and_in_a_table():
    spikes = [poisson_units(8, -1, 1, unit) for unit in range(4)]
    rows = [(trial, unit, time) for unit in (2, 3) for trial, times in enumerate(spikes[unit]) for time in times]
    counts = np.vstack([counted(trial, np.arange(-4, 5) / 4) for trial in zip(*spikes, strict=True)])
    table = pd.DataFrame(rows, columns=["trial", "unit", "time"])
    check_same([spikes[:2], table], [counts[:, :2], counts[:, 2:]], bin=0.25)
    with pytest.raises(ValueError, match="trials follow each other on one clock"):
        estimate(table.assign(time=table.time + 5 * table.trial), views="halves", bin=0.25)


def test_a_wrong_name_gets_its_remedy():
    write(session(poisson_units(6, 0, 5), [(0, 0.9), (2, 3)]))
    for name, width, message in (
        ("units", 0, "pass --bin SECONDS"),
        ("units", 1, "trial 1 .* holds no whole bin"),
        ("units:area=V3", 0.1, "no unit has area=V3"),
        ("units:aera=V1", 0.1, "did you mean 'area'"),
        ("units:7", 0.1, "give numbers from 1 to 6"),
        ("unit", 0.1, "did you mean 'units'"),
    ):
        with pytest.raises(BadInput, match=message):
            read(f"s.nwb:{name}", width)
    Path("spikes.csv").write_text("unit,time\n1,0.5\n2,0.7\n1,0.9\n")
    assert "pass --bin SECONDS" in infodim("estimate", "spikes.csv", "--views=halves", expect=2).stderr


def with_library(name, code):
    """An environment in which importing it runs that code."""
    Path("hidden").mkdir()
    Path(f"hidden/{name}.py").write_text(code)
    return os.environ | {"PYTHONPATH": os.path.abspath("hidden")}


def test_a_missing_library_is_named():
    write(session(poisson_units(2, 0, 5)))
    without = with_library("pynwb", "raise ModuleNotFoundError(name='pynwb')")
    said = infodim("estimate", "s.nwb:units", "--views=halves", "--bin=0.1", env=without, expect=2).stderr
    assert "-m pip install pynwb" in said


def test_the_master_alone_converts_a_file_and_leaves_nothing_behind():
    units = poisson_units(4, 0, 60)
    scipy.io.savemat("s.mat", {"units": cells(units)})
    np.save("counts.npy", counted(units, 10 + np.arange(401) / 10))
    Path("own.h5.converted/123").mkdir(parents=True)  # As a killed run leaves it.
    rest = "views: halves}\nestimator: {method: cca}\nseeds: 4\n"
    Path("own.yaml").write_text(f"data: {{source: file, path: s.mat, bin: 0.1, time_from: 10, time_to: 50, {rest}")
    Path("plain.yaml").write_text(f"data: {{source: file, path: counts.npy, {rest}")
    counting = with_library("sitecustomize", "open('starts', 'a').write('.')")
    assert answer("run", "own.yaml", ranks=3, env=counting)["done"] == 4
    assert Path("starts").read_text() == "."
    assert not Path("own.h5.converted").exists()
    infodim("run", "plain.yaml")
    assert np.allclose(load("own.h5").mi_bits, load("plain.h5").mi_bits, atol=0.01)
