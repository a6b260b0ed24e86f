"""Figures of a scaling analysis: the collapse, and the peaks' heights and positions."""

import numpy as np

from infodim import style
from infodim.style import Drawing, Json, Look


def collapse(fit: Json) -> Drawing | None:
    points = fit["all_points"]
    if not points:
        return None
    figure, (raw, scaled) = style.panels(2)
    looks = style.ordered_looks(point["size"] for point in points)

    def draw(used: bool) -> None:
        for size, look in looks.items():
            own = [point for point in points if point["size"] == size and point["used"] == used]
            for ax, form in ((raw, "raw"), (scaled, "scaled")):
                x, y, error = (style.floats(point[form][i] for point in own) for i in range(3))
                style.draw_points(ax, x, y, error, look, alpha=1 if used else 0.25, markeredgewidth=0)

    # The points that were used set the collapse's frame.
    draw(used=True)
    scaled.margins(0.08)
    scaled.set(xlim=scaled.get_xlim(), ylim=scaled.get_ylim())
    draw(used=False)
    for size, look in looks.items():
        line = [point["raw"][:2] for point in points if point["size"] == size]
        raw.plot(*zip(*line, strict=True), color=look.colour, linewidth=0.6, alpha=0.6, zorder=1)
    scaled.plot(*zip(*fit["master"], strict=True), color="black", linewidth=0.8, zorder=1)

    # A table's control has whatever units its author chose.
    control = style.name_of("T") if fit["settings"] else style.plain(fit.get("control", "T"))
    name = style.name_of(fit["y"])
    exponent = fit["exponent"]["value"]
    raw.set(xlabel=control, ylabel=name)
    scaled.set_xlabel(r"$x = L^{1/\nu}\,(T/T_c - 1)$")
    scaled.set_ylabel(name if exponent == 0 else f"{name} $\\times\\,L^{{{-exponent:.3f}}}$")
    result = f"$T_c$ = {fit['tc']['short']}, $\\nu$ = {fit['nu']['short']}"
    scaled.set_title("(b) " + (result if fit["collapses"] else "no collapse: the best attempt"), fontsize=8)
    keys = [*style.size_keys(looks, linestyle="none"), style.key("$F(x)$", color="black")]
    if not all(point["used"] for point in points):
        keys.append(style.key("not used", marker="o", linestyle="none", alpha=0.3, markeredgewidth=0))
    style.add_legend(figure, keys)
    less = ", less its correction to scaling" if "omega" in fit else ""
    caption = f"{fit['y']} (a) as measured and (b) scaled{less}, with the master curve. {fit['verdict']}"
    return Drawing("collapse", caption, figure)


def peaks(found: Json, quantity: str, critical_temperature: float | None, control: str) -> Drawing | None:
    if len(found["sizes"]) < 2:
        return None
    figure, (left, right) = style.panels(2)
    sizes = style.floats(peak["size"] for peak in found["sizes"])
    shrinking = sizes ** (-1 / found["nu"])
    for ax, x, name in ((left, sizes, "height"), (right, shrinking, "position")):
        y, error = (style.floats(peak[name][part] for peak in found["sizes"]) for part in ("value", "error"))
        style.draw_points(ax, x, y, error, Look(style.COLOURS[2], "o"), zorder=3)

    between = np.geomspace(sizes[0], sizes[-1])
    laws = (
        ("height_in_log_size", np.log(between), r"$a + b\,\ln L$", "-"),
        ("height_in_size", between, "$a + bL$", "--"),
    )
    for (name, u, formula, dashes), colour in zip(laws, style.COLOURS, strict=False):
        if trend := found[name]:
            y = trend["intercept"]["value"] + trend["slope"]["value"] * u
            left.plot(between, y, dashes, color=colour, label=f"{formula}, $\\chi^2$ = {trend['chi2']:.3g}")
    if found["growth"]:
        left.legend()
    style.tick_at(left, sizes)
    left.set(xlabel=style.name_of("L"), ylabel="peak of " + style.name_of(quantity))

    if critical_temperature is not None:
        right.axhline(critical_temperature, color=style.GREY, linestyle=":", linewidth=0.8, label="exact $T_c$")
    if trend := found["position"]:
        ends, limit = np.array([0, shrinking[0]]), trend["intercept"]
        label = f"to {limit['text']}"
        right.plot(ends, limit["value"] + trend["slope"]["value"] * ends, color=style.COLOURS[0], label=label)
        style.draw_points(right, [0], [limit["value"]], [limit["error"]], Look(style.COLOURS[0], "s"))
    if right.get_legend_handles_labels()[0]:
        right.legend(loc="upper left")
    right.set(xlabel=f"$L^{{-1/\\nu}}$, $\\nu$ = {found['nu']:.3g}", ylabel="peak's " + control)
    caption = f"(a) Height and (b) position of the peak of {quantity}. {' '.join(found['summary'])}"
    return Drawing(f"peak-{quantity}", caption, figure)
