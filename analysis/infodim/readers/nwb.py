"""The units and the time series of a Neurodata Without Borders file, in the bins of its trials."""

import os
from typing import Any

import h5py
import numpy as np

from infodim.readers import Arrays, BadInput, Request, chosen_units, suggest, with_columns
from infodim.readers.bins import Bins, Reals, around_spikes, outside, part_of, rounding, seconds, spiking_time, touching

os.environ.setdefault("PYNWB_NO_CACHE_DIR", "1")  # A cluster's nodes may have no home folder to write to.

import pynwb
from pynwb.core import DynamicTable, VectorData, VectorIndex


def lists_of(table: DynamicTable, name: str) -> list[Any]:
    """Each row's values in a column, which has one for each unless it is ragged."""
    column = table[name]
    if not isinstance(column, VectorIndex):
        return [[cell] for cell in column.data[:]]
    values, ends = np.asarray(column.target.data[:]), np.asarray(column.data[:], int)
    if np.any(np.diff(ends, prepend=0, append=len(values)) < 0):
        raise BadInput(f"its {column.name} is damaged; save it again")
    return np.split(values, ends)[:-1]


def as_text(cell: Any) -> str:
    if isinstance(cell, np.floating | np.bool_):
        return f"{float(cell):.15g}"
    return cell.decode() if isinstance(cell, bytes) else str(getattr(cell, "name", cell))


def cells_of(units: DynamicTable, column: str) -> list[set[str]]:
    """A column that the units lack may be one of their electrodes, or the location of their group of electrodes."""
    electrodes = units.electrodes.table if "electrodes" in units.colnames else None
    if column in ("id", *units.colnames):
        cells = lists_of(units, column)
    elif electrodes is not None and column in electrodes.colnames:
        known = lists_of(electrodes, column)
        cells = [[cell for row in rows for cell in known[row]] for rows in lists_of(units, "electrodes")]
    elif column == "location" and "electrode_group" in units.colnames:
        cells = [[group.location for group in groups] for groups in lists_of(units, "electrode_group")]
    else:
        names = [*units.colnames, *getattr(electrodes, "colnames", ())]
        raise BadInput(f"its units have no column '{column}'; {suggest(column, names)}")
    return [set(map(as_text, own)) for own in cells]


class Session:
    def __init__(self, io: pynwb.NWBHDF5IO, file: h5py.File, request: Request) -> None:
        io.read_builder()  # Only what is asked for is built, so that a flaw elsewhere in the file does no harm.
        self.io, self.file, self.request = io, file, request
        self.trials = None if request.ignore_trials else self.intervals("intervals/trials")
        self.invalid = self.intervals("intervals/invalid_times")

    def at(self, name: str) -> Any:
        """What pynwb makes of a group. A table that was written by hand may lack the marks of its type."""
        group = self.file[name]
        if "neurodata_type" in group.attrs or "id" not in group:
            return self.io.get_container(group)
        columns = {key: VectorData(name=key, description="", data=group[key]) for key in group if key != "id"}
        for key in [key for key in columns if key.endswith("_index")]:
            columns[key] = VectorIndex(name=key, data=group[key], target=columns[key.removesuffix("_index")])
        return DynamicTable(name="table", description="", id=group["id"], columns=list(columns.values()))

    def intervals(self, name: str) -> Reals | None:
        if f"{name}/start_time" not in self.file or len(table := self.at(name)) == 0:
            return None
        return np.column_stack([table["start_time"][:], table["stop_time"][:]]).astype(float)

    def without_invalid(self, bins: Bins) -> Bins:
        if self.invalid is not None:
            bins.leave_out(bins.touch(self.invalid), "the file lists them in invalid_times")
        return bins

    def units(self, name: str, wanted: str) -> Arrays:
        table = self.at(name)
        spikes = [seconds(times) for times in lists_of(table, "spike_times")]
        names = [f"unit {own}" for own in table.id[:]]
        notes: list[str] = []
        units = chosen_units(wanted, names, lambda column: cells_of(table, column), notes)
        watched = lists_of(table, "obs_intervals") if "obs_intervals" in table.colnames else []
        if not any(map(len, watched)):
            bins = around_spikes(self.request, np.concatenate(spikes), self.trials)
        else:
            ends = np.concatenate([np.ravel(own) for own in watched])
            first, last = ends.min(), ends.max() - self.request.bin
            bins = Bins(self.request, first, last, self.trials)
            lost, losses = np.zeros_like(bins.unobserved), {}
            for unit in units:
                own = bins.touch(outside(watched[unit]))
                lost, losses[names[unit]] = lost | own, own.sum()
            worst = sorted(filter(losses.__getitem__, losses), key=losses.__getitem__, reverse=True)
            bins.leave_out(
                lost,
                f"they lie outside the obs_intervals of {len(worst)} of its {len(units)} units, above all of "
                f"{', '.join(worst[:3])}; choose other units to keep more",
            )
        found = self.without_invalid(bins).counts([[spikes[unit] for unit in units]])
        return found | {"column_labels": [f"'{names[unit]}'" for unit in units], "notes": notes + found["notes"]}

    def series(self, name: str, wanted: str) -> Arrays:
        series = self.at(name)
        self.request.check_size(series.data.shape, 2 * series.data.dtype.itemsize)
        values, times, continuity = series.data[:], seconds(series.get_timestamps()[:]), series.continuity
        if len(times) != len(values) or len(times) == 0:
            raise BadInput(f"it has {len(times)} timestamps for {len(values)} samples; save it again")
        if self.request.bin == 0:
            found = with_columns(values, wanted)
            if self.request.transposed:
                return {"values": found["values"].T}
            lost = touching(times, times + 3 * rounding(times), [] if self.invalid is None else self.invalid)
            note = f"{part_of(int(lost.sum()), len(lost), 'samples')} lie in invalid_times, and are left out"
            return found | {"unobserved": lost, "notes": [note] if lost.any() else []}
        if not np.all(np.diff(times) >= 0):
            raise BadInput("its timestamps do not rise; sort the series by time")
        has_units = "units/spike_times" in self.file and self.file["units/spike_times"].size > 0
        first, last = spiking_time(self.file["units/spike_times"][:])[:2] if has_units else (times[0], times[-1])
        bins = self.without_invalid(Bins(self.request, first, last, self.trials))
        if isinstance(series, pynwb.misc.IntervalSeries):  # Its values begin and end intervals of several kinds.
            changes = np.sign(values)[:, None] * (np.abs(values)[:, None] == np.unique(np.abs(values)))
            values = np.cumsum(np.vstack([0 * changes[:1], changes]), axis=0) > 0
            times, continuity = np.append(min(times[0], bins.lower.min()), times), "step"
        found = with_columns(values.reshape(len(values), -1), wanted)
        return found | bins.signal(times, found["values"], continuity)


def read(request: Request) -> Arrays:
    name, _, wanted = request.part.partition(":")
    name = name.strip("/").removesuffix("/data")
    readers = {"spike_times": Session.units, "timestamps": Session.series, "starting_time": Session.series}
    try:
        with h5py.File(request.path) as file, pynwb.NWBHDF5IO(file=file, mode="r") as io:
            for member, reader in readers.items():
                if f"{name}/{member}" in file:
                    return reader(Session(io, file, request), name, wanted)
            paths: list[str] = []
            file.visit_links(paths.append)
    except BadInput:
        raise
    except Exception as error:  # The libraries raise errors of many kinds on a damaged file.
        raise BadInput(f"it is not NWB, is cut short or is damaged ({error!s:.200}); copy or save it again") from None
    known = [os.path.dirname(path) for path in paths if os.path.basename(path) in readers]
    raise BadInput(f"it has no units or series '{name}'; add :NAME to the path, and {suggest(name, known)}")
