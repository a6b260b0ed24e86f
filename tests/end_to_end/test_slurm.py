"""Jobs on a real Slurm of one node, which this module starts on the loopback address."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import DONE, answer, finished_rows, infodim, kill, statuses, wait_until

os.environ["PATH"] += ":/usr/sbin"
if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged"])):
    pytest.skip("needs root, and Debian's slurmctld slurmd slurm-client munge libpmix-dev", allow_module_level=True)

ROOT = Path(__file__).parents[2]

# Thirty tasks of some tenths of a second each.
EXPERIMENT = """\
data: {source: ising, L: 5, T: [2.0, 2.3, 2.6], N: 1000}
training: {epochs: 30, patience: 0}
seeds: 10
"""
ENDLESS = ["--set", "epochs=1000000"]


def slurm(*words, **options):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=60, **options).stdout.strip()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    # Munge wants its socket in a folder that all may enter, which pytest's are not.
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder, host = Path(name), socket.gethostname().split(".")[0]
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(f"""\
ClusterName=local
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=16
PartitionName=main Nodes=ALL Default=YES State=UP
""")
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        for part in ("state", "spool"):
            (folder / part).mkdir()
        subprocess.run(["mungekey", "-c", "-k", folder / "munge.key"], check=True)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        daemons = [subprocess.Popen(["munged", "--foreground", f"--socket={folder}/munge.sock", *files])]
        try:
            wait_until((folder / "munge.sock").exists)
            daemons += [subprocess.Popen([daemon, "-D"]) for daemon in ("slurmctld", "slurmd")]
            wait_until(lambda: slurm("sinfo", "--noheader", "--format=%T") == "idle")
            yield
            slurm("scancel", "--partition=main")
            wait_until(lambda: not slurm("squeue", "--noheader"))
        finally:
            for daemon in reversed(daemons):
                kill(daemon)


@pytest.fixture
def experiment(tmp_path):
    folder = tmp_path / "my runs"
    folder.mkdir()
    (folder / "job.yaml").write_text(EXPERIMENT)
    return folder / "job.yaml"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "job.yaml").write_text(EXPERIMENT)
    infodim("run", folder / "job.yaml", "-o", folder / "store.h5")
    return finished_rows(folder / "store.h5")


def submit(experiment, *flags):
    output = infodim("submit", experiment, "--workers", 2, "--device", "cpu", *flags, cwd=experiment.parent).stdout
    return re.search(r"job (\d+)", output)[1]


def field(job, name):
    return re.search(rf"\b{name}=(\S+)", slurm("scontrol", "show", "job", job))[1]


def log_of(experiment):
    return "".join(path.read_text() for path in experiment.parent.glob("*.log"))


def has_ended(job):
    # A live job passes through many states, such as SIGNALING, so it is the final ones that are listed.
    return field(job, "JobState") in ("COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY")


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_warned_job_requeues_itself_and_completes(experiment, unbroken, launcher):
    store = experiment.with_suffix(".h5")
    job = submit(experiment, "--launcher", launcher)
    wait_until(lambda: has_ended(job) or (store.exists() and DONE in statuses(store)))
    slurm("scancel", "--batch", "--signal=USR1", job)
    wait_until(lambda: has_ended(job) or field(job, "Restarts") == "1")
    wait_until(lambda: has_ended(job))
    assert (field(job, "JobState"), field(job, "Restarts")) == ("COMPLETED", "1"), log_of(experiment)
    assert "Stopped by the warning signal" in log_of(experiment)
    assert sum(map(int, re.findall(r"; ran (\d+)", log_of(experiment)))) == 30
    assert finished_rows(store) == unbroken


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_cancelled_job_stays_cancelled(experiment, launcher):
    job = submit(experiment, "--launcher", launcher, *ENDLESS)
    wait_until(lambda: has_ended(job) or "Rank 2" in log_of(experiment))
    slurm("scancel", job)
    wait_until(lambda: has_ended(job))
    assert (field(job, "JobState"), field(job, "Restarts")) == ("CANCELLED", "0"), log_of(experiment)
    assert answer("status", experiment.with_suffix(".h5"))["pending"] == 30


def test_a_job_stops_and_requeues_before_its_own_end(experiment):
    # Slurm's shortest limit is a minute. The warning is a signal that all ignore, so the end time stops the job.
    job = submit(experiment, "--time", "1", "--sbatch", "signal=B:URG@1", "--setup", "sleep 40", *ENDLESS)
    wait_until(lambda: has_ended(job) or field(job, "Restarts") == "1")
    assert "Stopped by the time limit" in log_of(experiment)
    assert field(job, "Restarts") == "1"
    slurm("scancel", job)


def test_the_shipped_script_works_as_it_is(experiment):
    script = [ROOT / "slurm/cpu.sbatch", experiment, "-o", "store.h5", "--set", "seeds=1"]
    job = slurm("sbatch", "--parsable", "--ntasks=3", *script, cwd=experiment.parent)
    wait_until(lambda: has_ended(job))
    assert field(job, "JobState") == "COMPLETED", log_of(experiment)
    assert len(finished_rows(experiment.parent / "store.h5")) == 3


def test_a_bare_srun_is_refused(experiment):
    words = ["srun", "--ntasks=2", "infodim", "run", experiment]
    result = subprocess.run(words, capture_output=True, text=True, timeout=120, cwd=experiment.parent)
    assert (result.returncode, "2 unconnected copies" in result.stderr) == (2, True)
    assert not experiment.with_suffix(".h5").exists()
