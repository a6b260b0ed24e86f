"""Other people's models: their own names for the size and the control, their states, and their tables of seeds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import answer, exported, infodim

from infodim import load

EXPERIMENT = """\
data:
  source: file
  path: "x_W{W}_h{h}.npy"
  y_path: "y_W{W}_h{h}.npy"
  W: [2, 3]
  h: [-0.5, 1]
  size: W
  control: h
  categorical: true
  independent_rows: true
estimator: {method: cca}
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Y's first state is a permutation of X's that leaves their labels uncorrelated."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for size in (2, 3):
        for field in (-0.5, 1.0):
            x, y = random.integers(4, size=(2, 2000, size + 6))
            y[:, 0] = np.where(random.random(2000) < 0.9, np.array([1, 3, 0, 2])[x[:, 0]], y[:, 0])
            np.save(f"x_W{size}_h{field}.npy", x)
            np.save(f"y_W{size}_h{field}.npy", y)
    Path("own.yaml").write_text(EXPERIMENT)


def test_own_names_are_columns_and_states_have_no_order():
    infodim("run", "own.yaml")
    assert answer("run", "own.yaml", "--set", "h=1")["ran"] == 0
    rows = exported("own.h5", "--where", "h<0")
    assert list(zip(rows.W, rows.h, strict=True)) == [(2, -0.5), (3, -0.5)]
    assert rows.mi_bits.min() > 1
    table = load("own.h5")
    assert (table.W.dtype, table.h.dtype, table.categorical.dtype) == (np.int64, np.float64, bool)
    infodim("run", "own.yaml", "-o", "ordered.h5", "--set", "categorical=false")
    assert exported("ordered.h5").mi_bits.max() < 0.2

    infodim("refine", "own.h5", "--y", "mi_bits", "-o", "next.yaml")
    assert "is missing" not in (refusal := infodim("run", "next.yaml", "-o", "own.h5", expect=2).stderr)
    assert "x_W2_h" in refusal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  control: h\n", "  control: W\n", "one name of their own"),
        ("  h: [-0.5, 1]\n", "", "'h' is missing"),
        ("  h: [-0.5, 1]\n  size: W\n  control: h", "  size: W\n  control: energy", "already names"),
    ],
)
def test_unusable_names_are_explained(old, new, message):
    Path("own.yaml").write_text(EXPERIMENT.replace(old, new))
    assert message in infodim("run", "own.yaml", expect=2).stderr


@pytest.mark.parametrize("columns", [["W", "h", "m"], ["seed", "W", "h", "m", "other"], ["W", "h", "m", "seed"]])
def test_a_table_may_have_a_row_for_each_seed(columns):
    grid = pd.MultiIndex.from_product([(8, 16, 32), np.linspace(1.8, 2.2, 15), range(4)], names=["W", "h", "seed"])
    table = grid.to_frame(index=False).assign(other=1.0)
    table["m"] = np.tanh((table.h - 2) * table.W / 4) + np.random.default_rng(0).normal(0, 0.02, len(table))
    table[columns].to_csv("seeds.csv", index=False)
    fit = answer("collapse", "seeds.csv", "--fix", "exponent=0")
    assert (fit["points"], fit["control"]) == (45, "h")
    assert fit["tc"]["value"] == pytest.approx(2, abs=4 * fit["tc"]["error"])
    assert 0.5 < fit["quality"] < 2
    assert answer("collapse", "seeds.csv", "--where", "W>8")["sizes"] == [16, 32]


@pytest.mark.parametrize("flags", [[], ["--columns", "L,T,d_eff"]])
def test_series_that_share_a_table_are_not_averaged(flags):
    table = Path(__file__).parents[2] / "experiments/results/ising_robustness.csv"
    assert "several series" in infodim("collapse", table, *flags, "--where", "kz=64", expect=2).stderr
    assert answer("collapse", table, *flags, "--where", "kz=8")["points"] > 0
