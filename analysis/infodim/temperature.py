"""Figures of one group's results against the temperature, with a line for each size."""

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from infodim import style
from infodim.style import Drawing, Json, Look

OBSERVABLES = ("energy", "specific_heat", "abs_m", "susceptibility", "binder", "autocorrelation_time")
MARKS = "Points are means over seeds, with standard errors; faint dots are single trials."


def looks_of(section: Json) -> dict[float, Look]:
    return style.ordered_looks(line["size"] for lines in section["lines"].values() for line in lines)


def draw_quantity(ax: Axes, section: Json, quantity: str, bundle: Json) -> None:
    looks = looks_of(section)
    for line in section["lines"][quantity]:
        style.draw_line(ax, line["points"], looks[line["size"]])
    ax.set(xlabel=style.axis_name(section, "control"), ylabel=style.name_of(quantity))
    if bundle["critical_temperature"] is not None:
        ax.axvline(bundle["critical_temperature"], color=style.GREY, linestyle=":", linewidth=0.8, zorder=0)


def common_keys(section: Json, bundle: Json) -> list[Line2D]:
    keys = style.size_keys(looks_of(section), style.symbol(section, "size"))
    if bundle["critical_temperature"] is not None:
        keys.append(style.key("exact $T_c$", linestyle=":"))
    return keys


def highest(lines: list[Json]) -> float:
    return max((float(point["y"]) for line in lines for point in line["points"]), default=0.0)


def draw_information(ax: Axes, section: Json, quantity: str, bundle: Json) -> bool:
    """With any exact curve. Returns whether the ceiling is drawn; one far above would flatten the curves."""
    draw_quantity(ax, section, quantity, bundle)
    looks, measured, exact = looks_of(section), highest(section["lines"][quantity]), highest(section["exact"])
    for line in section["exact"]:
        x, y = ([point[name] for point in line["points"]] for name in "xy")
        ax.plot(x, y, "--", marker="+" if len(x) < 3 else "", color=looks[line["size"]].colour)
    ceiling = section["ceilings"][quantity]
    is_near = ceiling is not None and ceiling <= 1.25 * max(measured, exact)
    if is_near:
        ax.axhline(ceiling, color=style.GREY, linestyle="-.", linewidth=0.8)
    elif ceiling is not None:
        ax.set_title(f"{ax.get_title(mpl.rcParams['axes.titlelocation'])} the ceiling is {ceiling:.1f} bits".strip())
    if exact > max(4 * measured, 10):
        ax.set_yscale("symlog", linthresh=1, linscale=0.3)
        ax.set_ylim(ax.dataLim.y0 - 0.3, 1.3 * ax.dataLim.y1)  # The linear margin would be decades wide here.
        ticks = [tick for tick in (0, 1, 2, 5, 10, 20, 50, 100, 200) if tick <= ax.get_ylim()[1]]
        ax.set_yticks(ticks, [str(tick) for tick in ticks])
    return is_near


def information(section: Json, bundle: Json) -> Drawing | None:
    quantities = [name for name in ("mi_bits", "mi_test_bits") if name in section["lines"]]
    if not quantities:
        return None
    if section["settings"].get("method") != "neural":
        quantities = quantities[:1]
    figure, axes = style.panels(len(quantities))
    keys, caption = common_keys(section, bundle), f"Mutual information between the two views. {MARKS}"
    ceilings = [draw_information(ax, section, quantity, bundle) for ax, quantity in zip(axes, quantities, strict=True)]
    if any(ceilings):
        keys.append(style.key("ceiling", linestyle="-."))
    if section["ceilings"]["mi_bits"] is not None:
        caption += " The critic's estimate, on (a) training and (b) held-out rows, cannot pass its ceiling."
    if section["exact"]:
        keys.append(style.key("exact", linestyle="--"))
        caption += " Dashed lines are the exact information."
    style.add_legend(figure, keys)
    return Drawing("information", caption, figure)


def dimension(section: Json, bundle: Json) -> Drawing | None:
    if "d_eff" not in section["lines"]:
        return None
    figure, (ax,) = style.panels(1)
    draw_quantity(ax, section, "d_eff", bundle)
    if highest(section["lines"]["d_eff"]) > 12:
        style.use_log_y(ax)
    gate = style.gate_keys(section["lines"]["d_eff"], bundle["min_bits"])
    style.add_legend(figure, common_keys(section, bundle) + gate)
    caption = f"Effective dimension. {MARKS}"
    if gate:
        caption += " Hollow points hold too little information to have a dimension, and enter no fit."
    return Drawing("dimension", caption, figure)


def counts(section: Json, bundle: Json) -> Drawing | None:
    def is_counted(name: str) -> bool:
        known = [point["y"] is not None for line in section["lines"][name] for point in line["points"]]
        return 10 * sum(known) > len(known)  # A stray value or two would leave a panel as good as empty.

    quantities = list(filter(is_counted, section.get("counts", [])))
    if not quantities:
        return None
    figure, axes = style.panels(len(quantities))
    for ax, quantity in zip(axes, quantities, strict=True):
        draw_quantity(ax, section, quantity, bundle)
    keys = style.share_keys(line for quantity in quantities for line in section["lines"][quantity])
    style.add_legend(figure, common_keys(section, bundle) + keys)
    return Drawing("counts", style.COUNTS, figure)


def observables(section: Json, bundle: Json) -> Drawing | None:
    quantities = [name for name in OBSERVABLES if name in section["lines"]]
    if not quantities:
        return None
    figure, axes = style.panels(len(quantities))
    for ax, quantity in zip(axes, quantities, strict=True):
        draw_quantity(ax, section, quantity, bundle)
    style.add_legend(figure, common_keys(section, bundle))
    return Drawing("observables", f"Thermodynamic observables of the samples. {MARKS}", figure)


def draw_crossings(ax: Axes, section: Json, bundle: Json) -> None:
    """Their drift with the size."""
    found = section["crossings"]
    positions, errors = (style.floats(one["position"][part] for one in found) for part in ("value", "error"))
    style.draw_points(ax, range(len(found)), positions, errors, Look(style.COLOURS[1], "x"))
    labels = ["{:g}, {:g}".format(*crossing["sizes"]) for crossing in found]
    ax.set_xticks(range(len(found)), labels, rotation=60 if len(found) > 4 else 0)
    ax.set(
        xlabel="pair of sizes", ylabel="crossing " + style.axis_name(section, "control"), xlim=(-0.5, len(found) - 0.5)
    )
    if bundle["critical_temperature"] is not None:
        ax.axhline(bundle["critical_temperature"], color=style.GREY, linestyle=":", linewidth=0.8)


def crossings(section: Json, bundle: Json) -> Drawing | None:
    found = section["crossings"]
    if not found:
        return None
    figure, (left, right) = style.panels(2)
    draw_quantity(left, section, "binder", bundle)
    places = ([crossing[name]["value"] for crossing in found] for name in ("position", "value"))
    left.plot(*places, "x", color=style.COLOURS[1], zorder=5)
    draw_crossings(right, section, bundle)
    crossing_key = style.key("crossing", Look(style.COLOURS[1], "x"), linestyle="none")
    style.add_legend(figure, [*common_keys(section, bundle), crossing_key])
    return Drawing("crossings", "Binder's cumulant, and where each size's curve crosses the next one's.", figure)
