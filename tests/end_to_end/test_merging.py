"""Merges keep the current results, and an array's last job keeps what its shards finished."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import answer, exported, infodim, rewrite_cells

from infodim import load

LATTICES = "data: {source: ising, L: 4, T: [2, 2.1, 2.2, 2.3], N: 100}\nestimator: {method: none}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_results_for_what_a_file_now_holds_stay_in_use():
    x, noise = np.random.default_rng(0).normal(size=(2, 400, 1))
    np.save("x.npy", x)
    Path("own.yaml").write_text("data: {source: file, path: x.npy, y_path: y.npy}\nestimator: {method: cca}")
    for store, y in (("old.h5", noise), ("new.h5", 3 * x + noise)):
        np.save("y.npy", y)
        infodim("run", "own.yaml", "-o", store)

    def check(*stores, output):
        assert answer("merge", *stores, "-o", output)["done"] == 2
        with pytest.warns(UserWarning, match="earlier contents"):
            assert list(load(output).mi_bits) == pytest.approx([np.log2(10) / 2], abs=0.15)

    check("new.h5", "old.h5", output="one.h5")
    check("old.h5", "new.h5", output="other.h5")
    os.remove("y.npy")
    check("one.h5", "old.h5", output="later.h5")
    assert "nothing tells which" in infodim("merge", "new.h5", "old.h5", "-o", "new.h5", expect=2).stderr


def test_a_later_revision_beats_an_earlier_store():
    Path("study.yaml").write_text(LATTICES)
    for store in ("old.h5", "new.h5"):
        infodim("run", "study.yaml", "-o", store)
    rewrite_cells("old.h5", "revision", [0], b"ising 0, none 1")
    rewrite_cells("old.h5", "energy", [0], 7)
    infodim("merge", "new.h5", "-o", "old.h5")
    assert list(exported("old.h5").energy) == list(exported("new.h5").energy)


def test_the_merge_job_follows_its_array_and_survives_a_missing_shard(tmp_path):
    Path("study.yaml").write_text(LATTICES)
    for name, lines in (("sbatch", 'echo "$@" >>calls; echo "17;west"'), ("sinfo", "")):
        Path(name).write_text(f"#!/bin/sh\n{lines}\n")
        Path(name).chmod(0o755)
    site = [f"--sbatch={option}" for option in ("clusters=east,west", "reservation=mine", "constraint=avx", "gres=gpu")]
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    for _ in range(2):
        infodim("submit", "study.yaml", "--array", 2, "--nodes", 3, *site, env=environment)
    flags = set(Path("calls").read_text().splitlines()[-1].split())
    assert {"--clusters=west", "--reservation=mine", "--constraint=avx", "--dependency=afterany:17"} <= flags
    assert not any(flag.startswith(("--array", "--nodes", "--ntasks", "--gres")) for flag in flags)

    infodim("run", "study.yaml", "--shard", "2/2")
    merged = subprocess.run(["bash", "study.h5.merge.sbatch"], capture_output=True, text=True, check=True)
    assert "study.shard-1.h5 is missing" in merged.stderr
    found = answer("status", "study.h5")
    assert (found["done"], found["pending"]) == (2, 2)
