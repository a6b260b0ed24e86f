"""Runs the `sh` and `python` blocks of the README and the docs in order, and holds them to the output that is shown.

A `text` block shows what the block before it prints, with `...` for whatever it leaves out. That block runs at its
full size, whereas others are cut down. Words and whole numbers must be equal, and `tolerance` bounds the rest.
"""

import re
import shlex
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?)")
NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)"
IN_A_FOLDER = r"(?:\.ci|analysis|benchmarks|cmake|docs|experiments|packaging|scripts|slurm|src|tests)/[\w./-]*"
SOURCE_FILE = r"\w[\w./-]*\.(?:cpp|hpp|cu|cuh|py|yml)\b"

SMALL_ISING = {"L": "8,16", "T": "1.8,2.1,2.4,2.7,3", "N": 300, "epochs": 2, "seeds": 2}
SMALLER = {"files": {}}


def reduced(words):
    if "run" in words:
        settings = SMALLER.get(Path(words[words.index("run") + 1]).stem, SMALL_ISING)
        return [*words, *(f"--set={name}={value}" for name, value in settings.items())]
    return [*words, "--set=epochs=2"] if "estimate" in words else words


def commands_of(kind, text, is_shown):
    if kind == "python":
        yield [sys.executable, "-c", text]
    for line in text.splitlines() if kind == "sh" else []:
        words = shlex.split(line.split(" > ")[0], comments=True)
        if "mpirun" in words:
            words.insert(1, "--oversubscribe")
        if "submit" in words:
            words.append("--print")
        yield words if is_shown else reduced(words)


def tolerance(before, number, after):
    """Training rounds differently on each kind of CPU. So a value may move by the first error that follows it, an error
    by a third of itself, and either by a unit of its last digit, which is all that any other number may."""
    last_digit = Decimal(1).scaleb(number.as_tuple().exponent)
    if before.endswith("± "):
        return max(number / 3, last_digit)
    error = re.match(" ± " + NUMBER, after)
    return max(Decimal(error[1]), last_digit) if error else last_digit


def differences(shown, printed):
    shown, printed = " ".join(shown.split()), " ".join(printed.split())
    between = [".*?".join(map(re.escape, re.split(r" ?\.\.\. ?", text))) for text in DECIMAL.split(shown)[::2]]
    match = re.fullmatch(NUMBER.join(between), printed)
    if not match:
        return ["the words or the whole numbers differ"]
    return [
        f"{own[0]} is shown, but {found} was printed"
        for own, found in zip(DECIMAL.finditer(shown), match.groups(), strict=True)
        if abs(Decimal(found) - Decimal(own[0])) > tolerance(shown[: own.start()], Decimal(own[0]), shown[own.end() :])
    ]


def has_examples(page):
    return any(kind in ("sh", "python", "text") for kind, _ in BLOCK.findall(page.read_text()))


@pytest.fixture(scope="module")
def earlier_work(tmp_path_factory):
    """What some pages take the reader to have already."""
    folder = tmp_path_factory.mktemp("earlier")
    shutil.copytree(ROOT / "experiments", folder / "experiments")
    subprocess.run(reduced(["infodim", "run", "experiments/demo.yaml", "-o", "colleague.h5"]), cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.stem)
def test_the_examples_of_a_page_print_what_it_shows(page, earlier_work, tmp_path):
    shutil.copytree(earlier_work, tmp_path, dirs_exist_ok=True)
    blocks = BLOCK.findall(page.read_text())
    printed = ""
    for (kind, text), (next_kind, _) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if kind == "text":
            assert not differences(text, printed), f"shown:\n{text}\nprinted:\n{printed}"
        if name := re.match(r"# (\w+\.yaml)\n", text):
            (tmp_path / name[1]).write_text(text)
        printed = ""
        for words in commands_of(kind, text, is_shown=next_kind == "text"):
            result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=600)
            assert result.returncode == 0, f"{words}: {result.stderr}"
            printed += result.stdout


@pytest.mark.parametrize(
    ("printed", "agrees"),
    [
        ("3 sizes\nand more\nTc =  2.275 ± 0.012, quality 1.5", True),
        ("4 sizes\nTc = 2.269 ± 0.010, quality 1.4", False),
        ("3 sizes\nnu = 2.269 ± 0.010, quality 1.4", False),
        ("3 sizes\nTc = 2.280 ± 0.010, quality 1.4", False),
        ("3 sizes\nTc = -2.269 ± 0.010, quality 1.4", False),
        ("3 sizes\nTc = 2.269 ± 0.014, quality 1.4", False),
        ("3 sizes\nTc = 2.269 ± 0.010, quality 1.6", False),
        ("3 sizes\nTc = 2.269 ± 0.010, quality 1.4\nA warning", False),
        ("", False),
    ],
)
def test_output_is_held_to_its_tolerances(printed, agrees):
    assert (not differences("3 sizes\n...\nTc = 2.269 ± 0.010, quality 1.4\n", printed)) == agrees


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_output_escapes_in_another_kind_of_block(page):
    assert set(re.findall(r"(?ms)^```(\w*)\n.*?^```", page.read_text())) <= {"sh", "python", "text", "bash", "yaml"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_paths_that_a_page_names_exist(page):
    paths = re.findall(rf"(?<![\w./-])(?:{IN_A_FOLDER}|{SOURCE_FILE})", page.read_text())
    assert [path for path in paths if not (ROOT / path.rstrip(".")).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
