"""Large grids, and what a dry run predicts. benchmarks/forecast.py measures how well."""

import os
import subprocess

import h5py
import pytest
from conftest import DONE, answer, command, finished_rows, infodim, statuses


def usage_of(*words):
    process = subprocess.Popen(command(*words))
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss


@pytest.mark.parametrize("pilot", [4, 0.8], ids=["whole tasks", "stand-ins"])
def test_the_pilot_predicts_the_time(tmp_path, pilot):
    text = "data: {source: ising, L: 9, T: 2.3, N: 4000}\ntraining: {epochs: 30, patience: 0}\nseeds: 2"
    (tmp_path / "two.yaml").write_text(text)
    run = ["run", tmp_path / "two.yaml", "-o", tmp_path / "store.h5", "--threads", 1]
    plan = answer(*run, "--dry-run", "--pilot", pilot)
    assert plan["pilot_tasks"] > 0
    assert not (tmp_path / "store.h5").exists()
    assert 0.5 < plan["core_seconds"] / usage_of(*run)[0] < 2  # Wide, for a busy machine.
    assert answer(*run, "--dry-run")["core_seconds"] == 0


def test_a_task_with_more_rows_than_its_method_takes_is_tried_on_fewer(tmp_path):
    (tmp_path / "long.yaml").write_text("data: {source: swiss_roll, N: 50000}\nestimator: {method: two_nn}")
    assert answer("run", tmp_path / "long.yaml", "--dry-run", "--pilot", 2, cwd=tmp_path)["pilot_tasks"] == 1


def test_a_store_of_many_blocks_grows_and_mends_in_place(tmp_path):
    (tmp_path / "many.yaml").write_text("data: {source: ising, L: 3, T: 0, N: 4}\nestimator: {method: none}")
    store = tmp_path / "store.h5"
    run = ["run", tmp_path / "many.yaml", "-o", store]
    infodim(*run, "--set", "seeds=5000")
    before = finished_rows(store)
    with h5py.File(store, "r+") as file:
        file["id"][4096] = b"lost"
    assert answer(*run, "--set", "seeds=9000")["ran"] == 4001
    assert list(statuses(store)) == [DONE] * 9000
    assert list(finished_rows(store).items())[:5000] == list(before.items())


def test_the_master_does_not_hold_the_store_in_memory(tmp_path):
    (tmp_path / "wide.yaml").write_text("data: {source: ising, L: 5, T: 2}\nseeds: 300000")
    words = ["run", tmp_path / "wide.yaml", "-o", tmp_path / "store.h5", "--dry-run", "--pilot", 0]
    plan = answer(*words)
    assert plan["memory_bytes"] >= plan["master_bytes"] > 300000 * 100
    assert usage_of(*words)[1] < plan["disk_bytes"] / 3
