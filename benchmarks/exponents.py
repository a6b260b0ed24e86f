"""Checks `method: modes` against known answers.

exponents.py gaps FOLDER    the Ising gaps against the transfer matrix's, and how often the errors cover them
exponents.py ising FOLDER   Tc, nu and eta from files that wolff.c writes, with their states relabelled
exponents.py potts FOLDER   the same for three states
"""

import ctypes
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
SIZES, ASPECT = [8, 16, 32], 16
# The labels of the states, what a pair of unlike neighbours costs, the sweeps between samples, and the temperatures.
MODELS = {
    "ising": ([7, -3], 2, 2, [2.225, 2.245, 2.265, 2.285, 2.305, 2.325]),
    "potts": ([40, 5, 12], 1, 4, [0.985, 0.989, 0.993, 0.997, 1.001, 1.005]),
}


def run(folder: Path, name: str, experiment: str) -> Path:
    (folder / f"{name}.yaml").write_text(experiment + "\nestimator: {method: modes}\n")
    subprocess.run(["infodim", "run", f"{name}.yaml", "-o", f"{name}.h5", "--threads", "1"], cwd=folder, check=True)
    return folder / f"{name}.h5"


def gaps(folder: Path, seeds: int = 12) -> None:
    exact = pd.read_csv(HERE.parent / "tests/reference/gaps.csv").query("L in @SIZES and 2.26 < T < 2.28")
    store = run(folder, "gaps", f"data: {{source: ising, L: {SIZES}, T: {exact['T'].iloc[0]}}}\nseeds: {seeds}")
    table = subprocess.run(["infodim", "export", store], capture_output=True, text=True, check=True).stdout
    rows = pd.read_csv(io.StringIO(table)).merge(exact, on="L", suffixes=("", "_exact"))
    for name in ("delta_1", "delta_2", "delta_3"):
        miss = rows[name] - rows[f"{name}_exact"]
        own = rows.assign(
            percent=100 * miss / rows[f"{name}_exact"],
            covered=miss.abs() < rows[f"{name}_error"],
            cautioned=rows["delta_caution"].notna() if "delta_caution" in rows else False,
        )
        summary = own.groupby("L").agg(
            mean_percent=("percent", "mean"),
            spread=("percent", "std"),
            worst=("percent", lambda percent: percent.abs().max()),
            covered=("covered", "sum"),
            cautioned=("cautioned", "sum"),
            seconds=("seconds", "mean"),
        )
        print(f"{name}, over {seeds} seeds\n{summary.round(2)}")


def from_files(folder: Path, model: str, slices: int = 2_000_000) -> None:
    labels, cost, sweeps, temperatures = MODELS[model]
    library = folder.resolve() / "wolff.so"
    subprocess.run([os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", HERE / "wolff.c", "-o", library], check=True)
    wolff = ctypes.CDLL(str(library)).wolff
    wolff.argtypes = [
        *[ctypes.c_int] * 3,
        ctypes.c_double,
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_uint64,
        ctypes.c_void_p,
    ]
    random = np.random.default_rng(0)
    for size in SIZES:
        for temperature in temperatures:
            states = np.empty((slices // (ASPECT * size), ASPECT * size, size), np.uint8)
            seed = int(random.integers(2**63))
            wolff(len(labels), ASPECT * size, size, cost / temperature, len(states), sweeps, seed, states.ctypes.data)
            np.save(folder / f"{model}_L{size}_T{temperature}.npy", random.permutation(labels).astype(np.int8)[states])
    data = f"{{source: file, path: '{model}_L{{L}}_T{{T}}.npy', L: {SIZES}, T: {temperatures}}}"
    subprocess.run(["infodim", "exponents", run(folder, model, f"data: {data}")], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("gaps", *MODELS):
        sys.exit(__doc__)
    output = Path(sys.argv[2])
    output.mkdir(parents=True, exist_ok=True)
    if sys.argv[1] == "gaps":
        gaps(output)
    else:
        from_files(output, sys.argv[1])
