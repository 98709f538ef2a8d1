"""Measures and asynchronous time, through runs, traces, summaries, tests and tables."""

import numpy as np
import pytest
import ssga_fast as sg
from scipy import stats

ALGORITHMS = sg.grid(sg.SteadyState, population=20, replacement=["worst", "deterministic-crowding"])
OPTIONS = {"evaluations": 400, "replicates": 12, "seed": 1}
MEASURES = ["distinct", "fixed"]


@pytest.fixture(scope="module")
def results():
    return sg.run(ALGORITHMS, sg.Trap(40), measures=MEASURES, **OPTIONS)


@pytest.fixture(scope="module")
def timed():
    algorithms = sg.grid(sg.SteadyState, population=20, asynchronous=[None, 2, 8])
    return sg.run(algorithms, sg.Trap(40), measures=["distinct"], **OPTIONS)


def by_algorithm(results, column):
    return results.runs[column].to_numpy().reshape(-1, OPTIONS["replicates"])


@pytest.mark.parametrize("name", MEASURES)
def test_a_final_measure_ends_its_curve_and_is_a_metric(results, name):
    metric = f"final_{name}"
    finals, last = by_algorithm(results, metric), results.trace.groupby("algorithm").tail(1)
    np.testing.assert_allclose(last[name], finals.mean(axis=1))
    np.testing.assert_allclose(last[f"{name}_se"], stats.sem(finals, axis=1), atol=1e-12)
    np.testing.assert_allclose(results.summary(metric)["mean"], finals.mean(axis=1))
    np.testing.assert_allclose(results.table(metric).data.value, finals.mean(axis=1))
    assert results.compare(metric).p_value[0] == pytest.approx(stats.wilcoxon(*finals).pvalue)
    assert len(results.select(**{metric: finals[0, 0]}).runs) == (finals == finals[0, 0]).sum()
    assert f"mean {metric}" in str(results)


@pytest.mark.parametrize("minimize", [False, True])
def test_a_measure_has_no_better_direction(minimize):
    problem = sg.Function(lambda batch: batch.sum(axis=1), 40, minimize=minimize, vectorized=True)
    results = sg.run(ALGORITHMS, problem, measures=["distinct"], **OPTIONS)
    test, table = results.compare("final_distinct").iloc[0], results.table("final_distinct")
    assert (test.p_holm < 0.05, test.isna().better) == (True, True)
    assert not table.data.bold.any()
    assert "neither direction is better" in str(table)
    with pytest.warns(UserWarning, match="no measure of merit"):
        assert results.ranking_by("final_distinct")["mean"].is_monotonic_decreasing
    assert "no measure of merit" in str(results.ranks("final_distinct"))


def test_a_measure_of_ones_own_goes_by_its_name():
    def shortfall(population):
        return population.fitness.max() - population.fitness.mean()

    results = sg.run(ALGORITHMS, sg.Trap(40), measures=[shortfall], **OPTIONS)
    expected = by_algorithm(results, "final_best") - by_algorithm(results, "final_mean")
    np.testing.assert_allclose(results.summary("final_shortfall")["mean"], expected.mean(axis=1))
    assert "shortfall_se" in results.trace
    assert "mean final_shortfall" in str(results)


def test_a_measure_that_was_not_recorded_is_named(results):
    for view in results.summary, results.compare, results.table, results.ranks, results.ranking_by:
        with pytest.raises(ValueError, match=r"record it with measures=\['diversity'\]"):
            view("final_diversity")
        with pytest.raises(ValueError, match="did you mean 'final_distinct'"):
            view("final_distnct")


def test_a_store_may_hold_a_measure_for_only_some_algorithms(tmp_path):
    sg.run(ALGORITHMS[0], sg.Trap(40), out=tmp_path, **OPTIONS)
    sg.run(ALGORITHMS[1], sg.Trap(40), out=tmp_path, measures=["fixed"], **OPTIONS)
    stored = sg.load(tmp_path)
    known = (stored.summary().label == "deterministic-crowding").tolist()
    assert stored.summary("final_fixed")["mean"].notna().tolist() == known
    assert stored.trace.groupby("algorithm").fixed.count().gt(0).tolist() == known
    assert "nan" not in str(stored)
    with pytest.raises(ValueError, match="has runs with no final_fixed"):
        stored.compare("final_fixed")


def test_a_stored_rows_genealogy_ends_with_its_measures(results, tmp_path):
    results.save(tmp_path)
    stored = sg.load(tmp_path).select(replacement="deterministic-crowding", replicate=range(5, 9))
    for row in 2, stored.runs.iloc[2]:
        genealogy = stored.genealogy(row)
        last = genealogy.genomes[genealogy.population().index]
        assert len(np.unique(last, axis=0)) == stored.runs.final_distinct[2]
        assert (last == last[0]).all(axis=0).mean() == stored.runs.final_fixed[2]


def test_only_asynchronous_algorithms_have_a_time_and_less_is_better(timed):
    times = by_algorithm(timed, "time")
    assert np.isnan(times[0]).all()
    # A child takes exp(1/2) on average, and the workers share the 380 children.
    np.testing.assert_allclose(times[1:].mean(axis=1), 380 * np.exp(0.5) / np.array([2, 8]), 0.1)
    np.testing.assert_allclose(timed.trace.groupby("algorithm").tail(1).time, times.mean(axis=1))
    np.testing.assert_allclose(timed.summary("time")["mean"], times.mean(axis=1))
    with pytest.raises(ValueError, match="only asynchronous"):
        timed.table("time")
    both = timed.select(asynchronous_workers=[2, 8])
    assert both.table("time").data.bold.tolist() == [False, True]
    assert "workers=8" in both.compare("time").better[0]
