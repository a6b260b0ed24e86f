"""Bad input: exit status 2, one clear message, and every file as it was."""

import os
import shutil
import subprocess

import h5py
import pytest
from conftest import command, infodim


def test_a_bad_file_stops_every_rank_with_one_message(small, tmp_path):
    small.write_text(small.read_text().replace("batch", "bacth"))
    result = infodim("run", small, "-o", tmp_path / "store.h5", ranks=3, expect=2)
    assert result.stderr.count("small.yaml:4: unknown setting 'bacth' in 'training'; did you mean 'batch'?") == 1
    assert list(tmp_path.iterdir()) == [small]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--device", "cuda"], "no GPU is visible"),
        (["--device", "tpu"], "choose from auto, cpu, cuda"),
        (["--threads", "0"], "--threads cannot be '0'"),
        (["--time-limit", "soon"], "--time-limit cannot be 'soon'"),
        (["--dryrun"], "unrecognised option '--dryrun'"),
        (["-o", "missing/store.h5"], "cannot write there"),
    ],
)
def test_bad_flags(small, tmp_path, flags, message):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert message in infodim("run", small, *flags, expect=2, cwd=tmp_path, env=environment).stderr
    assert list(tmp_path.iterdir()) == [small]


def write_text(path, _):
    path.write_text("My thesis.\n")


def write_foreign(path, _):
    with h5py.File(path, "w") as file:
        file["x"] = [1, 2, 3]


def write_newer(path, small):
    infodim("run", small, "-o", path)
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99


def write_truncated(path, small):
    infodim("run", small, "-o", path)
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (write_text, "not an infodim store"),
        (write_foreign, "not an infodim store"),
        (write_newer, "use a newer infodim"),
        (write_truncated, "damaged or incomplete"),
    ],
)
def test_what_is_not_a_readable_store_is_left_alone(small, tmp_path, write, message):
    path = tmp_path / "file.h5"
    write(path, small)
    before = path.read_bytes()
    for words in (["run", small, "-o", path], ["status", path], ["merge", path, "-o", path]):
        assert message in infodim(*words, expect=2).stderr
    assert path.read_bytes() == before
    assert sorted(tmp_path.iterdir()) == [path, small]


def test_a_read_only_folder_is_reported_and_can_still_be_read(small, tmp_path):
    store = tmp_path / "folder/store.h5"
    store.parent.mkdir()
    infodim("run", small, "-o", store)
    before = store.read_bytes()
    store.parent.chmod(0o555)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is not there to stop that")
    result = subprocess.run(
        as_user + command("run", small, "-o", store, "--set", "T=3"), capture_output=True, text=True
    )
    assert (result.returncode, "cannot write there (Permission denied)" in result.stderr) == (2, True)
    assert subprocess.run(as_user + command("status", store), capture_output=True).returncode == 0
    assert store.read_bytes() == before


def test_unconnected_copies_are_refused(small, tmp_path):
    result = infodim("run", small, expect=2, cwd=tmp_path, env=os.environ | {"SLURM_STEP_NUM_TASKS": "4"})
    assert "4 unconnected copies" in result.stderr


def test_it_starts_without_a_home(small, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "HOME"}
    assert "12 of 12" in infodim("run", small, cwd=tmp_path, env=environment).stdout
