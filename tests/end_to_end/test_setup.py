"""First steps: fetching micromamba (from local files), a starting experiment, and installing."""

import hashlib
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import answer, infodim

SCRIPT = Path(__file__).parents[2] / "scripts/fetch-micromamba"
PROGRAM = b"#!/bin/sh\necho here\n"


@pytest.fixture
def release(tmp_path):
    (tmp_path / "micromamba-linux-64").write_bytes(PROGRAM)
    (tmp_path / "micromamba-linux-64.sha256").write_text(hashlib.sha256(PROGRAM).hexdigest() + "\n")
    return tmp_path


def fetch(release):
    environment = os.environ | {"INFODIM_MICROMAMBA_URL": release.as_uri()}
    return subprocess.run([SCRIPT, release / "my tools"], env=environment, capture_output=True, text=True)


def test_a_matching_download_is_ready_to_run(release):
    assert subprocess.check_output([fetch(release).stdout.strip()]) == b"here\n"


def test_a_changed_download_is_thrown_away(release):
    (release / "micromamba-linux-64").write_bytes(PROGRAM + b"#")
    result = fetch(release)
    assert (result.returncode, "does not match its checksum" in result.stderr) == (1, True)
    assert not list((release / "my tools").iterdir())


@pytest.mark.parametrize("source", ["ising", "gaussian", "pendulum"])
def test_a_starting_experiment_plans_the_same_with_its_defaults_spelt_out(tmp_path, source):
    path = tmp_path / 'my "first": try.yaml'
    infodim("init", path, "--source", source)
    before = answer("run", path, "--dry-run", "--pilot", 0, cwd=tmp_path)
    assert "exists" in infodim("init", path, expect=2).stderr
    path.write_text(re.sub(r"(?m)^  # (?!.* Only if )", "  ", path.read_text()))
    after = answer("run", path, "--dry-run", "--pilot", 0, cwd=tmp_path)
    assert (after["tasks"], after["core_seconds"]) == (before["tasks"], before["core_seconds"])


def test_an_install_never_empties_a_folder_of_the_users(tmp_path):
    (tmp_path / "thesis.tex").touch()
    result = subprocess.run([Path(__file__).parents[2] / "dev", "install", tmp_path], capture_output=True, text=True)
    assert (result.returncode, "is not empty" in result.stderr) == (2, True)
    assert (tmp_path / "thesis.tex").exists()
