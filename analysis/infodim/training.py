"""Figures of single trials: their spectra and learning curves."""

import numpy as np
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


def training(examples: list[Json], setting: str = "T") -> Drawing | None:
    """The trials differ in `setting`."""
    if not examples:
        return None
    traced = any(example.get("dimension_curve") for example in examples)
    figure, axes = style.panels(3 if traced else 2)
    looks = style.ordered_looks(range(len(examples)))
    for example, look in zip(examples, looks.values(), strict=True):
        spectrum = style.floats(example["spectrum"])
        ranks = np.arange(1, len(spectrum) + 1)
        axes[0].plot(ranks, spectrum, color=look.colour, marker=look.marker, markersize=2.5)
        for curve, panel, dashes in (("test_curve", 1, "-"), ("train_curve", 1, "--"), ("dimension_curve", 2, "-")):
            if example.get(curve):
                axes[panel].plot(epochs_of(example, curve), style.floats(example[curve]), dashes, color=look.colour)
        results = example["results"]
        if "best_epoch" in results and "mi_test_bits" in results:
            axes[1].plot(results["best_epoch"], results["mi_test_bits"], color=look.colour, marker=look.marker)

    largest = max(float(np.nanmax(style.floats(example["spectrum"]))) for example in examples)
    if largest > 0:
        axes[0].set_yscale("log")
        # Below this lies only the rounding of single precision.
        axes[0].set_ylim(max(axes[0].get_ylim()[0], largest * 1e-6), largest * 2)
    style.tick_at(
        axes[0], (2**power for power in range(max(len(example["spectrum"]) for example in examples).bit_length()))
    )
    axes[0].set(xlabel="rank $i$", ylabel=r"singular value $\sigma_i$")
    axes[1].set_ylabel(style.name_of("mi_bits" if traced else "mi_test_bits"))
    axes[1].set_ylim(bottom=max(axes[1].get_ylim()[0], -1))  # An overfitted critic's estimate falls without bound.
    for ax in axes[1:]:
        ax.set_xlabel(" or ".join(sorted({"epoch" if "best_epoch" in e["results"] else "step" for e in examples})))
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    keys = [example_key(example, setting, look) for example, look in zip(examples, looks.values(), strict=True)]
    if traced:
        axes[2].set_ylabel(style.name_of("d_eff"))
        keys += [style.key("held out"), style.key("training", linestyle="--")]
    style.add_legend(figure, keys)
    size = examples[0]["settings"].get("L")
    caption = (
        f"Single trials{f' at L = {size:g}' if size else ''}: (a) the singular values of the embeddings' "
        "cross-covariance, and (b) the learning curve, with a mark at any epoch that was kept."
    )
    return Drawing("training" if setting == "T" else f"training-{setting}", caption, figure)
