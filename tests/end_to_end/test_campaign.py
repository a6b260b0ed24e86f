"""Campaigns on real ranks: the same results however they run, and growing, failing, exporting and merging."""

import os
import resource
import shutil
import uuid
import zlib
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import DONE, FAILED, SMALL, answer, exported, finished_rows, infodim, rewrite_cells, statuses

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    (folder / "small.yaml").write_text(SMALL)
    infodim("run", folder / "small.yaml", "-o", folder / "alone.h5", "--threads", 1)
    return folder / "alone.h5"


@pytest.fixture
def store(alone, tmp_path):
    return Path(shutil.copy(alone, tmp_path / "store.h5"))


@pytest.mark.parametrize(
    ("ranks", "flags"), [(1, []), (2, []), (5, []), (None, ["--threads", 3]), (3, ["--writer", "master"])]
)
def test_results_are_the_same_bits_however_they_are_run(alone, small, tmp_path, ranks, flags):
    infodim("run", small, "-o", tmp_path / "other.h5", *flags, ranks=ranks)
    assert len(finished_rows(alone)) == 12
    assert finished_rows(tmp_path / "other.h5") == finished_rows(alone)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other.h5", "small.yaml"]


def test_the_libtorch_path_is_the_same_bits_too(small, tmp_path):
    for threads in (1, 3):
        infodim("run", small, "-o", tmp_path / f"{threads}.h5", "--set", "head_depth=2", "--threads", threads)
    assert finished_rows(tmp_path / "1.h5") == finished_rows(tmp_path / "3.h5")


def test_plain_h5py_finds_what_the_docs_describe(alone):
    with h5py.File(alone) as file:
        assert file.attrs["format_version"] == 1
        assert file["mi_bits"].attrs["units"] == "bits"
        assert file["experiments/text"].asstr()[-1] == SMALL
        assert all(item.chunks is None for item in file.values() if isinstance(item, h5py.Dataset))
        name = "L=4 N=400 T=2 batch=32 epochs=4 head_width=16 kz=4 seed=0 source=ising width=16"
        assert file["id"].asstr()[0] == str(uuid.uuid5(uuid.NAMESPACE_OID, name))

        def series(name, row):
            return file["series"][name][file[f"{name}_offset"][row] :][: file[f"{name}_length"][row]]

        for row in range(12):
            spectrum = series("spectrum", row)
            assert file["d_eff"][row] == pytest.approx(spectrum.sum() ** 2 / (spectrum**2).sum())
            assert file["mi_test_bits"][row] == series("test_curve", row)[int(file["best_epoch"][row]) - 1]
            cells = {name: item[row] for name, item in file.items() if "role" in item.attrs}
            cells = {name: cell for name, cell in cells.items() if not pd.isna(cell)}
            cells |= {name: series(name, row) for name in file["series"]}
            present = {
                name: cell.tobytes() if name in file["series"] or cell.dtype.kind == "f" else bytes(cell)
                for name, cell in cells.items()
            }
            total = DONE + sum(zlib.crc32(name.encode() + data) for name, data in present.items() if data)
            assert file["checksum"][row] == total % 2**32


def test_a_grown_grid_runs_only_its_new_tasks(store, small):
    before = exported(store)
    grown = ["run", small, "-o", store, "--set", "T=2.0,2.3,2.6"]
    untouched = store.read_bytes()
    plan = answer(*grown, "--dry-run")
    assert (plan["tasks"], plan["new"], plan["done"]) == (18, 6, 12)
    assert store.read_bytes() == untouched

    assert answer(*grown, ranks=3)["ran"] == 6
    pd.testing.assert_frame_equal(exported(store).iloc[:12], before, check_dtype=False)
    assert answer("run", small, "-o", store, "--set", "learning_rate=1e-3")["ran"] == 12
    assert answer("status", store)["total"] == 30
    summary = exported(store, "--summary")
    assert len(summary) == 10
    assert (summary["count"] == 3).all()


def test_growth_adds_columns(small, tmp_path):
    store, observables = tmp_path / "store.h5", tmp_path / "observables.yaml"
    observables.write_text("data: {source: ising, L: 4, T: 2, N: 400}\nestimator: {method: none}")
    infodim("run", observables, "-o", store)
    infodim("run", small, "-o", store, "--set", "trace=true")
    table = exported(store)
    assert len(table) == 13
    assert table.loc[0, ["kz", "mi_bits", "split"]].isna().all()
    assert table.energy.notna().all()


def test_idle_ranks_and_finished_grids_end_promptly(store, small):
    untouched = store.read_bytes()
    assert answer("run", small, "-o", store, ranks=3)["ran"] == 0
    assert store.read_bytes() == untouched
    assert answer("run", small, "-o", store, "--set", "L=3", "--set", "T=0", "--set", "seeds=1", ranks=5)["ran"] == 1


def test_a_failure_stays_with_its_task_until_it_is_retried(alone, small, tmp_path):
    store = tmp_path / "store.h5"
    run = ["run", small, "-o", store, "--set", "learning_rate=5e-4,1e25"]
    assert answer(*run, ranks=3, expect=1)["failed"] == 12
    assert finished_rows(store) == finished_rows(alone)
    status = answer("status", store)
    assert (status["total"], status["done"], status["failed"]) == (24, 12, 12)
    assert "diverged" in status["reasons"][0]["reason"]
    assert answer(*run, expect=1)["ran"] == 0
    assert answer(*run, "--retry-failed", expect=1)["ran"] == 12
    assert np.count_nonzero(statuses(store) == FAILED) == 12


def test_a_task_too_large_for_the_node_fails_instead_of_killing_it(small, tmp_path):
    sizes = ["--set", "L=512", "--set", "N=1e8", "--set", "noise=1", "--set", "T=2", "--set", "seeds=1"]
    infodim("run", small, "-o", tmp_path / "store.h5", *sizes, expect=1)
    assert "it needs about" in infodim("status", tmp_path / "store.h5").stdout
    assert len(exported(tmp_path / "store.h5")) == 0


def test_tasks_that_share_samples_have_that_guard_too(tmp_path):
    (tmp_path / "fresh.yaml").write_text(
        "data: {source: gaussian, N: infinite}\nestimator: {kz: [2, 3], width: 4096, depth: 4}\ntraining: {steps: 1}"
    )
    infodim("run", "fresh.yaml", cwd=tmp_path, env=os.environ | {"SLURM_MEM_PER_NODE": "500"}, expect=1)
    (reason,) = answer("status", tmp_path / "fresh.h5")["reasons"]
    assert reason["count"] == 2
    assert "it needs about" in reason["reason"]


def test_running_out_of_memory_fails_only_the_task_that_cannot_fit_alone(alone, small, tmp_path):
    small.write_text(SMALL + "---\ndata: {source: ising, L: 256, T: 0, N: 16000, noise: 1}")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))}
    infodim("run", small, "-o", tmp_path / "store.h5", "--threads", 4, expect=1, **limit)
    assert finished_rows(tmp_path / "store.h5") == finished_rows(alone)
    assert "lower N" in answer("status", tmp_path / "store.h5")["reasons"][0]["reason"]


def test_the_summary_is_pandas(alone):
    expected = exported(alone).groupby(["L", "T"])["d_eff"].agg(["mean", "std", "sem", "count"])
    summary = exported(alone, "--summary")[["d_eff_mean", "d_eff_std", "d_eff_sem", "count"]]
    np.testing.assert_allclose(summary, expected, rtol=1e-9)


def test_merged_stores_equal_one_run(alone, small, tmp_path):
    first, second, merged = (tmp_path / f"{name}.h5" for name in ("first", "second", "merged"))
    infodim("run", small, "-o", first, "--set", "seeds=0,1")
    infodim("run", small, "-o", second, "--set", "seeds=1,2")
    outcome = answer("merge", first, second, "-o", merged)
    assert (outcome["done"], outcome["duplicates"], outcome["differences"]) == (12, 4, [])
    assert finished_rows(merged) == finished_rows(alone)
    assert answer("run", small, "-o", merged)["ran"] == 0
    infodim("merge", first, "-o", second)
    assert finished_rows(second) == finished_rows(alone)


def test_shards_cost_about_the_same_and_merge_into_one_run(alone, small, tmp_path):
    costs = [
        answer("run", small, "--shard", f"{i}/3", "--dry-run", "--pilot", 0, cwd=tmp_path)["core_seconds"]
        for i in (1, 2, 3)
    ]
    assert max(costs) < 1.2 * min(costs)
    assert [answer("run", small, "--shard", f"{i}/3", cwd=tmp_path)["ran"] for i in (1, 2, 3)] == [4, 4, 4]
    assert answer("run", small, "--shard", "13/13", cwd=tmp_path)["tasks"] == 0
    assert answer("merge", *tmp_path.glob("small.shard-*.h5"), "-o", tmp_path / "all.h5")["duplicates"] == 0
    assert finished_rows(tmp_path / "all.h5") == finished_rows(alone)
    assert answer("run", small, "--except", alone, "--set", "seeds=4", cwd=tmp_path)["ran"] == 4
    assert "with I from 1" in infodim("run", small, "--shard", "0/3", expect=2).stderr


def test_a_merge_keeps_the_first_row_and_reports_the_difference(alone, store, tmp_path):
    rewrite_cells(store, "mi_bits", [0], 7)
    (difference,) = answer("merge", store, alone, "-o", tmp_path / "merged.h5")["differences"]
    assert "kept mi_bits = 7" in difference
    assert exported(tmp_path / "merged.h5").mi_bits[0] == 7


def test_the_generated_files_are_current():
    assert (ROOT / "analysis/infodim/defaults.json").read_text() == infodim("settings", "--json").stdout
    assert (ROOT / "docs/settings.md").read_text() == infodim("settings").stdout
