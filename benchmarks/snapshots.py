"""Checks the kind of transition, the components and the exponents on snapshots of models with known answers.

snapshots.py FOLDER SEEDS [MODEL...]   samples and judges each model SEEDS times, and counts the right answers

Files and stores that are in the folder are used again.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from samplers import TRIANGULAR, draw

Sampler = Callable[[int, float, np.random.Generator, int], NDArray[Any]]  # Of L, T, the generator and the samples.
SQUARES, CUBES, SMALL = (12, 16, 24, 32, 48), (6, 8, 12, 16), (12, 16, 24, 32)


@dataclass
class Case:
    sampler: Sampler
    middle: float  # Of the grid, which is moved by up to a step for each seed.
    step: float
    kind: str
    components: int | None
    tc: float = np.nan
    nu: float = np.nan
    eta: float = np.nan
    sizes: tuple[int, ...] = SQUARES


def potts(q: int, sweeps: int, axes: int = 2) -> Sampler:
    cost = 2 if q == 2 else 1
    return lambda L, T, random, n: draw("potts", (L,) * axes, cost / T, random, samples=n, sweeps=sweeps, states=q)


def vectors(states: int, axes: int = 2) -> Sampler:
    return lambda L, T, random, n: draw("vectors", (L,) * axes, 1 / T, random, samples=n, sweeps=2, states=states)


def angles(states: int, axes: int = 2) -> Sampler:
    def sampler(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
        spins = vectors(states, axes)(L, T, random, n)
        angle = np.arctan2(spins[..., 1], spins[..., 0])
        hours = np.round(angle * states / (2 * np.pi)).astype(np.int8) % states
        return np.asarray(hours if states > 3 else angle.astype(np.float16))

    return sampler


def antiferromagnet(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
    return np.asarray(potts(2, 4)(L, T, random, n) ^ np.indices((L, L), np.int8).sum(0, np.int8) % 2)


def hidden_product(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
    """Each Ising spin is the product of the four signs of a 2 × 2 cell, of which any three are random."""
    cells = random.integers(2, size=(n, L, L), dtype=np.int8)
    others = cells[:, ::2, 1::2] ^ cells[:, 1::2, ::2] ^ cells[:, 1::2, 1::2]
    cells[:, ::2, ::2] = potts(2, 4)(L // 2, T, random, n) ^ others
    return 2 * cells - 1


def blume_capel(field: float = 0, anisotropy: float = 0) -> Sampler:
    return lambda L, T, random, n: draw(
        "blume_capel", (L, L), 1 / T, random, samples=n, sweeps=3, field=field / T, anisotropy=anisotropy / T
    )


def baxter_wu(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
    return draw("baxter_wu", (L, L), 1 / T, random, samples=n, sweeps=L // 2, bonds=TRIANGULAR)


def hard_squares(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
    return draw("hard_squares", (L, L), 1 / T, random, samples=n, sweeps=4)


def stuck(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
    return draw("metropolis", (L, L), 1 / T, random, samples=n, sweeps=5)


def heisenberg(L: int, T: float, random: np.random.Generator, n: int) -> NDArray[Any]:
    return vectors(3, 3)(L, T, random, n).astype(np.float16)


ISING = ("continuous", 1, 2.269185, 1, 0.25)
CASES = {
    "ising": Case(potts(2, 4), 2.27, 0.025, *ISING),
    "antiferromagnet": Case(antiferromagnet, 2.27, 0.025, *ISING),
    "hidden_product": Case(hidden_product, 2.27, 0.04, *ISING),
    "potts_3": Case(potts(3, 10), 0.995, 0.006, "continuous", 2, 0.994973, 5 / 6, 4 / 15),
    "baxter_wu": Case(baxter_wu, 2.27, 0.01, "continuous", 3, 2.269185, 2 / 3, 0.25, (9, 12, 18, 24, 30)),
    "hard_squares": Case(hard_squares, 0.75, 0.015, "continuous", 1, 1 / 1.33402, 1, 0.25),
    "blume_capel": Case(blume_capel(), 1.69, 0.017, "continuous", 1, 1.6936, 1, 0.25),
    "ising_3d": Case(potts(2, 4, 3), 4.51, 0.025, "continuous", 1, 4.51152, 0.630, 0.036, CUBES),
    "xy_3d": Case(angles(2, 3), 2.2, 0.016, "continuous", 2, 2.20184, 0.672, 0.038, CUBES),
    "heisenberg_3d": Case(heisenberg, 1.443, 0.013, "continuous", 3, 1.4430, 0.712, 0.038, CUBES),
    "potts_5": Case(potts(5, 15), 0.852, 0.005, "first_order", 4, 0.851528, sizes=SMALL),
    "potts_8": Case(potts(8, 15), 0.745, 0.004, "first_order", 7, 0.744904, sizes=SMALL),
    "potts_10": Case(potts(10, 15), 0.701, 0.004, "first_order", 9, 0.701232, sizes=SMALL),
    "xy": Case(angles(2), 0.92, 0.05, "bkt", 2, 0.8929, eta=0.25),
    "clock_6": Case(angles(6), 0.82, 0.075, "bkt", 2, 0.90, eta=0.25),
    "ising_in_a_field": Case(blume_capel(0.02, -50), 2.3, 0.06, "none", None),
    "stuck_chain": Case(stuck, 2.25, 0.05, *ISING),
}


def save(case: Case, folder: Path, seed: int, samples: int = 4000) -> Path:
    """The files of nine temperatures, and their experiment."""
    experiment = folder / "snapshots.yaml"
    if not experiment.exists():
        folder.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng([seed, *folder.name.encode()])
        grid = np.round(case.middle + case.step * (np.arange(-4, 5) + random.uniform(-1, 1)), 4).tolist()
        for L in case.sizes:
            for T in grid:
                np.save(folder / f"L{L}_T{T}.npy", case.sampler(L, T, random, samples))
        data = f"{{source: file, path: 'L{{L}}_T{{T}}.npy', L: {list(case.sizes)}, T: {grid}}}"
        experiment.write_text(f"data: {data}\nestimator: {{method: modes}}\n")
    return experiment


def judge(name: str, folder: Path, seed: int) -> dict[str, Any]:
    case = CASES[name]
    experiment = save(case, folder / f"{name}_{seed}", seed)
    store = experiment.with_suffix(".h5")
    if not store.exists():
        subprocess.run(["infodim", "run", experiment.name], cwd=experiment.parent, check=True, capture_output=True)
    found = json.loads(
        subprocess.run(["infodim", "exponents", store, "--json"], capture_output=True, check=True).stdout
    )
    row = {
        "model": name,
        "right": found["kind"] == case.kind,
        "undecided": found["kind"] == "undecided",
        "components": found["components"] == case.components,
    }
    for key in ("tc", "nu", "eta"):
        if found[key] and found[key]["value"] is not None and not np.isnan(truth := getattr(case, key)):
            miss, error = found[key]["value"] - truth, np.hypot(found[key]["error"], found[key]["systematic"] or 0)
            unit = 1 if key == "eta" else truth / 100
            row |= {
                f"{key}_miss": abs(miss) / unit,
                f"{key}_error": error / unit,
                f"{key}_in": int(abs(miss) <= 2 * error),
            }
    return row


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    names = sys.argv[3:] or list(CASES)
    rows = pd.DataFrame([judge(name, Path(sys.argv[1]), seed) for seed in range(int(sys.argv[2])) for name in names])
    how = {column: "median" if column.endswith(("_miss", "_error")) else "sum" for column in rows.columns[1:]}
    print("Counts of seeds; median misses and errors, in per cent for tc and nu; _in counts misses within two errors.")
    print(rows.groupby("model", sort=False).agg(how).round(3).to_string())
