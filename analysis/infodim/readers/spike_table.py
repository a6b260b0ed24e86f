"""A table with a row for each spike. The program has read the user's text, and put the unit and the time first."""

import re

import numpy as np
import pandas as pd

from infodim.readers import Arrays, BadInput, Request, chosen_units, suggest
from infodim.readers.bins import count_lists


def numbered(column: pd.Series) -> tuple[list[int], list[str]]:
    """Each row's place among the sorted values, which are numbers if all can be."""
    if column.isna().any():
        raise BadInput(f"row {column.isna().argmax() + 1} has no '{column.name}'; fill it, or remove the row")
    numbers = pd.to_numeric(column, errors="coerce")
    places, values = pd.factorize(column if numbers.isna().any() else numbers, sort=True)
    return places, [str(value).removesuffix(".0") for value in values]


def read(request: Request) -> Arrays:
    table = pd.read_csv(request.path, dtype=str, encoding_errors="replace")
    unit_of, ids = numbered(table.iloc[:, 0])
    trial = [name for name in table if re.fullmatch(r"trials?[ _]?(id|index|number)?", name, re.IGNORECASE)]
    trial_of, trials = numbered(table[trial[0]]) if trial else (np.zeros(len(table), int), [""])

    def cells_of(column: str) -> list[set[str]]:
        if column not in table:
            raise BadInput(f"there is no column '{column}'; {suggest(column, table)}")
        return list(table[column].fillna("").groupby(unit_of).agg(set))

    names = [f"unit {own}" for own in ids]
    # The program has repeated the unit and the time, so two more columns are expected.
    others = table.shape[1] - 4 - len(trial[:1]) - request.part.count("=")
    notes = [f"each row is taken as one spike, and {others} more of its columns are not read"] if others > 0 else []
    units = chosen_units(request.part, names, cells_of, notes)
    times = {key: own.to_numpy() for key, own in table.iloc[:, 1].astype(float).groupby([trial_of, unit_of])}
    spikes = [[times.get((own, unit), np.empty(0)) for unit in range(len(ids))] for own in range(len(trials))]
    found = count_lists(request, spikes, units)
    return found | {"column_labels": [f"'{names[unit]}'" for unit in units], "notes": notes + found["notes"]}
