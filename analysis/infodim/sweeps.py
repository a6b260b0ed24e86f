"""Figures against a swept setting other than the temperature."""

from matplotlib.axes import Axes

from infodim import style
from infodim.style import Drawing, Json, Look

TRUTHS = {
    "dimension": "true_dimension",
    "mi_bits": "mi_true_bits",
    "mi_test_bits": "mi_true_bits",
    "d_eff": "true_dimension",
    "d_eig": "true_dimension",
}


def draw_truths(ax: Axes, truths: list[list[Json]], looks: list[Look]) -> bool:
    """In grey if all lines share one. Returns whether there was any."""
    known = {point["x"]: point["y"] for points in truths for point in points}
    shared = all(abs(point["y"] - known[point["x"]]) < 1e-9 for points in truths for point in points)
    lines = [sorted(known.items())] if shared else [[(p["x"], p["y"]) for p in points] for points in truths]
    for line, look in zip(lines, looks, strict=False):
        if line:
            ax.plot(*zip(*line, strict=True), "--", color=style.GREY if shared else look.colour, zorder=0)
    return bool(known)


def draw_plane(ax: Axes, quantities: Json, looks: list[Look]) -> None:
    for rates, relevances, look in zip(quantities["rate"], quantities["relevance"], looks, strict=False):
        ax.plot(
            *([point["y"] for point in line["points"]] for line in (rates, relevances)),
            color=look.colour,
            marker=look.marker,
        )
    ax.set(xlabel=style.name_of("rate"), ylabel=style.name_of("relevance"), ylim=ax.get_ylim())
    ax.axline((0, 0), slope=1, color=style.GREY, linestyle="--", zorder=0)


def sweep(found: Json, min_bits: float) -> Drawing:
    setting, quantities = found["setting"], found["lines"]
    has_plane = setting == "beta" and "rate" in quantities
    figure, axes = style.panels(len(quantities) + has_plane)
    looks = [Look(colour, marker) for colour, marker in zip(style.COLOURS, style.MARKERS, strict=True)]
    values = sorted({point["x"] for lines in quantities.values() for line in lines for point in line["points"]})
    is_endless = setting == "N" and values[0] == 0
    is_choice = isinstance(values[0], str) or is_endless
    if is_endless:
        values = [*values[1:], 0]

    def placed(points: list[Json]) -> list[Json]:
        moved = [point | {"x": values.index(point["x"])} if is_choice else point for point in points]
        return sorted(moved, key=lambda point: point["x"])

    has_truth = False
    for ax, (quantity, lines) in zip(axes, quantities.items(), strict=False):
        for line, look in zip(lines, looks, strict=False):
            style.draw_line(ax, placed(line["points"]), look)
        if quantity in TRUTHS:
            has_truth |= draw_truths(ax, [placed(points) for points in found["truths"][TRUTHS[quantity]]], looks)
        ax.set(xlabel=style.name_of(setting), ylabel=style.name_of(quantity))
        if quantity.startswith("d_") and ax.get_ylim()[1] > 25:
            style.use_log_y(ax)
        if is_choice:
            labels = [style.value_of(setting, value) for value in values]
            slanted = sum(map(len, labels)) > 24
            ax.set_xticks(range(len(values)), labels, rotation=25 * slanted, ha="right" if slanted else "center")
            ax.margins(x=0.25)
        elif 0 < 8 * values[0] <= values[-1]:
            style.tick_at(ax, values)

    if has_plane:
        draw_plane(axes[-1], quantities, looks)

    lines = next(iter(quantities.values()))
    keys = [
        style.key(style.plain(line["label"]), look) for line, look in zip(lines, looks, strict=False) if line["label"]
    ]
    keys += style.gate_keys(quantities.get("d_eff", []), min_bits) + style.share_keys(quantities.get("dimension", []))
    if has_truth:
        keys.append(style.key("truth", linestyle="--"))
    style.add_legend_below(figure, keys)
    if found["at"]:
        figure.suptitle(style.plain(found["at"]), fontsize=9)
    caption = f"The sweep over {setting}{' at ' + found['at'] if found['at'] else ''}: means with standard errors."
    if "dimension" in quantities:
        caption += " " + style.COUNTS
    if found["along"]:
        caption += f" These change along with it: {', '.join(found['along'])}."
    if found["omitted_lines"]:
        caption += f" {found['omitted_lines']} further lines are not drawn; --where picks others."
    return Drawing(f"sweep-{setting}", caption, figure)
