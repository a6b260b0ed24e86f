"""Figures against a swept setting other than the temperature."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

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
        x, y = ([point["y"] for point in line["points"]] for line in (rates, relevances))
        ax.plot(x, y, color=look.colour, marker=look.marker)
    ax.set(xlabel=style.name_of("rate"), ylabel=style.name_of("relevance"), ylim=ax.get_ylim())
    ax.axline((0, 0), slope=1, color=style.GREY, linestyle="--", zorder=0)


def draw_sweep(ax: Axes, found: Json, quantity: str, room: int = 24) -> bool:
    """Returns whether it drew a truth. Tick labels of more than `room` letters in all are slanted."""
    setting, lines = found["setting"], found["lines"][quantity]
    values = sorted({point["x"] for own in found["lines"].values() for line in own for point in line["points"]})
    is_endless = setting == "N" and values[0] == 0
    is_choice = isinstance(values[0], str) or is_endless
    if is_endless:
        values = [*values[1:], 0]

    def placed(points: list[Json]) -> list[Json]:
        moved = [point | {"x": values.index(point["x"])} if is_choice else point for point in points]
        return sorted(moved, key=lambda point: point["x"])

    looks = style.distinct_looks(len(lines))
    for line, look in zip(lines, looks, strict=True):
        style.draw_line(ax, placed(line["points"]), look)
    has_truth = draw_truths(ax, [placed(points) for points in found["truths"].get(TRUTHS.get(quantity), [])], looks)
    ax.set(xlabel=style.name_of(setting), ylabel=style.name_of(quantity))
    if quantity.startswith("d_") and ax.get_ylim()[1] > 25:
        style.use_log_y(ax)
    if is_choice:
        labels = [style.value_of(setting, value) for value in values]
        labels = [label if len(label) < 25 else "…" + label[-20:].lstrip("$") for label in labels]
        slanted = sum(map(len, labels)) > room
        ax.set_xticks(range(len(values)), labels, rotation=30 * slanted, ha="right" if slanted else "center")
        ax.margins(x=0.25)
    elif 0 < 8 * values[0] <= values[-1]:
        style.tick_at(ax, values, most=max(room // 4, 3))
    return has_truth


def keys_of(found: Json, has_truth: bool, min_bits: float) -> list[Line2D]:
    quantities = found["lines"]
    lines = next(iter(quantities.values()))
    named = zip(lines, style.distinct_looks(len(lines)), strict=True)
    keys = [style.key(style.plain(line["label"]), look) for line, look in named if line["label"]]
    keys += style.hollow_keys((line for own in quantities.values() for line in own), min_bits)
    return keys + ([style.key("truth", linestyle="--")] if has_truth else [])


def sweep(found: Json, min_bits: float) -> Drawing:
    setting, quantities = found["setting"], found["lines"]
    has_plane = setting == "beta" and "rate" in quantities
    figure, axes = style.panels(len(quantities) + has_plane)
    room = 14 if style.is_narrow() and len(axes) > 3 else 24
    truths = [draw_sweep(ax, found, quantity, room) for ax, quantity in zip(axes, quantities, strict=False)]
    if has_plane:
        draw_plane(axes[-1], quantities, style.distinct_looks(len(quantities["rate"])))
    style.add_legend_below(figure, keys_of(found, any(truths), min_bits))
    caption = f"The sweep over {setting}{' at ' + found['at'] if found['at'] else ''}: means with standard errors."
    if "dimension" in quantities:
        caption += " " + style.COUNTS
    if found["along"]:
        caption += f" These change along with it: {', '.join(found['along'])}."
    if found["omitted_lines"]:
        caption += f" {found['omitted_lines']} further lines are not drawn; --where picks others."
    return Drawing(f"sweep-{setting}", caption, figure, found["at"])
