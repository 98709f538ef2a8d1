"""Tables, selection, summaries and comparisons."""

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from scipy import stats

ALGORITHMS = [
    sg.SteadyState(20, replacement="random"),
    sg.SteadyState(20, replacement="kill-tournament:size=3"),
    sg.Generational(20, mutation=None, second_chance=sg.SecondChance(5)),
]
INSTANCES = sg.grid(sg.NK, n=30, k=3, instance=range(6))


@pytest.fixture(scope="module")
def results():
    return sg.run(ALGORITHMS, [sg.Trap(12), sg.NK(30, 3)], evaluations=400, replicates=40, seed=1)


@pytest.fixture(scope="module")
def instances():
    return sg.run(ALGORITHMS[:2], INSTANCES, evaluations=400, replicates=10, seed=1)


def test_runs_has_every_parameter_in_the_order_given(results):
    runs = results.runs
    assert runs.problem.tolist() == ["trap:n=12"] * 120 + ["nk:n=30,k=3"] * 120
    assert runs.algorithm[::40].tolist() == [str(algorithm) for algorithm in ALGORITHMS] * 2
    assert runs.replicate.tolist() == [*range(40)] * 6
    expected = {
        "population": 20,
        "selection_size": 2,
        "replacement_size": 3,
        "mutation_rate": 1 / 12,
        "a": 3,
    }
    assert runs.loc[40, list(expected)].to_dict() == expected
    assert runs.loc[80, ["mutation", "second_chance_every", "elites"]].tolist() == ["none", 5, 1]
    assert runs.solved[:120].tolist() == (runs.best[:120] == 12).tolist()
    assert runs.solved[120:].isna().all()


def test_provenance_resolves_the_parameters(results):
    provenance = results.provenance
    assert (provenance["seed"], provenance["evaluations"]) == (1, 400)
    assert (provenance["package_version"], provenance["stream_version"]) == (sg.__version__, 1)
    assert provenance["parameters"][3]["mutation_rate"] == 1 / 30


def test_the_trace_is_the_mean_of_single_replicates():
    def trace(replicates):
        options = {"generations": 300, "target": 14, "replicates": replicates, "seed": 1}
        return sg.run(sg.SteadyState(4, replacement="random"), sg.OneMax(16), **options).trace

    whole, singles = (
        trace(range(3, 10)),
        pd.concat([trace(range(at, at + 1)) for at in range(3, 10)]),
    )
    assert whole.generation.tolist() == [*range(128), *range(128, 256, 8), 256, 272, 288, 300]
    for name in "best", "current_best", "current_mean":
        by_generation = singles.groupby("generation")[name]
        np.testing.assert_allclose(whole[name], by_generation.mean())
        np.testing.assert_allclose(whole[f"{name}_se"], by_generation.sem(), atol=1e-12)


def test_select_takes_values_text_forms_and_lists(results):
    for given in sg.KillTournament(3), "kill-tournament:size=3", "kill_tournament: p=1, size=3":
        assert set(results.select(replacement=given).runs.algorithm) == {str(ALGORITHMS[1])}
    assert len(results.select(second_chance=None, n=[12, 13], replicate=range(5)).runs) == 10
    assert len(results.select(solved=True).genomes) == results.runs.solved.sum()
    for mistake in {"populaton": 20}, {"replacement": "oldst"}:
        with pytest.raises(ValueError, match="unknown"):
            results.select(**mistake)
    with pytest.raises(ValueError, match="selection of a configuration's rows"):
        _ = results.select(replicate=3).trace


def test_genomes_need_one_length_and_the_best_one_problem(results):
    with pytest.raises(ValueError, match=r"select\(n="):
        _ = results.genomes
    with pytest.raises(ValueError, match=r"select\(problem="):
        _ = results.best_genome
    assert results.select(problem="trap:n=12").best_genome.all()


def test_the_summary_censors_runs_that_miss_the_target(results):
    runs, row = results.runs[:40], results.summary().iloc[0]
    assert 0 < runs.solved.sum() < 40
    spent = runs.best_at.where(runs.solved, 400)
    assert row.expected_evaluations == pytest.approx(spent.sum() / runs.solved.sum())
    assert (row["mean"], row["median"], row.success_rate) == (
        runs.best.mean(),
        runs.best.median(),
        runs.solved.mean(),
    )
    assert (row.mean_low, row.mean_high) == pytest.approx(
        stats.ttest_1samp(runs.best, 0).confidence_interval()
    )
    assert results.summary().iloc[3:].success_rate.isna().all()


def test_a_target_never_reached_takes_forever():
    results = sg.run(ALGORITHMS[:2], sg.OneMax(8), evaluations=40, target=9, replicates=6)
    assert results.summary().expected_evaluations.tolist() == [np.inf] * 2
    assert results.compare("evaluations").p_value[0] == 1


def test_compare_pairs_by_replicate_and_corrects_within_a_problem(results):
    table = results.compare(baseline="random")
    assert set(table.baseline) == {str(ALGORITHMS[0])}
    row, (base, other, _) = table.iloc[2], results.select(k=3).runs.best.to_numpy().reshape(3, 40)
    assert row.p_value == pytest.approx(stats.wilcoxon(other, base, method="exact").pvalue)
    assert row.mean_difference == pytest.approx((other - base).mean())
    assert row.vargha_delaney == pytest.approx(stats.mannwhitneyu(other, base).statistic / 1600)
    assert table.p_holm[2:].min() == pytest.approx(min(1, 2 * table.p_value[2:].min()))
    assert len(results.compare()) == 6


def test_all_ties_give_p_of_one():
    row = (
        sg.run(ALGORITHMS[:2], sg.OneMax(2), evaluations=200, replicates=9, seed=1)
        .compare()
        .iloc[0]
    )
    assert row[["p_value", "p_holm", "vargha_delaney", "mean_difference", "better"]].tolist() == [
        1,
        1,
        0.5,
        0,
        "neither",
    ]


@pytest.mark.parametrize("metric", ["best", "evaluations"])
@pytest.mark.parametrize("sign", [1, -1])
def test_better_follows_the_problems_direction(metric, sign):
    stuck, climbing = sg.SteadyState(4, crossover=None, mutation=None), sg.SteadyState(4)
    problem = sg.Function(lambda b: sign * b.sum(axis=1), 20, minimize=sign < 0, vectorized=True)
    results = sg.run(
        [stuck, climbing], problem, evaluations=500, target=20 * sign, replicates=12, seed=1
    )
    assert results.compare(metric).better[0] == str(climbing)


def test_tables_have_short_labels_that_name_a_baseline(results):
    assert results.summary().label[0] == "random, bit-flip, no second chance"
    assert results.compare(baseline=results.summary().label[0]).equals(
        results.compare(baseline="random")
    )
    sizes = sg.run(
        sg.grid(sg.SteadyState, population=[4, 5]),
        "onemax:n=9",
        evaluations=9,
        replicates=2,
        seed=1,
    )
    with pytest.warns(UserWarning, match="No p here can reach 0.05"):
        assert sizes.compare().label[0] == "N=5 vs N=4"
    assert "No p here can reach 0.05: that takes" in str(sizes)
    with pytest.raises(ValueError, match="2 algorithms use worst; name one, such as 'N=4'"):
        sizes.compare(baseline="worst")
    with pytest.raises(TypeError, match="as a number"):
        sizes.select(population="4")
    with pytest.raises(TypeError, match="write kind='ecdf'"):
        sizes.plot("ecdf")


def test_finding_ones_best_early_is_not_called_better(results):
    assert results.compare("best_at").better.isna().all()


def test_compare_refuses_what_it_cannot_judge(results):
    with pytest.raises(ValueError, match="2 or more replicates"):
        results.select(replicate=0).compare()
    with pytest.raises(ValueError, match="needs a target"):
        results.compare("evaluations")
    unequal = sg.run(
        sg.grid(sg.SteadyState, population=[20, 22]), "onemax:n=9", generations=2, replicates=6
    )
    with pytest.raises(ValueError, match=r"5% \(66 and 60 evaluations\)"):
        unequal.compare()
    assert len(unequal.compare(equal_budgets=False)) == 1


def test_over_instance_takes_each_instances_mean_as_the_unit(instances):
    means = instances.runs.best.to_numpy().reshape(6, 2, 10).mean(axis=2).T
    row = instances.summary(over="instance").iloc[1]
    assert (row.problem, row.instances, row.replicates) == ("nk:n=30,k=3", 6, 60)
    assert (row.mean_low, row.mean_high) == pytest.approx(
        stats.ttest_1samp(means[1], 0).confidence_interval()
    )
    test = instances.compare(over="instance").iloc[0]
    assert (test.pairs, test.p_value) == (6, pytest.approx(stats.wilcoxon(*means).pvalue))
    line = instances.plot(over="instance").lines[1]
    assert line.get_ydata()[-1] == pytest.approx(means[1].mean())
