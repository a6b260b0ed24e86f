"""Whole trials at full size, against those of an independent implementation."""

import io
from pathlib import Path

import pandas as pd
from conftest import infodim

COLUMNS = ["mi_bits", "mi_test_bits", "d_eff"]


def test_estimates_agree_with_the_reference_trials(tmp_path):
    trials = pd.read_csv(Path(__file__).parents[1] / "reference/ising_trials.csv")
    reference = trials[trials.L.isin([13, 23]) & (trials.split == "diagonal")].groupby(["L", "T"])[COLUMNS].mean()
    reference = reference[reference.mi_test_bits > 1]
    documents = [
        f"data: {{source: ising, L: {L}, T: {T}}}\ntraining: {{epochs: 40}}\nseeds: 2\n" for L, T in reference.index
    ]
    (tmp_path / "reference.yaml").write_text("---\n".join(documents))
    infodim("run", tmp_path / "reference.yaml", "-o", tmp_path / "store.h5", "--device", "auto")

    ours = pd.read_csv(io.StringIO(infodim("export", tmp_path / "store.h5").stdout))
    deviation = ours.groupby(["L", "T"])[COLUMNS].mean() / reference - 1
    print(deviation, deviation.abs().agg(["mean", "max"]), sep="\n")
    assert deviation.notna().all(axis=None)
    assert (deviation.abs().mean() < 0.05).all()
    assert (deviation.abs().max() < 0.2).all()
