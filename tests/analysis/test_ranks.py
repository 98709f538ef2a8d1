"""Ranks across problems: against independent libraries, and their error rate."""

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
import ssga_fast as sg
from scipy import stats
from ssga_fast.analysis import rank_tests, significance
from synthetic import assert_rate_at_most, from_means, record, results_of

RNG = np.random.default_rng(1)
UNTIED = RNG.normal([0, 0.1, 1.5, 1.6, 4], size=(25, 5))
# SciPy's test of tied data is exact up to 13 pairs, and like ours normal past 100.
TIED = np.round(RNG.normal([0, 0.2, 2, 4], size=(10, 4)))


@pytest.mark.parametrize("means", [UNTIED, TIED], ids=["untied", "tied"])
def test_ranks_agree_with_scipy_and_scikit_posthocs(means):
    ranks = from_means(means).ranks()
    labels = [f"a{at}" for at in range(means.shape[1])]
    table = ranks.table.set_index("label").loc[labels]
    np.testing.assert_array_equal(ranks.scores, means)
    np.testing.assert_allclose(table.mean_rank, stats.rankdata(-means, axis=1).mean(axis=0))
    assert ranks.friedman == pytest.approx(tuple(stats.friedmanchisquare(*means.T)))
    beats = np.sign(means[:, :, None] - means[:, None, :])
    assert table.wins.tolist() == (beats > 0).sum(axis=(0, 2)).tolist()
    assert table.losses.tolist() == (beats < 0).sum(axis=(0, 2)).tolist()
    assert table.ties.tolist() == ((beats == 0).sum(axis=(0, 2)) - len(means)).tolist()
    long = pd.DataFrame(means, columns=labels).melt()
    theirs = scikit_posthocs.posthoc_wilcoxon(long, "value", "variable", p_adjust="holm")
    for pair in ranks.pairs.itertuples():
        assert pair.p_holm == pytest.approx(theirs.loc[pair.label, pair.against])


def test_many_tied_pairs_agree_with_scipys_normal_form():
    shifts = np.round(np.random.default_rng(1).normal(0.3, 2, (3, 300)))
    theirs = stats.wilcoxon(shifts, axis=1, correction=True).pvalue
    np.testing.assert_allclose(significance.signed_rank(shifts)[0], theirs)


def test_groups_join_neighbours_that_are_not_told_apart():
    ranks = from_means(UNTIED).ranks()
    assert [set(group) for group in ranks.groups] == [{"a4"}, {"a2", "a3"}, {"a0", "a1"}]
    assert ranks.table.groups.tolist() == ["1", "2", "2", "3", "3"]
    # The middle one swings far to both sides of the other two.
    swings = np.tile([[1, 9, 0], [1, -9, 0]], (10, 1))
    chain = from_means(np.c_[swings, np.full(20, -99)]).ranks()
    assert chain.groups == [["a0", "a1"], ["a1", "a2"], ["a3"]]
    assert chain.table.groups.tolist() == ["1", "1 to 2", "2", "3"]


@pytest.mark.parametrize(("problems", "algorithms"), [(4, 2), (12, 3), (20, 5)])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_friedmans_test_keeps_its_level(problems, algorithms, levels):
    trials = np.random.default_rng(1).integers(0, levels, (2000, problems, algorithms))
    ranks = stats.rankdata(trials, axis=2)
    assert_rate_at_most([rank_tests.friedman(each).p_value <= 0.05 for each in ranks], 0.05)


def test_equal_algorithms_fall_into_groups_no_more_often_than_the_level():
    trials = np.random.default_rng(1).integers(0, 9, (300, 12, 3))
    hits = [len(from_means(means).ranks().groups) > 1 for means in trials]
    assert_rate_at_most(hits, 0.05)
    assert any(hits)


def test_each_problem_has_its_own_direction_and_metric():
    records = [
        *(record(a, [mean] * 2, "gain") for a, mean in [("a", 1), ("b", 2)]),
        *(record(a, [mean] * 2, "cost", minimize=True) for a, mean in [("a", 2), ("b", 1)]),
        *(record(a, [1] * 2, "time", solved_at=at) for a, at in [("a", [1, 0]), ("b", [9, 9])]),
        record("a", [1] * 2, "only a"),
    ]
    ranks = results_of(records).ranks(labels={"b": "Bee"})
    assert ranks.by_problem.Bee.to_dict() == {"gain": 1, "cost": 1, "time": 1}
    assert "Left out, as not every algorithm ran there: only a." in ranks.notes
    assert "that takes 6 problems" in str(ranks)


def test_by_compares_within_each_value():
    axes = {"population": [10, 30], "replacement": ["worst", "random"]}
    problems = sg.grid(sg.OneMax, n=[60, 80]) + sg.grid(sg.LeadingOnes, n=[60, 80])
    results = sg.run(
        sg.grid(sg.SteadyState, **axes), problems, evaluations=300, replicates=8, seed=1
    )
    ranks, tests = results.ranks(by="population"), results.compare("best", "worst", by="population")
    for size, part in zip([10, 30], ranks.parts, strict=True):
        alone = results.select(population=size)
        assert part.table.equals(alone.ranks().table)
        within = tests[tests.population == size].drop(columns="population")
        assert within.reset_index(drop=True).equals(alone.compare(baseline="worst"))
    by_both = results.ranks(by=["problem_kind", "population"]).table
    assert by_both.groupby(["problem_kind", "population"]).size().tolist() == [2] * 4
    with pytest.raises(ValueError, match=r"take one from ranks\.parts"):
        _ = ranks.groups
    with pytest.raises(ValueError, match="did you mean 'population'"):
        results.ranks(by="populaton")


@pytest.mark.filterwarnings("ignore:All problems share")
def test_the_luck_of_shared_random_numbers_is_no_finding():
    # These two are equal in law. Each replicate meets much the same luck at every size.
    equal = sg.grid(sg.SteadyState, population=20, replacement=["random", "kill-tournament:p=0.5"])
    sizes, trials, replicates = sg.grid(sg.OneMax, n=range(50, 62)), 150, 4
    runs = sg.run(equal, sizes, evaluations=300, replicates=trials * replicates, seed=1).runs
    found = []
    for best in runs.best.to_numpy().reshape(12, 2, trials, replicates).transpose(2, 0, 1, 3):
        results = results_of(
            record(f"a{at}", best[size, at], "p", instance=size) for size, at in np.ndindex(12, 2)
        )
        ranks, pooled = results.ranks(), results.ranking_by(over="instance")
        test = results.compare(over="instance").iloc[0]
        verdicts = ranks.p_value <= 0.05, len(ranks.groups) > 1, not pooled.contender.all()
        found.append([ranks.friedman.p_value <= 0.05, *verdicts, test.better != "neither"])
    textbook, *ours = np.transpose(found)
    assert textbook.mean() > 0.1
    for hits in ours:
        assert_rate_at_most(hits, 0.05)
