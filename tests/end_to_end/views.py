"""What the tests of `infodim.estimate` share."""

import numpy as np

import infodim

TRUE_BITS = -np.log2(1 - 0.75**2) / 2
SMALL = {"kz": 8, "width": 32, "head_width": 32}  # Where the case does not depend on the critic's size.
QUICK = SMALL | {"learning_rate": 0.003, "epochs": 20}


def estimate(*arrays, **options):
    return infodim.estimate(*arrays, device="cpu", **options)


def normal_pair(rows, seed=0, rho=0.75):
    x, noise = np.random.default_rng(seed).normal(size=(2, rows))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def says(found, words):
    return any(words in note for note in found.notes)
