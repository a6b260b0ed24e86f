"""Figures against a swept setting other than the temperature."""

from infodim import style
from infodim.style import Drawing, Json, Look


def sweep(found: Json, min_bits: float) -> Drawing:
    setting, quantities = found["setting"], found["lines"]
    figure, axes = style.panels(len(quantities))
    looks = [Look(colour, marker) for colour, marker in zip(style.COLOURS, style.MARKERS, strict=True)]
    values = sorted({point["x"] for lines in quantities.values() for line in lines for point in line["points"]})
    is_choice = isinstance(values[0], str)
    for ax, (quantity, lines) in zip(axes, quantities.items(), strict=True):
        for line, look in zip(lines, looks, strict=False):
            points = [point | {"x": values.index(point["x"])} if is_choice else point for point in line["points"]]
            style.draw_line(ax, points, look)
        ax.set(xlabel=style.name_of(setting), ylabel=style.name_of(quantity))
        if is_choice:
            ax.set_xticks(range(len(values)), [style.plain(value) for value in values])
            ax.margins(x=0.25)
        elif 0 < 8 * values[0] <= values[-1]:
            style.tick_at(ax, values)

    lines = next(iter(quantities.values()))
    keys = [
        style.key(style.plain(line["label"]), look) for line, look in zip(lines, looks, strict=False) if line["label"]
    ]
    keys += style.gate_keys(quantities.get("d_eff", []), min_bits)
    if keys:
        longest = max(len(str(key.get_label())) for key in keys)
        columns = max(1, int(figure.get_figwidth() * 14) // (longest + 8))
        figure.set_figheight(figure.get_figheight() + 0.17 * -(-len(keys) // columns))
        figure.legend(handles=keys, loc="outside lower center", ncols=columns)
    caption = f"The sweep over {setting}{' at ' + found['at'] if found['at'] else ''}: means with standard errors."
    if found["omitted_lines"]:
        caption += f" {found['omitted_lines']} further lines are not drawn; --where picks others."
    return Drawing(f"sweep-{setting}", caption, figure)
