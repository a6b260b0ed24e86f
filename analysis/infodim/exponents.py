"""Figures of `infodim exponents`: the gap and its fit, the spectrum against the size, and the leading modes."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from infodim import order, style
from infodim.style import Drawing, Json

EXAMPLES = 32  # Of each mode, in the store's series.


def draw_curves(ax: Axes, result: Json, is_scaled: bool) -> list[Line2D]:
    """Where there is a fit, it is the line, and the points that it left out are hollow. Returns the legend's keys."""
    looks = style.ordered_looks(curve["size"] for curve in result["curves"])
    used, fitted = ({curve["size"]: curve["points"] for curve in result.get(name, [])} for name in ("used", "fitted"))
    tc, nu = result["tc"]["value"], result["nu"]["value"]
    for curve in result["curves"]:
        size, look = curve["size"], looks[curve["size"]]
        origin, stretch = (tc, size ** (1 / nu) / abs(tc)) if is_scaled else (0, 1)
        control, gap, error = style.columns_of(curve["points"], "control", "value", "error")
        left_out = ~np.isin(control, style.columns_of(used.get(size, []), "control")[0]) & bool(used)
        for hollow in (False, True):
            own = left_out == hollow
            style.draw_points(ax, stretch * (control[own] - origin), gap[own], error[own], look, hollow)
        control, gap = style.columns_of(fitted.get(size, []) if fitted else curve["points"], "control", "value")
        ax.plot(stretch * (control - origin), gap, color=look.colour)
    ax.set(xlabel=style.scaled_name(result) if is_scaled else style.axis_name(result, "control"))
    ax.set_ylabel(r"$L\,/\,2\pi\xi$" if result.get("order") else style.name_of("delta_1"))
    gaps = [point["value"] for curve in result["curves"] for point in curve["points"] if point["value"] > 0]
    if gaps and max(gaps) > 5 * min(gaps):
        style.use_log_y(ax)
    ax.locator_params(axis="x", nbins=5)
    return style.size_keys(looks, style.symbol(result, "size"))


def draw_gaps(ax: Axes, result: Json) -> list[Line2D]:
    """Returns the keys of its legend."""
    keys = draw_curves(ax, result, is_scaled=False)
    if result["tc"]["value"] is not None:
        ax.axvline(result["tc"]["value"], color=style.COLOURS[1], linewidth=0.8, zorder=0)
        keys.append(style.key(f"${style.symbol(result, 'control')}_c$", color=style.COLOURS[1], linewidth=0.8))
    if result.get("used"):
        keys.append(style.key("not fitted", marker="o", markerfacecolor="white", linestyle="none"))
    return keys


def crossing(result: Json) -> Drawing | None:
    if not result["curves"]:
        return None
    etas = (result.get("critical_phase") or {}).get("eta")
    second = etas or result.get("flows")
    figure, axes = style.panels(2 if result["nu"]["value"] or second else 1)
    style.add_legend(figure, draw_gaps(axes[0], result))
    caption = "The first gap of each size, which falls with L in an ordered phase and rises in a disordered one."
    if result["nu"]["value"]:
        draw_curves(axes[1], result, is_scaled=True)
        caption += " Lines are the best fit. (b) The same, scaled with the fitted Tc and ν."
    elif second:
        control, value, error = style.columns_of(second, "control", "value", "error")
        style.draw_points(axes[1], control, value, error, style.distinct_looks(1)[0], linestyle="-")
        axes[1].axhline(0.25 if etas else 0, color=style.GREY, linewidth=0.5, zorder=0)
        axes[1].set(xlabel=style.axis_name(result, "control"), ylabel=r"$\eta$" if etas else r"d ln gap / d ln $L$")
        caption += " (b) η across the critical phase." if etas else " (b) Its flow, which is 1 far from any order."
    return Drawing("gap", caption, figure)


def draw_levels(ax: Axes, result: Json, count: int) -> list[Line2D]:
    """The first so many against the size. Returns the keys of its legend."""
    levels, omega, size_symbol = result["spectrum"][:count], result["omega"], style.symbol(result, "size")
    sizes = sorted({point["size"] for level in levels for point in level["by_size"]})
    keys = []
    for k, (level, look) in enumerate(zip(levels, style.distinct_looks(count), strict=True)):
        offset = -0.012 * k * sizes[0] ** -omega  # Side by side, so that equal limits stay visible.
        size, gap, error = style.columns_of(level["by_size"], "size", "value", "error")
        style.draw_points(ax, size**-omega, gap, error, look, hollow=level["doubtful"])
        if len(size) > 1:
            ax.plot([offset, *size[::-1] ** -omega], [level["value"], *gap[::-1]], color=look.colour, linewidth=0.6)
            style.draw_points(
                ax, [offset], [level["value"]], [style.total_error(level)], look, hollow=level["doubtful"]
            )
        keys.append(style.key(f"$\\Delta_{k + 1}$ = {level['value']:.{4 if k == 0 else 3}f}", look))
    listed = ", ".join(f"{size:g}" for size in sizes[::-1])
    ax.set_xlabel(f"$1/{size_symbol}^{{{omega:g}}}$, for ${size_symbol}$ = {listed}")
    ax.set_ylabel(r"$\Delta_k$" if count > 1 else style.name_of("delta_1"))
    ax.axvline(0, color=style.GREY, linewidth=0.5, zorder=0)
    ax.locator_params(axis="x", nbins=4)
    return keys[::-1]


def spectrum(result: Json) -> Drawing | None:
    levels = result["spectrum"]
    if not levels:
        return None
    figure, (every, first) = style.panels(2)
    style.add_legend(figure, draw_levels(every, result, len(levels)))
    draw_levels(first, result, 1)
    every.set_ylim(bottom=0)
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
    figure = Figure(figsize=(mpl.rcParams["figure.figsize"][0], 3.6), layout="constrained")
    axes = figure.subplots(2, count, sharex=True, sharey="row", squeeze=False, height_ratios=[1, 2])
    quantiles = (np.arange(EXAMPLES) + 0.5) / EXAMPLES
    for k, (above, below) in enumerate(axes.T):
        gap = shown["results"].get(f"delta_{k + 1}")
        title = f"mode {k + 1}" if gap is None else f"$\\Delta_{k + 1}$ = {gap:.3f}"
        above.set_title(title + (f"\nspin {shown['momenta'][k]:g}" if shown["momenta"] else ""))
        above.plot(quantiles, values[k], ".-", color=style.COLOURS[0])
        below.set(xlabel="quantile", xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
    holds = "states" if len(np.unique(slices)) <= 32 else "numbers"
    order.draw_sites(
        list(axes[1]), [own.T for own in slices], holds, aspect="auto", extent=(0, 1, 0.5, slices.shape[2] + 0.5)
    )
    axes[0, 0].set_ylabel("mode's value")
    axes[1, 0].set_ylabel("site of the slice")
    caption = (
        f"The leading modes as functions of a slice, at L = {shown['size']:g} and T = {shown['control']:g}. "
        "Each column of an image is one sampled slice, coloured by its sites' states, and above it is the mode's value "
        "for that slice."
    )
    if result.get("unit", {}).get("value"):
        caption += " The gaps are this task's, before they are divided by the unit."
    return Drawing("modes", caption, figure)


def drawings(result: Json) -> list[Drawing | None]:
    return [crossing(result), order.portrait(result), spectrum(result), modes(result)]
