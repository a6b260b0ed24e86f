"""Turns a file of NWB, MATLAB, frames or spike times into the plain arrays that src/files/python.cpp reads."""

import difflib
import fnmatch
import importlib
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from infodim.program import BAD_INPUT

# `values`, and whichever other members of the program's Array the file has.
Arrays = dict[str, Any]


class BadInput(ValueError):
    """The program puts the file's name before the message."""


@dataclass
class Request:
    """As the program's Reading. `part` is what follows the path and its colon, and times are in seconds."""

    path: Path
    part: str
    bin: float
    time_from: float
    time_to: float
    ignore_trials: float
    transposed: float
    most_bytes: float

    def check_size(self, shape: Sequence[float], value_bytes: int = 8) -> None:
        if np.prod(shape, dtype=float) * value_bytes > self.most_bytes:
            raise BadInput(f"{describe(shape)} values pass the limit of 60% of this machine's memory; save a part")


def describe(shape: Iterable[float]) -> str:
    return " × ".join(map(str, shape))


def suggest(typed: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(typed, names, n=1, cutoff=0.7)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names):.400}"


def chosen_columns(wanted: str, names: Sequence[str]) -> list[int]:
    """In the file's order. `wanted` lists names, patterns, numbers from 1, or ranges such as 3-17; empty, it is all."""
    chosen: set[int] = set()
    for item in map(str.strip, (wanted or "*").split(",")):
        if ends := re.fullmatch(r"(\d+)(?:-(\d+))?", item):
            first, last = int(ends[1]), int(ends[2] or ends[1])
            found = set(range(first - 1, last)) if first > 0 and last <= len(names) else set()
        else:
            found = {place for place, name in enumerate(names) if fnmatch.fnmatchcase(name, item)}
        if not found:
            named = f", or names such as '{names[0]}'" if names[0] else ""
            raise BadInput(f"there is no column '{item}'; give numbers from 1 to {len(names)}{named}")
        chosen |= found
    return sorted(chosen)


def with_columns(values: NDArray[Any], wanted: str) -> Arrays:
    if values.dtype.kind not in "fiub":
        raise BadInput("it holds complex numbers, records or text; save real numbers")
    if not wanted:
        return {"values": values}
    values = values if values.ndim > 1 else values[:, None]
    columns = chosen_columns(wanted, [""] * values.shape[-1])
    return {"values": values[..., columns], "column_labels": [str(column + 1) for column in columns]}


def chosen_units(
    wanted: str, names: Sequence[str], cells_of: Callable[[str], Sequence[set[str]]], notes: list[str]
) -> list[int]:
    """`wanted` holds any number of COLUMN=VALUE, and then perhaps columns of the counts, with colons between."""
    units = list(range(len(names)))
    for choice in re.split(r":(?=[^:]*=|[-\d, ]+$|unit )", wanted):
        if "=" not in choice:
            return [units[place] for place in chosen_columns(choice, [names[unit] for unit in units])]
        column, value = choice.split("=", 1)
        cells = cells_of(column)
        # A unit on the border of two areas would be in both views, and would share itself.
        if mixed := sum(value in cells[unit] and len(cells[unit]) > 1 for unit in units):
            notes.append(f"{mixed} units have another {column} beside {value}, and are left out")
        units = [unit for unit in units if cells[unit] == {value}]
        if not units:
            raise BadInput(f"no unit has {choice}; {suggest(value, sorted(set().union(*cells)))}")
    return units


def convert(reader: str, target: str, path: str, part: str, *numbers: str) -> None:
    """Writes an .npz archive, or prints why it cannot."""
    read = importlib.import_module(f"infodim.readers.{reader}").read
    try:
        arrays = read(Request(Path(path), part, *map(float, numbers)))
    except BadInput as error:
        print(" ".join(str(error).split()), end="")
        sys.exit(BAD_INPUT)
    kept: Arrays = {name: np.atleast_1d(own) for name, own in arrays.items() if name == "values" or np.size(own)}
    with open(target, "wb") as file:
        np.savez(file, **kept)
