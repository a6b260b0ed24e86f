"""The bottleneck command and its campaigns, against reference/bottleneck.json."""

import io
import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import answer, infodim

ROOT = Path(__file__).parents[2]
CASES = json.loads((ROOT / "tests/reference/bottleneck.json").read_text())["cases"]


def cases(*kinds):
    return pytest.mark.parametrize(
        "case", [case for case in CASES if case["kind"] in kinds], ids=lambda case: case["id"]
    )


def listed(values):
    return ",".join(map(repr, values))


@pytest.fixture
def saved(tmp_path):
    def saved(values, name="table.npy"):
        np.save(tmp_path / name, values)
        return tmp_path / name

    return saved


def solved(case, *words):
    return answer("bottleneck", *words, "--beta", listed(case["inputs"]["betas"]))


def compare(found, case, names, points="points"):
    expected, tolerance = case["expected"], case["tolerance"]
    for name in names:
        np.testing.assert_allclose(
            found[name], expected[name], rtol=0, atol=tolerance.get(name, tolerance.get("all", 0)), err_msg=name
        )
    for point, truth in zip(found["points"], expected[points], strict=True):
        assert point["converged"]
        for name in truth.keys() - {"dual_gap"}:
            np.testing.assert_allclose(
                point[name],
                truth[name],
                rtol=0,
                atol=tolerance.get(name, tolerance.get("all", 0)),
                err_msg=f"{name} at {truth['beta']}",
            )


@cases("table", "reduction")
@pytest.mark.parametrize("flags", [[], ["--no-reduction"]])
def test_tables(case, saved, flags):
    rates = ["--rate", listed(case["inputs"]["rates"])] if "rates" in case["inputs"] else []
    found = solved(case, saved(case["inputs"]["weights"]), *rates, *flags)
    assert found["units"] == "nats"
    compare(found, case, case["expected"].keys() - {"points", "curve", *(["phi", "classes"] if flags else [])})
    for point, truth in zip(found.get("curve", []), case["expected"].get("curve", []), strict=True):
        assert point["relevance"] == pytest.approx(truth["relevance"], abs=case["tolerance"]["curve"])


@cases("lossy")
def test_a_given_statistic(case, saved):
    table = saved(case["inputs"]["weights"])
    full, lossy = solved(case, table), solved(case, table, "--statistic", saved(case["inputs"]["phi"], "phi.npy"))
    compare(full, case, ["information"])
    compare(lossy, case, ["information", "delta", "epsilon", "bound"], "reduced_points")
    gaps = [
        (b["lagrangian"] - a["lagrangian"]) / a["beta"] / lossy["delta"]
        for a, b in zip(full["points"], lossy["points"], strict=True)
    ]
    assert gaps == pytest.approx(case["expected"]["gap_over_beta_delta"], abs=case["tolerance"]["gap_over_beta_delta"])


@cases("gaussian")
def test_normal_pairs(case, saved):
    blocks = [np.array(case["inputs"][name]) for name in ("cov_tt", "cov_tc", "cov_cc")]
    names = case["expected"].keys() - {"points"}
    compare(
        solved(case, "--gaussian", "--encoder", *(saved(block, f"{i}.npy") for i, block in enumerate(blocks))),
        case,
        names,
    )

    # Samples that have exactly this covariance.
    joint = np.block([blocks[:2], [blocks[1].T, blocks[2]]])
    noise = np.random.default_rng(0).normal(size=(50, len(joint)))
    samples = np.linalg.qr(noise - noise.mean(0))[0] @ np.linalg.cholesky(joint).T * np.sqrt(50) + 7
    for path, flags in ((saved(joint), []), (saved(samples, "samples.npy"), ["--samples"])):
        compare(solved(case, "--gaussian", "--encoder", path, "--source-columns", len(blocks[0]), *flags), case, names)


@cases("conditional_gaussian")
def test_a_normal_target_with_a_nonlinear_law(case, saved):
    given = case["inputs"]
    words = [saved(np.transpose([given["means"], given["sds"]])), "--nonlinear", f"--edges={listed(given['edges'])}"]
    compare(solved(case, *words), case, ["information", "phi", "classes"])
    by_mean = solved(case, *words, "--statistic", saved(given["means"], "means.npy"))
    assert by_mean["delta"] == pytest.approx(case["expected"]["delta_mean_only"], abs=1e-10)


def campaign(tmp_path, data, estimator):
    (tmp_path / "grid.yaml").write_text(f"data: {json.dumps(data)}\nestimator: {json.dumps(estimator)}\n")
    infodim("run", tmp_path / "grid.yaml", "-o", tmp_path / "store.h5")
    return pd.read_csv(io.StringIO(infodim("export", tmp_path / "store.h5").stdout))


@cases("mixture")
def test_the_worked_example(case, tmp_path):
    given, expected, tolerance = case["inputs"], case["expected"], case["tolerance"]
    table = campaign(
        tmp_path,
        {"source": "worked_example", "latent": len(given["means"][0])},
        {"method": "bottleneck", "beta": given["betas"]},
    )
    truth = pd.DataFrame(expected["reduced_points"])
    assert table.mi_caution.isna().all()
    assert np.allclose(table.information, expected["information"], rtol=0, atol=tolerance["information"])
    assert np.allclose(
        table.information - table.delta, expected["information_label"], rtol=0, atol=tolerance["information_label"]
    )
    assert np.allclose(table.delta, expected["delta"], rtol=0, atol=tolerance["delta"])
    assert np.allclose(table[["rate", "relevance"]], truth[["rate", "relevance"]], rtol=0, atol=tolerance["rate"])
    assert np.allclose(
        table.lagrangian / table.beta, truth.lagrangian / truth.beta, rtol=0, atol=tolerance["lagrangian_over_beta"]
    )


@cases("ising")
def test_the_ising_halves(case, saved, tmp_path):
    given, expected = case["inputs"], case["expected"]
    spins = (np.arange(2**16)[:, None] >> np.arange(16) & 1).reshape(-1, 4, 4)
    broken = sum((spins != np.roll(spins, 1, axis)).sum((1, 2)) for axis in (1, 2))
    rest = sorted(set(range(16)) - set(given["sites_a"]))
    weights = np.zeros((1024, 64))
    numbers = [spins.reshape(-1, 16)[:, sites] @ 2 ** np.arange(len(sites)) for sites in (given["sites_a"], rest)]
    weights[*numbers] = np.exp(-2 * broken / given["temperature"])
    compare(solved(case, saved(weights)), case, ["information", "classes", "columns", "beta_spectral", "beta_onset"])
    mask = sum(2 ** given["sites_a"].index(site) for site in expected["boundary_sites"][1:])
    lossy = answer("bottleneck", saved(weights), "--beta", 1, "--statistic", saved(np.arange(1024) & mask, "phi.npy"))
    assert lossy["delta"] == pytest.approx(expected["delta_without_first_boundary_site"], abs=1e-10)

    data = {"source": "ising", "L": 4, "T": given["temperature"], "reduce": ["none", "boundary"]}
    table = campaign(tmp_path, data, {"method": "bottleneck", "beta": given["betas"], "statistic": "none"})
    for reduce, rows in (("none", expected["rows_full"]), ("boundary", expected["rows_boundary"])):
        own = table[table.reduce == reduce]
        assert (own.classes == rows).all()
        points = own.assign(converged=own.mi_caution.isna()).to_dict("records")
        compare({"information": own.information, "points": points}, case, ["information"])
    infodim("report", tmp_path / "store.h5", "-o", tmp_path / "report", "--against", "beta")
    assert (tmp_path / "report/sweep-beta.png").exists()


def test_the_variational_bounds_lie_just_short_of_the_solved_optimum(tmp_path):
    (tmp_path / "grid.yaml").write_text(
        "data: {source: worked_example}\nestimator: {method: [bottleneck, variational], beta: [0.5, 2.4]}\n"
        "training: {epochs: 15}\n"
    )
    infodim("run", tmp_path / "grid.yaml", "-o", tmp_path / "store.h5")
    table = pd.read_csv(io.StringIO(infodim("export", tmp_path / "store.h5").stdout)).set_index(["method", "beta"])
    assert table.rate["variational", 0.5] < 0.02
    # The nearest mean loses delta, which the network, seeing the point itself, may win back.
    solved = table.loc["bottleneck", 2.4]
    assert -2.4 * solved.delta < table.lagrangian["variational", 2.4] - solved.lagrangian < 0.8


def test_every_form_of_a_table_gives_one_answer(tmp_path):
    counts = np.array([[4, 2, 0], [0, 0, 0], [0, 3, 3], [2, 1, 0]])
    np.savetxt(tmp_path / "table.csv", counts, delimiter=";", header="a;b;c", comments="")
    with h5py.File(tmp_path / "table.h5", "w") as file:
        file["joint/counts"] = counts
    rows = [f"{'wxyz'[t]} é,{c}\n" for (t, c), count in np.ndenumerate(counts) for _ in range(count)]
    (tmp_path / "samples.csv").write_text("".join(["stimulus,response\n", *rows]))
    found = answer("bottleneck", tmp_path / "table.csv", "--beta", 3, "--encoder")
    assert found["phi"] == [0, -1, 1, 0]
    encoder = np.array([found["points"][0]["encoder"][row] for row in (0, 2, 3)])
    joint = encoder.T @ counts[[0, 2, 3]] / counts.sum()
    relevance = (joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0)))).sum()
    assert found["points"][0]["relevance"] == pytest.approx(relevance)
    for words in ([tmp_path / "table.h5"], [tmp_path / "samples.csv", "--samples"]):
        other = answer("bottleneck", *words, "--beta", 3)
        assert other["points"][0]["relevance"] == pytest.approx(relevance)
        assert other["is_estimate"] == ("--samples" in words)


def test_a_first_row_that_could_be_a_header_is_named_and_can_be_settled(tmp_path, saved):
    path = tmp_path / "table.csv"
    path.write_text("0,1\n0.5,0.5\n0.9,0.1\n")
    assert answer("bottleneck", path, "--beta", 1)["information"] == pytest.approx(0.3515, abs=1e-4)
    assert "--header yes" in infodim("bottleneck", path, "--beta", 1).stderr
    rows = [[0, 1, 2], [5, 3, 1], [2, 2, 8]]
    np.savetxt(path, rows, "%d", ",")
    assert "--header yes or --header no" in infodim("bottleneck", path, expect=2).stderr
    for header, counts in (("yes", rows[1:]), ("no", rows)):
        found, plain = (
            answer("bottleneck", *words, "--beta", 1) for words in ([path, "--header", header], [saved(counts)])
        )
        assert found["information"] == plain["information"]


@pytest.mark.parametrize("names", [["low", "high", "none of them"], [0, 1, 2], [False, True]])
def test_a_cross_table_is_read_without_its_names_and_totals(tmp_path, saved, names):
    source, target = np.random.default_rng(0).choice(names, (2, 50))
    pd.crosstab(source, target, margins=True).to_csv(tmp_path / "table.csv")
    pd.crosstab(source, target).to_csv(tmp_path / "bare.csv")
    plain = answer("bottleneck", saved(pd.crosstab(source, target).to_numpy()), "--beta", 1)
    for name in ("table.csv", "bare.csv"):
        assert answer("bottleneck", tmp_path / name, "--beta", 1)["information"] == plain["information"]


def test_the_whole_curve_is_drawn(saved, tmp_path):
    found = answer("bottleneck", saved([[9, 1], [1, 9]]), "-o", tmp_path / "out")
    assert len(found["points"]) > 10
    assert found["curve"][-1] == pytest.approx({"rate": np.log(2), "relevance": found["information"]}, abs=1e-6)
    assert (tmp_path / "out/information-plane.pdf").exists()
    assert answer("bottleneck", saved([[1, 2], [2, 4]]))["beta_onset"] is None


def test_a_point_that_did_not_converge_says_so(saved):
    result = infodim("bottleneck", saved([[20, 4, 1], [12, 10, 3], [2, 9, 9]]), "--beta", 3, "--max-iterations", 2)
    assert "NOT CONVERGED" in result.stdout
    assert "did not converge" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,-4\n", "row 2 (line 2), column 2 is negative"),
        ("1,2\nnan,4\n5,6\n", "row 2 (line 2), column 1 is empty or not finite"),
        ("1,inf\n3,4\n", "row 1 (line 1), column 2"),
        ("1,2,3\n4,5\n6,7,8\n", "line 2"),
        ("1,2\n4,5,6\n7,8\n", "line 2"),
        ("0,0\n0,0\n", "every weight is zero"),
        ("", "no rows of numbers"),
    ],
)
def test_bad_tables_are_refused(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    assert message in infodim("bottleneck", tmp_path / "table.csv", expect=2).stderr


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    with h5py.File(tmp_path / "table.h5", "w") as file:
        file.create_dataset("counts", (10**6, 10**4), float, chunks=True)
    assert "past the limit" in infodim("bottleneck", tmp_path / "table.h5", expect=2).stderr
