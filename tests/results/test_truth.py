"""Changing and noisy problems, through summaries, tests, rankings and exports."""

import json

import numpy as np
import pytest
import ssga_fast as sg
from ssga_fast.results.ranking import Ranking

ALGORITHMS = sg.grid(sg.SteadyState, population=30, replacement=["worst", "oldest"])
NOISY, CHANGING = sg.Noisy(sg.OneMax(100), sd=10), sg.Changing(sg.OneMax(50), every=500)
FIXED = sg.OneMax(200)
OPTIONS = {"evaluations": 6000, "replicates": 20, "seed": 1}


@pytest.fixture(scope="module")
def mixed():
    return sg.run(ALGORITHMS, [NOISY, CHANGING, FIXED], improvements=True, **OPTIONS)


def test_noise_is_ranked_by_the_true_fitness_of_the_returned_genomes():
    algorithms = sg.grid(sg.SteadyState, replacement=sg.REPLACEMENTS)
    noisy = sg.run(algorithms, NOISY, **OPTIONS)
    truth = noisy.genomes.sum(axis=1).reshape(8, -1).mean(axis=1)
    assert noisy.ranking["mean"].tolist() == sorted(truth, reverse=True)
    assert noisy.winner == algorithms[truth.argmax()]
    assert "mean best_observed" in str(noisy)
    with pytest.warns(UserWarning, match="no measure of merit"):
        believed = noisy.ranking_by("best_observed")
    assert believed["mean"][0] > 100
    assert believed.label.tolist() != noisy.ranking.label.tolist()
    assert noisy.compare("best_observed").better.isna().all()


def test_each_problem_has_its_own_default_metric_in_every_view(mixed):
    expected = {str(NOISY): "best", str(CHANGING): "offline", str(FIXED): "best"}
    for table in mixed.summary(), mixed.compare(), mixed.ranking, mixed.table().data:
        assert dict(zip(table.problem, table.metric, strict=True)) == expected
    offline = mixed.select(every=500).runs.offline.to_numpy().reshape(2, -1).mean(axis=1)
    np.testing.assert_allclose(mixed.summary()["mean"][2:4], offline)
    np.testing.assert_allclose(mixed.ranks().scores.loc[str(CHANGING)], offline)
    assert "Ranks are by mean offline" in str(mixed)
    assert "depends on where runs end" in str(mixed.table("best"))


def test_what_a_problem_lacks_is_missing_and_never_a_number(mixed):
    fixed = [False] * 80 + [True] * 40
    assert mixed.runs.best_at.notna().tolist() == fixed
    assert mixed.runs.online.isna().tolist() == fixed
    assert mixed.summary("best_at")["mean"].notna().tolist() == fixed[::20]
    assert mixed.summary("online")["mean"].isna().tolist() == fixed[::20]
    assert set(mixed.table("offline").data.problem) == {str(NOISY), str(CHANGING)}
    assert "online" not in mixed.select(problem=FIXED).runs
    with pytest.raises(ValueError, match="onemax:n=200 has no offline"):
        mixed.compare("offline")
    with pytest.raises(ValueError, match="has no best_at"):
        mixed.select(problem=NOISY).summary("best_at")


def test_a_noisy_function_is_ranked_though_its_truth_is_unknown():
    rng = np.random.default_rng(1)

    def measured(batch, epoch=0):
        return batch.sum(axis=1) + rng.normal(size=len(batch))

    for every in None, 100:
        problem = sg.Function(measured, 20, vectorized=True, noisy=True, every=every)
        results = sg.run(ALGORITHMS, problem, evaluations=300, replicates=8, seed=1)
        assert Ranking(results.dataset).table.ranked_by.tolist() == ["best"] * 2
        assert "nan" not in str(results) + str(results.table()) + str(results.ranks())
        with pytest.raises(ValueError, match="known true fitness"):
            results.summary("online")


@pytest.mark.parametrize("response", [{"reevaluate": "always"}, {"immigrants": "immigrants"}])
def test_the_check_of_budgets_counts_responses(response):
    algorithms = [sg.SteadyState(20), sg.SteadyState(20, **response)]
    with pytest.raises(ValueError, match="differ by more than 5%"):
        sg.run(algorithms, CHANGING, generations=30, replicates=6).compare()


def test_a_wrapped_problems_parameters_select_and_pool():
    problems = [sg.Noisy(nk, sd=0.01) for nk in sg.grid(sg.NK, n=[12, 14], k=2, instance=range(3))]
    results = sg.run(ALGORITHMS, problems, evaluations=100, replicates=2, seed=1)
    assert len(results.select(n=14, instance=[0, 2], landscape_kind="nk", sd=0.01).runs) == 8
    assert results.summary(over="instance").instances.tolist() == [3] * 4


def test_an_export_under_noise_holds_true_fitness_and_a_change_is_refused(mixed, tmp_path):
    with pytest.raises(ValueError, match="changes"):
        mixed.to_iohanalyzer(tmp_path)
    noisy = mixed.select(problem=NOISY, replacement="worst")
    noisy.to_iohanalyzer(tmp_path)
    index = json.loads((tmp_path / "algorithm-1/IOHprofiler_f1.json").read_text())
    bests = [run["best"]["y"] for run in index["scenarios"][0]["runs"]]
    assert bests == noisy.improvements.groupby("replicate").best.max().tolist()


def test_a_rule_of_ones_own_can_be_the_winner():
    def least_fit(step):
        return int(step.fitness.argmin())

    own = sg.SteadyState(10, replacement=sg.CustomReplacement(least_fit))
    rival = sg.SteadyState(10, replacement="random")
    assert sg.run([rival, own], FIXED, evaluations=300, replicates=5, seed=1).winner == own
