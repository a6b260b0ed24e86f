"""From a coarse grid to Tc, by following `infodim refine`."""

from pathlib import Path

import numpy as np
import pytest
from conftest import answer, exported, infodim

COARSE = """\
name: 'a "coarse" grid'
data: {source: ising, L: [6, 10, 16], T: {from: 1, to: 4, step: 0.5}, N: 600}
estimator: {method: none}
seeds: 3
"""
CRITICAL = 2 / np.arcsinh(1)


@pytest.fixture(autouse=True)
def coarse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study.yaml").write_text(COARSE)
    infodim("run", "study.yaml")


def test_refine_leads_from_a_coarse_collapse_to_the_critical_point():
    rough = answer("collapse", "study.h5")
    assert any("one step of the grid" in warning for warning in rough["warnings"])
    assert "infodim refine study.h5" in rough["next"]
    for _ in range(2):
        step = answer("refine", "study.h5", "-o", "next.yaml")
        assert step["bracket"][0] < CRITICAL < step["bracket"][1]
        assert answer("run", "next.yaml", "-o", "study.h5")["ran"] == step["tasks"] > 0
    assert answer("collapse", "study.h5")["tc"]["value"] == pytest.approx(CRITICAL, rel=0.015)
    assert set(exported("study.h5").N) == {600}
    assert answer("status", "study.h5")["name"] == 'a "coarse" grid'


def test_a_coarse_grids_peaks_cover_a_fine_grids():
    infodim("run", "study.yaml", "-o", "fine.h5", "--set", "T={from: 2.2, to: 2.9, step: 0.05}")
    rough, fine = (answer("collapse", store, "--y", "susceptibility")["peaks"] for store in ("study.h5", "fine.h5"))
    rough, fine = (peaks["sizes"][-1]["position"] for peaks in (rough, fine))
    assert abs(rough["value"] - fine["value"]) < 1.5 * rough["error"]
    assert fine["error"] < rough["error"] / 3


def test_a_store_is_never_overwritten():
    assert "is an input" in infodim("refine", "study.h5", "-o", "study.h5", expect=2).stderr
