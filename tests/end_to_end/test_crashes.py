"""Kills, full disks and corruption: no finished result is lost, and none that is wrong is believed."""

import shutil
from pathlib import Path

import h5py
import pytest
from conftest import INJECTOR, SMALL, answer, finished_rows, infodim, kill, wait_until

GROWN = ["--set", "T=2.0,2.3,2.6", "--set", "seeds=4"]

# The copy is made when the store is created or grown. A batch of rows takes some thirty writes and two syncs.
MOMENTS = ["copy_write 1", "copy_sync 1", "before_rename 1", "after_rename 1"]
MOMENTS += ["write 1", "write 14", "write 27", "sync 1", "sync 2", "write 45", "sync 3", "sync 4"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "small.yaml").write_text(SMALL)
    infodim("run", folder / "small.yaml", "-o", folder / "small.h5")
    infodim("run", folder / "small.yaml", "-o", folder / "grown.h5", *GROWN)
    return folder


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("growing", [False, True], ids=["creating", "growing"])
def test_a_killed_run_resumes_to_the_unbroken_result(unbroken, small, start, tmp_path, growing, moment):
    store, marker = tmp_path / "store.h5", tmp_path / "struck"
    old_rows = finished_rows(shutil.copy(unbroken / "small.h5", store)) if growing else {}
    run = ["run", small, "-o", store, *GROWN]
    process = start(*run, ranks=3, env={"LD_PRELOAD": str(INJECTOR), "FAULT": moment, "FAULT_MARKER": str(marker)})
    wait_until(lambda: marker.exists() or process.poll() is not None)
    assert marker.exists(), (tmp_path / "log").read_text()
    seen_before_kill = finished_rows(store) if store.exists() else {}
    kill(process)

    truth = finished_rows(unbroken / "grown.h5")
    survivors = finished_rows(store) if store.exists() else {}
    assert old_rows.keys() | seen_before_kill.keys() <= survivors.keys()
    assert survivors == {task: truth[task] for task in survivors}
    assert answer(*run, ranks=2 if growing else None)["ran"] == len(truth) - len(survivors)
    assert finished_rows(store) == truth
    assert list(tmp_path.glob("store.h5*")) == [store]


@pytest.mark.parametrize(
    ("moment", "writer"),
    [("copy_write 1", "workers"), ("write 40", "workers"), ("write 40", "master"), ("sync 3", "workers")],
)
def test_a_full_disk_is_reported_and_loses_nothing(unbroken, small, start, tmp_path, moment, writer):
    store = Path(shutil.copy(unbroken / "small.h5", tmp_path / "store.h5"))
    run = ["run", small, "-o", store, *GROWN, "--writer", writer]
    assert start(*run, ranks=3, env={"LD_PRELOAD": str(INJECTOR), "FAULT": moment}).wait(120) == 1
    assert "store.h5: cannot write" in (tmp_path / "log").read_text()
    assert finished_rows(unbroken / "small.h5").items() <= finished_rows(store).items()
    assert not list(tmp_path.glob("*.building"))
    infodim(*run)
    assert finished_rows(store) == finished_rows(unbroken / "grown.h5")


@pytest.mark.parametrize(
    ("dataset", "value"), [("mi_bits", 0.5), ("T", 9.0), ("id", b"lost"), ("series/spectrum", 1.0)]
)
def test_a_corrupted_row_is_left_out_and_then_recomputed(unbroken, small, tmp_path, dataset, value):
    store = Path(shutil.copy(unbroken / "small.h5", tmp_path / "store.h5"))
    with h5py.File(store, "r+") as file:
        file[dataset][5] = value
    status = answer("status", store)
    assert (status["done"], status["damaged"]) == (11, 1)
    export = infodim("export", store)
    assert (len(export.stdout.splitlines()), "damaged" in export.stderr) == (12, True)
    assert answer("run", small, "-o", store)["ran"] == 1
    assert finished_rows(store) == finished_rows(unbroken / "small.h5")


def test_a_folder_that_cannot_be_synced_is_no_obstacle(unbroken, small, start, tmp_path):
    faults = {"LD_PRELOAD": str(INJECTOR), "FAULT": "folder_sync 1"}
    assert start("run", small, "-o", tmp_path / "store.h5", env=faults).wait(120) == 0
    assert finished_rows(tmp_path / "store.h5") == finished_rows(unbroken / "small.h5")
