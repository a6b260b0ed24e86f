"""Jobs on a real Slurm of one node."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from cluster import log_of, slurm_cluster, why_not
from conftest import answer, finished_rows, wait_for_a_result, wait_until

if reason := why_not():
    pytest.skip(reason, allow_module_level=True)

ROOT = Path(__file__).parents[2]
ENDLESS = ["--set", "epochs=1000000"]


@pytest.fixture(scope="module")
def slurm():
    with slurm_cluster() as started:
        yield started


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_warned_job_requeues_itself_and_completes(slurm, experiment, thirty_rows, launcher):
    store = experiment.with_suffix(".h5")
    job = slurm.submit(experiment, "--launcher", launcher)
    wait_for_a_result(store)
    slurm("scancel", "--batch", "--signal=USR1", job)
    wait_until(lambda: slurm.has_ended(job) or slurm.field(job, "Restarts") == "1")
    assert slurm.outcome(job) == ("COMPLETED", 1), log_of(experiment)
    assert "Stopped by the warning signal" in log_of(experiment)
    assert sum(map(int, re.findall(r"; ran (\d+)", log_of(experiment)))) == 30
    assert finished_rows(store) == thirty_rows


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_cancelled_job_stays_cancelled(slurm, experiment, launcher):
    job = slurm.submit(experiment, "--launcher", launcher, *ENDLESS)
    wait_until(lambda: slurm.has_ended(job) or "Rank 2" in log_of(experiment))
    slurm("scancel", job)
    assert slurm.outcome(job) == ("CANCELLED", 0), log_of(experiment)
    assert answer("status", experiment.with_suffix(".h5"))["pending"] == 30


def test_a_job_stops_and_requeues_before_its_own_end(slurm, experiment):
    # Slurm's shortest limit is a minute. The warning is a signal that all ignore, so the end time stops the job.
    job = slurm.submit(experiment, "--time", "1", "--sbatch", "signal=B:URG@1", "--setup", "sleep 40", *ENDLESS)
    wait_until(lambda: slurm.has_ended(job) or slurm.field(job, "Restarts") == "1")
    assert "Stopped by the time limit" in log_of(experiment)
    assert slurm.field(job, "Restarts") == "1"
    slurm("scancel", job)


def test_an_array_is_merged_and_an_element_requeues_alone(slurm, experiment, thirty_rows):
    overruled = os.environ | {"SBATCH_TIMELIMIT": "7", "SBATCH_ARRAY_INX": "1-9"}
    job = slurm.submit(experiment, "--array", 2, "--time", 20, env=overruled)
    assert slurm.field(f"{job}_2", "TimeLimit") == "00:20:00"
    wait_for_a_result(experiment.with_suffix(".shard-2.h5"))
    slurm("scancel", "--batch", "--signal=USR1", f"{job}_2")  # The last element has the array's own number.
    wait_until(experiment.with_suffix(".h5").exists)
    assert [slurm.outcome(f"{job}_{i}") for i in (1, 2)] == [("COMPLETED", 0), ("COMPLETED", 1)], log_of(experiment)
    assert finished_rows(experiment.with_suffix(".h5")) == thirty_rows


def test_the_shipped_script_works_as_it_is(slurm, experiment):
    script = [ROOT / "slurm/cpu.sbatch", experiment, "-o", "store.h5", "--set", "seeds=1"]
    job = slurm("sbatch", "--parsable", "--ntasks=3", *script, cwd=experiment.parent)
    assert slurm.outcome(job) == ("COMPLETED", 0), log_of(experiment)
    assert len(finished_rows(experiment.parent / "store.h5")) == 3


def test_a_bare_srun_is_refused(slurm, experiment):
    words = ["srun", "--ntasks=2", "infodim", "run", experiment]
    result = subprocess.run(words, capture_output=True, text=True, timeout=120, cwd=experiment.parent)
    assert (result.returncode, "2 unconnected copies" in result.stderr) == (2, True)
    assert not experiment.with_suffix(".h5").exists()


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_a_plain_run_works_in_an_interactive_shell(slurm, experiment, mpi):
    typed = "[ $SLURM_PROCID = 0 ] && infodim run job.yaml --set seeds=1; true"
    terminal, its_other_end = os.openpty()
    words = ["srun", "--ntasks=4", f"--mpi={mpi}", "--pty", "bash", "-c", typed]
    with open(terminal), open(its_other_end) as screen:
        subprocess.run(words, stdin=screen, stdout=screen, stderr=screen, timeout=60, cwd=experiment.parent)
    assert len(finished_rows(experiment.with_suffix(".h5"))) == 3
