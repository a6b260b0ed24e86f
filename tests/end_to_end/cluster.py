"""A real Slurm: one node on the loopback address, or a controller and nodes on hosts.py's hosts."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import command, kill, wait_until

os.environ["PATH"] += ":/usr/sbin"

# A live job passes through many states, such as SIGNALING, so it is the final ones that are listed.
FINAL = ("COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED")

SETTINGS = """\
ClusterName=local
SlurmctldHost={controller}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge/socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
TmpFS={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
NodeName={nodes} CPUs=16
PartitionName=main Nodes=ALL Default=YES GraceTime=60
PartitionName=urgent Nodes=ALL PriorityTier=2
"""


def why_not():
    if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged"])):
        return "needs root, and Debian's slurmctld slurmd slurm-client munge libpmix-dev"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def log_of(experiment):
    return "".join(path.read_text() for path in experiment.parent.glob("*.log"))


class Slurm:
    def __init__(self, on_controller):
        self.on_controller = on_controller

    def __call__(self, *words, **options):
        words = [*self.on_controller, *map(str, words)]
        return subprocess.run(words, capture_output=True, text=True, timeout=60, **options).stdout.strip()

    def submit(self, experiment, *flags, **options):
        words = command("submit", experiment, "--workers", 2, "--device", "cpu", *flags)
        return re.search(r"job (\d+)", self(*words, cwd=experiment.parent, check=True, **options))[1]

    def field(self, job, name):
        return re.search(rf"\b{name}=(\S+)", self("scontrol", "show", "job", job))[1]

    def has_ended(self, job):
        return self.field(job, "JobState") in FINAL

    def outcome(self, job):
        wait_until(lambda: self.has_ended(job))
        return self.field(job, "JobState"), int(self.field(job, "Restarts"))


@contextlib.contextmanager
def slurm_cluster(hosts=None):
    # Munge wants its socket in a folder that all may enter, which pytest's are not.
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder, own = Path(name), socket.gethostname().split(".")[0]
        folder.chmod(0o755)
        controller, *nodes = hosts.names if hosts else [own, own]
        where = {"controller": f"{own}(127.0.0.1)", "nodes": f"{own} NodeAddr=127.0.0.1"}
        if hosts:
            where = {"controller": controller, "nodes": ",".join(nodes)}
        (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder, ports=[free_port(), free_port()], **where))
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        for part in ("state", "munge", *(f"spool-{node}" for node in nodes)):
            (folder / part).mkdir()
        subprocess.run(["mungekey", "-c", "-k", folder / "munge.key"], check=True)
        on = hosts.on if hosts else lambda _: []
        slurm, daemons = Slurm(on(controller)), []
        try:
            # Each host has a munged of its own, since one would take a message to several nodes for a replay.
            for host in dict.fromkeys([controller, *nodes]):
                if hosts:
                    hosts.shell(host, f"mount -t tmpfs -o mode=755 none {folder}/munge")
                files = [f"--{kind}-file={folder}/munge/{kind}" for kind in ("pid", "seed")]
                files += [f"--key-file={folder}/munge.key", f"--socket={folder}/munge/socket"]
                daemons.append(subprocess.Popen([*on(host), "munged", "--foreground", *files]))
                wait_until(Path(f"/proc/{daemons[-1].pid}/root{folder}/munge/socket").exists)
            daemons.append(subprocess.Popen([*on(controller), "slurmctld", "-D"]))
            daemons += [subprocess.Popen([*on(node), "slurmd", "-D"]) for node in nodes]
            wait_until(lambda: slurm("sinfo", "--noheader", "--partition=main", "--format=%T") == "idle")
            yield slurm
            slurm("scancel", "--user=root")
            wait_until(lambda: hosts or not slurm("squeue", "--noheader"))
        finally:
            for daemon in reversed(daemons):
                kill(daemon)
