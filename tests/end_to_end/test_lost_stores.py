"""Whatever is done to a store, no result is lost while success is reported."""

import fcntl
import os
import resource
import shutil
from pathlib import Path

import h5py
import pytest
from conftest import finished_rows, infodim, wait_for_a_result


def replace(store):
    shutil.copy(store, store.with_suffix(".other")).replace(store)


@pytest.mark.parametrize(
    ("deed", "ranks"), [(Path.unlink, None), (lambda store: store.rename(store.with_suffix(".moved")), 3), (replace, 3)]
)
def test_a_store_that_loses_its_name_is_rescued(experiment, start, thirty_rows, tmp_path, deed, ranks):
    store, rescued = tmp_path / "store.h5", tmp_path / "store.rescued-1.h5"
    job = start("run", experiment, "-o", store, "--threads", 1, ranks=ranks)
    wait_for_a_result(store)
    before = finished_rows(store)
    deed(store)
    assert job.wait(60) == 1
    assert str(rescued) in (tmp_path / "log").read_text()
    assert before.items() <= finished_rows(rescued).items()
    infodim("merge", rescued, "-o", store)
    assert finished_rows(rescued).items() <= finished_rows(store).items() <= thirty_rows.items()


def test_a_store_that_is_overwritten_in_place_is_not_written_to(experiment, start, tmp_path):
    store = tmp_path / "store.h5"
    job = start("run", experiment, "-o", store, "--threads", 1)
    wait_for_a_result(store)
    store.write_text("a thesis")
    assert job.wait(60) == 1
    assert "overwrote the store" in (tmp_path / "log").read_text()


def test_a_run_stops_when_its_lock_is_removed(experiment, start, tmp_path):
    job = start("run", experiment, "-o", tmp_path / "store.h5", "--threads", 1)
    wait_for_a_result(tmp_path / "store.h5")
    with (tmp_path / "store.h5.lock").open("r+") as lock, pytest.raises(OSError):
        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # The kind of lock that reaches other nodes.
    (tmp_path / "store.h5.lock").unlink()
    assert job.wait(60) == 75
    assert "removal of the store's lock" in (tmp_path / "log").read_text()


@pytest.fixture
def store(small, tmp_path):
    infodim("run", small, "-o", tmp_path / "store.h5")
    return tmp_path / "store.h5"


def test_a_flipped_bit_in_a_name_erases_nothing(small, store):
    with h5py.File(store, "r+") as file:
        file.move("d_eff", "d_efg")
    before = store.read_bytes()
    for words in (["run", small], ["merge", store]):
        assert "12 of its 12 ended rows are damaged" in infodim(*words, "-o", store, expect=2).stderr
    assert store.read_bytes() == before


def test_a_damaged_row_is_discarded_only_with_a_copy(small, store):
    with h5py.File(store, "r+") as file:
        file["mi_bits"][3] = 5
    before = store.read_bytes()
    assert "store.damaged-1.h5" in infodim("run", small, "-o", store).stderr
    assert store.with_suffix(".damaged-1.h5").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "most_bytes"), [("merge", 2000), ("report", 2000), ("report", 60_000), ("export", 200)]
)
def test_a_limit_on_file_size_gets_a_message_and_leaves_no_part(store, tmp_path, name, most_bytes):
    folder = tmp_path / "out"
    folder.mkdir()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        os.dup2(os.open(tmp_path / "printed", os.O_WRONLY | os.O_CREAT), 1)

    output = {"merge": ["-o", folder / "all.h5"], "report": ["-o", folder], "export": []}[name]
    assert "cannot write" in infodim(name, store, *output, expect=1, preexec_fn=limit).stderr
    assert not list(folder.iterdir())
