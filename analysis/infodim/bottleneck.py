"""The figure of `infodim bottleneck`: the information plane with its limits, and both coordinates against beta."""

from matplotlib.axes import Axes

from infodim import style
from infodim.style import Drawing, Json, Look


def draw_solved(ax: Axes, found: Json, names: tuple[str, str], colour: int, label: str) -> None:
    points = sorted(found["points"], key=lambda point: point["beta"])
    x, y = (style.floats(point[name] for point in points) for name in names)
    converged = style.floats(point["converged"] for point in points) > 0
    look = Look(style.COLOURS[colour], style.MARKERS[colour])
    style.draw_points(ax, x[converged], y[converged], 0, look, label=label, markersize=3)
    unsolved = "not converged" if names[0] == "rate" else None
    style.draw_points(ax, x[~converged], y[~converged], 0, look, hollow=True, label=unsolved)


def draw_plane(ax: Axes, found: Json) -> None:
    information, entropy = found["information"], found.get("entropy")
    end = 1.08 * max(entropy or 0, *(point["rate"] for point in found["points"]), information, 1e-3)
    ax.plot([0, information, end], [0, information, information], "--", color=style.GREY, label="min$(R, I(T;C))$")
    if entropy is not None:
        ax.axvline(entropy, color=style.GREY, linestyle=":", label="$H(Z)$")
    if "curve" in found and found["is_whole_curve"]:
        ax.plot(*([point[name] for point in found["curve"]] for name in ("rate", "relevance")), color=style.COLOURS[0])
    draw_solved(ax, found, ("rate", "relevance"), 0, "solved")
    ax.set(xlabel=style.name_of("rate"), ylabel=style.name_of("relevance"), xlim=(0, end), ylim=(0, None))
    ax.legend(loc="lower right", frameon=True, edgecolor="none")


def draw_against_beta(ax: Axes, found: Json) -> None:
    for colour, name in enumerate(("rate", "relevance"), 1):
        draw_solved(ax, found, ("beta", name), colour, name)
    for name, dashes in (("beta_onset", "--"), ("beta_spectral", ":")):
        if found[name] is not None:
            ax.axvline(
                found[name], color=style.GREY, linestyle=dashes, label=f"{name[5:]} $\\beta$ = {found[name]:.4g}"
            )
    beta = [point["beta"] for point in found["points"]]
    ax.set(xlabel=style.name_of("beta"), ylabel="nats", xscale="log" if 0 < 8 * min(beta) < max(beta) else "linear")
    ax.legend(loc="upper left", frameon=True, edgecolor="none")


def plane(found: Json) -> Drawing:
    figure, (left, right) = style.panels(2)
    draw_plane(left, found)
    draw_against_beta(right, found)
    return Drawing("information-plane", "", figure)
