"""A ranking's statistic, order, ties and test, and what its views say."""

import io
import pickle
import sys

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings
from ssga_fast.results.ranking import Ranking
from synthetic import assert_rate_at_most, record, results_of, times

PAIR = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])


def standings_of(records):
    return Standings(Sample([each], pooled=False) for each in records)


def test_unshared_instances_do_not_lift_the_loser():
    # The loser alone was run on the easy instances.
    winner = [record("good", [i + 1] * 3, "nk", instance=i) for i in (1, 2)]
    loser = [record("poor", [i] * 3, "nk", instance=i) for i in range(1, 11)]
    results = results_of(loser + winner)
    with pytest.warns(UserWarning, match="every algorithm has are counted: 2 of 10"):
        ranking, summary = results.ranking_by(over="instance"), results.summary(over="instance")
    assert ranking[["algorithm", "mean", "instances"]].values.tolist() == [
        ["good", 2.5, 2],
        ["poor", 1.5, 2],
    ]
    assert summary["mean"].tolist() == [1.5, 2.5]
    assert "2 of 10" in results.table(over="instance").to_markdown()
    assert "8 of 20 pairs are missing" in str(results)


def test_algorithms_that_share_no_instance_are_not_pooled():
    apart = [record(a, [i] * 3, "nk", instance=i) for i, a in enumerate("ab", 1)]
    with pytest.warns(UserWarning, match="not pooled"):
        assert results_of(apart).ranking_by(over="instance")["rank"].tolist() == [1, 1]


def test_a_landscape_for_each_replicate_is_ranked_on_the_shared_ones():
    landscapes = {"instance": "per-replicate"}
    results = results_of(
        [record("poor", np.arange(10), **landscapes), record("good", [1, 2], **landscapes)]
    )
    with pytest.warns(UserWarning, match="2 of 10"):
        assert results.ranking.algorithm.tolist() == ["good", "poor"]


def test_where_no_run_reaches_the_target_the_note_and_the_p_are_of_fitness():
    options = {"evaluations": 600, "replicates": 20, "seed": 1}
    results = sg.run(PAIR, sg.OneMax(400), target="optimum", **options)
    ranking, untargeted = results.ranking, sg.run(PAIR, sg.OneMax(400), **options).ranking
    assert ranking.ranked_by.tolist() == ["best"] * 2
    assert ranking.p_holm[1] == untargeted.p_holm[1] < 0.001
    for ranked in results.ranking, results.ranking_by("evaluations"):
        assert "No run reached the target, so ranks are by mean best." in ranked.attrs["notes"]
        assert any("test of mean best" in note for note in ranked.attrs["notes"])


def test_the_test_is_of_expected_evaluations_and_not_of_the_typical_run():
    sizes, problem = sg.grid(sg.SteadyState, population=[30, 300]), "nk:n=20,k=1,instance=5"
    results = sg.run(sizes, problem, evaluations=20_000, target="optimum", replicates=200, seed=1)
    assert results.winner == sizes[1]
    assert "test of expected evaluations" in str(results)
    with pytest.warns(UserWarning, match="wins the typical pair"):
        test = results.compare("evaluations").iloc[0]
    assert (test.p_holm < 0.05, test.vargha_delaney > 0.5, test.better) == (True, True, "neither")


def test_a_rival_that_nearly_always_wins_is_not_shown_worse():
    ranking = results_of([record("often", [1] * 99 + [-100]), record("steady", [0] * 100)]).ranking
    assert ranking.algorithm.tolist() == ["steady", "often"]
    assert ranking.p_holm[1] > 0.9


def test_shared_replicates_that_tell_the_opposite_give_no_support():
    lucky_later = record("a", [0] * 20 + [9] * 20)
    assert results_of([lucky_later, record("b", [1] * 20)]).ranking.p_holm[1] == 1


@pytest.mark.parametrize("optimum", [0.1, 0.7042506, 1 / 3, 2.0**50 + 1])
def test_runs_that_all_reach_the_optimum_tie_and_time_decides(optimum):
    for counts in (20, 24), (24, 20), (3, 1000):
        slow, quick = (
            record(name, [optimum] * count, solved_at=[time] * count)
            for name, time, count in zip(("slow", "quick"), (842, 90), counts, strict=True)
        )
        ranking = Ranking(results_of([slow, quick]).dataset, "best")
        assert ranking.table.algorithm.tolist() == ["quick", "slow"]
        assert ranking.table["mean"].tolist() == [optimum] * 2
        assert "Ties in mean best are broken by expected evaluations." in ranking.notes


@pytest.mark.parametrize(("problem", "budget"), [(sg.TwoMax(30), 1500), (sg.OneMax(24), 800)])
def test_a_contender_is_not_shown_worse_in_time_either(problem, budget):
    axes = {"population": 50, "crossover": "two-point", "replacement": sg.ALL_REPLACEMENTS}
    algorithms = sg.grid(sg.SteadyState, **axes)
    results = sg.run(algorithms, problem, evaluations=budget, replicates=30, seed=1)
    ranking, by_time = (
        each.set_index("label") for each in (results.ranking, results.ranking_by("evaluations"))
    )
    assert ranking.index[0] == by_time.index[0]
    # Two statistics share the level, which at most doubles a p.
    slower = by_time.index[by_time.p_holm <= 0.025]
    assert ranking.success_rate[slower].min() < 0.9
    assert not ranking.contender[slower].any()


def test_time_counts_against_a_rival_though_it_breaks_no_tie():
    quick = record("quick", [1] * 20, solved_at=range(100, 120))
    slow = record("slow", [1] * 19 + [0], solved_at=[*range(900, 919), 0])
    ranking = Ranking(results_of([quick, slow]).dataset, "best").annotated()
    assert ranking.contender.tolist() == [True, False]
    assert any("mean best or expected evaluations" in note for note in ranking.attrs["notes"])


def test_two_statistics_together_keep_the_level():
    rng = np.random.default_rng(1)

    def differs():
        records = (record("a", rng.normal(size=20), solved_at=times(rng, 20, 1)) for _ in "ab")
        return not Standings((Sample([r], False) for r in records), "best").contenders.all()

    assert_rate_at_most([differs() for _ in range(1000)], 0.05)


def test_rounding_is_a_tie_but_the_last_digit_of_a_whole_number_is_not():
    assert standings_of([record("a", [0.1 + 0.2]), record("b", [0.3])]).ranks.tolist() == [1, 1]
    assert standings_of([record("a", [2**50]), record("b", [2**50 + 1])]).ranks.tolist() == [2, 1]


def test_infeasible_runs_rank_by_their_share_and_are_tested_on_it():
    rare, often = [-np.inf] + [1] * 29, [-np.inf] * 15 + [9] * 15
    results = results_of([record("often", often), record("rare", rare)])
    assert results.ranking.algorithm.tolist() == ["rare", "often"]
    assert results.ranking.p_value[1] == pytest.approx(2.0**-13, rel=0.5)
    assert "test of the share of finite runs" in str(results)


def test_the_p_of_many_replicates_is_near_that_of_the_paired_t_test():
    first, second = np.random.default_rng(1).normal([[0.3], [0]], size=(2, 200))
    ranking = results_of([record("a", first), record("b", second)]).ranking
    assert ranking.p_holm[1] == pytest.approx(stats.ttest_rel(first, second).pvalue, rel=0.05)


@pytest.mark.parametrize(("algorithms", "success"), [(2, None), (4, None), (2, 0.15), (4, 0.8)])
def test_equal_algorithms_are_shown_worse_no_more_often_than_the_level(algorithms, success):
    rng = np.random.default_rng(1)

    def differs():
        solved = [success and times(rng, 30, success) for _ in range(algorithms)]
        records = (record("a", rng.poisson(2, 30), solved_at=each) for each in solved)
        return not standings_of(records).contenders.all()

    hits = [differs() for _ in range(600)]
    assert_rate_at_most(hits, 0.05)
    assert any(hits)


def test_equal_expected_evaluations_of_unlike_algorithms_are_not_told_apart():
    rng = np.random.default_rng(1)
    # Both expect 3,000: one always succeeds, and the other fails once for four successes.
    trials = (
        [record("a", [1] * 60, solved_at=t) for t in (steady, times(rng, 60, 0.8))]
        for steady in rng.integers(2000, 4001, (600, 60))
    )
    assert_rate_at_most([not standings_of(each).contenders.all() for each in trials], 0.06)


def test_hundreds_of_algorithms_are_tested_and_corrected_over_all_pairs():
    runs = np.random.default_rng(1).normal(size=(300, 100)) - (np.arange(300) >= 100)[:, None] * 2
    ranking = results_of(record(f"a{at}", each) for at, each in enumerate(runs)).ranking
    assert ranking["mean"].is_monotonic_decreasing
    assert ranking.contender.tolist() == [True] * 100 + [False] * 200
    assert ranking.p_holm.min() == pytest.approx(ranking.p_value.min() * 300 * 299 / 2)


outcomes = st.sampled_from([0.0, 1.0, 2.5, -1e300, 1e300, -np.inf, np.inf])


@settings(max_examples=40)
@given(st.lists(st.lists(outcomes, min_size=1, max_size=8), min_size=1, max_size=4))
def test_the_order_depends_on_neither_the_listing_nor_the_sign(runs):
    records = [record(f"a{at}", each) for at, each in enumerate(runs)]
    mirrored = [record("a", -np.array(each), minimize=True) for each in reversed(runs)]
    standings = standings_of(records)
    assert standings.ranks.tolist() == standings_of(mirrored).ranks.tolist()[::-1]
    assert standings.contenders[standings.ranks == 1].all()
    results = results_of(records)
    assert "nan" not in str(results) + results.table().to_latex() + str(results.ranks())


def cost(batch):
    return batch.sum(axis=1)


def test_the_winner_follows_the_direction_and_survives_a_store(tmp_path):
    start = np.ones((3, 200), bool)
    algorithms = sg.grid(
        sg.SteadyState, population=20, replacement=["random", "worst"], initial=[start]
    )
    problem = sg.Function(cost, 200, minimize=True, vectorized=True)
    results = sg.run(algorithms, problem, evaluations=400, replicates=12, seed=1, out=tmp_path)
    assert "cost (minimised)" in str(results)
    for each in results, sg.load(tmp_path), pickle.loads(pickle.dumps(results)):
        assert each.winner == algorithms[1]
    with pytest.raises(ValueError, match=r"one problem, not 2; first use select\(problem="):
        _ = sg.run(PAIR, ["onemax:n=4", "onemax:n=5"], generations=1).winner


def test_unequal_budgets_are_not_tested_and_warn_of_the_winner():
    sizes = sg.grid(sg.SteadyState, population=[10, 40])
    results = sg.run(sizes, sg.OneMax(99), generations=5, replicates=20, seed=1)
    with pytest.warns(UserWarning, match="Budgets differ"):
        assert results.ranking.p_holm.isna().all()
    with pytest.warns(UserWarning, match="Budgets differ"):
        _ = results.winner
    assert not results.table().data.bold.any()


def test_compare_says_when_no_p_can_be_significant():
    results = sg.run(PAIR, sg.OneMax(99), generations=5, replicates=5, seed=1)
    with pytest.warns(UserWarning, match="No p here can reach 0.05: that takes 6 replicates"):
        results.compare()
    assert "may be chance" in str(results.select(replicate=0))


def test_a_heading_names_a_files_format_and_size(tmp_path):
    (tmp_path / "graph.txt").write_text("3 2\n1 2 1\n2 3 1\n")
    results = sg.run(PAIR, tmp_path / "graph.txt", generations=1)
    assert "graph.txt (max-cut, 3 bits)" in str(results)
    assert "graph.txt (max-cut, 3 bits)" in results._repr_html_()


def test_names_can_neither_rewrite_nor_break_the_terminal(monkeypatch):
    name = "\x1b[2J\u202e\r<b>λ"
    results = results_of(
        [record(name, [1, 2], name), record("b", [2, 3], name), record("b", [1], "other")]
    )
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\n")
    monkeypatch.setattr(sys, "stdout", console)
    print(results, results.table(), results.ranks(), flush=True)
    printed = console.buffer.getvalue().decode("cp1252")
    assert "?[2J??<b>\\u03bb" in printed
    assert printed.replace("\n", "").isprintable()
    for view in results, results.table(), results.ranks():
        assert "&lt;b&gt;λ" in view._repr_html_()


def test_an_algorithm_with_another_budget_is_untested_and_never_bold():
    sizes = sg.grid(sg.SteadyState, population=[10, 40], replacement=["worst", "oldest"])[1:]
    results = sg.run(sizes, sg.OneMax(99), generations=9, replicates=20, seed=1)
    assert str(results).count("untested") == 1
    assert results.table().data.bold.tolist() == [False, True, False]


def test_stagnation_is_said_to_give_algorithms_unequal_effort():
    results = sg.run(PAIR, sg.OneMax(99), generations=999, stagnation=2, replicates=9, seed=1)
    assert "some algorithms spent more" in str(results)
    assert "after 2 generations without a better best" in str(results)
