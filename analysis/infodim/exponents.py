"""Figures of `infodim exponents`: the crossing, the spectrum against the size, and the leading modes."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from infodim import style
from infodim.style import Drawing, Json, Look

EXAMPLES = 32  # Of each mode, in the store's series.


def parts(points: list[Json], *names: str) -> list[np.ndarray]:
    return [style.floats(point[name] for point in points) for name in names]


def total_error(fitted: Json) -> float:
    return float(np.hypot(fitted["error"] or 0, fitted["systematic"] or 0))


def crossing(result: Json) -> Drawing | None:
    if not result["curves"]:
        return None
    tc, nu = result["tc"]["value"], result["nu"]["value"]
    figure, axes = style.panels(1 if nu is None else 2)
    looks = style.ordered_looks(curve["size"] for curve in result["curves"])
    for curve in result["curves"]:
        control, gap, error = parts(curve["points"], "control", "value", "error")
        look = looks[curve["size"]]
        style.draw_points(axes[0], control, gap, error, look, linestyle="-")
        if nu is not None:
            style.draw_points(axes[1], curve["size"] ** (1 / nu) * (control - tc) / abs(tc), gap, error, look)
    axes[0].set(xlabel=style.name_of("T"), ylabel=style.name_of("delta_1"))
    axes[0].locator_params(axis="x", nbins=5)
    keys = style.size_keys(looks)
    caption = "The first gap of each size. The curves cross at the critical point."
    if tc is not None:
        axes[0].axvline(tc, color=style.COLOURS[1], linewidth=0.8, zorder=0)
        keys.append(style.key("$T_c$", color=style.COLOURS[1], linewidth=0.8))
    if nu is not None:
        axes[1].set(xlabel=r"$x = L^{1/\nu}\,(T/T_c - 1)$", ylabel=style.name_of("delta_1"))
        caption += " (b) The same points, scaled with the fitted Tc and ν."
    style.add_legend(figure, keys)
    return Drawing("gap", caption, figure)


def spectrum(result: Json) -> Drawing | None:
    levels = result["spectrum"]
    if not levels:
        return None
    figure, (every, first) = style.panels(2)
    omega = result["omega"]
    smallest = min(point["size"] for level in levels for point in level["by_size"])
    widest = smallest**-omega

    def draw(ax: Axes, level: Json, look: Look, offset: float) -> None:
        size, gap, error = parts(level["by_size"], "size", "value", "error")
        style.draw_points(ax, size**-omega, gap, error, look, hollow=level["doubtful"])
        if len(size) > 1:
            ax.plot([offset, *size[::-1] ** -omega], [level["value"], *gap[::-1]], color=look.colour, linewidth=0.6)
            style.draw_points(ax, [offset], [level["value"]], [total_error(level)], look, hollow=level["doubtful"])

    looks = [Look(style.COLOURS[k], style.MARKERS[k]) for k in range(len(levels))]
    for k, level in enumerate(levels):
        draw(every, level, looks[k], -0.012 * widest * k)  # Side by side, so that equal limits stay visible.
    draw(first, levels[0], looks[0], 0)
    sizes = sorted({point["size"] for level in levels for point in level["by_size"]})
    for ax, name in ((every, r"$\Delta_k$"), (first, style.name_of("delta_1"))):
        ax.set(xlabel=f"$1/L^{{{omega:g}}}$, for $L$ = " + ", ".join(f"{size:g}" for size in sizes[::-1]), ylabel=name)
        ax.axvline(0, color=style.GREY, linewidth=0.5, zorder=0)
        ax.locator_params(axis="x", nbins=4)
    every.set_ylim(bottom=0)
    names = [f"$\\Delta_{k + 1}$ = {level['value']:.{4 if k == 0 else 3}f}" for k, level in enumerate(levels)]
    style.add_legend(figure, [style.key(name, look) for name, look in zip(names, looks, strict=True)][::-1])
    caption = (
        "(a) The gaps at Tc for each size, and at the left their limits, with both errors. (b) The first, enlarged."
    )
    if any(level["doubtful"] for level in levels):
        caption += " Hollow points are in doubt."
    return Drawing("spectrum", caption, figure)


def modes(result: Json) -> Drawing | None:
    shown = result["modes"]
    count = len(shown["values"]) // EXAMPLES
    if count == 0:
        return None
    values = style.floats(shown["values"]).reshape(count, EXAMPLES)
    slices = style.floats(shown["slices"]).reshape(count, EXAMPLES, -1)
    figure = Figure(figsize=(7.2, 3.6), layout="constrained")
    axes = figure.subplots(2, count, sharex=True, sharey="row", squeeze=False, height_ratios=[1, 2])
    quantiles = (np.arange(EXAMPLES) + 0.5) / EXAMPLES
    for k, (above, below) in enumerate(axes.T):
        gap = shown["results"].get(f"delta_{k + 1}")
        title = f"mode {k + 1}" if gap is None else f"$\\Delta_{k + 1}$ = {gap:.3f}"
        above.set_title(title + (f", spin {shown['momenta'][k]:g}" if shown["momenta"] else ""))
        above.plot(quantiles, values[k], ".-", color=style.COLOURS[0])
        extent = (0, 1, 0.5, slices.shape[2] + 0.5)
        below.imshow(slices[k].T, cmap="cividis", aspect="auto", origin="lower", extent=extent, interpolation="none")
        below.set(xlabel="quantile", xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
    axes[0, 0].set_ylabel("mode's value")
    axes[1, 0].set_ylabel("site of the slice")
    caption = (
        f"The leading modes as functions of a slice, at L = {shown['size']:g} and T = {shown['control']:g}. "
        "Each column of an image is one sampled slice, coloured by its sites' states, and above it is the mode's value "
        "for that slice."
    )
    return Drawing("modes", caption, figure)


def drawings(result: Json) -> Iterator[Drawing | None]:
    yield crossing(result)
    yield spectrum(result)
    yield modes(result)
