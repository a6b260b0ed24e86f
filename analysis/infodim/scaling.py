"""Figures of a scaling analysis: the collapse, and the peaks' heights and positions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from infodim import style
from infodim.style import Drawing, Json, Look


def draw_form(ax: Axes, fit: Json, form: str, used: bool) -> None:
    points = fit["all_points"]
    for size, look in style.ordered_looks(point["size"] for point in points).items():
        own = [point[form] for point in points if point["size"] == size and point["used"] == used]
        x, y, error = style.columns_of(own, 0, 1, 2)
        style.draw_points(ax, x, y, error, look, alpha=1 if used else 0.25, markeredgewidth=0)


def draw_measured(ax: Axes, fit: Json) -> None:
    """Points far outside the fit, as of a first coarse grid, would squeeze it into a corner."""
    points = fit["all_points"]
    used = [point["raw"][0] for point in points if point["used"]]
    low, high = 2 * min(used) - max(used), 2 * max(used) - min(used)
    for size, look in style.ordered_looks(point["size"] for point in points).items():
        line = [point["raw"][:2] for point in points if point["size"] == size and low <= point["raw"][0] <= high]
        ax.plot(*zip(*line, strict=True), color=look.colour, linewidth=0.6, alpha=0.6, zorder=1)
    draw_form(ax, fit, "raw", used=True)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    draw_form(ax, fit, "raw", used=False)
    ax.set(xlabel=style.axis_name(fit, "control"), ylabel=style.name_of(fit["y"]))


def draw_collapse(ax: Axes, fit: Json, prefix: str = "") -> list[Line2D]:
    """Returns the keys of its legend."""
    # The points that were used set the frame.
    draw_form(ax, fit, "scaled", used=True)
    ax.margins(0.08)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    draw_form(ax, fit, "scaled", used=False)
    ax.plot(*zip(*fit["master"], strict=True), color="black", linewidth=0.8, zorder=1)

    size, control = style.symbol(fit, "size"), style.symbol(fit, "control")
    name, exponent = style.name_of(fit["y"]), fit["exponent"]["value"]
    ax.set_xlabel(style.scaled_name(fit))
    ax.set_ylabel(name if exponent == 0 else rf"{name} $\times\,{size}^{{{-exponent:.3f}}}$")
    result = f"${control}_c$ = {fit['tc']['short']}\n$\\nu$ = {fit['nu']['short']}"
    if fit["tc"]["systematic"] or fit["nu"]["systematic"]:
        result += " (stat., syst.)"
    ax.set_title(prefix + (result if fit["collapses"] else "no collapse: the best attempt"))

    looks = style.ordered_looks(point["size"] for point in fit["all_points"])
    keys = [*style.size_keys(looks, size, linestyle="none"), style.key("$F(x)$", color="black")]
    if not all(point["used"] for point in fit["all_points"]):
        keys.append(style.key("not used", marker="o", linestyle="none", alpha=0.3, markeredgewidth=0))
    return keys


def collapse(fit: Json) -> Drawing | None:
    if not fit["all_points"]:
        return None
    figure, (raw, scaled) = style.panels(2)
    draw_measured(raw, fit)
    style.add_legend(figure, draw_collapse(scaled, fit, "(b) "))
    less = ", less its correction to scaling" if "omega" in fit else ""
    caption = f"{fit['y']} (a) as measured and (b) scaled{less}, with the master curve. {fit['verdict']}"
    return Drawing("collapse", caption, figure)


def draw_peaks(ax: Axes, found: Json, name: str, x: np.ndarray) -> None:
    y, error = style.columns_of([peak[name] for peak in found["sizes"]], "value", "error")
    style.draw_points(ax, x, y, error, Look(style.COLOURS[2], "o"), zorder=3)


def draw_heights(ax: Axes, found: Json, quantity: str, owner: Json) -> None:
    """`owner` is the fit or the section that the peaks belong to."""
    sizes, size = style.floats(peak["size"] for peak in found["sizes"]), style.symbol(owner, "size")
    draw_peaks(ax, found, "height", sizes)
    between = np.geomspace(sizes[0], sizes[-1])
    laws = (
        ("height_in_log_size", np.log(between), rf"$a + b\,\ln {size}$", "-"),
        ("height_in_size", between, rf"$a + b\,{size}$", "--"),
    )
    for (name, u, formula, dashes), colour in zip(laws, style.COLOURS, strict=False):
        if trend := found[name]:
            y = trend["intercept"]["value"] + trend["slope"]["value"] * u
            ax.plot(between, y, dashes, color=colour, label=f"{formula}, $\\chi^2$ = {trend['chi2']:.3g}")
    if found["growth"]:
        ax.legend()
    style.tick_at(ax, sizes)
    ax.set(xlabel=style.axis_name(owner, "size"), ylabel="peak of " + style.name_of(quantity))


def draw_positions(ax: Axes, found: Json, critical: float | None, owner: Json) -> None:
    shrinking = style.floats(peak["size"] for peak in found["sizes"]) ** (-1 / found["nu"])
    draw_peaks(ax, found, "position", shrinking)
    if critical is not None:
        ax.axhline(critical, label="exact $T_c$", **style.EXACT)
    if trend := found["position"]:
        ends, limit = np.array([0, shrinking[0]]), trend["intercept"]
        label = f"to {limit['text']}"
        ax.plot(ends, limit["value"] + trend["slope"]["value"] * ends, color=style.COLOURS[0], label=label)
        style.draw_points(ax, [0], [limit["value"]], [limit["error"]], Look(style.COLOURS[0], "s"))
    if ax.get_legend_handles_labels()[0]:
        ax.legend()
    ax.set_xlabel(f"${style.symbol(owner, 'size')}^{{-1/\\nu}}$, $\\nu$ = {found['nu']:.3g}")
    ax.set_ylabel("peak's " + style.axis_name(owner, "control"))


def peaks(found: Json, quantity: str, critical: float | None, owner: Json) -> Drawing | None:
    if len(found["sizes"]) < 2:
        return None
    figure, (left, right) = style.panels(2)
    draw_heights(left, found, quantity, owner)
    draw_positions(right, found, critical, owner)
    caption = f"(a) Height and (b) position of the peak of {quantity}. {' '.join(found['summary'])}"
    return Drawing(f"peak-{quantity}", caption, figure)
