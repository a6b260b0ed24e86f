"""Many recordings in one campaign: names in paths, the axes of lattices, and a verdict for each task."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import answer, exported, infodim, slow_series

from infodim import load

PAIRS = "path: '{animal}/{day}.npz:x', y_path: '{animal}/{day}.npz:y'"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(data, estimator="method: cca"):
    Path("own.yaml").write_text(f"data: {{source: file, {data}}}\nestimator: {{{estimator}}}")
    return "own.yaml"


def save_pair(name, correlation, rows=2000, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, rows, 1))
    Path(name).parent.mkdir(exist_ok=True)
    np.savez(name, x=x, y=correlation * x + np.sqrt(1 - correlation**2) * noise)


def correlations(table):
    return [spectrum[0] for spectrum in table.spectrum]


def test_words_in_a_path_are_axes_and_stay_words():
    truth = {("rat", "01"): 0.2, ("rat", "1"): 0.4, ("rat", "1.10"): 0.6, ("rat", "1.1"): 0.8, ("cat", "01"): 0.9}
    for (animal, day), correlation in truth.items():
        save_pair(f"{animal}/{day}.npz", correlation)
    infodim("run", write(f"{PAIRS}, animal: rat, day: [01, 1, 1.10, 1.1]"))
    infodim("run", "own.yaml", "--set", "animal=cat", "--set", "day=01")
    table = load("own.h5")
    assert list(zip(table.animal, table.day, strict=True)) == list(truth)
    assert correlations(table) == pytest.approx(list(truth.values()), abs=0.07)
    assert list(exported("own.h5", "--where", "day=01").id) == [table.id[0], table.id[4]]
    assert list(exported("own.h5", "--where", "day=1.10").id) == [table.id[2]]
    assert answer("run", "own.yaml", "--set", "day=1")["ran"] == 0

    save_pair("rat/01.npz", 0.2, seed=1)
    assert answer("run", "own.yaml")["ran"] == 1
    assert list(exported("own.h5").query("outdated").id) == [table.id[0]]


def test_numbers_in_a_path_are_axes_however_the_files_spell_them():
    for name in ("D0.5_T2_01", "D1.0_T2_01", "D0.5_T2_02", "D1.0_T2_02"):
        save_pair(f"{name}.npz", 0.5)
    name = "D{D}_T{T}_{run:02d}.npz"
    infodim("run", write(f"path: '{name}:x', y_path: '{name}:y', T: 2, D: [0.5, 1], run: {{from: 1, to: 2}}"))
    table = load("own.h5")
    assert (list(table.D), list(table.run), table.run.dtype) == ([0.5, 0.5, 1, 1], [1, 2, 1, 2], np.int64)
    assert len(exported("own.h5", "--where", "D<1")) == 2


def test_a_name_in_a_path_parts_the_groups_of_a_collapse():
    """The information is a function of L (T - Tc), with another Tc for each D."""
    temperatures = np.linspace(1.7, 2.5, 17).round(2).tolist()
    for field, critical in ((0, 2.0), (1, 2.2)):
        for size in (4, 8, 16):
            for temperature in temperatures:
                for seed in range(2):
                    correlation = 0.6 + 0.3 * np.tanh(size * (temperature - critical) / 2)
                    save_pair(
                        f"{field}/{size}_{temperature}_{seed}.npz",
                        correlation,
                        seed=[size, int(100 * temperature), seed],
                    )
    name = "{D}/{L}_{T}_{seed}.npz"
    write(f"path: '{name}:x', y_path: '{name}:y', D: [0, 1], L: [4, 8, 16], T: {temperatures}")
    infodim("run", "own.yaml", "--set", "seeds=2")
    for field, critical in ((0, 2.0), (1, 2.2)):
        fit = answer("collapse", "own.h5", "--y", "mi_bits", "--where", f"D={field}")
        assert fit["tc"]["value"] == pytest.approx(critical, abs=0.02)
    both = infodim("collapse", "own.h5", "--y", "mi_bits").stdout
    assert "D=0" in both
    assert "D=1" in both


def test_an_axis_of_numbers_may_gain_a_word():
    for day in ("1", "2", "2b", "3"):
        save_pair(f"rat/{day}.npz", 0.5)
    infodim("run", write(f"{PAIRS}, animal: rat, day: [1, 2]"))
    infodim("run", "own.yaml", "--set", "day=2b", "-o", "word.h5")
    infodim("merge", "own.h5", "word.h5", "-o", "merged.h5")
    assert list(load("merged.h5").day) == ["1", "2", "2b"]
    assert answer("run", "own.yaml", "--set", "day=1,2,2b")["ran"] == 1
    assert answer("run", "own.yaml", "--set", "day=2,3")["ran"] == 1
    assert sorted(load("own.h5").day) == ["1", "2", "2b", "3"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("path: [a.npy, b.npy], y_path: [c.npy, d.npy]", "would pair each recording's X"),
        ("path: [a.npy, b.npy], y_path: '{animal}.npy', animal: [c, d]", "would pair each recording's X"),
        (f"{PAIRS}, animal: rat", "'day' is missing"),
        (f"{PAIRS}, animal: rat, dya: 1", "did you mean 'day'?"),
        ("path: '{N}.npy', N: 40", "'N' already names a setting"),
        ("path: '{day:.2f}.npy', day: first", "a format is for numbers"),
    ],
)
def test_unclear_paths_are_refused(data, message):
    assert message in infodim("run", write(data), expect=2).stderr


@pytest.mark.parametrize(("sites", "shape"), [(16, (20, 100, 16)), (64, (2000, 64)), (64, (20, 100, 64))])
def test_the_side_settles_the_axes(sites, shape):
    """One site in each half is shared, and any other cut of these arrays parts them otherwise."""
    lattices = np.random.default_rng(0).normal(size=(2000, sites))
    lattices[:, 8] = 0.8 * lattices[:, 4] + 0.6 * lattices[:, 8]
    np.save("x.npy", lattices.reshape(shape))
    echo = infodim("run", write("path: x.npy, L: 4, split: rows", "method: cca, kz: 1")).stderr
    assert f"X has {sites // 2} features and Y {sites // 2}" in echo
    assert correlations(load("own.h5")) == pytest.approx([0.8], abs=0.04)


@pytest.mark.parametrize(
    ("shape", "more", "message"),
    [
        ((200, 6, 6), "", "holds no such lattices"),
        ((200, 36), "", "holds no such lattices"),
        ((20, 16, 30), "", "holds no such lattices"),
        ((4, 4, 200), "", "transpose: x"),
        ((200, 4, 16), "", "could be chains of 4 steps"),
        ((200, 4, 4, 4), "", "could be cubes"),
        ((20, 32, 16), ", split: slices", "its side is 16, but L is 4"),
    ],
)
def test_a_shape_that_the_side_does_not_settle_is_refused(shape, more, message):
    np.save("x.npy", np.random.default_rng(0).choice([-1, 1], shape))
    assert message in infodim("run", write(f"path: x.npy, L: 4{more}"), expect=2).stderr


def test_a_frozen_lattice_does_not_stop_a_sweep():
    np.save("x.npy", np.ones((300, 4, 4)))
    infodim("run", write("path: x.npy, L: 4", "kz: 2, width: 4"))
    assert load("own.h5").mi_test_bits[0] == pytest.approx(0, abs=1e-4)


def test_independent_slow_series_show_no_information():
    for day, coefficient in (("slow", 0.9), ("slower", 0.99)):
        np.savez(f"{day}.npz", x=slow_series(2000, 10, 0, coefficient), y=slow_series(2000, 10, 1, coefficient))
    infodim("run", write("path: '{day}.npz:x', y_path: '{day}.npz:y', day: [slow, slower]", "kz: 8"), expect=1)
    (failure,) = answer("status", "own.h5")["reasons"]
    assert "day=slower" in failure["example"]
    assert "method: verdict" in failure["reason"]
    assert load("own.h5").mi_test_bits[0] < 0.1


def test_each_task_gets_the_verdict_of_estimate():
    for day, correlation, rows in (("shared", 0.8, 400), ("apart", 0, 400), ("short", 0.8, 30)):
        save_pair(f"rat/{day}.npz", correlation, rows)
    small = {"kz": 2, "width": 8, "head_width": 8, "epochs": 10}
    write(f"{PAIRS}, animal: rat, day: [shared, apart, short]", "method: verdict")
    flags = [f"--set={name}={value}" for name, value in small.items()]
    infodim("run", "own.yaml", *flags, "--set=seeds=[3]", "--threads=1", ranks=3)
    table = load("own.h5")
    assert list(table.verdict) == ["reliable", "no_dependence", "too_few_samples"]
    assert table.mi_test_bits[0] == pytest.approx(-np.log2(0.6), abs=0.15)
    alone = answer("estimate", "rat/shared.npz:x", "rat/shared.npz:y", *flags, "--seed=3", "--device=cpu")
    for name in ("verdict", "advice", "mi_bits", "mi_test_bits", "mi_error_bits", "p_value", "dimension", "d_eff"):
        assert table[name][0] == alone[name], name
    assert list(exported("own.h5", "--summary").sort_values("day").verdict_commonest) == list(table.verdict[[1, 0, 2]])
    assert answer("status", "own.h5")["done"] == 3
    infodim("report", "own.h5", "-o", "report", "--no-figures")
    points = json.loads(Path("report/bundle.json").read_text())["points"]
    assert [row["verdicts"] for row in points["rows"]] == [[word] for word in table.verdict]
