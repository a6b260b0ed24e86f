"""Times what surrounds a trial: scheduling, storing, two workers against one, memory, and growth with N.

Run it on an idle machine: ./dev exec python benchmarks/campaign.py
"""

import csv
import io
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TRIVIAL = "data: {source: ising, L: 3, T: 0, N: 4}\nestimator: {method: none}\nseeds: 100000\n"


class Usage(NamedTuple):
    seconds: float
    peak_bytes: float
    output: str


def measure(*words: str, ranks: int = 0) -> Usage:
    launcher = ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", "none"] if ranks else []
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen([*launcher, "infodim", *words], stdout=output, stderr=subprocess.DEVNULL)
        _, status, resources = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"infodim {' '.join(words)} failed")
        output.seek(0)
        return Usage(time.perf_counter() - start, 1024 * resources.ru_maxrss, output.read())


def run(text: str, *flags: str, ranks: int = 0) -> Usage:
    Path("grid.yaml").write_text(text)
    Path("grid.h5").unlink(missing_ok=True)
    return measure("run", "grid.yaml", "--json", "--device", "cpu", "--threads", "1", *flags, ranks=ranks)


def trial(settings: str, epochs: int, seeds: int = 1) -> str:
    return f"data: {{source: ising, {settings}}}\ntraining: {{epochs: {epochs}, patience: 0}}\nseeds: {seeds}\n"


def task_seconds() -> float:
    return float(next(csv.DictReader(io.StringIO(measure("export", "grid.h5").output)))["seconds"])


def gain_from_a_second_worker() -> float:
    one, two = (json.loads(run(trial("L: 13, T: 2.3", 25, 16), ranks=n).output)["seconds"] for n in (2, 3))
    return float(one / two)


def main() -> None:
    for writer in ("master", "workers"):
        seconds = run(TRIVIAL, "--writer", writer, ranks=8).seconds
        print(f"100,000 trivial tasks on 8 ranks, {writer} writing: {seconds:.1f} s, {seconds / 100:.3f} ms a task")
    print(f"status of that store: {measure('status', 'grid.h5').seconds:.2f} s")

    # Each of these tasks has a shape of its own, and so costs a request, an order, a write and a report.
    single = "data: {source: ising, L: 3, T: 0, N: {from: 4, to: 2003}}\nestimator: {method: none}\n"
    print(f"one task to a group, one worker: {json.loads(run(single, ranks=2).output)['seconds'] / 2:.2f} ms a group")

    gains = sorted(gain_from_a_second_worker() for _ in range(5))
    print(f"two workers against one: {gains[2]:.2f} times the work (five runs, {gains[0]:.2f} to {gains[-1]:.2f})")
    print(f"peak memory at L = 133: {run(trial('L: 133, T: 0', 6)).peak_bytes / 1e6:.0f} MB")
    for rows in (10_000, 100_000):
        peak_bytes = run(trial(f"L: 23, T: 0, N: {rows}", 10)).peak_bytes
        print(f"ten epochs at L = 23, N = {rows:,}: {task_seconds():.2f} s, {peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
