"""`infodim exact`, and the exact and chain_rule methods in a campaign."""

import csv
import io
import math

import pytest
from conftest import answer, finished_rows, infodim


def campaign(folder, text, *words, store="store.h5", **options):
    (folder / "grid.yaml").write_text(text)
    return infodim("run", folder / "grid.yaml", "-o", folder / store, *words, **options)


def exported(folder):
    return list(csv.DictReader(io.StringIO(infodim("export", folder / "store.h5").stdout)))


def test_a_small_lattice_is_enumerated():
    expected = {"mi_bits": 0.6007540799, "mi_error_bits": 0, "energy": -1.3791164823, "specific_heat": 0.8125152294}
    assert answer("exact", "--L", 4, "--T", 2.5, "--split", "quadrants") == pytest.approx(expected, abs=1e-9)
    assert "1.153988893" in infodim("exact", "--L", 4, "--T", 2.5).stdout


def test_a_larger_lattice_is_sampled():
    first, second = (answer("exact", "--L", 13, "--T", 2.5, "--N", 1000, "--seed", seed) for seed in (0, 1))
    assert first["mi_bits"] != second["mi_bits"]
    assert first["energy"] == second["energy"]
    assert first["mi_bits"] == pytest.approx(4.8472, abs=4 * math.hypot(first["mi_error_bits"], 0.008))


@pytest.mark.parametrize("side", [3, 40])
def test_a_frozen_lattice_shares_one_bit(side):
    expected = {"mi_bits": 1, "mi_error_bits": 0, "energy": -2, "specific_heat": 0}
    assert answer("exact", "--L", side, "--T", 0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--L 4", "--T"),
        ("--L 513 --T 2", "from 3 to 512"),
        ("--L 4 --T=-1", "T cannot be '-1'"),
        ("--L 4 --T 2,3", "decimal point"),
        ("--L 4 --T 2 --split diagnal", "did you mean 'diagonal'"),
        ("--L 6 --T 2 --split quadrants", "diagonal or rows"),
    ],
)
def test_bad_flags_are_refused(words, message):
    assert message in infodim("exact", *words.split(), expect=2).stderr


def test_the_noiseless_truth_never_stands_for_the_noisy_one(tmp_path):
    grid = "data: {source: ising, L: 7, T: 2.5, N: 500, noise: [0, 0.5]}\nestimator: {method: exact}\nseeds: 1\n"
    campaign(tmp_path, grid)
    clean, noisy = sorted(exported(tmp_path), key=lambda row: float(row["noise"]))
    assert float(clean["mi_bits"]) == answer("exact", "--L", 7, "--T", 2.5, "--N", 500)["mi_bits"]
    assert (noisy["mi_bits"], noisy["mi_noiseless_bits"], clean["mi_noiseless_bits"]) == ("", clean["mi_bits"], "")


def test_one_grid_holds_the_chain_rule_and_the_truth(tmp_path):
    grid = """\
data: {source: ising, L: 5, T: [0, 2.5], N: 4000, reduce: [none, boundary]}
estimator: {method: [exact, chain_rule]}
seeds: 1
"""
    campaign(tmp_path, grid, "--threads", 1)
    rows = exported(tmp_path)
    truth = [(row["T"], float(row["mi_bits"])) for row in rows if row["method"] == "exact"]
    estimates = [row for row in rows if row["method"] == "chain_rule"]
    assert (len(truth), len(estimates)) == (2, 4)
    for row in estimates:
        assert float(row["mi_bits"]) == pytest.approx(dict(truth)[row["T"]], rel=0.1)
        assert not row.get("mi_caution")

    campaign(tmp_path, grid, "--threads", 3, store="threads.h5")
    assert finished_rows(tmp_path / "threads.h5") == finished_rows(tmp_path / "store.h5")


@pytest.mark.parametrize(
    ("data", "method", "message"),
    [
        ("L: 9, noise: 0.1", "chain_rule", "needs binary views"),
        ("L: 65", "chain_rule", "reduce: boundary"),
        ("L: 9, N: 9", "chain_rule", "raise N"),
        ("L: 9, split: quadrants", "exact", "diagonal or rows"),
    ],
)
def test_a_grid_beyond_a_method_is_refused(tmp_path, data, method, message):
    grid = f"data: {{source: ising, T: 2, {data}}}\nestimator: {{method: {method}}}\n"
    refusal = campaign(tmp_path, grid, expect=2).stderr
    assert message in refusal
    assert "grid.yaml:" in refusal
