"""Configurations of lattice models from samplers.c, which shares nothing with infodim."""

import ctypes
import functools
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TRIANGULAR = [(0, 1), (1, 0), (1, 1)]


class Model(ctypes.Structure):
    _fields_ = (
        *[(name, ctypes.c_int) for name in ("sites", "bonds", "states")],
        *[(name, ctypes.c_void_p) for name in ("neighbours", "couplings")],
        *[(name, ctypes.c_double) for name in ("field", "anisotropy")],
        ("seed", ctypes.c_uint64),
        ("work", ctypes.c_void_p),
    )


@functools.cache
def library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_suffix(".c"), f"{folder}/samplers.so"
        subprocess.run([os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", source, "-o", built, "-lm"], check=True)
        return ctypes.CDLL(built)


def draw(
    update: str,
    shape: Sequence[int],
    coupling: float | Sequence[float],
    random: np.random.Generator,
    *,
    samples: int,
    sweeps: int,
    states: int = 0,
    bonds: Sequence[Sequence[int]] = (),
    field: float = 0,
    anisotropy: float = 0,
) -> NDArray[Any]:
    """samples × shape, and × 3 for vectors, on a periodic lattice from an ordered start. Energies are in units of T."""
    steps = np.array(bonds) if bonds else np.eye(len(shape), dtype=int)[::-1]
    sites = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    neighbours = np.stack([np.roll(sites, -step, tuple(range(len(shape)))) for step in (*steps, *-steps)], -1)
    couplings, work = np.full(len(steps), coupling, float), np.empty(2 * sites.size + 1, np.int32)
    state: NDArray[Any] = np.ones(shape, np.int8)
    if update == "vectors":
        state = np.full((*shape, 3), [1, 0, 0], np.float32)
    elif update == "hard_squares":
        state = (np.indices(shape).sum(0) % 2).astype(np.int8)
    tables = neighbours.ctypes.data, couplings.ctypes.data
    seed = int(random.integers(2**63))
    model = Model(sites.size, len(steps), states or shape[-1], *tables, field, anisotropy, seed, work.ctypes.data)
    out = np.empty((samples, *state.shape), state.dtype)
    start, target = (ctypes.c_void_p(array.ctypes.data) for array in (state, out))
    library().sample(getattr(library(), update), ctypes.byref(model), start, state.nbytes, samples, sweeps, target)
    return out
