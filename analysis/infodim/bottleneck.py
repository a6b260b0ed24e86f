"""The figure of `infodim bottleneck`: the information plane with its limits, and both coordinates against beta."""

from infodim import style
from infodim.style import Drawing, Json, Look


def plane(found: Json) -> Drawing:
    figure, (left, right) = style.panels(2)
    points = sorted(found["points"], key=lambda point: point["beta"])
    beta, rate, relevance = (style.floats(point[name] for point in points) for name in ("beta", "rate", "relevance"))
    converged = style.floats(point["converged"] for point in points) > 0
    information, entropy = found["information"], found.get("entropy")
    end = 1.08 * max(entropy or 0, rate.max(), information, 1e-3)

    left.plot([0, information, end], [0, information, information], "--", color=style.GREY, label="min$(R, I(T;C))$")
    if entropy is not None:
        left.axvline(entropy, color=style.GREY, linestyle=":", label="$H(Z)$")
    if "curve" in found and found["is_whole_curve"]:
        left.plot(
            *([point[name] for point in found["curve"]] for name in ("rate", "relevance")), color=style.COLOURS[0]
        )
    lines = (
        (left, rate, relevance, 0, "solved"),
        (right, beta, rate, 1, "rate"),
        (right, beta, relevance, 2, "relevance"),
    )
    for ax, x, y, colour, label in lines:
        look = Look(style.COLOURS[colour], style.MARKERS[colour])
        style.draw_points(ax, x[converged], y[converged], 0, look, label=label, markersize=3)
        style.draw_points(
            ax, x[~converged], y[~converged], 0, look, hollow=True, label="not converged" if ax is left else None
        )
    left.set(xlabel=style.name_of("rate"), ylabel=style.name_of("relevance"), xlim=(0, end), ylim=(0, None))

    for name, dashes in (("beta_onset", "--"), ("beta_spectral", ":")):
        if found[name] is not None:
            right.axvline(
                found[name], color=style.GREY, linestyle=dashes, label=f"{name[5:]} $\\beta$ = {found[name]:.4g}"
            )
    right.set(xlabel=style.name_of("beta"), ylabel="nats", xscale="log" if 0 < 8 * beta[0] < beta[-1] else "linear")
    left.legend(loc="lower right", frameon=True, edgecolor="none")
    right.legend(loc="upper left", frameon=True, edgecolor="none")
    return Drawing("information-plane", "", figure)
