"""Prints the tables of docs/ising.md and draws its figures, from the trials in experiments/results.

./dev exec python benchmarks/ising_results.py
"""

import itertools
import json
import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from infodim import scaling, style

ROOT = Path(__file__).parents[1]
RESULTS, FIGURES = ROOT / "experiments/results", ROOT / "docs/figures"
CAMPAIGN, PAPER = RESULTS / "ising_collapse.csv", RESULTS / "ising.csv"
CRITICAL, CEILING = 2 / math.log(1 + math.sqrt(2)), math.log2(1000)
DIMENSION = ["--fix", "exponent=0", "--where", "mi_test_bits>0.5"]
WINDOW, PAPERS_WINDOW = "--window=-1,3", "--window=-3,3"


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


def report_campaigns() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for y, name in (("d_eff", "collapse"), ("mi_test_bits", "information_collapse")):
            collapse(CAMPAIGN, *DIMENSION, WINDOW, "--columns", f"L,T,{y}", "-o", f"{folder}/{y}")
            shutil.copy(Path(folder, y, "collapse.png"), FIGURES / f"{name}.png")
    for model in ("ising", "potts", "cubic"):
        for y in ("d_eff", "mi_test_bits"):
            for sizes in ("L>0", "L<100", "L>100") if model == "ising" else ("L>0",):
                flags = [*DIMENSION, WINDOW, "--columns", f"L,T,{y}", "--where", sizes]
                print_row(model, y, sizes, *cells_of(collapse(RESULTS / f"{model}_collapse.csv", *flags), 4))


def report_drift() -> None:
    """The paper's design, over every range of its sizes."""
    covered = []
    for low, high in itertools.combinations(range(13, 134, 10), 2):
        fit = collapse(PAPER, *DIMENSION, PAPERS_WINDOW, f"--where=L>={low}", f"--where=L<={high}")
        if not fit["collapses"]:
            continue
        truths = (fit["tc"], CRITICAL), (fit["nu"], 1)
        miss = max(abs(own["value"] - truth) / math.hypot(own["error"], own["systematic"]) for own, truth in truths)
        covered.append(miss < 2)
        if miss >= 2 or (low, high) in ((13, 133), (13, 43), (53, 133)):
            print_row(f"L from {low} to {high}", *cells_of(fit, 4), f"{miss:.1f} errors off")
    print(f"The truth is within two errors in {sum(covered)} of {len(covered)} ranges.")


def report_peaks() -> None:
    fits = [collapse(PAPER, "--columns", f"L,T,{y}") for y in ("mi_bits", "mi_test_bits")]
    peaks = [{peak["size"]: peak for peak in fit["peaks"]["sizes"]} for fit in fits]
    for size in peaks[0]:
        print_row(f"{size:g}", *(own[size][part]["text"] for own in peaks for part in ("height", "position")))
    for fit in fits:
        print(*fit["peaks"]["summary"])
    if drawing := scaling.peaks(fits[0]["peaks"], "mi_bits", CRITICAL, fits[0]):
        drawing.figure.savefig(FIGURES / "peaks.png")


def draw_information() -> None:
    trials = pd.read_csv(PAPER).query("1.8 <= T <= 3.2")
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


def report_robustness(table: Path, defaults: dict[str, int], window: str, place: str) -> None:
    trials = pd.read_csv(table)
    for setting in defaults:
        for value in sorted(set(trials[setting])):
            filters = [f"{name}={own}" for name, own in (defaults | {setting: value}).items()]
            chosen = trials.query(" and ".join(filters).replace("=", "=="))
            if chosen.d_eff.max() > 1:  # With kz = 1 nothing varies, and there is nothing to fit.
                fit = collapse(table, *DIMENSION, window, *(f"--where={text}" for text in filters))
                heights = chosen.query(place)[["d_eff", "mi_test_bits"]].mean()
                print_row(f"`{setting}` {value:g}", *cells_of(fit, 3), *(f"{height:.2f}" for height in heights))


def main() -> None:
    with style.context():
        report_campaigns()
        defaults = {"kz": 64, "noise": 0, "N": 1500}
        report_robustness(RESULTS / "collapse_robustness.csv", defaults, WINDOW, "L == 32 and T == 2.36")
        report_drift()
        report_peaks()
        draw_information()
        defaults["N"] = 10000
        report_robustness(RESULTS / "ising_robustness.csv", defaults, PAPERS_WINDOW, "L == 23 and T == 2.31")


if __name__ == "__main__":
    main()
