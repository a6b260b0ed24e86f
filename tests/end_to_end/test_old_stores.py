"""Stores of earlier releases: those that were kept, and imitations that lack a setting or mix revisions."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import answer, exported, infodim, rewrite_cells

from infodim import load

ROOT = Path(__file__).parents[2]
GRID = """\
data: {source: ising, L: [4, 6, 8], T: {from: 1.9, to: 2.7, step: 0.1}, N: 300}
estimator: {method: none}
analysis: {y: binder}
"""


@pytest.mark.parametrize("fixture", sorted((ROOT / "tests/fixtures").glob("format_*.h5")), ids=lambda path: path.stem)
def test_a_store_of_each_released_format_opens_whole_and_grows(fixture, tmp_path):
    store, experiment = Path(shutil.copy(fixture, tmp_path)), tmp_path / "old.yaml"
    expected = pd.read_csv(fixture.with_suffix(".csv"), float_precision="round_trip")
    pd.testing.assert_frame_equal(exported(store)[expected.columns], expected)
    with h5py.File(store) as file:
        experiment.write_text(file["experiments/text"].asstr()[-1])
    plan = answer("run", experiment, "-o", store, "--dry-run")
    assert (plan["new"], plan["done"]) == (0, len(expected))
    infodim("run", experiment, "-o", store, "--set", "seeds=[9]", "--set", "learning_rate=1e-3")
    pd.testing.assert_frame_equal(exported(store)[expected.columns].iloc[: len(expected)], expected, check_dtype=False)
    assert answer("status", store)["damaged"] == 0


@pytest.fixture
def halves(tmp_path, monkeypatch):
    """One grid whole, and in two stores, of which `old.h5` was made before `sampler` was a setting."""
    monkeypatch.chdir(tmp_path)
    Path("grid.yaml").write_text(GRID)
    for store, seeds in (("whole.h5", "0,1,2"), ("old.h5", "0,1"), ("new.h5", "[2]")):
        infodim("run", "grid.yaml", "-o", store, "--set", f"seeds={seeds}")
    rewrite_cells("old.h5", "sampler", range(54), b"")
    with h5py.File("old.h5", "r+") as store:
        del store["sampler"]


@pytest.mark.parametrize(
    "join", [["merge", "new.h5", "-o", "old.h5"], ["run", "grid.yaml", "-o", "old.h5", "--set", "seeds=3"]]
)
def test_a_setting_that_a_store_lacks_reads_as_its_default(halves, join):
    (default,) = set(load("whole.h5").sampler)
    assert set(load("old.h5").sampler) == set(exported("old.h5").sampler) == {default}
    infodim(*join)
    assert (answer("status", "old.h5")["done"], len(load("old.h5"))) == (81, 81)
    summary, truth = (exported(store, "--summary") for store in ("old.h5", "whole.h5"))
    assert (summary["count"] == 3).all()
    np.testing.assert_allclose(summary.binder_mean, truth.binder_mean)
    assert answer("collapse", "old.h5")["tc"]["value"] == pytest.approx(answer("collapse", "whole.h5")["tc"]["value"])


def test_mixed_revisions_get_a_warning(halves):
    def warnings(store):
        return [
            "mix revisions" in result.stdout + result.stderr
            for result in (infodim("collapse", store), infodim("export", store, "--summary"))
        ]

    assert warnings("whole.h5") == [False, False]
    rewrite_cells("whole.h5", "revision", [0], b"ising 0, none 1")
    assert warnings("whole.h5") == [True, True]
