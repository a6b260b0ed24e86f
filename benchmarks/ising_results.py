"""Prints the tables of docs/ising.md and draws its figures, from the trials in experiments/results.

./dev exec python benchmarks/ising_results.py
"""

import json
import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from infodim import scaling, style

ROOT = Path(__file__).parents[1]
CAMPAIGN, ROBUSTNESS = (ROOT / "experiments/results" / name for name in ("ising.csv", "ising_robustness.csv"))
FIGURES = ROOT / "docs/figures"
CRITICAL, CEILING = 2 / math.log(1 + math.sqrt(2)), math.log2(1000)
DIMENSION, WINDOW = ["--fix", "exponent=0", "--where", "mi_test_bits>0.5"], "--window=-3,3"
DEFAULTS = {"kz": 64, "noise": 0, "N": 10000}


def collapse(table: Path, *flags: str) -> style.Json:
    words = ["infodim", "collapse", str(table), "--json", *flags]
    return dict(json.loads(subprocess.run(words, check=True, capture_output=True).stdout))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def cells_of(fit: style.Json, digits: int) -> list[str]:
    if not fit["collapses"]:
        return ["no collapse", "", ""]
    parameters = (
        " ± ".join(f"{fit[name][part] or math.nan:.{places}f}" for part in ("value", "error", "systematic"))
        for name, places in (("tc", digits), ("nu", digits - 1))
    )
    return [*parameters, f"{fit['quality']:.1f}"]


def report_dimension() -> None:
    with tempfile.TemporaryDirectory() as folder:
        collapse(CAMPAIGN, *DIMENSION, WINDOW, "-o", folder)
        shutil.copy(Path(folder, "collapse.png"), FIGURES)
    for more in ([WINDOW], ["--window=-1,1"], [WINDOW, "--where=L<=43"], [WINDOW, "--where=L>=53"]):
        print_row(" ".join(more), *cells_of(collapse(CAMPAIGN, *DIMENSION, *more), 4))


def report_peaks() -> None:
    fits = [collapse(CAMPAIGN, "--columns", f"L,T,{y}") for y in ("mi_bits", "mi_test_bits")]
    peaks = [{peak["size"]: peak for peak in fit["peaks"]["sizes"]} for fit in fits]
    for size in peaks[0]:
        print_row(f"{size:g}", *(own[size][part]["text"] for own in peaks for part in ("height", "position")))
    for fit in fits:
        print(*fit["peaks"]["summary"])
    if drawing := scaling.peaks(fits[0]["peaks"], "mi_bits", CRITICAL, fits[0]):
        drawing.figure.savefig(FIGURES / "peaks.png")


def draw_information() -> None:
    trials = pd.read_csv(CAMPAIGN).query("1.8 <= T <= 3.2")
    looks = style.ordered_looks(trials.L)
    figure, axes = style.panels(2)
    for ax, y in zip(axes, ("mi_bits", "mi_test_bits"), strict=True):
        for (_, own), look in zip(trials.groupby("L"), looks.values(), strict=True):
            points = own.groupby("T")[y].agg(["mean", "sem"])
            style.draw_points(ax, points.index, points["mean"], points["sem"], look, linestyle="-", markersize=2.5)
        marks = [
            ax.axvline(CRITICAL, color=style.GREY, linestyle=":", label="exact $T_c$"),
            ax.axhline(CEILING, color=style.GREY, linestyle="-.", label="ceiling"),
        ]
        ax.set(xlabel=style.name_of("T"), ylabel=style.name_of(y))
    style.add_legend(figure, [*style.size_keys(looks), *marks])
    figure.savefig(FIGURES / "information.png")


def report_robustness() -> None:
    trials = pd.read_csv(ROBUSTNESS)
    for setting in DEFAULTS:
        for value in sorted(set(trials[setting])):
            filters = [f"{name}={own}" for name, own in (DEFAULTS | {setting: value}).items()]
            chosen = trials.query(" and ".join(filters).replace("=", "=="))
            if chosen.d_eff.max() > 1:  # With kz = 1 nothing varies, and there is nothing to fit.
                fit = collapse(ROBUSTNESS, *DIMENSION, WINDOW, *(f"--where={text}" for text in filters))
                height = chosen.query("L == 23 and T == 2.31").d_eff.mean()
                print_row(f"`{setting}` {value:g}", *cells_of(fit, 3), f"{height:.2f}")


def main() -> None:
    with style.context():
        report_dimension()
        report_peaks()
        draw_information()
        report_robustness()


if __name__ == "__main__":
    main()
