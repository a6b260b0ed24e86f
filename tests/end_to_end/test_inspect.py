"""`infodim inspect` computes a stored task again, and shows what it learnt."""

from pathlib import Path

import numpy as np
import pytest
from conftest import answer, exported, infodim

EXPERIMENT = """\
data: {source: ising, L: 8, T: 2.4, N: 3000, split: rows}
estimator: {kz: 4, width: 32, head_width: 16}
training: {epochs: 12, batch: 64, learning_rate: 3e-3}
seeds: 2
---
data: {source: ising, L: 6, T: 2.27, N: 10000}
estimator: {method: modes, kz: 4, width: 16}
training: {steps: 100}
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    (folder / "study.yaml").write_text(EXPERIMENT)
    infodim("run", "study.yaml", cwd=folder)
    return folder / "study.h5"


def test_a_critic_follows_the_magnetisation_and_looks_at_the_boundary(store, tmp_path):
    found = answer("inspect", store, "--where", "seed=1", "-o", tmp_path, "--style", "one-column")
    arrays = {path.stem: np.load(path) for path in Path(tmp_path).glob("*.npy")}
    row = exported(store, "--where", "seed=1").iloc[0]
    assert (found["same"], found["id"]) == (True, row.id)

    magnetisation, energy = arrays["observables"].T
    np.testing.assert_allclose(np.hstack([arrays["x"], arrays["y"]]).mean(axis=1), magnetisation, atol=1e-6)
    assert energy.mean() == pytest.approx(row.energy, rel=1e-5)
    assert abs(np.corrcoef(arrays["x_modes"][:, 0], magnetisation)[0, 1]) > 0.8

    x, y = (arrays[f"{side}_embedding"][: found["train_rows"]] for side in "xy")
    spectrum = np.linalg.svd((x - x.mean(axis=0)).T @ (y - y.mean(axis=0)), compute_uv=False)
    assert spectrum.sum() ** 2 / (spectrum**2).sum() == pytest.approx(row.d_eff, rel=1e-3)
    assert arrays["layer_0_weights"].shape[0] == 32

    by_row = arrays["x_importance"][0].reshape(4, 8).mean(axis=1)
    assert by_row[[0, 3]].min() > 1.5 * by_row[1:3].max()
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {"modes", "sites", "autocorrelation"}


def test_the_first_mode_of_a_slice_is_its_magnetisation(store, tmp_path):
    assert answer("inspect", store, "--where", "method=modes", "-o", tmp_path)["same"]
    mode, slices = (np.load(tmp_path / f"{name}.npy") for name in ("x_modes", "x"))
    assert abs(np.corrcoef(mode[:, 0], slices.mean(axis=1))[0, 1]) > 0.95


def test_several_tasks_are_refused(store, tmp_path):
    assert "seed=0" in infodim("inspect", store, "--where", "L=8", "-o", tmp_path, expect=2).stderr
