"""The kind of transition and what orders, from snapshots and strips of samplers that share nothing with the program."""

import dataclasses
import functools
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import answer, assert_near, exported, infodim

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
from samplers import TRIANGULAR, draw
from snapshots import CASES, save

MODES = "estimator: {method: modes, width: 32}\n"


def run(folder, data, more=MODES):
    (folder / "modes.yaml").write_text(f"data: {data}\n{more}")
    infodim("run", "modes.yaml", "-o", "modes.h5", cwd=folder)
    return folder / "modes.h5"


@pytest.fixture(scope="module")
def store_of(tmp_path_factory):
    @functools.cache
    def store(name, widening=1):
        case = dataclasses.replace(CASES[name], sizes=(8, 12, 16, 24), step=widening * CASES[name].step)
        experiment = save(case, tmp_path_factory.mktemp(name) / name, seed=0, samples=1500)
        infodim("run", experiment, cwd=experiment.parent)
        return experiment.with_suffix(".h5")

    return store


@pytest.mark.parametrize("name", ["antiferromagnet", "potts_3"])
def test_a_continuous_transition_gets_its_components_and_exponents(store_of, name):
    case, found = CASES[name], answer("exponents", store_of(name, 2))
    assert (found["kind"], found["components"], found["spectrum"]) == ("continuous", case.components, [])
    assert_near(found["tc"], case.tc, 0.01 * case.tc)
    assert_near(found["nu"], case.nu, 0.25)
    assert_near(found["eta"], case.eta, 0.08)


def test_the_learnt_operators_columns_collapse(store_of):
    store = store_of("antiferromagnet", 2)
    for y in ("order_binder", "xi_over_L"):
        fit = answer("collapse", store, "--y", y, "--window=-1,1")
        assert fit["collapses"]
        assert fit["tc"]["value"] == pytest.approx(2.269, abs=0.02)
    # Such small lattices leave Tc and the exponent too closely tied to fit both.
    flags = ["--free", "exponent", "--fix", "tc=2.269185", "--window=-1,1"]
    assert_near(answer("collapse", store, "--y", "order_susceptibility", *flags)["exponent"], 1.75, 0.1)


@pytest.mark.parametrize(("name", "widening"), [("xy", 1), ("potts_10", 2), ("ising_in_a_field", 1)])
def test_other_kinds_get_no_exponents_from_any_command(store_of, tmp_path, name, widening):
    case, store = CASES[name], store_of(name, widening)
    found = answer("exponents", store)
    assert (found["kind"], found["components"]) == (case.kind, case.components)
    assert (found["nu"], found["eta"], found["crossings"]) == (None, None, [])
    if case.kind == "none":
        assert found["tc"] is None
    else:
        assert_near(found["tc"], case.tc, 0.03)
    for y in ("delta_1", "order_binder"):
        fit = answer("collapse", store, "--y", y)
        assert (fit["collapses"], fit["nu"]["value"], fit["crossings"]) == (False, None, [])
    plan = answer("refine", store)
    assert (plan["kind"], plan["fitted"], plan["nu"]["value"]) == (case.kind, False, None)
    infodim("report", store, "-o", tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert json.loads((tmp_path / "bundle.json").read_text())["exponents"][0]["headline"] in page
    assert "<i>ν</i> =" not in page
    assert list(tmp_path.rglob("order*.pdf"))


def test_a_table_of_a_critical_phase_does_not_collapse(store_of, tmp_path):
    rows = exported(store_of("xy"))[["L", "T", "xi_over_L", "xi_over_L_error"]].dropna()
    rows[rows["T"] < 1.08].to_csv(tmp_path / "xi.csv", index=False)
    assert not answer("collapse", tmp_path / "xi.csv", "--fix", "exponent=0")["collapses"]


def test_a_chain_that_never_turns_over_is_named(store_of):
    found = answer("exponents", store_of("stuck_chain"))
    assert (found["kind"], found["nu"]["value"]) == ("undecided", None)
    assert "never leaves one ordered state" in found["reason"]


def test_snapshots_that_were_all_turned_upwards_are_named(store_of, tmp_path):
    folder = store_of("antiferromagnet", 2).parent
    for path in folder.glob("*.npy"):
        spins = 2 * (np.load(path) ^ np.indices(np.load(path).shape[1:]).sum(0) % 2) - 1
        np.save(tmp_path / path.name, (spins * np.where(spins.sum((1, 2), keepdims=True) < 0, -1, 1)).astype("i1"))
    infodim("run", folder / "snapshots.yaml", "-o", "up.h5", cwd=tmp_path)
    found = answer("exponents", tmp_path / "up.h5")
    assert found["kind"] == "undecided"
    assert "never leaves one ordered state" in found["reason"]


def test_refine_writes_the_size_that_would_decide(store_of, tmp_path):
    store = store_of("potts_5", 2)
    found = answer("exponents", store)
    assert found["kind"] == "undecided"
    assert "first order" in found["reason"]
    assert "Add L = 48" in found["reason"]
    plan = answer("refine", store, "-o", tmp_path / "next.yaml")
    (added,) = (grid["controls"] for grid in plan["next"] if grid["size"] == 48)
    assert min(added) < CASES["potts_5"].tc < max(added)


def test_order_that_no_site_shows_is_found_as_precisely(tmp_path):
    hidden = CASES["hidden_product"].sampler(32, 2.27, np.random.default_rng(0), 1500)
    np.save(tmp_path / "hidden.npy", hidden)
    np.save(tmp_path / "plain.npy", hidden.reshape(-1, 16, 2, 16, 2).prod((2, 4)))
    store = run(tmp_path, "{source: file, path: [hidden.npy, plain.npy]}", "estimator: {method: modes}")
    of_patch, of_site = exported(store).set_index("order_of").loc[["patch", "site"]].itertuples()
    assert of_patch.order_components == 1
    assert of_patch.order_binder == pytest.approx(of_site.order_binder, abs=0.003)
    assert of_patch.delta_1 == pytest.approx(of_site.delta_1, rel=0.03)
    assert of_patch.delta_1_error < 1.5 * of_site.delta_1_error
    # It has unit variance, and lives on a quarter of the sites.
    assert of_patch.order_squared == pytest.approx(of_site.order_squared / 4, rel=0.03)


def test_the_same_spins_give_the_same_however_they_are_saved(tmp_path):
    random = np.random.default_rng(0)
    spins = draw("vectors", (10, 14), 1, random, samples=400, sweeps=2, states=2)[..., :2]
    angles = np.arctan2(spins[..., 1], spins[..., 0]).astype(float)
    forms = {
        "vectors": spins,
        "wrapped": angles,
        "degrees": np.degrees(angles) % 360,
        "unwrapped": angles + 2 * np.pi * random.integers(-9, 9, angles.shape),
        "smooth": np.unwrap(angles),
        "turned": angles.transpose(0, 2, 1),
    }
    for name, array in forms.items():
        np.save(tmp_path / f"{name}.npy", array)
    rows = exported(run(tmp_path, f"{{source: file, path: '{{form}}.npy', form: {list(forms)}}}"))
    assert list(rows.order_components) == [2] * len(forms)
    assert np.ptp(rows.delta_1) < 1e-3 * rows.delta_1.mean()
    assert rows.order_susceptibility.to_numpy() == pytest.approx(
        140 * (spins.mean((1, 2)) ** 2).sum(1).mean(), rel=0.03
    )


def test_numbers_that_happen_to_span_one_turn_are_no_angles(tmp_path):
    random = np.random.default_rng(0)
    noisy = 2.0 * CASES["ising"].sampler(12, 2.27, random, 400) + random.normal(0, 0.5, (400, 12, 12))
    np.save(tmp_path / "soft.npy", noisy * 2 * np.pi / np.ptp(noisy))
    assert list(exported(run(tmp_path, "{source: file, path: soft.npy}")).order_sites) == ["numbers"]


def test_repeated_snapshots_widen_the_errors(tmp_path):
    spins = CASES["ising"].sampler(12, 2.27, np.random.default_rng(0), 1000)
    for times in (1, 8):
        np.save(tmp_path / f"{times}.npy", spins.repeat(times, 0))
    once, repeated = exported(run(tmp_path, "{source: file, path: [1.npy, 8.npy]}")).delta_1_error
    assert 0.7 < repeated / once < 1.4  # It would be 0.35 if they were taken for independent.


def test_a_second_axis_gives_a_phase_diagram(tmp_path):
    grids = [(2, "{from: 1.06, to: 1.22, step: 0.02}"), (3, "{from: 0.94, to: 1.06, step: 0.015}")]
    documents = [
        f"data: {{source: potts, q: {q}, aspect: 1, N: 2000, L: [8, 12, 16], T: {T}}}\n{MODES}" for q, T in grids
    ]
    (tmp_path / "potts.yaml").write_text("---\n".join(documents))
    infodim("run", "potts.yaml", cwd=tmp_path)
    for found in answer("exponents", "potts.h5", "-o", "figures", cwd=tmp_path)["groups"]:
        q = found["settings"]["q"]
        assert (found["kind"], found["components"]) == ("continuous", q - 1)
        assert_near(found["tc"], 1 / np.log(1 + np.sqrt(q)), 0.03)
    assert (tmp_path / "figures/phase-diagram.pdf").exists()


@pytest.mark.parametrize(
    ("couplings", "bonds", "tc", "unit"),
    [([1, 0.6], (), 1.7793, np.sinh(2 / 1.7793)), ([1] * 3, TRIANGULAR, 3.641, 0.866)],
    ids=["stretched", "sheared"],
)
def test_strips_without_the_symmetry_of_a_square_give_the_scaling_dimensions(tmp_path, couplings, bonds, tc, unit):
    random = np.random.default_rng(0)
    for L in (12, 16):
        costs = 2 * np.array(couplings) / tc
        strips = draw("potts", (16 * L, L), costs, random, samples=4000, sweeps=2, states=2, bonds=bonds)
        np.save(tmp_path / f"{L}.npy", strips)
    data = f"{{source: file, path: '{{L}}.npy', L: [12, 16], T: {tc}}}"
    store = run(tmp_path, data, "estimator: {method: modes}\ntraining: {steps: 600}")
    found = answer("exponents", store, "--fix", f"tc={tc}")
    assert pd.unique(exported(store).lattice_symmetry) == ["sheared" if bonds else "stretched"]
    assert found["unit"]["value"] == pytest.approx(unit, rel=0.06)
    assert found["eta"]["value"] == pytest.approx(0.25, abs=0.02)
    assert found["spectrum"][1]["value"] == pytest.approx(1, abs=0.07)
