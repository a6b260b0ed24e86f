"""Views that lie a fraction of L apart, and the symmetries through which a critic sees them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import answer, exported, infodim

ROOT = Path(__file__).parents[2]
TC = 2.269185
DESIGN = "split: rows, gap: 0.125, reduce: boundary"
SMALL = "estimator: {kz: 4, width: 32, head_width: 16}\ntraining: {epochs: 150, keep_epoch: last, test: 0.5}\n"


def run(folder, text, **options):
    (folder / "study.yaml").write_text(text)
    done = infodim("run", "study.yaml", cwd=folder, **options)
    return done if options else exported(folder / "study.h5")


def stripes(random, count, side, axes, coupling):
    """Lattices whose rows are uniform, and follow one Ising ring, which is drawn exactly."""
    flips = random.random((4 * count, side)) < 1 / (1 + np.exp(2 * coupling))
    rings = (flips[flips.sum(1) % 2 == 0][:count].cumsum(1) + random.integers(2, size=(count, 1))) % 2
    return np.broadcast_to(rings.reshape(count, *[1] * (axes - 2), side, 1), (count, *[side] * axes))


def ring_bits(side, distance, coupling):
    """What the two ends of X share with those of Y, on one ring."""
    spins = 1 - 2 * (np.arange(16)[:, None] >> np.arange(4) & 1)
    steps = np.array([side // 2 - distance, distance] * 2)
    joint = (1 + np.tanh(coupling) ** steps * spins * np.roll(spins, -1, 1)).prod(1).reshape(4, 4)
    joint /= joint.sum()
    return (joint * np.log2(joint / joint.sum(0) / joint.sum(1, keepdims=True))).sum()


def test_the_information_is_the_same_at_every_size(tmp_path):
    reference = pd.read_csv(ROOT / "tests/reference/gap_trials.csv").query("T == 2.26919")
    data = f"data: {{source: ising, L: [16, 64], T: {TC}, N: 1500, {DESIGN}, symmetries: true}}\n"
    rows = run(tmp_path, data + "training: {epochs: 200, keep_epoch: last}\n")
    assert list(rows.mi_bits) == pytest.approx([reference.mi_bits.mean()] * 2, abs=0.12)
    assert list(rows.d_eff) == pytest.approx([reference.d_eff.mean()] * 2, rel=0.15)


@pytest.mark.parametrize(
    ("axes", "blur", "symmetries"),
    [(2, 0, "translations"), (3, 0, "translations"), (2, 0.1, "false"), (2, 0.1, "translations")],
)
def test_a_files_views_share_what_lies_across_their_gap(tmp_path, axes, blur, symmetries):
    random = np.random.default_rng(0)
    lattices = stripes(random, 4000, 8, axes, 0.8)
    np.save(tmp_path / "rings.npy", 0.3 + 0.7 * lattices + blur * random.normal(size=lattices.shape))
    views = f"split: rows, gap: 0.25, reduce: boundary, symmetries: {symmetries}"
    rows = run(tmp_path, f"data: {{source: file, path: rings.npy, {views}}}\n{SMALL.replace('150', '20')}")
    assert rows.mi_test_bits[0] == pytest.approx(ring_bits(8, 2, 0.8), abs=0.08)


def test_only_the_symmetries_that_are_stated_are_used(tmp_path):
    """Every lattice is in one state but for one site, so relabelling the states adds log2(3) bits."""
    random = np.random.default_rng(0)
    lattices = np.zeros((1000, 16))
    lattices[np.arange(1000), random.integers(16, size=1000)] = random.integers(1, 3, size=1000)
    np.save(tmp_path / "states.npy", lattices.reshape(-1, 4, 4))
    data = "data: {source: file, path: states.npy, split: rows, categorical: true, symmetries: [true, all]}"
    rows = run(tmp_path, f"{data}\n{SMALL.replace('150', '150, learning_rate: 0.003')}")
    bits = dict(zip(rows.symmetries, rows.mi_test_bits, strict=True))
    assert bits == pytest.approx({"true": 1, "all": 1 + np.log2(3)}, abs=0.25)  # The one bit: which half has the site.


def test_libtorch_sees_the_new_rows_too(tmp_path):
    data = f"data: {{source: ising, L: 16, T: 2.6, N: 128, {DESIGN}, symmetries: [false, true]}}\n"
    rows = run(tmp_path, data + SMALL.replace("kz: 4", "kz: 4, head_depth: 2").replace("150", "400, batch: 32"))
    alone, moved = rows.sort_values("symmetries").eval("mi_bits - mi_test_bits")
    assert alone > 1 > 0.4 > moved  # Rows that never change are learnt by heart.


def test_the_exact_information_has_the_gap(tmp_path):
    """Rows two apart share less than rows that touch."""
    rows = run(tmp_path, "data: {source: ising, L: 4, T: 3, split: rows, gap: [0, 0.25]}\nestimator: {method: exact}")
    assert rows.mi_bits[0] == pytest.approx(rows.mi_bits[1], abs=1e-9)  # One site apart is touching.
    rows = run(tmp_path, "data: {source: ising, L: 5, T: 3, split: rows, gap: [0, 0.4]}\nestimator: {method: exact}")
    touching, apart = rows.query("L == 5").sort_values("gap").mi_bits
    assert 0 < apart < 0.7 * touching


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("data: {source: ising, L: 20, T: 2, gap: 0.125}", "2.5 sites"),
        ("data: {source: ising, L: 16, T: 2, gap: 0.125}\nestimator: {method: exact}", "a lattice with a gap"),
        ("data: {source: ising, L: 16, T: 2, symmetries: true}\nestimator: {method: cca}", "symmetries"),
        ("data: {source: file, path: strips.npy, gap: 0.25}", "square or cubic"),
        ("data: {source: file, path: open.npy, symmetries: true}", "not periodic"),
        ("data: {source: file, path: open.npy, gap: 0.25, axes: 3}", "axes"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, text, words):
    random = np.random.default_rng(0)
    np.save(tmp_path / "strips.npy", random.integers(2, size=(50, 8, 4)))
    np.save(tmp_path / "open.npy", (random.random((300, 8, 8)) < 0.1).cumsum(1) % 2)
    assert words in run(tmp_path, text, expect=2).stderr


def test_views_that_touch_are_told_the_remedy(tmp_path):
    grid = "L: [8, 16], T: {from: 2, to: 2.6, step: 0.15}, N: 200, split: rows, gap: [0, 0.125]"
    run(tmp_path, f"data: {{source: ising, {grid}}}\n{SMALL.replace('150', '20')}seeds: 2\n")
    for group in answer("collapse", tmp_path / "study.h5", "--min-bits", -1)["groups"]:
        assert any("gap: 0.125" in warning for warning in group["warnings"]) == (group["settings"]["gap"] == 0)


@pytest.mark.parametrize("sizes", [(13, 43), (13, 133), (33, 93), (43, 133), (53, 133), (73, 133)])
def test_the_errors_of_the_papers_design_cover_its_drift(sizes):
    filters = ["--where=mi_test_bits>0.5", f"--where=L>={sizes[0]}", f"--where=L<={sizes[1]}"]
    fit = answer("collapse", ROOT / "experiments/results/ising.csv", "--fix", "exponent=0", "--window=-3,3", *filters)
    for name, truth in (("tc", TC), ("nu", 1)):
        assert abs(fit[name]["value"] - truth) < 2 * np.hypot(fit[name]["error"], fit[name]["systematic"])
