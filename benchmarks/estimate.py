"""Measures `infodim estimate`: false alarms over 20 seeds of independent data, and memory on a million rows.

./dev exec python benchmarks/estimate.py
"""

import collections
import os
import tempfile

import numpy as np
from numpy.typing import NDArray

import infodim
from campaign import measure


def series(random: np.random.Generator, rows: int, channels: int, coefficient: float) -> NDArray[np.float64]:
    values = random.normal(size=(rows, channels))
    for row in range(1, rows):
        values[row] = coefficient * values[row - 1] + np.sqrt(1 - coefficient**2) * values[row]
    return values


def main() -> None:
    for rows, channels, coefficient in ((2000, 10, 0.99), (300, 100, 0.0)):
        found = [
            infodim.estimate(series(random, rows, channels, coefficient), series(random, rows, channels, coefficient))
            for random in map(np.random.default_rng, range(20))
        ]
        verdicts, least = collections.Counter(one.verdict for one in found), min(one.p_value for one in found)
        print(f"{rows} x {channels}, AR coefficient {coefficient}: {dict(verdicts)}, least p = {least:.2g}", flush=True)

    np.save("large.npy", np.random.default_rng(0).normal(size=(1_000_000, 100)))
    usage = measure("estimate", "large.npy", "--views", "halves", "--set", "epochs=1", "-o", "figures")
    print(f"1,000,000 x 100, one epoch: {usage.seconds:.0f} s, {usage.peak_bytes / 4e8:.2f} times the data as float32")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
