"""A campaign while it runs: looking at it, colliding with it, and stopping it."""

import os
import signal

import pytest
from conftest import DONE, answer, family, infodim, kill, statuses, wait_until

# With two workers or threads, one takes the task that would last for hours, and the other finishes the rest.
ENDLESS = """\
data: {source: ising, L: [4, 6, 8], T: [2.0, 2.2, 2.4, 2.6, 2.8], N: 400}
estimator: {kz: 4, width: 16, head_width: 16}
training: {epochs: 4, batch: 32}
seeds: 2
---
data: {source: ising, L: 5, T: 2.3}
training: {epochs: 1000000, patience: 0}
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "endless.yaml").write_text(ENDLESS)
    return ["run", tmp_path / "endless.yaml", "-o", tmp_path / "store.h5", "--threads", 2]


def wait_for_short_tasks(store):
    wait_until(lambda: store.exists() and (statuses(store) == DONE).sum() == 30)


@pytest.mark.parametrize(
    ("ranks", "target", "number"),
    [
        (None, 0, signal.SIGINT),
        (None, 0, signal.SIGTERM),
        (3, 0, signal.SIGUSR1),  # To mpirun, which hands it on.
        (3, 1, signal.SIGTERM),  # To the master alone.
        (3, 3, signal.SIGUSR1),  # To one worker alone.
    ],
)
def test_a_signal_stops_every_rank_resumably(run, start, tmp_path, ranks, target, number):
    process = start(*run, ranks=ranks)
    wait_for_short_tasks(tmp_path / "store.h5")
    os.kill(sorted(family(process.pid))[target], number)
    assert process.wait(60) == 75
    assert "The same command resumes" in (tmp_path / "log").read_text()
    status = answer("status", tmp_path / "store.h5")
    assert (status["done"], status["failed"], status["pending"], status["running"]) == (30, 0, 1, False)


@pytest.mark.parametrize("ranks", [None, 3])
def test_the_time_limit_stops_it_too(run, ranks):
    assert "Stopped by the time limit" in infodim(*run, "--time-limit", "1s", ranks=ranks, expect=75).stdout


def test_a_running_store_can_be_read_but_not_taken(run, small, start, tmp_path):
    store = tmp_path / "store.h5"
    process = start(*run, ranks=3)
    wait_for_short_tasks(store)
    rival = start("run", small, "-o", store)
    status = answer("status", store)
    assert (status["total"], status["done"], status["running"]) == (31, 30, True)
    assert len(infodim("export", store).stdout.splitlines()) == 31
    assert "tc" in answer("collapse", store, "--y", "abs_m")
    infodim("report", store, "-o", tmp_path / "report")
    assert (tmp_path / "report/index.html").exists()
    assert rival.wait(60) == 2
    assert "another campaign is running" in (tmp_path / "log").read_text()

    kill(process)
    assert answer("run", small, "-o", store)["done"] == 12
