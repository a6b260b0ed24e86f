"""Checks `method: modes` and corrections to scaling against known answers.

exponents.py gaps FOLDER    the Ising gaps against the transfer matrix's, and how often the errors cover them
exponents.py ising FOLDER   Tc, nu and eta from files that samplers.c draws, with their states relabelled
exponents.py potts FOLDER   the same for three states
exponents.py tables FOLDER  `collapse` with and without --correction, on tables with a known correction
"""

import io
import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from samplers import draw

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
    random = np.random.default_rng(0)
    for size in SIZES:
        for temperature in temperatures:
            shape, samples = (ASPECT * size, size), slices // (ASPECT * size)
            states = draw(
                "potts", shape, cost / temperature, random, samples=samples, sweeps=sweeps, states=len(labels)
            )
            np.save(folder / f"{model}_L{size}_T{temperature}.npy", random.permutation(labels).astype(np.int8)[states])
    data = f"{{source: file, path: '{model}_L{{L}}_T{{T}}.npy', L: {SIZES}, T: {temperatures}}}"
    subprocess.run(["infodim", "exponents", run(folder, model, f"data: {data}")], check=True)


def tables(folder: Path, seeds: int = 20) -> None:
    """y = tanh(x) + 0.6 L^-0.8 G(x), with x = L (T - 2) / 4 and three shapes of G."""
    size = np.repeat([8, 16, 32, 64], 15)
    x = np.tile(np.linspace(-1.5, 1.5, 15), 4)
    random, rows = np.random.default_rng(0), []
    for shape in [1 + 0.3 * x, 1 + np.tanh(x), np.cosh(x) ** -2] * seeds:
        y = random.normal(np.tanh(x) + 0.6 * size**-0.8 * shape, 0.002)
        table = pd.DataFrame({"L": size, "T": 2 + 4 * x / size, "y": y, "error": 0.002})
        table.to_csv(folder / "table.csv", index=False)
        for flags in ([], ["--correction"]):
            command = ["infodim", "collapse", str(folder / "table.csv"), "--json", "--fix", "exponent=0", *flags]
            fit = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            for name, truth in {"tc": 2, "nu": 1, "omega": 0.8}.items():
                if name in fit:
                    miss = fit[name]["value"] - truth
                    error = np.hypot(fit[name]["error"] or 0, fit[name]["systematic"] or 0)
                    rows.append((name, bool(flags), miss, abs(miss), error, abs(miss) < error, abs(miss) < 2 * error))
    columns = ["name", "corrected", "bias", "miss", "error", "within_1", "within_2"]
    print(pd.DataFrame(rows, columns=columns).groupby(columns[:2]).mean())


if __name__ == "__main__":
    checks: dict[str, Callable[[Path], None]] = {"gaps": gaps, "tables": tables}
    checks |= {model: partial(from_files, model=model) for model in MODELS}
    if len(sys.argv) != 3 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    checks[sys.argv[1]](Path(sys.argv[2]))
