"""Figures of `infodim estimate`: the evidence for its verdict, and the shared axes."""

import numpy as np

from infodim import style
from infodim.style import Drawing, Json, Look

REAL, NULL = Look(style.COLOURS[0], "o"), Look(style.COLOURS[1], "s")


def evidence(found: Json) -> Drawing:
    spectra = [(found["spectrum"], REAL, "critic, over its largest")]
    spectra += (
        [(found["cca"]["correlations"], Look(style.COLOURS[2], "D"), "canonical correlation")] if found["cca"] else []
    )
    spectra = [spectrum for spectrum in spectra if spectrum[0]]
    figure, axes = style.panels(2 if spectra else 1)
    for groups, look, label in ((found["trend"], REAL, "the data"), ([found["null"]], NULL, "null: Y shifted")):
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
    axes[0].axhline(0, color=style.GREY, linewidth=0.5)
    if found["verdict"] == "at_ceiling":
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
    figure.suptitle(f"Verdict: {found['verdict']}", fontsize=10)
    return Drawing("evidence", "", figure)


def shared_axes(found: Json) -> Drawing | None:
    if not found["embedded"] or found["d_eff"] is None:
        return None
    row, x_first, y_first, x_second = np.array(found["embedded"], dtype=float).T
    figure, (left, right) = style.panels(2)
    left.scatter(x_first, y_first, c=row, s=4, linewidths=0, rasterized=True)
    dots = right.scatter(x_first, x_second, c=row, s=4, linewidths=0, rasterized=True)
    left.set(xlabel="X, first shared axis", ylabel="Y, first shared axis")
    right.set(xlabel="X, first shared axis", ylabel="X, second shared axis")
    figure.colorbar(dots, label="row")
    return Drawing("shared-axes", "", figure)
