"""Whole trials at full size, against those of an independent implementation."""

from pathlib import Path

import pandas as pd
from conftest import exported, infodim

COLUMNS = ["mi_bits", "mi_test_bits", "d_eff"]
TRIALS = pd.read_csv(Path(__file__).parents[1] / "reference/ising_trials.csv")
MEANS = TRIALS[TRIALS.L.isin([13, 23]) & (TRIALS.split == "diagonal")].groupby(["L", "T"])[COLUMNS].mean()
REFERENCE = MEANS[MEANS.mi_test_bits > 1]


def write_reference_experiment(folder, seeds):
    rest = f"training: {{epochs: 40}}\nseeds: {seeds}\n"
    documents = [f"data: {{source: ising, L: {L}, T: {T}}}\n{rest}" for L, T in REFERENCE.index]
    (folder / "reference.yaml").write_text("---\n".join(documents))
    return folder / "reference.yaml"


def check_against_reference(store):
    deviation = exported(store).groupby(["L", "T"])[COLUMNS].mean() / REFERENCE - 1
    print(deviation, deviation.abs().agg(["mean", "max"]), sep="\n")
    assert deviation.notna().all(axis=None)
    assert (deviation.abs().mean() < 0.05).all()
    assert (deviation.abs().max() < 0.2).all()


def test_estimates_agree_with_the_reference_trials(tmp_path):
    infodim("run", write_reference_experiment(tmp_path, seeds=2), "-o", tmp_path / "store.h5", "--device", "auto")
    check_against_reference(tmp_path / "store.h5")
