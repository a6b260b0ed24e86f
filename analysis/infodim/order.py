"""Figures of what orders in snapshots, and the phase diagram over a second setting."""

import itertools
from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from infodim import style
from infodim.style import Drawing, Json

Grid = NDArray[np.float64]

KINDS = {"continuous": "continuous", "first_order": "first order", "bkt": "BKT", "undecided": "undecided"}
CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))


def draw_sites(axes: list[Axes], images: list[Grid], holds: str, **placing: object) -> None:
    """With one key for all: a colour for each state, a cyclic scale for angles, or else a plain scale."""
    values = np.unique(images)
    shown: Json = {"cmap": "cividis", "vmin": values[0], "vmax": values[-1]}
    if holds == "states":
        colours = style.COLOURS if len(values) <= 9 else mpl.colormaps["turbo"](np.linspace(0, 1, len(values)))
        shown = {"cmap": ListedColormap(list(colours)[: len(values)]), "vmin": -0.5, "vmax": len(values) - 0.5}
        images = [np.searchsorted(values, image).astype(float) for image in images]
    elif holds == "angles":
        shown = {"cmap": "twilight", "vmin": -np.pi, "vmax": np.pi}
    for ax, image in zip(axes, images, strict=True):
        drawn = ax.imshow(image, origin="lower", interpolation="none", **(shown | placing))
    key = axes[0].figure.colorbar(drawn, ax=axes, label={"states": "state", "angles": "angle"}.get(holds, "value"))
    if holds == "states":
        step = -(-len(values) // 12)
        key.set_ticks(range(0, len(values), step), labels=[f"{value:g}" for value in values[::step]])
    elif holds == "angles":
        key.set_ticks([-np.pi, 0, np.pi], labels=["−π", "0", "π"])


def wave_name(wave: Grid, axes: int) -> str:
    """With the axes in the array's order."""
    turns = (wave[3 - axes : 3] + 1) % 2 - 1
    names = [{0: "0", 1: "π", -1: "π"}.get(round(turn, 3), f"{turn:.3g}π") for turn in turns.tolist()]
    return f"({', '.join(names)})"


def draw_site_weights(ax: Axes, order: Json, waves: Grid, holds: str) -> None:
    labels, components = order.get("labels", []), min(order["components"], 3)
    weights = style.floats(order["weights"]).reshape(len(waves), components, -1)
    if holds == "states" and weights.shape[2] == 1:
        weights = weights * [-1, 1]
    names = ["cos", "sin"] if holds == "angles" else [f"{i + 1}" for i in range(weights.shape[2])]
    if holds == "states":
        weights, names = weights[..., np.argsort(labels)], [f"{label:g}" for label in sorted(labels)]
    if len(waves) > 1:
        numbers = {vector: i + 1 for i, vector in enumerate(dict.fromkeys(tuple(wave[:3]) for wave in waves))}
        carriers = [f"{'sin' if wave[3] else 'cos'} $k_{{{numbers[tuple(wave[:3])]}}}$" for wave in waves]
        names = [f"{name}, {carrier}" for carrier in carriers for name in names]
    for k, look in enumerate(style.distinct_looks(components)):
        places = np.arange(len(names)) + 0.8 * (k + 0.5) / components - 0.4
        ax.bar(places, weights[:, k].ravel(), 0.8 / components, color=look.colour, label=f"$m_{k + 1}$")
    ax.set_xticks(range(len(names)), names, rotation=90 if len(waves) > 1 or len(names) > 12 else 0)
    ax.set(xlabel="state" if holds == "states" else "a site's number", ylabel="weight")
    if components > 1:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=0.8)


def draw_patch_weights(ax: Axes, sites: Grid, operator: Grid, holds: str) -> None:
    """The operator, regressed on the products of a patch's corners. Several states count by being all alike."""
    height, width = sites.shape
    if len(np.unique(sites)) == 2:
        sites, holds = np.where(sites == sites.max(), 1.0, -1.0), "numbers"
    corners = [sites[y : height - 1 + y, x : width - 1 + x].ravel() for y, x in CORNERS]
    terms: dict[str, Grid] = {}
    for count in range(1 if holds == "numbers" else 2, 5):
        for chosen in itertools.combinations(range(4), count):
            own = np.array([corners[i] for i in chosen])
            alike = np.cos(own - own[0]).mean(0) if holds == "angles" else (own == own[0]).all(0)
            terms["".join("abcd"[i] for i in chosen)] = own.prod(0) if holds == "numbers" else alike
    design = np.column_stack([*terms.values(), np.ones(len(corners[0]))])
    ax.bar(list(terms), np.linalg.lstsq(design, operator[:-1, :-1].ravel())[0][:-1], color=style.COLOURS[0])
    ax.tick_params(axis="x", rotation=90)
    ax.set(xlabel=f"{'product' if holds == 'numbers' else 'likeness'} of the corners ab/cd", ylabel="weight")


def portrait(result: Json) -> Drawing | None:
    if not result.get("order"):
        return None
    task = result["modes"]
    order = result["order"] | {"components": int(task["results"]["order_components"])}
    holds, axes = task["results"]["order_sites"], int(task["results"]["slice_axes"]) + 1
    sites = style.floats(order["snapshot"][1:]).reshape(-1, int(order["snapshot"][0]))
    operator, waves = style.floats(order["map"]).reshape(sites.shape), style.floats(order["waves"]).reshape(-1, 4)
    figure, (snapshot, mapped, weights, histogram) = style.panels(4)
    draw_sites([snapshot], [sites], holds)
    most = np.abs(operator).max()
    image = mapped.imshow(operator, origin="lower", interpolation="none", cmap="RdBu_r", vmin=-most, vmax=most)
    figure.colorbar(image, label="operator")
    wave_vectors = ", ".join(dict.fromkeys(wave_name(wave, axes) for wave in waves))
    mapped.set_title(f"(b) $k$ = {wave_vectors}")
    if "weights" in order:
        draw_site_weights(weights, order, waves, holds)
    else:
        draw_patch_weights(weights, sites, operator, holds)
    weights.axhline(0, color=style.GREY, linewidth=0.5)
    low, high, *shares = order["histogram"]
    histogram.stairs(shares, np.linspace(low, high, len(shares) + 1), fill=True, color=style.COLOURS[0])
    histogram.set(xlabel="$m$" if order["components"] == 1 else "$|m|$", ylabel="share of snapshots")
    caption = (
        f"What orders, at L = {task['size']:g} and T = {task['control']:g}. (a) One snapshot. (b) The first component "
        f"of the learnt operator over it, whose wave vector is {wave_vectors}. (c) The operator's weights. "
        "(d) Its mean m over the lattice, for all snapshots."
    )
    return Drawing("order", caption, figure)


def draw_phases(ax: Axes, results: list[Json], axis: str) -> None:
    for (kind, name), look in zip(KINDS.items(), style.distinct_looks(len(KINDS)), strict=True):
        own = [result for result in results if result["kind"] == kind and result["found"]]
        ends = [(one["settings"][axis], one["tc"]) for one in own]
        ends += [(one["settings"][axis], one["critical_phase"]["ordered_end"]) for one in own if kind == "bkt"]
        places, values = [place for place, _ in ends], style.floats(end["value"] for _, end in ends)
        errors = [style.total_error(end) for _, end in ends]
        style.draw_points(ax, places, values, errors, look, hollow=kind == "undecided", label=name)
    without = [result["settings"][axis] for result in results if not result["found"]]
    if without:
        along = ax.get_xaxis_transform()
        ax.plot(without, [0.04] * len(without), "x", color=style.GREY, transform=along, scaley=False, label="no $T_c$")
    ax.set(xlabel=style.name_of(axis), ylabel=f"${style.symbol(results[0], 'control')}_c$")
    if all(float(result["settings"][axis]).is_integer() for result in results):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def phase_diagrams(results: list[Json]) -> Iterator[Drawing]:
    """One for each numeric setting in which alone some results differ."""
    for axis in dict.fromkeys(name for result in results for name in result["settings"]):
        families: dict[str, list[Json]] = {}
        for result in results:
            if "kind" in result and isinstance(result["settings"].get(axis), int | float):
                families.setdefault(str(result["settings"] | {axis: 0}), []).append(result)
        family = max(families.values(), key=len, default=[])
        if len(family) > 1:
            figure, (ax,) = style.panels(1)
            draw_phases(ax, family, axis)
            figure.legend(loc="outside right center")
            yield Drawing("phase-diagram", f"The transition and its kind against {axis}, with both errors.", figure)
