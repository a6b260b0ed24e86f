"""Figures of single trials: their spectra and learning curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from infodim import style
from infodim.style import Drawing, Json, Look


def epochs_of(example: Json, curve: str) -> list[float]:
    stride = example["results"].get("curve_stride", 1)
    return [(i + 1) * stride for i in range(len(example[curve]))]


def example_key(example: Json, setting: str, look: Look) -> Line2D:
    if setting not in example["settings"]:
        return style.key("trial", look)
    return style.key(f"{style.plain(setting)} = {style.value_of(setting, example['settings'][setting])}", look)


def looks_of(examples: list[Json]) -> list[tuple[Json, Look]]:
    return list(zip(examples, style.ordered_looks(range(len(examples))).values(), strict=True))


def example_keys(examples: list[Json], setting: str) -> list[Line2D]:
    return [example_key(example, setting, look) for example, look in looks_of(examples)]


def draw_spectra(ax: Axes, examples: list[Json]) -> None:
    for example, look in looks_of(examples):
        spectrum = style.floats(example["spectrum"])
        ax.plot(np.arange(1, len(spectrum) + 1), spectrum, color=look.colour, marker=look.marker, markersize=2.5)
    largest = max(float(np.nanmax(style.floats(example["spectrum"]))) for example in examples)
    if largest > 0:
        ax.set_yscale("log")
        # Below this lies only the rounding of single precision.
        ax.set_ylim(max(ax.get_ylim()[0], largest * 1e-6), largest * 2)
    style.tick_at(ax, (2**power for power in range(max(len(example["spectrum"]) for example in examples).bit_length())))
    ax.set(xlabel="rank $i$", ylabel=r"singular value $\sigma_i$")


def draw_curves(ax: Axes, examples: list[Json], curve: str, dashes: str = "-") -> None:
    for example, look in looks_of(examples):
        if example.get(curve):
            ax.plot(epochs_of(example, curve), style.floats(example[curve]), dashes, color=look.colour)
    ax.set_xlabel(" or ".join(sorted({"epoch" if "epochs_run" in e["results"] else "step" for e in examples})))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


def draw_learning(ax: Axes, examples: list[Json]) -> None:
    draw_curves(ax, examples, "test_curve")
    draw_curves(ax, examples, "train_curve", "--")
    for example, look in looks_of(examples):
        results = example["results"]
        if "best_epoch" in results and "mi_test_bits" in results:
            ax.plot(results["best_epoch"], results["mi_test_bits"], color=look.colour, marker=look.marker)
    ax.set_ylabel(style.name_of("mi_bits" if any(e.get("train_curve") for e in examples) else "mi_test_bits"))
    ax.set_ylim(bottom=max(ax.get_ylim()[0], -1))  # An overfitted critic's estimate falls without bound.


def training(examples: list[Json], setting: str, name: str = "training", size: str = "L") -> Drawing | None:
    """The trials differ in `setting`."""
    if not examples:
        return None
    traced = any(example.get("dimension_curve") for example in examples)
    figure, axes = style.panels(3 if traced else 2)
    draw_spectra(axes[0], examples)
    draw_learning(axes[1], examples)
    keys = example_keys(examples, setting)
    if traced:
        draw_curves(axes[2], examples, "dimension_curve")
        axes[2].set_ylabel(style.name_of("d_eff"))
        keys += [style.key("held out"), style.key("training", linestyle="--")]
    style.add_legend(figure, keys)
    place = f" at {size} = {examples[0]['settings'][size]:g}" if size in examples[0]["settings"] else ""
    caption = (
        f"Single trials{place}: (a) the singular values of the embeddings' "
        "cross-covariance, and (b) the learning curve, with a mark at any epoch that was kept."
    )
    return Drawing(name, caption, figure)
