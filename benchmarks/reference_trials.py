"""Repeats every Ising trial of tests/reference/ising_trials.csv, which an independent implementation made.

./dev exec python benchmarks/reference_trials.py
"""

import io
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

POINT, COLUMNS = ["reduce", "L", "T"], ["mi_bits", "mi_test_bits", "d_eff"]
DOCUMENT = """data: {{source: ising, L: {L}, T: {T}, reduce: {reduce}}}
training: {{epochs: {epochs}}}
seeds: {seeds}
"""


def repeated(reference: pd.DataFrame) -> pd.DataFrame:
    points = reference.groupby([*POINT, "epochs"]).size().reset_index(name="seeds")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trials.yaml").write_text("---\n".join(DOCUMENT.format(**row) for _, row in points.iterrows()))
        subprocess.run(["infodim", "run", "trials.yaml", "-o", "trials.h5"], cwd=folder, check=True)
        return pd.read_csv(io.BytesIO(subprocess.check_output(["infodim", "export", "trials.h5"], cwd=folder)))


def main() -> None:
    reference = pd.read_csv(Path(__file__).parents[1] / "tests/reference/ising_trials.csv")
    reference["reduce"] = reference.split.map({"diagonal": "none", "boundary": "boundary"})
    theirs, ours = (trials.groupby(POINT)[COLUMNS] for trials in (reference, repeated(reference)))
    informative = theirs.mean().mi_test_bits > 1
    deviation = (ours.mean() / theirs.mean() - 1)[informative]
    variance = (theirs.var() / theirs.mean() ** 2)[informative]
    for name, by in (("by size", POINT[:2]), ("over all", lambda _: "all")):
        percent = {
            "mean difference": deviation.groupby(by).mean(),
            "its root mean square": (deviation**2).groupby(by).mean() ** 0.5,
            "scatter of one reference trial": variance.groupby(by).mean() ** 0.5,
        }
        print(f"In percent, {name}, at the {informative.sum()} points above one held-out bit:")
        print((100 * pd.concat(percent, axis=1)).round(1).to_string())


if __name__ == "__main__":
    main()
