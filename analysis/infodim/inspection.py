"""Figures of `infodim inspect`: what a task's leading modes follow, where they look, and its samples' memory."""

from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from infodim import style
from infodim.style import Drawing, Json

AGAINST = {"magnetisation": "magnetisation $m$", "energy": "energy per site", "y": "the same mode of Y"}


def draw_mode(ax: Axes, found: Json, mode: int, against: str) -> None:
    """X's mode, counted from 1, against "magnetisation", "energy" or "y"."""
    x = found["modes"]["y"][mode - 1] if against == "y" else found[against]
    y = style.floats(found["modes"]["x"][mode - 1])
    ax.scatter(x, y / (y.std() or 1), s=3, linewidths=0, alpha=0.5, color=style.COLOURS[0], rasterized=True)
    ax.set(xlabel=AGAINST[against], ylabel=f"mode {mode} of X")


def modes(found: Json) -> Drawing:
    count, against = len(found["modes"]["x"]), ["magnetisation", "energy"] if found["energy"] else ["y"]
    width = min(mpl.rcParams["figure.figsize"][0], 2.8 * len(against) + 0.6)
    figure = Figure(figsize=(width, 0.3 + count * (1.15 if style.is_narrow() else 1.7)), layout="constrained")
    axes = figure.subplots(count, len(against), sharex="col" if found["energy"] else False, sharey="row", squeeze=False)
    for (row, column), ax in np.ndenumerate(axes):
        draw_mode(ax, found, row + 1, against[column])
        if found["energy"]:
            ax.label_outer()
    return Drawing("modes", "", figure)


def draw_sites(ax: Axes, found: Json, mode: int) -> AxesImage:
    """A cube is averaged along its first axis. Slices that are rows are drawn as X above Y."""
    extents = found["extents"]
    grids = np.full((2, int(np.prod(extents))), np.nan)
    for grid, side in zip(grids, "xy", strict=True):
        values = style.floats(found["importance"][side][mode - 1])
        np.fmax.at(grid, np.resize(found["sites"][side] or np.arange(grid.size), values.size), values)
    image = np.ma.masked_invalid(grids if len(extents) == 1 else np.fmax(*grids).reshape(extents))
    shown = ax.imshow(
        image.mean(axis=0) if image.ndim == 3 else image,
        cmap="cividis",
        vmin=0,
        aspect="auto" if len(extents) == 1 else "equal",
        interpolation="none",
    )
    ax.set(title=f"mode {mode}", xlabel="column", ylabel="row")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(4, integer=True))
    if len(extents) == 1:
        ax.set(yticks=[0, 1], yticklabels=["X", "Y"], xlabel="site", ylabel="")
    return shown


def sites(found: Json) -> Drawing:
    figure, axes = style.panels(len(found["importance"]["x"]))
    for mode, ax in enumerate(axes, 1):
        figure.colorbar(draw_sites(ax, found, mode), ax=ax, label="change of the mode (s.d.)", shrink=0.8)
    return Drawing("sites", "", figure)


def draw_autocorrelation(ax: Axes, found: Json) -> None:
    for (name, values), look in zip(found["autocorrelation"].items(), style.distinct_looks(2), strict=True):
        ax.plot(style.floats(values), color=look.colour, marker=look.marker, label="$|m|$" if name == "abs_m" else name)
    noise = 2 / np.sqrt(found["lattices"])
    ax.axhspan(-noise, noise, color="0.88", zorder=0, label="independent (95%)")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel="lag (kept samples)", ylabel="autocorrelation")
    ax.legend()


def drawings(found: Json) -> Iterator[Drawing]:
    if "modes" in found:
        yield modes(found)
    if "modes" in found and found["extents"]:
        yield sites(found)
    if found["lattices"]:
        figure, (ax,) = style.panels(1)
        draw_autocorrelation(ax, found)
        yield Drawing("autocorrelation", "", figure)
