"""Input that could be taken for something else is read rightly, or refused with the cause."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import answer, family, infodim, wait_until

from infodim import estimate

X, Y = np.random.default_rng(0).normal(size=(2, 60, 2))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)
    np.savetxt("y.csv", Y, delimiter=",")


def test_strings_of_bits_are_read_as_bits():
    bits = np.random.default_rng(1).integers(2, size=(60, 5))
    shots = ["".join(map(str, row)) for row in bits]
    Path("shots.txt").write_text("\n".join(shots))
    assert answer("estimate", "shots.txt:2-4", "x.npy")["cca"] == estimate(bits[:, 1:4], X).cca
    for held in (pd.Series(shots), np.array(shots, dtype=object)):
        with pytest.raises(ValueError, match="string of digits"):
            estimate(held, X)


@pytest.mark.parametrize("twins", [("left", "Left"), ("far left", "far  left"), ("é", "É")])
def test_labels_that_differ_by_case_or_spaces_are_refused(twins):
    with pytest.raises(ValueError, match=f"'{twins[0]}' .row 1. and '{twins[1]}' .row 3."):
        estimate(X, np.array([twins[0], "right", twins[1]] * 20), labels=True)


def test_spaces_around_a_label_and_its_form_of_unicode_are_no_part_of_it():
    found = estimate(X, np.array(["caf\u00e9", "tea", " cafe\u0301", "tea "] * 15), labels=True)
    assert found.label_entropy_bits == pytest.approx(1)


def test_a_list_of_lags_means_those_lags():
    x, noise = np.random.default_rng(2).normal(size=(2, 200, 1))
    quick = {"threads": 1, "embed": False, "set": {"epochs": 1, "width": 4, "kz": 2, "head_width": 4}}
    found = estimate(x, np.roll(x, 4) + 0.3 * noise, lags=[-1, 4, 0], **quick)
    assert ([one["lag"] for one in found.lags], found.best_lag) == ([-1, 0, 4], 4)
    with pytest.raises(ValueError, match="may be three lags"):
        estimate(x, x, lags=(-1, 0, 1))


@pytest.mark.parametrize("flag", ["--bin=0.1", "--ignore-trials", "--header=no", "--images", "--components=1"])
def test_an_option_without_effect_is_refused(flag):
    said = infodim("estimate", "x.npy:1", "x.npy:2", flag, expect=2).stderr
    assert f"{flag.split('=')[0]} has no effect on x.npy" in said


def test_an_option_need_act_on_one_input_only():
    assert answer("estimate", "x.npy", "y.csv", "--header=no")["samples"] == 60


def test_no_part_of_a_condition_is_left_out():
    pd.DataFrame({"cue": ["left", "right"] * 30, "speed": X[:, 0]}).to_csv("z.csv", index=False)
    assert "both words and numbers" in infodim("estimate", "x.npy", "y.csv", "--given", "z.csv", expect=2).stderr
    assert answer("estimate", "x.npy", "y.csv", "--given", "z.csv:cue")["samples"] == 60


def test_a_total_is_not_taken_for_a_class():
    Path("counts.csv").write_text("9,1\n2,5\n11,6\n")
    assert "last row is the sum" in infodim("bottleneck", "counts.csv", expect=2).stderr
    Path("erasure.csv").write_text("5,0,5\n0,5,5\n")
    assert answer("bottleneck", "erasure.csv", "--beta=2")["information"] == pytest.approx(np.log(2) / 2)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_program_ends_with_the_python_call(ending):
    np.save("long.npy", np.random.default_rng(3).normal(size=(20000, 20)))
    code = "import infodim; infodim.estimate('long.npy', views='halves', threads=1, embed=False, progress=True)"
    with subprocess.Popen(
        [sys.executable, "-c", code],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as python:
        assert b"20000 samples" in python.stderr.readline()
        (child,) = family(python.pid)[1:]
        python.send_signal(ending)
        wait_until(lambda: not is_running(child), seconds=20)
