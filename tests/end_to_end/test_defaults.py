"""Defaults may change, and old rows keep their ids and their meaning. Users' files have one set of defaults."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import answer, exported, infodim, rewrite_cells

from infodim import load

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORE = "first_defaults.h5"  # Of lattices, synthetic sources and files, from before any default had changed.
FILES = "source: file, path: 'first_defaults.npz:x', y_path: 'first_defaults.npz:y'"


@pytest.fixture(autouse=True)
def old_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (STORE, "first_defaults.npz"):
        shutil.copy(FIXTURES / name, tmp_path)


def stored_rows():
    """By plain h5py, so that nothing is filled in."""
    with h5py.File(FIXTURES / STORE) as store:
        columns = {name: item for name, item in store.items() if item.attrs.get("role") in ("setting", "result")}
        cells = {name: item.asstr()[:] if item.dtype.kind == "S" else item[:] for name, item in columns.items()}
        settings = [name for name, item in columns.items() if item.attrs["role"] == "setting"]
        return pd.DataFrame(cells, index=store["id"].asstr()[:]).replace("", np.nan), settings


def plan(text):
    Path("plan.yaml").write_text(text)
    found = answer("run", "plan.yaml", "-o", STORE, "--dry-run", "--pilot", 0)
    return found["done"], found["new"]


def test_an_old_store_opens_whole_and_only_its_files_meet_new_defaults():
    rows, _ = stored_rows()
    for table in (exported(STORE), load(STORE)):
        assert list(table.id) == list(rows.index)
        np.testing.assert_array_equal(table.mi_test_bits, rows.mi_test_bits)
    with h5py.File(STORE) as store:
        text = store["experiments/text"].asstr()[-1]
    changed = sum((rows.source == "file") & (rows.split != "slices"))
    assert plan(text) == (len(rows) - changed, changed)


def test_the_settings_of_an_old_row_give_its_id():
    """This fails if a default is changed without its frozen value being kept."""
    rows, settings = stored_rows()
    page = [line.split(" | ") for line in infodim("settings").stdout.splitlines() if line.startswith("| `")]
    sections = {cells[0].strip("|` "): cells[1] for cells in reversed(page) if len(cells) == 5}
    documents = []
    for _, row in rows[settings].drop(columns=["seed", "content"]).iterrows():
        document = {"data": {}, "estimator": {}, "training": {}}
        for name, value in row.dropna().items():
            if row.split != "slices" or name not in ("extremes", "drop_constant"):
                document[sections.get(name, "data")][name] = value
        documents.append(json.dumps(document))
    assert plan("\n---\n".join(documents)) == (len(rows), 0)


def test_a_row_that_lacks_a_setting_has_its_frozen_value_and_is_not_pooled_with_new_rows():
    for name in ("extremes", "linear"):
        rewrite_cells(STORE, name, range(len(stored_rows()[0])), b"")
        with h5py.File(STORE, "r+") as store:
            del store[name]
    where = ["--where", "y_path=first_defaults.npz:y", "--where", "method=neural"]
    assert list(load(STORE).query("y_path.notna() and method == 'neural'").extremes) == ["keep"]
    Path("new.yaml").write_text(f"data: {{{FILES}}}\nestimator: {{kz: 2, width: 4}}")
    infodim("run", "new.yaml", "-o", STORE)
    points = exported(STORE, "--summary", *where).sort_values("extremes")
    assert points[["extremes", "linear", "test", "count"]].values.tolist() == [
        ["keep", False, 0.1, 1],
        ["tame", True, 0.2, 1],
    ]
    assert plan(f"data: {{{FILES}}}\nestimator: {{kz: 2, width: 4}}\ntraining: {{batch: auto}}") == (1, 0)


def test_auto_is_only_for_files():
    Path("own.yaml").write_text("data: {source: gaussian}\ntraining: {batch: auto}")
    assert "batch cannot be auto for this source" in infodim("run", "own.yaml", expect=2).stderr


def test_a_campaign_finds_what_few_wide_rows_share_despite_a_wild_value():
    random = np.random.default_rng(0)
    latent = random.normal(size=(600, 2))
    maps = random.normal(size=(2, 2, 60))
    x, y = (latent @ own + 3 * random.normal(size=(600, 60)) for own in maps)
    x[5], y[:, 0] = 1e6, 7
    np.savez("wide.npz", x=x, y=y)
    joint = np.concatenate(maps, axis=1)
    log_dets = [np.linalg.slogdet(np.eye(2) + own @ own.T / 9)[1] for own in (*maps, joint)]
    truth = (log_dets[0] + log_dets[1] - log_dets[2]) / np.log(4)
    Path("wide.yaml").write_text("data: {source: file, path: 'wide.npz:x', y_path: 'wide.npz:y'}\nseeds: 3")
    infodim("run", "wide.yaml")
    assert 0.6 * truth < exported("wide.h5").mi_test_bits.mean() < 1.1 * truth


def test_frames_get_the_critic_that_estimate_gives_them():
    np.save("films.npy", np.random.default_rng(0).normal(size=(12, 10, 2, 3)))
    Path("films.yaml").write_text("data: {source: file, path: films.npy, views: past-future}\ntraining: {epochs: 1}")
    infodim("run", "films.yaml")
    infodim("run", "films.yaml", "--set", "siamese=false")
    rows = load("films.h5")[["siamese", "layer_norm", "linear"]]
    assert rows.values.tolist() == [[True, True, False], [False, True, False]]
