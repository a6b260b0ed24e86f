"""Reads a store, also while a campaign writes to it. docs/store.md describes the format."""

import os
import warnings
import zlib
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

FORMAT_VERSION = 1
DONE, DAMAGED = 1, 3


def checksums(name: str, cells: list[bytes]) -> NDArray[np.uint32]:
    start = zlib.crc32(name.encode())
    return np.array([zlib.crc32(cell, start) if cell else 0 for cell in cells], dtype=np.uint32)


def read_finished(store: h5py.File) -> pd.DataFrame:
    status = store["status"][:]  # First, since workers write it last.
    done = np.flatnonzero(status == DONE)
    sums = np.full(len(done), DONE, dtype=np.uint32)
    names = sorted((name for name in store if "role" in store[name].attrs), key=lambda n: store[n].attrs["position"])
    columns: dict[str, Any] = {}
    for name in names:
        cells = store[name][:][done]
        if cells.dtype.kind == "S":
            sums += checksums(name, list(cells))
            columns[name] = pd.Series([cell.decode(errors="replace") or None for cell in cells], dtype="str")
        else:
            sums += checksums(name, [b"" if cell != cell else cell.tobytes() for cell in cells])
            columns[name] = cells
    for name, pool in store["series"].items():
        values, offsets, lengths = pool[:], store[f"{name}_offset"][:][done], store[f"{name}_length"][:][done]
        series = [values[offset : offset + length] for offset, length in zip(offsets, lengths, strict=True)]
        sums += checksums(name, [one.tobytes() for one in series])
        columns[name] = pd.Series(series, dtype=object)
    intact = sums == store["checksum"][:][done]
    if damaged := np.sum(~intact) + np.sum(status == DAMAGED):
        warnings.warn(f"{damaged} damaged rows are left out; `infodim run` computes them again", stacklevel=3)
    table = pd.DataFrame(columns)[intact].drop(columns="reason").reset_index(drop=True)
    table.attrs = {
        "units": {name: store[name].attrs["units"] for name in names},
        "settings": [name for name in names if store[name].attrs["role"] == "setting"],
        "series": list(store["series"]),
    }
    return table


def as_dataset(table: pd.DataFrame) -> Any:
    """With an axis for each setting that varies, unless tasks would then share a cell."""
    settings, units = table.attrs["settings"], table.attrs["units"]
    varying = [name for name in settings if table[name].nunique() > 1 and name != "content"]
    axes = varying if varying and not table.duplicated(varying).any() else []
    fixed = {name: table[name].dropna().iloc[0] for name in settings if axes and table[name].nunique() == 1}
    flat = table.drop(columns=[*table.attrs["series"], *fixed])
    dataset = (flat.set_index(axes) if axes else flat.rename_axis("task")).to_xarray().assign_attrs(fixed)
    for name, variable in dataset.variables.items():
        if units.get(name):
            variable.attrs["units"] = units[name]
    return dataset


def load(store: str | os.PathLike[str], *, xarray: bool = False) -> Any:
    """The finished tasks as a pandas DataFrame, a row each, with spectra and curves as arrays in their cells.

    With `xarray=True`, a Dataset over the settings that vary, without the spectra and curves.
    """
    with h5py.File(store, locking=False) as file:
        if file.attrs.get("format") not in ("infodim", b"infodim"):
            raise ValueError(f"{store} is not an infodim store")
        if file.attrs["format_version"] > FORMAT_VERSION:
            raise ValueError(f"{store} has format version {file.attrs['format_version']}; use a newer infodim")
        table = read_finished(file)
    return as_dataset(table) if xarray else table
