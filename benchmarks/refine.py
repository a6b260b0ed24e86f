"""Follows `infodim refine` from a coarse grid, as a physicist would who does not know Tc, and prints each round.

./dev exec python benchmarks/refine.py ising binder --sizes 8,16,32
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

CRITICAL = {"ising": 2.269185, "potts": 0.994973}
ESTIMATORS = {
    "binder": ("N: 2000", "estimator: {method: none}\nseeds: 3"),
    "delta_1": ("N: 40000", "estimator: {method: modes, kz: 8, width: 32}\ntraining: {steps: 200}\nseeds: 1"),
    "d_eff": (
        "N: 3000",
        "estimator: {kz: 16, width: 32, head_width: 32}\ntraining: {learning_rate: 2e-3, patience: 5}\nseeds: 2",
    ),
}


def answer(*words: str | Path) -> Any:
    ended = subprocess.run(["infodim", *words, "--json"], capture_output=True, text=True, check=False)
    return json.loads(ended.stdout or "{}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=CRITICAL)
    parser.add_argument("y", choices=ESTIMATORS)
    parser.add_argument("--sizes", default="8,16,32")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", default="1")
    parser.add_argument("--keep", type=Path, help="a folder for the store")
    given = parser.parse_args()
    truth, (samples, rest) = CRITICAL[given.source], ESTIMATORS[given.y]
    with tempfile.TemporaryDirectory() as scratch:
        stem = (given.keep or Path(scratch)) / f"{given.source}-{given.y}-{given.sizes}"
        store, experiment = stem.with_suffix(".h5"), stem.with_suffix(".yaml")
        grid = f"L: [{given.sizes}], T: {{from: 1, to: 4, step: 0.5}}"
        experiment.write_text(f"data: {{source: {given.source}, {grid}, {samples}}}\n{rest}\n")
        for step in range(given.rounds + 1):
            ran = answer("run", experiment, "-o", store, "--threads", given.threads)
            low, high = answer("refine", store, "--y", given.y, "-o", experiment)["bracket"]
            line = f"round {step}: {ran['ran']} tasks, {ran['seconds']:.0f} s; bracket {low:.4f} to {high:.4f}"
            line += "" if low <= truth <= high else " MISSES"
            for command in ("collapse", "exponents") if given.y == "delta_1" else ("collapse",):
                fit = answer(command, store)
                if fit.get("collapses") or fit.get("found"):
                    value, error, systematic = (fit["tc"][part] or 0 for part in ("value", "error", "systematic"))
                    line += f"; {command} {value:.4f} ± {error:.4f} ± {systematic:.4f} ({value / truth - 1:+.2%})"
            print(line, flush=True)


if __name__ == "__main__":
    main()
