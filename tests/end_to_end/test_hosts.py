"""Campaigns over several hosts, by mpirun and by Slurm, and what befalls them there."""

import json
import signal
import subprocess

import cluster
import hosts
import pytest
from cluster import log_of
from conftest import command, finished_rows, infodim, wait_for_a_result, wait_until

if reason := hosts.why_not():
    pytest.skip(reason, allow_module_level=True)

BEFALL = {
    "stopped": lambda net, host: net.signal(host, signal.SIGSTOP, only="infodim"),
    "cut off": lambda net, host: net.link(host, "down"),
    "killed": lambda net, host: net.signal(host, signal.SIGKILL),
}


@pytest.fixture
def net():
    with hosts.several_hosts(4) as made:
        yield made


@pytest.fixture
def slurm(net):
    if why := cluster.why_not():
        pytest.skip(why)
    with cluster.slurm_cluster(net) as started:
        yield started


def test_check_names_every_host(net, tmp_path):
    found = json.loads(subprocess.check_output([*net.mpirun(), "-n", "2", *command("check", "--json")], cwd=tmp_path))
    assert (found["ok"], [rank["host"] for rank in found["ranks"]]) == (True, net.names[:2])
    assert found["ranks"][1]["seconds"]["W(133)"] > found["ranks"][1]["seconds"]["W(13)"] > 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fate", BEFALL)
def test_a_lost_host_under_mpirun(net, experiment, thirty_rows, tmp_path, fate):
    store, log = experiment.with_suffix(".h5"), tmp_path / "log"
    run = ["run", experiment, "-o", store, "--threads", 1, "--worker-timeout", 4]
    with log.open("w") as output:
        job = subprocess.Popen([*net.mpirun(), "-n", "4", *command(*run)], stdout=output, stderr=output)
    wait_for_a_result(store)
    BEFALL[fate](net, "host2")
    before = finished_rows(store)
    if fate == "cut off":  # mpirun itself waits for that host for as long as TCP does.
        wait_until(lambda: "30 of 30 tasks done" in log.read_text())
        net.link("host2", "up")
    status = job.wait(90)
    assert before.items() <= finished_rows(store).items()
    if fate == "killed":  # The launcher ends the job and says why, though Open MPI 5.0 may then exit with 0.
        assert "host2" in log.read_text().split("1 thread")[-1], log.read_text()
    else:
        assert "rank 2 on host2 has been silent" in log.read_text()
        # A worker that is cut off for long gives up, and the launcher may hear of that before it hears of the end.
        gave_up = "rank 2: the master is silent" in log.read_text()
        assert status in ((0, 75) if gave_up else (0,)), log.read_text()
        assert len(finished_rows(store)) == 30
    infodim(*run)
    assert finished_rows(store) == thirty_rows


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_preempted_job_goes_on_without_a_drained_node(slurm, experiment, thirty_rows, launcher):
    store = experiment.with_suffix(".h5")
    job = slurm.submit(experiment, "--nodes", 2, "--workers", 1, "--launcher", launcher)
    wait_for_a_result(store)
    assert slurm.field(job, "NodeList") == "host[1-2]"
    slurm("scontrol", "update", "nodename=host1", "state=drain", "reason=test")
    slurm("sbatch", "--partition=urgent", "--exclusive", "--nodes=2", "--output=/dev/null", "--wrap=true")
    wait_until(lambda: slurm.has_ended(job) or slurm.field(job, "Restarts") == "1")
    assert slurm.outcome(job) == ("COMPLETED", 1), log_of(experiment)
    assert slurm.field(job, "NodeList") == "host[2-3]"
    assert finished_rows(store) == thirty_rows


def test_a_node_that_is_cut_off_under_slurm_leaves_its_tasks_to_the_others(net, slurm, experiment, thirty_rows):
    store = experiment.with_suffix(".h5")
    slurm.submit(experiment, "--nodes", 3, "--workers", 1, "--worker-timeout", 4)
    wait_for_a_result(store)
    net.link("host3", "down")
    wait_until(lambda: "30 of 30 tasks done" in log_of(experiment))
    assert "on host3 has been silent" in log_of(experiment)
    assert finished_rows(store) == thirty_rows


def test_a_job_on_a_killed_node_starts_again_on_another(net, slurm, experiment, thirty_rows):
    store = experiment.with_suffix(".h5")
    job = slurm.submit(experiment, "--nodes", 2, "--workers", 1)
    wait_for_a_result(store)
    net.signal("host2", signal.SIGKILL)
    slurm("scontrol", "update", "nodename=host2", "state=down", "reason=test")  # As Slurm does after some minutes.
    wait_until(lambda: "30 of 30 tasks done" in log_of(experiment))
    assert (slurm.outcome(job), slurm.field(job, "NodeList")) == (("COMPLETED", 1), "host[1,3]")
    assert finished_rows(store) == thirty_rows
