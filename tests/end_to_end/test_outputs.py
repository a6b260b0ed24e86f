"""A command replaces only what it wrote itself, all of it or none, and never an input."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import infodim

QUICK = ["--threads=1", "--set=epochs=1", "--set=width=4", "--set=kz=2", "--set=head_width=4", "--no-figures"]


@pytest.fixture(scope="module")
def earlier_work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    random = np.random.default_rng(0)
    shared = random.normal(size=(120, 1))
    for view in "xy":
        np.save(folder / f"{view}.npy", shared + random.normal(size=(120, 3)))
    (folder / "joint.csv").write_text("9,1\n1,9\n")
    (folder / "study.yaml").write_text(
        "data: {source: ising, L: [4, 6, 8], T: {from: 1, to: 4, step: 0.5}, N: 100}\n"
        "estimator: {method: none}\nseeds: 3"
    )
    (folder / "own.yaml").write_text("data: {source: file, path: x.npy, y_path: y.npy}\nestimator: {method: cca}")
    for experiment in ("study.yaml", "own.yaml"):
        infodim("run", experiment, "--threads=1", cwd=folder)
    infodim("estimate", "x.npy", "y.npy", *QUICK, "-o", "saved", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def folder(earlier_work, tmp_path, monkeypatch):
    shutil.copytree(earlier_work, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def contents(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def refusal(*words, expect=2, **options):
    before = contents()
    said = infodim(*words, expect=expect, **options).stderr
    assert contents() == before
    return said


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("apply saved x.npy -o study.h5", "study.h5"),
        ("apply saved x.npy -o saved/embedding_x.npy", "saved/embedding_x.npy"),
        ("refine study.h5 -o study.yaml", "study.yaml"),
        ("init study", "study.yaml"),
        ("inspect own.h5 -o .", "x.npy"),
        ("collapse study.h5 -o .", "master.csv"),
        ("exponents study.h5 -o .", "bundle.json"),
        ("report study.h5 -o .", "index.html"),
        ("bottleneck joint.csv -o .", "information-plane.pdf"),
        ("estimate x.npy y.npy -o .", "evidence.png"),
        ("submit study.yaml", "study.h5.sbatch"),
        ("merge study.h5 -o x.npy", "x.npy"),
    ],
)
def test_the_files_of_others_are_kept(line, victim):
    if not Path(victim).exists():
        Path(victim).write_text("mine")
    said = refusal(*line.split())
    assert victim in said
    assert "Training" not in said


def test_an_earlier_output_that_is_now_an_input_is_kept():
    infodim("apply", "saved", "x.npy", "-o", "new.npy")
    os.symlink("new.npy", "link.npy")
    assert "is an input" in refusal("apply", "saved", "link.npy:1-2", "-o", "new.npy")
    assert "is an input" in refusal("estimate", "x.npy", "y.npy", "--given", "saved/trained.npy", "-o", "saved")
    Path("film").mkdir()
    assert "lies in the input" in refusal("estimate", "film", "-o", "film/figures")


def test_a_command_replaces_its_own_file_until_someone_edits_it():
    infodim("refine", "study.h5", "-o", "next.yaml")
    first = Path("next.yaml").read_text()
    infodim("refine", "study.h5", "-o", "next.yaml", "--sizes", "4,6,10")
    assert Path("next.yaml").read_text() != first
    Path("next.yaml").write_text(Path("next.yaml").read_text().replace("refine", "myself"))
    assert "has been changed" in refusal("refine", "study.h5", "-o", "next.yaml")


def test_no_file_of_an_earlier_run_stays_to_pass_for_a_new_one():
    Path("saved/notes.txt").write_text("mine")
    infodim("apply", "saved", "x.npy", "-o", "saved/new.npy")
    np.save("few.npy", np.load("x.npy")[:40])
    infodim("estimate", "few.npy:1", "few.npy:2", "-o", "saved")
    assert {path.name for path in Path("saved").glob("[!.]*")} == {"estimate.json", "new.npy", "notes.txt"}


def test_a_full_disk_leaves_the_earlier_output_whole():
    most = Path("saved/encoders.h5").stat().st_size - 1
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))}
    said = refusal("estimate", "y.npy", "x.npy", *QUICK, "-o", "saved", expect=1, **limit)
    assert "cannot write saved/encoders.h5: File too large" in said


def test_figures_are_drawn_again_under_the_same_rule():
    figure = Path("plane/information-plane.png")
    infodim("bottleneck", "joint.csv", "-o", "plane")
    first = figure.read_bytes()
    subprocess.run([sys.executable, "-m", "infodim", "plane/bundle.json", "--style", "one-column"], check=True)
    assert figure.read_bytes() != first
    assert Path("plane/points.csv").exists()
    infodim("bottleneck", "joint.csv", "-o", "plane")
    assert figure.read_bytes() == first
    figure.write_text("retouched")
    assert "has been changed" in refusal("draw", "plane")
