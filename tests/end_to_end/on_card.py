"""Campaigns on a real card. `./dev test-gpu` runs these, and without a card they fail."""

import pytest
from conftest import SMALL, answer, exported, infodim, kill, wait_for_a_result
from test_reference import check_against_reference, write_reference_experiment


def test_a_resumed_campaign_agrees_with_the_reference_trials(start, tmp_path):
    store = tmp_path / "store.h5"
    run = ["run", write_reference_experiment(tmp_path, seeds=200), "-o", store, "--device", "cuda"]
    job = start(*run, ranks=2)
    wait_for_a_result(store)
    kill(job)
    assert answer(*run)["ran"] > 0
    check_against_reference(store)


def test_the_chain_rule_gives_the_cpus_information(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL.split("estimator")[0] + "estimator: {method: chain_rule}")
    for device in ("cpu", "cuda"):
        infodim("run", "small.yaml", "-o", f"{device}.h5", "--device", device, cwd=tmp_path)
    on_cpu, on_card = (list(exported(tmp_path / f"{device}.h5").mi_bits) for device in ("cpu", "cuda"))
    assert on_card == pytest.approx(on_cpu, rel=0.05)
