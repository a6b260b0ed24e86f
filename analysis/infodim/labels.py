"""Breaks long labels into lines that fit their figure."""

import re

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

MATHEMATICS = re.compile(r"(?<!\\)\$")
# A word may hold mathematics with spaces in it. One without is cut every so many letters.
WORD = re.compile(r"\S*?(?<!\\)\$.*?(?<!\\)\$\S* *|(?:\\\$|\S){1,24} *")


def inches(text: str, size: float | str) -> float:
    """Of the longest line."""
    font = FontProperties(size=size)
    lines = (line for line in text.splitlines() if line.strip())
    measure = text_to_path.get_text_width_height_descent
    return max((measure(line, font, bool(MATHEMATICS.search(line)))[0] / 72 for line in lines), default=0)


def wrapped(text: str, room: float, size: float | str) -> str:
    if inches(text, size) <= room:
        return text
    lines = []
    for paragraph in text.splitlines():
        lines.append("")
        for word in WORD.findall(paragraph):
            if lines[-1] and inches(lines[-1] + word.rstrip(), size) > room:
                lines.append("")
            lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def wrap(label: Text, room: float) -> None:
    label.set_text(wrapped(label.get_text(), room, label.get_fontsize()))


def fit(figure: Figure) -> None:
    """Wraps the labels and titles of all its panels."""
    width, height = figure.get_size_inches()
    for ax in figure.axes:
        place = ax.get_subplotspec()
        rows, columns = place.get_gridspec().get_geometry() if place else (1, 1)
        wrap(ax.xaxis.label, 0.8 * width / columns)
        wrap(ax.yaxis.label, 0.62 * height / rows)
        if title := ax.get_title(mpl.rcParams["axes.titlelocation"]):
            ax.set_title(wrapped(title, 0.85 * width / columns, mpl.rcParams["axes.titlesize"]))


def entitle(figure: Figure, title: str) -> None:
    """The figure grows, so that its panels do not shrink."""
    size = mpl.rcParams["axes.titlesize"]
    title = wrapped(title, figure.get_figwidth() - 0.15, size)
    figure.set_figheight(figure.get_figheight() + line_height(size) * (title.count("\n") + 1))
    figure.suptitle(title, fontsize=size)


def line_height(size: float | str) -> float:
    return 1.5 * FontProperties(size=size).get_size_in_points() / 72
