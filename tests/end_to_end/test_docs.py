"""Runs the `sh` and `python` blocks of the README and the docs, in order and at reduced size."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

SMALL_ISING = {"L": "8,16", "T": "1.8,2.1,2.4,2.7,3", "N": 300, "epochs": 2, "seeds": 2}
SMALLER = {
    "coarse": {"N": 200, "L": "6,8"},
    "ising_classical": {"N": 200, "seeds": 2},
    "bottleneck_example": {"N": 2000, "epochs": 1, "seeds": 1},
    "strips": {"steps": 50, "N": 20000},
}


def reduced(words):
    if "mpirun" in words:
        words[1:3] = ["-n", "3", "--oversubscribe"]
    if "run" in words:
        settings = SMALLER.get(Path(words[words.index("run") + 1]).stem, SMALL_ISING)
        words += [f"--set={name}={value}" for name, value in settings.items()]
    if "estimate" in words and "chain_rule" not in words:
        words += ["--set", "epochs=2"]
    return [*words, "--print"] if "submit" in words else words


def runnable(page):
    return any(kind in ("sh", "python") for kind, _ in BLOCK.findall(page.read_text()))


@pytest.fixture(scope="module")
def earlier_work(tmp_path_factory):
    """What some pages take the reader to have already."""
    folder = tmp_path_factory.mktemp("earlier")
    shutil.copytree(ROOT / "experiments", folder / "experiments")
    subprocess.run(reduced(["infodim", "run", "experiments/demo.yaml", "-o", "colleague.h5"]), cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("page", filter(runnable, PAGES), ids=lambda page: page.stem)
def test_the_commands_of_a_page_work(page, earlier_work, tmp_path):
    shutil.copytree(earlier_work, tmp_path, dirs_exist_ok=True)
    for store in {"store": ["study.h5"], "clusters": ["ising.h5"]}.get(page.stem, []):
        shutil.copy(tmp_path / "colleague.h5", tmp_path / store)
    for kind, text in BLOCK.findall(page.read_text()):
        if name := re.match(r"# (\w+\.yaml)\n", text):
            (tmp_path / name[1]).write_text(text)
        commands = [[sys.executable, "-c", text]] if kind == "python" else []
        if kind == "sh":
            commands = [reduced(shlex.split(line.split(" > ")[0], comments=True)) for line in text.splitlines()]
        for words in commands:
            result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=600)
            assert result.returncode == 0, f"{words}: {result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
