"""Every source and method through the campaign, the store and the report."""

import io
from pathlib import Path

import pandas as pd
import pytest
from conftest import answer, finished_rows, infodim

FRESH = """\
data: {source: gaussian, latent: 2, bits: 1.5, map: linear, observed: 12, N: infinite}
estimator: {critic: [hybrid, augmented], kz: [1, 2, 3], width: 32}
training: {steps: 1500, learning_rate: 2.0e-3}
seeds: 3
"""

EVERYTHING = """\
data: {source: [gaussian, mixture, shell, swiss_roll], observed: 20, N: 600}
estimator: {method: [neural, cca, levina_bickel, two_nn], critic: [separable, concatenated], kz: 4, width: 16, alpha: 1}
training: {epochs: 2, batch: 32, objective: [infonce, smile], clip: 3}
---
data: {source: pendulum, pendulum: [single, double], pixels: 8, trajectories: 10}
training: {epochs: 2, stop_fraction: 0.9}
---
data: {source: gaussian, bits: [0.5, 2]}
estimator: {method: circle_bound}
"""


def exported(store, *flags):
    return pd.read_csv(io.StringIO(infodim("export", store, *flags).stdout))


def test_fresh_data_give_the_truth_and_its_dimension_however_they_are_grouped(tmp_path):
    (tmp_path / "fresh.yaml").write_text(FRESH)
    store, apart = tmp_path / "store.h5", tmp_path / "apart.h5"
    infodim("run", tmp_path / "fresh.yaml", "-o", store)
    table = exported(store)
    assert (table.N == 0).all()
    assert "epochs" in table and table.epochs.isna().all()
    # With 128 rows a batch, InfoNCE itself reads about 0.03 bit low here.
    assert table[table.kz >= 2].mi_bits.between(1.38, 1.55).all()
    assert table[table.kz == 1].mi_bits.between(0.6, 0.8).all()
    assert exported(store, "--k-star").k_star.tolist() == [2, 2]

    infodim("run", tmp_path / "fresh.yaml", "-o", apart, "--set", "kz=2", "--set", "seeds=2", ranks=3)
    assert len(finished_rows(apart)) == 4
    assert all(row == finished_rows(store)[task] for task, row in finished_rows(apart).items())

    infodim("report", store, "-o", tmp_path / "report", "--against", "kz")
    assert {path.name for path in (tmp_path / "report").glob("*.png")} == {"sweep-kz.png", "training-kz.png"}


def test_settings_that_do_not_apply_make_no_tasks_and_no_cells(tmp_path):
    (tmp_path / "all.yaml").write_text(EVERYTHING)
    assert answer("run", tmp_path / "all.yaml", "-o", tmp_path / "store.h5")["done"] == 4 * (4 + 3) + 2 + 2
    table = exported(tmp_path / "store.h5")
    assert table[table.critic == "concatenated"][["kz", "d_eff"]].isna().all(axis=None)
    assert (table["clip"].notna() == (table.objective == "smile")).all()
    assert table[table.objective == "smile"].mi_ceiling_bits.isna().all()
    separable = table[table.critic == "separable"]
    assert (separable.d_alpha == separable.d_eff).all()
    assert table[table.source == "pendulum"].batch.tolist() == [256, 256]
    assert table[table.method == "circle_bound"].mi_gap_bits.between(0, 0.045).all()
    neighbours = table[table.method == "levina_bickel"].set_index("source").d_eff
    assert neighbours.round().to_dict() == {"gaussian": 4, "mixture": 1, "shell": 3, "swiss_roll": 2}
    infodim("report", tmp_path / "store.h5", "-o", tmp_path / "report", "--against", "method")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data: {source: ising, L: 5, T: 2, N: infinite}", "N cannot be infinite for this source"),
        ("data: {source: shell, N: infinite}\nestimator: {method: cca}", "needs method: neural"),
        ("data: {source: shell}\ntraining: {steps: 10}", "applies only if N is infinite"),
        ("data: {source: ising, L: 5, T: 2}\nestimator: {siamese: true}", "15 and 10 columns"),
    ],
)
def test_settings_that_clash_are_refused(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    assert message in infodim("run", tmp_path / "bad.yaml", "-o", tmp_path / "store.h5", expect=2).stderr


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[2] / "experiments").glob("*.yaml")), ids=lambda p: p.stem
)
def test_each_experiment_and_its_laptop_version_can_be_planned(path, tmp_path):
    plan = ["run", path, "-o", tmp_path / "store.h5", "--dry-run", "--pilot", 0]
    whole = answer(*plan)
    for line in path.read_text().splitlines():
        if line.startswith("# For a laptop: "):
            assert answer(*plan, *line.split()[4:])["core_seconds"] < whole["core_seconds"]
    assert whole["tasks"] > 0


def test_the_report_warns_of_tasks_near_the_ceiling(tmp_path):
    # 32 held-out rows can show 5 bits. Without noise the shell's views are equal, and with it they share next to none.
    (tmp_path / "shell.yaml").write_text(
        "data: {source: shell, map: identity, N: 2000, noise: [0, 10]}\ntraining: {test: 32, epochs: 10}"
    )
    infodim("run", tmp_path / "shell.yaml", "-o", tmp_path / "shell.h5")
    notes = infodim("report", tmp_path / "shell.h5", "-o", tmp_path / "report").stderr
    assert "1 tasks come within 2 bits of the critic's ceiling" in notes


def test_shapes_give_their_dimension_in_a_campaign(tmp_path):
    seen = "map: linear, observed: 12"
    shapes = [f"[torus, sphere], latent: [1, 2], {seen}", f"clusters, clusters: 5, {seen}", "tuning, latent: 1"]
    rest = "estimator: {kz: 16, width: 32, head_width: 32}\ntraining: {epochs: 15, learning_rate: 0.003, test: 0.25}\n"
    (tmp_path / "shapes.yaml").write_text("---\n".join(f"data: {{N: 4000, source: {one}}}\n{rest}" for one in shapes))
    infodim("run", "shapes.yaml", "-o", "shapes.h5", cwd=tmp_path)
    rows = exported(tmp_path / "shapes.h5")
    assert list(rows.dimension) == list(rows.true_dimension)
    assert list(rows.states.dropna()) == [5]
