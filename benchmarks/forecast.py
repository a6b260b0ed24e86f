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
    "trivial": ISING + "L: 3, T: 0, N: 4}\nestimator: {method: none}\nseeds: 100000",
}
GRIDS = {
    "100,000 points": ISING + "L: 5, T: {from: 1, to: 10.9999, step: 0.0001}}",
    "1,000,000 points": ISING + "L: {from: 5, to: 14}, T: {from: 1, to: 10.9999, step: 0.0001}}",
    "1,000,000 tasks": ISING + "L: 5, T: {from: 1, to: 10.99, step: 0.01}}\nseeds: 1000",
}


def run(*flags: str) -> tuple[dict[str, float], float, float]:
    """The answer, the processor's seconds, and the peak memory in MB."""
    words = ["infodim", "run", "case.yaml", "--json", "--device", "cpu", "--threads", "1", *flags]
    with tempfile.TemporaryFile("w+") as output:
        usage = os.wait4(subprocess.Popen(words, stdout=output, stderr=subprocess.DEVNULL).pid, 0)[2]
        output.seek(0)
        return json.load(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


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
            _, starting, peak = run("--time-limit", "1")  # It builds the store, deals, and stops.
            times = f"planned in {seconds:.1f} s, started in {starting:.1f} s"
        print(f"{name}: {times}; {plan['memory_bytes'] / 1e6:.0f} MB predicted, {peak:.0f} MB taken", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
