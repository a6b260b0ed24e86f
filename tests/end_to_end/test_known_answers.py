"""Recordings with repeats, curved maps, several stimuli or a go-between, against what they truly share."""

import numpy as np
import pytest
from views import QUICK, estimate, says

ONE_EPOCH = QUICK | {"epochs": 1}  # Where the linear critic gives the answer.


def bits(correlation):
    return -np.log2(1 - correlation**2) / 2


def test_silent_bins_are_data():
    """One of four cells may spike in a bin, and names the quadrant of an angle that is held through the trial."""
    random = np.random.default_rng(0)
    angle = np.repeat(random.uniform(0, 2 * np.pi, (100, 1, 1)), 15, axis=1)
    spikes = (angle // (np.pi / 2) == np.arange(4)) & (random.random(angle.shape) < 0.2)
    found = estimate(spikes, np.concatenate([np.cos(angle), np.sin(angle)], axis=2), set=QUICK)
    assert (found.copies, found.samples) == (0, 1500)
    assert 0.25 < found.mi_test_bits < 2 * spikes.sum(2).mean()


def curved_views(latent, columns, rows):
    random = np.random.default_rng(latent)
    rho = np.sqrt(1 - 4 ** (-3 / latent))
    first, noise = random.normal(size=(2, rows, latent))
    hidden = np.array([first, rho * first + np.sqrt(1 - rho**2) * noise]) @ random.normal(size=(2, latent, 48))
    return np.logaddexp(0, 0.6 * hidden / np.sqrt(latent)) @ random.normal(size=(2, 48, columns))


def floor_bits(views, latent):
    """What the critic of CCA on the leading principal components shows on each fifth of the rows."""
    found = []
    for held in np.arange(views.shape[1]) % 5 == np.arange(5)[:, None]:
        scaled = (views - views[:, ~held].mean(1, keepdims=True)) / views[:, ~held].std(1, keepdims=True)
        _, sizes, axes = np.linalg.svd(scaled[:, ~held], full_matrices=False)
        u, v = scaled @ axes[:, :latent].swapaxes(1, 2) / sizes[:, None, :latent]
        left, rho, right = np.linalg.svd(u[~held].T @ v[~held])
        u, v = np.sqrt((~held).sum() * rho / (1 - rho**2)) * np.array([u[held] @ left, v[held] @ right.T])
        scores = u @ v.T - (u**2 @ rho)[:, None] / 2 - v**2 @ rho / 2
        sums = np.logaddexp.reduce(scores, 0) + np.logaddexp.reduce(scores, 1)
        found.append(np.mean(np.diag(scores) - sums / 2) + np.log(held.sum()))
    return np.mean(found) / np.log(2)


@pytest.mark.parametrize(("latent", "columns"), [(4, 20), (10, 40)])
def test_a_curved_map_reaches_the_floor_of_principal_components(latent, columns):
    views = curved_views(latent, columns, 1500)
    found = estimate(*views, independent_rows=True, set=ONE_EPOCH | {"kz": 32})
    assert floor_bits(views, latent) - 0.04 < found.mi_test_bits < 3.1  # The two hold out other rows.
    assert found.trend[0]["mi_test_bits"] < found.trend[1]["mi_test_bits"] < found.mi_test_bits
    assert found.dimension == latent


def responses(stimuli, seed):
    random = np.random.default_rng(seed)
    return random, random.normal(size=(2, stimuli.max() + 1, 8, 3))[:, stimuli]


@pytest.mark.parametrize("names", [list("abcd"), [0, 1], [0, 22.5, 45]])
def test_each_stimulus_has_its_own_mean_response(names):
    stimuli = np.arange(96) % len(names)
    random, means = responses(stimuli, 1)
    noise, shared = random.normal(size=means.shape), random.normal(size=(96, 8, 1))
    options = {"given": np.array(names)[stimuli], "remove_mean_response": True, "set": ONE_EPOCH}
    alone = estimate(*(means + noise), **options)
    assert (alone.verdict, alone.mi_test_bits < 0.02) == ("no_dependence", True)
    together = estimate(*(means + noise + shared), **options)
    assert together.p_value < 0.01
    assert together.mi_test_bits == pytest.approx(bits(3 / 4), abs=0.12)  # Three standard errors.


@pytest.mark.parametrize("removed", [False, True])
def test_independent_spikes_share_nothing_beyond_their_stimulus(removed):
    stimuli = np.arange(96) % 4
    random, means = responses(stimuli, 2)
    found = estimate(*random.poisson(np.exp(means)), given=stimuli, remove_mean_response=removed, set=QUICK)
    assert found.verdict == "no_dependence"
    assert found.null["mi_test_bits"] == pytest.approx(found.mi_test_bits, abs=found.null["deviation"])


def test_a_response_that_grows_with_a_contrast_is_no_noise_correlation():
    random, means = responses(np.zeros(96, int), 3)
    contrast = random.uniform(0, 3, 96)
    x, y = contrast[:, None, None] * means + random.normal(size=means.shape)
    assert estimate(x, y, given=contrast, remove_mean_response=True, set=QUICK).verdict == "no_dependence"


def test_stimuli_that_hardly_repeat_have_no_mean_response():
    stimuli = np.arange(60) % 20
    with pytest.raises(ValueError, match="20 categories have 60 trials in all, and a mean response needs 5 of each"):
        estimate(*responses(stimuli, 4)[1], given=stimuli, remove_mean_response=True)


@pytest.mark.parametrize("direct", [0, 1])
def test_a_transfer_leaves_out_what_passes_through_the_given(direct):
    x, z, y = np.random.default_rng(5).normal(size=(3, 2000))
    z += np.roll(x, 1)
    y += np.roll(z, 1) + direct * np.roll(x, 2)
    found = estimate(x, y, given=z, transfer=True, lag=2, set=ONE_EPOCH)
    assert found.mi_test_bits == pytest.approx(np.log2(1 + direct / 2) / 2, abs=0.05)  # Z leaves half of X's variance.
    assert (found.verdict == "no_dependence") == (direct == 0)
    assert found.transfer["y_to_x"]["verdict"] == "no_dependence"


def test_an_evoked_response_is_no_transfer():
    random, means = responses(np.zeros(96, int), 6)
    found = estimate(*(1.5 * means + random.normal(size=means.shape)), transfer=True, set=QUICK)
    assert found.verdict != "reliable"
    assert says(found, "--remove-mean-response")
