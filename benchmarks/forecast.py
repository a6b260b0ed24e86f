"""Compares what `infodim run --dry-run` predicts with what the run then takes, and plans a million tasks.

./dev exec python benchmarks/forecast.py [NAME...]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ISING = "data: {source: ising, "
CASES = {
    "small lattices": ISING + "L: [9, 13], T: [2.0, 2.3, 3.0]}",
    "L = 73": ISING + "L: 73, T: 2.3}",
    "fresh data": "data: {source: gaussian, N: infinite}\nestimator: {kz: [8, 16, 32, 64]}\ntraining: {steps: 1200}",
    "LibTorch": ISING + "L: 9, T: 2.3}\nestimator: {head_depth: 2}\ntraining: {epochs: 2}",
    "neighbours": "data: {source: swiss_roll, N: 12000}\nestimator: {method: two_nn}",
    "many neighbours": "data: {source: swiss_roll, N: 50000}\nestimator: {method: two_nn}",
    "chain rule": ISING + "L: 23, T: [2.0, 2.2, 2.4, 3.0]}\nestimator: {method: chain_rule}",
    "long chain rule": ISING + "L: 23, T: 2.4, N: 30000}\nestimator: {method: chain_rule}",
    "CCA": "data: {source: gaussian, N: 40000}\nestimator: {method: cca}\nseeds: 3",
    "wide CCA": ISING + "L: 43, T: 2.4}\nestimator: {method: cca}",
    "exact": ISING + "L: 73, T: [2.2, 2.4]}\nestimator: {method: exact}",
    "trivial": ISING + "L: 3, T: 0, N: 4}\nestimator: {method: none}\nseeds: 100000",
}
GRIDS = {
    "100,000 points": ISING + "L: 5, T: {from: 1, to: 10.9999, step: 0.0001}}",
    "1,000,000 points": ISING + "L: {from: 5, to: 14}, T: {from: 1, to: 10.9999, step: 0.0001}}",
    "1,000,000 tasks": ISING + "L: 5, T: {from: 1, to: 10.99, step: 0.01}}\nseeds: 1000",
}
WORDS = ["infodim", "run", "case.yaml", "--json", "--device", "cpu", "--threads", "1"]


def usage_of(pid: int) -> tuple[float, float]:
    """The processor's seconds, and the peak memory in MB."""
    usage = os.wait4(pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def run(*flags: str) -> tuple[dict[str, float], float, float]:
    with tempfile.TemporaryFile("w+") as output:
        seconds, peak = usage_of(subprocess.Popen([*WORDS, *flags], stdout=output, stderr=subprocess.DEVNULL).pid)
        output.seek(0)
        return json.load(output), seconds, peak


def start_and_stop() -> tuple[float, float]:
    """It builds the store, deals the first task, and is killed."""
    process = subprocess.Popen(WORDS, stderr=subprocess.PIPE, text=True)
    next(line for line in process.stderr or [] if line.startswith("Rank 0"))
    process.kill()
    return usage_of(process.pid)


def main() -> None:
    for name in sys.argv[1:] or CASES | GRIDS:
        Path("case.h5").unlink(missing_ok=True)
        Path("case.yaml").write_text((CASES | GRIDS)[name])
        if name in CASES:
            plan, pilot_seconds, _ = run("--dry-run")
            _, seconds, peak = run()
            times = f"{plan['core_seconds']:.1f} s predicted in {pilot_seconds:.1f} s, {seconds:.1f} s taken"
        else:
            plan, seconds, _ = run("--dry-run", "--pilot", "0")
            starting, peak = start_and_stop()
            times = f"planned in {seconds:.1f} s, started in {starting:.1f} s"
        print(f"{name}: {times}; {plan['memory_bytes'] / 1e6:.0f} MB predicted, {peak:.0f} MB taken", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
