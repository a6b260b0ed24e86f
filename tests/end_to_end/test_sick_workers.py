"""Ranks that fall silent, come back, or crash."""

import os
import signal
from pathlib import Path

import pytest
from conftest import answer, family, finished_rows, infodim, wait_for_a_result, wait_until


def pid_of_rank(launcher, rank):
    wanted = f"OMPI_COMM_WORLD_RANK={rank}".encode()
    return next(pid for pid in family(launcher.pid) if wanted in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"))


@pytest.fixture
def run(experiment):
    return ["run", experiment, "-o", experiment.with_suffix(".h5"), "--threads", 1, "--worker-timeout", 3]


@pytest.mark.parametrize("writer", ["workers", "master"])
def test_a_worker_that_wakes_after_its_tasks_were_given_away_spoils_nothing(run, start, thirty_rows, tmp_path, writer):
    job = start(*run, "--writer", writer, ranks=3)
    wait_for_a_result(run[3])
    os.kill(sleeper := pid_of_rank(job, 2), signal.SIGSTOP)
    wait_until(lambda: "has been silent" in (tmp_path / "log").read_text())
    os.kill(sleeper, signal.SIGCONT)
    assert job.wait(60) == 0
    assert finished_rows(run[3]) == thirty_rows


@pytest.mark.parametrize(("rank", "said"), [(1, "the loss of its workers"), (0, "the master is silent")])
def test_with_nobody_to_take_over_the_job_ends_resumably(run, start, tmp_path, rank, said):
    job = start(*run, ranks=2)
    wait_for_a_result(run[3])
    os.kill(pid_of_rank(job, rank), signal.SIGSTOP)
    assert job.wait(60) == 75
    assert said in (tmp_path / "log").read_text()


def test_a_silent_worker_does_not_hold_up_a_stop(run, start, tmp_path):
    job = start(*run[:-1], "1h", ranks=3)
    wait_for_a_result(run[3])
    os.kill(pid_of_rank(job, 2), signal.SIGSTOP)
    os.kill(pid_of_rank(job, 0), signal.SIGUSR1)
    assert job.wait(60) == 75
    assert "rank 2 on" in (tmp_path / "log").read_text()


def test_a_task_that_crashes_twice_is_marked_as_failed(start, tmp_path):
    (tmp_path / "two.yaml").write_text(
        "data: {source: ising, L: 5, T: 2}\ntraining: {epochs: [1, 1000000], patience: 0}"
    )
    store = tmp_path / "store.h5"
    run = ["run", tmp_path / "two.yaml", "-o", store, "--threads", 1]

    def processor_seconds(job):
        return int(Path(f"/proc/{job.pid}/stat").read_text().split()[13]) / os.sysconf("SC_CLK_TCK")

    for _ in range(2):
        job = start(*run)
        wait_until(lambda job=job: processor_seconds(job) > 1)
        job.send_signal(signal.SIGSEGV)
        assert job.wait(60) == -signal.SIGSEGV
    assert [answer(*run, expect=1)[count] for count in ("done", "failed")] == [1, 1]
    assert "crashed its process twice" in infodim("status", store).stdout
    assert not list(tmp_path.glob("*.crashes"))
