"""From lattices to critical exponents: our own, and files from an exact sampler that shares nothing with it."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from conftest import answer, assert_near, exported, infodim

TC = 2.269185
QUICK = "estimator: {method: modes, kz: 8, width: 32}\ntraining: {steps: 200, batch: 256}\n"


def transfer_sampler(q, width, coupling, random, samples=300, length=256):
    """Potts strips drawn row by row from the transfer matrix, and their exact first gap."""
    rows = np.array(list(itertools.product(range(q), repeat=width)))
    within = (rows == np.roll(rows, 1, axis=1)).sum(axis=1) / 2
    matrix = np.exp(coupling * ((rows[:, None] == rows).sum(axis=2) + within + within[:, None]))
    values, vectors = np.linalg.eigh(matrix)
    top = np.abs(vectors[:, -1])
    # Row i of the chances is raised by i, so that one search serves every strip.
    ladder = (np.cumsum(matrix * top / (values[-1] * top[:, None]), axis=1) + np.arange(len(rows))[:, None]).ravel()
    drawn = [random.choice(len(rows), samples, p=top**2)]
    for _ in range(length - 1):
        drawn.append(np.searchsorted(ladder, drawn[-1] + random.random(samples)) % len(rows))
    return rows[np.transpose(drawn)], width * np.log(values[-1] / values[-2]) / (2 * np.pi)


def run(folder, data):
    (folder / "modes.yaml").write_text(f"data: {data}\n{QUICK}")
    closing = infodim("run", "modes.yaml", "-o", "modes.h5", cwd=folder)
    assert "infodim collapse" not in closing.stdout + closing.stderr  # It would look for d_eff.
    return folder / "modes.h5"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    data = "{source: ising, L: [4, 8, 16], T: {from: 2.18, to: 2.38, step: 0.04}, N: 200000}"
    return run(tmp_path_factory.mktemp("modes"), data)


def test_a_campaign_gives_the_ising_exponents(store):
    found = answer("exponents", store)
    assert_near(found["tc"], TC, 0.02)
    assert_near(found["nu"], 1, 0.15)
    assert_near(found["eta"], 0.25, 0.03)
    assert_near(found["spectrum"][1], 1, 0.1)


def test_the_first_gap_collapses(store):
    fit = answer("collapse", store, "--y", "delta_1")
    assert fit["collapses"]
    assert fit["tc"]["value"] == pytest.approx(TC, abs=0.015)
    assert fit["nu"]["value"] == pytest.approx(1, abs=0.1)


def test_the_report_shows_the_same_with_its_figures(store, tmp_path):
    infodim("report", store, "-o", tmp_path)
    (shown,) = json.loads((tmp_path / "bundle.json").read_text())["exponents"]
    assert shown["tc"]["value"] == answer("exponents", store)["tc"]["value"]
    assert shown["tc"]["text"] in (tmp_path / "index.html").read_text()
    for name in ("gap", "spectrum", "modes"):
        assert list(tmp_path.rglob(f"*{name}*.pdf")), name


def test_a_grid_beside_the_transition_says_where_to_look(tmp_path):
    found = answer("exponents", run(tmp_path, "{source: potts, q: 3, L: [4, 8], T: [1.05, 1.1], N: 50000}"))
    assert (found["found"], found["look"], found["tc"]["value"]) == (False, "lower", None)


def test_another_samplers_files_give_the_exact_gaps_and_the_exponents(tmp_path):
    random = np.random.default_rng(0)
    sizes, temperatures, exact = [4, 6, 8], [2.1, 2.17, 2.24, 2.31, 2.38, 2.45], {}
    for size, temperature in itertools.product(sizes, temperatures):
        states, exact[size, temperature] = transfer_sampler(2, size, 2 / temperature, random, samples=800)
        np.save(tmp_path / f"L{size}_T{temperature}.npy", random.permutation([7, -3]).astype(np.int8)[states])
    store = run(tmp_path, f"{{source: file, path: 'L{{L}}_T{{T}}.npy', L: {sizes}, T: {temperatures}}}")
    rows = exported(store)
    misses = (rows.delta_1 - [exact[key] for key in zip(rows.L, rows["T"], strict=True)]) / rows.delta_1_error
    assert 0.3 < np.mean(misses**2) < 2.5
    found = answer("exponents", store)
    assert_near(found["tc"], TC, 0.04)
    assert_near(found["nu"], 1, 0.2)


def test_the_labels_of_states_change_no_bit(tmp_path):
    states, _ = transfer_sampler(3, 5, 1.0, np.random.default_rng(0))
    for name, labels in {"plain": [0, 1, 2], "odd": [0.5, -40, 12]}.items():
        np.save(tmp_path / f"{name}.npy", np.array(labels)[states])
    gaps = exported(run(tmp_path, "{source: file, path: [plain.npy, odd.npy]}"))[["delta_1", "delta_2"]]
    assert list(gaps.iloc[0]) == list(gaps.iloc[1])


def test_equal_modes_do_not_repel_and_scatter_by_their_errors(tmp_path):
    """Three equivalent states give a pair. Rounding decides which two mixtures are measured, so it takes many runs."""
    runs = 20
    for seed in range(runs):
        states, exact = transfer_sampler(3, 5, 1.0, np.random.default_rng(seed), samples=500)
        np.save(tmp_path / f"{seed}.npy", states.astype("i1"))
    rows = exported(run(tmp_path, f'{{source: file, path: "{{seed}}.npy"}}\nseeds: {runs}'))
    gaps, errors = rows[["delta_1", "delta_2"]].to_numpy(), rows[["delta_1_error", "delta_2_error"]].to_numpy()
    misses = (gaps - exact) / errors
    # Each bound is about four standard errors. Modes that repel would nearly always come in order.
    assert 2 <= (gaps[:, 0] < gaps[:, 1]).sum() <= runs - 2
    assert 0.55 < misses.std() < 1.45
    assert gaps.mean() == pytest.approx(exact, rel=0.015)


def test_a_correction_removes_a_tables_bias(tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (size, control, random.normal(np.tanh((control - 2) * size / 4) + 0.6 * size**-0.8, 0.002), 0.002)
        for size in (8, 16, 32, 64)
        for control in 2 + np.linspace(-5, 5, 15) / size
    ]
    pd.DataFrame(rows, columns=["L", "T", "y", "error"]).to_csv(tmp_path / "table.csv", index=False)
    command = ["collapse", tmp_path / "table.csv", "--fix", "exponent=0"]
    assert abs(answer(*command)["tc"]["value"] - 2) > 0.003
    free, held = answer(*command, "--correction"), answer(*command, "--correction", "--fix", "omega=0.8")
    assert_near(free["omega"], 0.8, 0.3)
    assert held["omega"]["value"] == 0.8
    for fit in (free, held):
        assert_near(fit["tc"], 2, 0.002)
