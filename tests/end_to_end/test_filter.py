"""One filter picks the same rows in every command, and unfinished training is never silent."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import SMALL, answer, exported, finished_rows, infodim, rewrite_cells

FILTER = ["--where", "seed!=2", "--where", "T<2.5,L=4,7"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filter")
    (folder / "small.yaml").write_text(SMALL)
    infodim("run", "small.yaml", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def folder(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "own"))


def test_export_and_merge_keep_the_same_rows():
    every = exported("small.h5")
    wanted = every.query("seed != 2 and T < 2.5").reset_index(drop=True)
    pd.testing.assert_frame_equal(exported("small.h5", *FILTER), wanted, check_dtype=False)
    assert list(exported("small.h5", "--summary", *FILTER)["count"]) == [2, 2]
    assert list(exported("small.h5", "--where", f"id={every.id[5][:8]}").id) == [every.id[5]]

    assert answer("merge", "small.h5", "-o", "clean.h5", *FILTER)["left_out"] == 8
    pd.testing.assert_frame_equal(exported("clean.h5"), wanted, check_dtype=False)
    infodim("merge", "small.h5", "-o", "small.h5", *FILTER)
    assert (len(exported("small.h5")), len(exported("small.unfiltered-1.h5"))) == (4, 12)
    assert "did you mean 'seed'" in infodim("merge", "small.h5", "-o", "no.h5", "--where", "sed!=2", expect=2).stderr
    assert not Path("no.h5").exists()


def test_redo_says_whether_rows_come_out_the_same():
    before = finished_rows("small.h5")
    done = answer("run", "small.yaml", "--redo", "seed=1")
    assert (done["ran"], done["redo"]) == (4, {"tasks": 4, "same": 4, "differences": []})
    assert not list(Path().glob("*before-redo*"))

    rewrite_cells("small.h5", "mi_bits", [0], 7.0)
    (difference,) = answer("run", "small.yaml", "--redo", "L=4", ranks=2)["redo"]["differences"]
    assert "mi_bits was 7" in difference
    assert finished_rows("small.h5") == before
    assert exported("small.before-redo-1.h5").mi_bits.max() == 7


def test_unfinished_training_is_reported():
    count = len(exported("small.h5").query("best_epoch == epochs_run"))
    said = f"{count} of the 12 trained tasks had their best epoch last"
    assert said in infodim("run", "small.yaml").stdout
    assert said in infodim("status", "small.h5").stdout
    assert said in infodim("report", "small.h5", "-o", "out", "--against", "seed").stderr
    infodim("run", "small.yaml", "--set", "T=1.8,2.2,2.4")
    assert any("best epoch last" in warning for warning in answer("collapse", "small.h5", "--y", "binder")["warnings"])
