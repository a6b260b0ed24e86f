"""Measures how often `infodim estimate` reads the true dimension, on families of views for which that is known.

./dev exec python benchmarks/dimension.py ROWS SEEDS [FAMILY...]
"""

import collections
import sys

import families
import numpy as np

import infodim


def outcome(found: infodim.Estimate, truth: int | None) -> str:
    if found.dimension is not None or truth is None:
        return "right" if found.dimension == truth else "wrong"
    return "no integer"


def holds(found: infodim.Estimate, truth: int | None) -> bool:
    if truth is None or found.dimension_range is None:
        return truth is None and found.dimension_range is None
    least, most = found.dimension_range
    return bool(least <= truth <= (np.inf if most is None else most))


def main(rows: int, seeds: int, names: list[str]) -> None:
    counts: collections.Counter[str] = collections.Counter()
    print("family, truth, dimension, range, d_eff, canonical correlations above noise, Two-NN of X")
    for name in names:
        truth = families.FAMILIES[name].dimension
        for seed in range(seeds):
            found = infodim.estimate(*families.draw(name, rows, seed), embed=False)
            counts.update([outcome(found, truth), "range holds" if holds(found, truth) else "range misses"])
            # The largest canonical correlation of independent normal views.
            pairs = np.sum(np.array(found.cca["correlations"]) > 1.1 * np.sqrt(np.array(found.features) / rows).sum())
            print(
                name, truth, found.dimension, found.dimension_range, found.d_eff, pairs, found.two_nn["x"], flush=True
            )
    print(dict(counts))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] or list(families.FAMILIES))
