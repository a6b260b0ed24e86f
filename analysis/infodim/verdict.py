"""Figures of `infodim estimate`: its evidence, the shared axes and coordinates, the lags and the columns."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from infodim import style
from infodim.style import Drawing, Json, Look

REAL, NULL = Look(style.COLOURS[0], "o"), Look(style.COLOURS[1], "s")


def stated(found: Json) -> str:
    return f"{found['mi_test_bits']:.3f} ± {found['mi_error_bits']:.3f} bits"


def draw_null_band(ax: Axes, found: Json) -> None:
    mean, reach = found["null"]["mi_test_bits"], 2 * found["null"]["deviation"]
    ax.axhspan(mean - reach, mean + reach, color=NULL.colour, alpha=0.2, linewidth=0, label="null ± 2 s.d.")


def evidence(found: Json) -> Drawing:
    spectra = [(found["spectrum"], REAL, "critic, over its largest")]
    spectra += (
        [(found["cca"]["correlations"], Look(style.COLOURS[2], "D"), "canonical correlation")] if found["cca"] else []
    )
    spectra = [spectrum for spectrum in spectra if spectrum[0]]
    figure, axes = style.panels(2 if spectra else 1)
    for groups, look, label in ((found["trend"], REAL, "the data"), ([found["null"]], NULL, "null")):
        points = [
            {
                "x": one["train_rows"],
                "y": one["mi_test_bits"],
                "error": one["deviation"],
                "trials": one["trials"],
                "gated": False,
            }
            for one in groups
        ]
        style.draw_line(axes[0], points, look)
        axes[0].add_line(style.key(label, look))
    draw_null_band(axes[0], found)
    axes[0].axhline(0, color=style.GREY, linewidth=0.5)
    if found["ceiling_bits"] is not None and (found["verdict"] == "at_ceiling" or found.get("label_entropy_bits")):
        axes[0].axhline(found["ceiling_bits"], color=style.GREY, linestyle="-.", label="ceiling")
    style.tick_at(axes[0], (one["train_rows"] for one in found["trend"]))
    axes[0].set(xlabel="training rows", ylabel=style.name_of("mi_test_bits"))
    for values, look, label in spectra:
        axes[1].plot(np.arange(1, len(values) + 1), values, color=look.colour, marker=look.marker, label=label)
    if spectra:
        style.tick_at(axes[1], (2**power for power in range(max(len(one[0]) for one in spectra).bit_length())))
        axes[1].set(xlabel="rank", ylabel="singular value", ylim=(-0.03, 1.05))
    for ax in axes:
        ax.legend()
    figure.suptitle(f"{stated(found)}; verdict: {found['verdict']}", fontsize=10)
    return Drawing("evidence", "", figure)


def scatter(ax: Axes, x: Any, y: Any, colour: Json) -> Any:
    values, names = style.floats(colour["values"]), colour["categories"]
    is_few = names and len(names) <= len(style.COLOURS)
    shades: Json = {"c": [style.COLOURS[int(value)] for value in values]} if is_few else {"c": values}
    if names and not is_few:
        shades |= {"cmap": "tab20" if len(names) <= 20 else "turbo"}
    return ax.scatter(x, y, s=4, linewidths=0, rasterized=True, **shades)


def explain_colours(figure: Figure, dots: Any, colour: Json) -> None:
    names = colour["categories"]
    if names and len(names) <= 20:
        shades = style.COLOURS if len(names) <= len(style.COLOURS) else dots.to_rgba(np.arange(len(names)))
        keys = [
            style.key(style.plain(name[:24]), Look(shades[i], "o"), linestyle="none") for i, name in enumerate(names)
        ]
        style.add_legend(figure, keys)
    else:
        figure.colorbar(dots, label=style.plain(colour["name"][:40]))


def shared_axes(found: Json) -> Drawing | None:
    encoded = found.get("encoded")
    if not encoded or found["d_eff"] is None:
        return None
    x, y = encoded["x"]["axes"], encoded["y"]["axes"]
    has_second = len(x) > 1 and any(x[1])
    figure, axes = style.panels(1 + has_second)
    dots = scatter(axes[0], x[0], y[0], encoded["colour"])
    axes[0].set(xlabel="X, first shared axis", ylabel="Y, first shared axis")
    if has_second:
        dots = scatter(axes[1], x[0], x[1], encoded["colour"])
        axes[1].set(xlabel="X, first shared axis", ylabel="X, second shared axis")
    explain_colours(figure, dots, encoded["colour"])
    figure.suptitle(stated(found), fontsize=10)
    return Drawing("shared-axes", "", figure)


def draw_modes(ax: Axes, readout: Json) -> None:
    correlations = style.floats(mode["correlation"] for mode in readout["modes"])
    harmonic, ranks = np.array([mode["harmonic"] for mode in readout["modes"]]), np.arange(len(correlations)) + 1
    for chosen, face, label in ((~harmonic, REAL.colour, "coordinate"), (harmonic, "white", "harmonic")):
        if chosen.any():
            ax.plot(ranks[chosen], correlations[chosen], "o", color=REAL.colour, markerfacecolor=face, label=label)
    ax.axhspan(0, readout["noise_floor"], color=NULL.colour, alpha=0.2, linewidth=0, label="noise")
    ax.set(xlabel="mode", ylabel="held-out correlation", ylim=(0, 1.05), xlim=(0, len(ranks) + 1))
    ax.locator_params(axis="x", integer=True)
    ax.legend()


def draw_local_spectra(ax: Axes, spectra: list[Json]) -> None:
    looks = style.ordered_looks(one["rows"] for one in spectra)
    for one in spectra:
        look, counts = looks[one["rows"]], np.arange(len(one["shares"])) + 1
        ax.plot(counts, one["shares"], color=look.colour, marker=look.marker, label=one["rows"])
    ax.axhline(0, color=style.GREY, linewidth=0.5)
    ax.set(xlabel="directions taken away", ylabel="what is still shared", ylim=(-0.1, max(ax.get_ylim()[1], 1)))
    ax.set_xlim(0.5, ax.dataLim.x1 + 0.5)
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.legend(title="rows in a patch", ncols=2, columnspacing=0.8, handlelength=1.2, fontsize=7, title_fontsize=7)


def dimension(found: Json) -> Drawing | None:
    encoded = found.get("encoded")
    if not encoded or not found["dimension_range"] or not encoded["x"]["coordinates"]:
        return None
    x, y = encoded["x"]["coordinates"], encoded["y"]["coordinates"]
    spectra = [one for one in encoded["readout"]["local_spectra"] if one["shares"]]
    figure, axes = style.panels(3 if spectra else 2)
    explain_colours(figure, scatter(axes[0], x[0], x[1] if len(x) > 1 else y[0], encoded["colour"]), encoded["colour"])
    axes[0].set(xlabel="X, first coordinate", ylabel="X, second coordinate" if len(x) > 1 else "Y, first coordinate")
    draw_modes(axes[1], encoded["readout"])
    if spectra:
        draw_local_spectra(axes[2], spectra)
    figure.suptitle(f"Shared: {found['dimension_text']}", fontsize=10)
    return Drawing("dimension", "", figure)


def lags(found: Json) -> Drawing | None:
    if not found.get("lags"):
        return None
    figure, (ax,) = style.panels(1)
    x, y, error = (style.floats(one[key] for one in found["lags"]) for key in ("lag", "mi_test_bits", "mi_error_bits"))
    style.draw_points(ax, x, y, error, REAL, linestyle="-")
    draw_null_band(ax, found)
    ax.set(xlabel="rows by which Y follows X", ylabel=style.name_of("mi_test_bits"))
    ax.set_title(
        "No lag beats the null" if found["best_lag"] is None else f"{stated(found)} at lag {found['best_lag']}"
    )
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    return Drawing("lags", "", figure)


def importance(found: Json) -> Drawing | None:
    views = {view: columns for view in "xy" if len(columns := found.get(f"importance_{view}") or []) > 1}
    if not views:
        return None
    figure, axes = style.panels(len(views))
    for ax, (view, columns) in zip(axes, views.items(), strict=True):
        shown = sorted(columns, key=lambda one: one["share"])[-15:]
        shares, errors = (100 * style.floats(one[key] for one in shown) for key in ("share", "error"))
        ax.barh(range(len(shown)), shares, xerr=errors, color=REAL.colour, error_kw={"elinewidth": 0.8})
        ax.set_yticks(range(len(shown)), [style.plain(one["column"][:20]) for one in shown])
        ax.set(xlabel="share of the information (%)", ylabel=f"column of {view.upper()}")
    return Drawing("importance", "", figure)


def drawings(found: Json) -> list[Drawing | None]:
    return [draw(found) for draw in (evidence, shared_axes, dimension, lags, importance)]
