"""Several hosts on one machine: namespaces with their own names and addresses, a switch, and nothing else in reach.

`python hosts.py COUNT WORD...` runs `mpirun WORD...` over so many hosts.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from conftest import wait_until

os.environ["PATH"] += ":/usr/sbin"
UNSHARE = ["unshare", "--net", "--uts", "--mount"]


def why_not():
    if not all(map(shutil.which, ["ip", "unshare", "nsenter"])):
        return "needs iproute2 and util-linux"
    return subprocess.run([*UNSHARE, "true"], capture_output=True).returncode and "namespaces are not allowed here"


def network_of(pid):
    with contextlib.suppress(OSError):
        return os.readlink(f"/proc/{pid}/ns/net")


class Hosts:
    def __init__(self, folder, count):
        self.names = [f"host{i}" for i in range(count)]
        self.holders = {name: subprocess.Popen([*UNSHARE, "sleep", "infinity"]) for name in ["switch", *self.names]}
        for holder in self.holders.values():
            wait_until(lambda pid=holder.pid: Path(f"/proc/{pid}/comm").read_text() == "sleep\n")
        addresses = {name: f"10.77.0.{i + 1}" for i, name in enumerate(self.names)}
        (folder / "hosts").write_text(
            "127.0.0.1 localhost\n" + "".join(f"{at} {name}\n" for name, at in addresses.items())
        )
        self.shell("switch", "ip link add hub type bridge && ip link set hub up")
        for name, address in addresses.items():
            link = f"ip link add {name} up master hub type veth peer name eth0 netns {self.holders[name].pid}"
            self.shell("switch", link)
            self.shell(name, f"hostname {name} && mount --bind {folder}/hosts /etc/hosts && ip link set lo up")
            self.shell(name, f"ip address add {address}/24 dev eth0 && ip link set eth0 up")
        # Like ssh, it gives 255 if the other end is killed.
        cases = "".join(f'{name}) {" ".join(self.on(name)[:-1])} sh -c "$*" || exit 255;;\n' for name in self.names)
        self.remote_shell = folder / "remote-shell"
        self.remote_shell.write_text(f"#!/bin/sh\nhost=$1; shift\ncase $host in\n{cases}esac\n")
        self.remote_shell.chmod(0o755)

    def on(self, name):
        """The words before a command that is to run on that host."""
        return ["nsenter", f"--target={self.holders[name].pid}", "--net", "--uts", "--mount", "--wd=."]

    def shell(self, name, line):
        subprocess.run([*self.on(name), "sh", "-c", line], check=True)

    def mpirun(self):
        """One rank to each host in turn, so the master is on the first."""
        launcher = [*self.on(self.names[0]), "mpirun", "--prtemca", "plm_ssh_agent", str(self.remote_shell)]
        return [*launcher, "--host", ",".join(self.names), "--map-by", "node:oversubscribe", "--bind-to", "none"]

    def processes(self, name):
        """Only this class's commands, and their descendants, can be in its namespaces."""
        holder = self.holders[name].pid
        pids = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
        return [pid for pid in pids if pid != holder and network_of(pid) == network_of(holder) is not None]

    def signal(self, name, number, only=None):
        for pid in self.processes(name):
            with contextlib.suppress(OSError):
                if only in (None, Path(f"/proc/{pid}/comm").read_text().strip()):
                    os.kill(pid, number)

    def link(self, name, state):
        self.shell("switch", f"ip link set {name} {state}")

    def close(self):
        for name, holder in self.holders.items():
            self.signal(name, signal.SIGKILL)
            holder.kill()
            holder.wait()


@contextlib.contextmanager
def several_hosts(count):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Hosts(Path(folder), count)) as hosts:
        yield hosts


if __name__ == "__main__":
    with several_hosts(int(sys.argv[1])) as made:
        sys.exit(subprocess.run([*made.mpirun(), *sys.argv[2:]]).returncode)
