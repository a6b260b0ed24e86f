"""Lags, conditions, labels, columns and saved encoders, against closed forms."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import infodim as command
from views import QUICK, TRUE_BITS, estimate, normal_pair, says

import infodim


def bits(correlation):
    return -np.log2(1 - correlation**2) / 2


def test_a_scan_finds_the_lag_and_its_sign(tmp_path):
    x, y = normal_pair(1500)
    found = estimate(x, np.roll(y, 2), lags=(-3, 3), set=QUICK, output=tmp_path)
    assert (found.best_lag, found.samples) == (2, 1498)
    assert [one["mi_test_bits"] > 0.02 for one in found.lags] == [lag == 2 for lag in range(-3, 4)]
    assert found.mi_test_bits == pytest.approx(TRUE_BITS, abs=0.09)
    assert (tmp_path / "lags.png").exists()
    swapped = estimate(np.roll(y, 2), x, lag=-2, trial_length=10, set=QUICK)
    assert swapped.samples == 1200
    assert swapped.mi_test_bits == pytest.approx(TRUE_BITS, abs=0.1)


def test_a_scan_of_unrelated_series_has_no_best_lag():
    found = estimate(*normal_pair(600, rho=0), lags=range(-3, 4), set=QUICK)
    assert (found.verdict, found.best_lag) == ("no_dependence", None)


@pytest.mark.parametrize("driver", ["numbers", "words"])
def test_what_is_given_is_taken_away(driver):
    random = np.random.default_rng(1)
    z = random.normal(size=3000) if driver == "numbers" else random.integers(4, size=3000)
    push, given = (z, z) if driver == "numbers" else (np.array([0, 3, -2, 1])[z], np.array(list("abcd"))[z])
    unlinked = estimate(*(push + side for side in normal_pair(3000, 2, rho=0)), given=given, set=QUICK)
    assert unlinked.verdict == "no_dependence"
    assert unlinked.cca["mi_bits"] > 0.15
    x, y = normal_pair(3000, 3, rho=0.6)
    linked = estimate(push + x, push + y, given=given, set=QUICK)
    assert linked.p_value < 0.01
    assert linked.mi_test_bits == pytest.approx(bits(np.corrcoef(x, y)[0, 1]), rel=0.1)


def test_transfer_runs_from_the_driver_alone():
    x, y = np.random.default_rng(4).normal(size=(2, 3000))
    for row in range(1, 3000):
        y[row] += 0.5 * y[row - 1] + 0.8 * x[row - 1]
    found = estimate(x, y, transfer=True, set=QUICK)
    assert found.transfer["x_to_y"]["mi_test_bits"] == pytest.approx(np.log2(1 + 0.8**2) / 2, rel=0.1)
    assert found.transfer["y_to_x"]["verdict"] == "no_dependence"


@pytest.fixture(scope="module")
def digits():
    """Five of fifty cells tell six classes apart."""
    random = np.random.default_rng(5)
    labels = random.integers(6, size=1500)
    cells = random.normal(size=(1500, 50))
    cells[:, 7::10] += 3 * np.eye(6)[labels, :5]
    return cells, labels, estimate(cells, labels, labels=True, set=QUICK)


def test_labels_in_any_spelling_give_one_estimate(digits, tmp_path):
    cells, labels, found = digits
    shares = np.bincount(labels) / len(labels)
    assert found.ceiling_bits == pytest.approx(-shares @ np.log2(shares), abs=1e-4)
    assert 1.7 < found.mi_test_bits < found.ceiling_bits
    words = np.array(["zéro", "un", "deux", "trois", "quatre", "cinq"])[labels]
    pd.Series(words, name="digit").to_csv(tmp_path / "words.csv")
    for spelling in (words, np.eye(6)[labels], f"{tmp_path}/words.csv:digit"):
        assert estimate(cells, spelling, labels=True, set=QUICK).mi_test_bits == found.mi_test_bits
    assert says(estimate(cells[:80], labels[:80]), "--labels")
    with pytest.raises(ValueError, match="--labels"):
        estimate(cells, f"{tmp_path}/words.csv:digit")


def test_a_label_for_each_trial_holds_through_it():
    random = np.random.default_rng(6)
    sides = random.integers(2, size=100)
    found = estimate(4 * sides[:, None, None] + random.normal(size=(100, 5, 3)), sides, labels=True, set=QUICK)
    assert found.samples == 500
    assert found.mi_test_bits == pytest.approx(1, abs=0.1)


def test_informative_cells_rank_first(digits):
    shares = np.array([column["share"] for column in digits[2].importance_x])
    assert sorted(np.argsort(shares)[-5:]) == [7, 17, 27, 37, 47]
    assert shares[7::10] == pytest.approx(0.2, abs=0.08)


def test_new_rows_are_embedded_as_the_saved_ones_were(tmp_path):
    random = np.random.default_rng(7)
    angle = random.uniform(0, 2 * np.pi, 1000)
    x, y = 1e3 + np.column_stack([np.cos(angle), np.sin(2 * angle), angle]) + 0.1 * random.normal(size=(2, 1000, 3))
    x[500, 1] = -9999
    found = estimate(x, y, window=2, set=QUICK, colour=angle, output=tmp_path)
    assert found.trained.sum() == found.trend[-1]["train_rows"]
    np.testing.assert_allclose(found.transform(x), found.embedding_x, atol=1e-4)
    np.testing.assert_allclose(found.transform(y, "y", coordinates=True), found.coordinates_y, atol=1e-4)
    np.testing.assert_allclose(found.transform(x[400:600])[:-1], found.embedding_x[400:599], atol=1e-3)
    with pytest.raises(ValueError, match="trained on 3 features"):
        found.transform(x[:, :2])

    printed = pd.read_csv(io.StringIO(command("table", tmp_path).stdout))
    both = infodim.table({"monday": found, "short": estimate(x[:50], y[:50])})
    assert list(both.result) == ["monday", "short"]
    assert list(both.inputs_x) == ["x.npy"] * 2
    assert both.mi_test_bits[0] == pytest.approx(printed.mi_test_bits[0]) == found.mi_test_bits
