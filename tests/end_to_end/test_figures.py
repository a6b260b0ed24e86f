"""Figures for a journal, and what Python makes of a store."""

import numpy as np
import pytest
from conftest import infodim
from matplotlib import image
from matplotlib.figure import Figure

from infodim import labels, load, plot, style

EXPERIMENT = """\
data: {source: ising, L: [6, 8, 12], T: {from: 2.1, to: 2.5, step: 0.1}, N: [500, 1000]}
estimator: {method: none}
seeds: 3
---
data: {source: ising, L: 4, T: [2, 3, 4, 5], N: 400}
estimator: {kz: 2, width: 8, head_width: 8}
training: {epochs: 2}
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    (folder / "study.yaml").write_text(EXPERIMENT)
    infodim("run", "study.yaml", cwd=folder)
    return folder / "study.h5"


def test_styles_set_the_width_and_files_name_their_group(store, tmp_path):
    (tmp_path / "own.mplstyle").write_text("savefig.dpi: 80\n")
    words = ["collapse", store, "--y", "binder", "--where", "method=none", "-o", tmp_path]
    infodim(*words, "--style", "one-column", "--style", tmp_path / "own.mplstyle")
    for samples in (500, 1000):
        (figure,) = tmp_path.glob(f"collapse-N={samples}*.png")
        assert image.imread(figure).shape[1] == 3.375 * 80
    assert "one-column" in infodim(*words, "--style", "no-such", expect=2).stderr


def test_plots_draw_on_the_axes_that_they_are_given(store):
    found = plot.read(store, y="binder")
    figure = Figure()
    scaled, raw, information = figure.subplots(3)
    assert plot.collapse(found, scaled, group="N=1000") is scaled
    assert scaled.get_title().count("±") == 4
    plot.curves(found, raw, y="binder", group="N=1000")
    means = load(store).query("N == 1000 and L == 12").groupby("T").binder.mean()
    assert any(np.allclose(line.get_ydata(), means) for line in raw.lines if len(line.get_ydata()) == len(means))
    plot.curves(found, information, y="mi_bits")
    assert information.get_ylim()[1] < 3 < load(store).mi_ceiling_bits.min()
    assert len(figure.axes) == 3
    with pytest.raises(ValueError, match="N=500"):
        plot.collapse(found, scaled)


def test_long_labels_stay_inside_a_column():
    long = style.plain("path=/data/$run/" + "a_long_name_" * 8 + " kz=4")
    with style.context("one-column"):
        figure, (ax,) = style.panels(1)
        ax.set(xlabel=long, ylabel=style.name_of("mi_test_bits") + " of a rather long and wordy kind")
        style.add_legend(figure, [style.key(long), style.key("short")])
        labels.fit(figure)
        labels.entitle(figure, long)
        figure.draw_without_rendering()
        ink = figure.get_tightbbox()
    assert min(ink.x0, ink.y0) >= 0
    assert ink.x1 <= figure.get_figwidth()
    assert ink.y1 <= figure.get_figheight()


def test_load_keeps_types_and_units(store):
    table = load(store)
    assert [str(table[name].dtype) for name in ("L", "seed", "T", "kz", "best_epoch", "siamese")] == [
        "int64",
        "int64",
        "float64",
        "Int64",
        "Int64",
        "boolean",
    ]
    grid = load(store, xarray=True)
    assert (grid.L.dtype, grid["T"].attrs["units"], grid.mi_bits.attrs["units"]) == (np.int64, "J/k_B", "bits")
