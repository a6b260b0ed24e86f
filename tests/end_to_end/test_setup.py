"""The step of ./dev that fetches micromamba, against local files."""

import hashlib
import os
import subprocess
from pathlib import Path

import pytest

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
