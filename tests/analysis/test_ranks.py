"""Ranks across problems: against independent libraries, and their error rate."""

import itertools
import math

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


@pytest.mark.parametrize(
    ("row", "problems"),
    [
        ([1, 2], 4),
        ([1, 2], 12),
        ([1, 2, 3], 4),
        ([1, 2, 3], 9),
        ([1.5, 1.5, 3], 6),
        ([1, 2, 3, 4], 3),
        ([1, *[6] * 9], 2),
        ([1.5, 1.5, 3.5, 3.5], 5),
    ],
    ids=str,
)
def test_friedmans_test_keeps_its_level(row, problems):
    # Every table that shuffling the row can give, with its chance. The statistic decides the p.
    orders = (
        sorted(set(itertools.permutations(row)))
        if len(row) < 5
        else [tuple(np.roll(row, k)) for k in range(len(row))]
    )
    tables, chances = {}, {}
    for picks in itertools.combinations_with_replacement(range(len(orders)), problems):
        table = np.array(orders, float)[list(picks)]
        statistic = np.square(table.sum(axis=0)).sum()
        counts = np.bincount(picks)
        ways = math.factorial(problems) / math.prod(map(math.factorial, counts))
        tables[statistic] = table
        chances[statistic] = chances.get(statistic, 0) + ways / len(orders) ** problems
    tail = 0
    for statistic in sorted(tables, reverse=True):
        tail += chances[statistic]
        found = rank_tests.friedman(tables[statistic])
        if tail > 0.05:
            assert found.p_value > 0.05
        elif tail < 0.045:
            # What the permutation test confirms keeps the textbook's p, or the sign test's.
            textbook = stats.chi2.sf(found.statistic, len(row) - 1) if len(row) > 2 else tail
            assert found.p_value == pytest.approx(textbook)


FEW_PROBLEMS = np.random.default_rng(1).normal(np.arange(16), 2, (11, 16))


def assert_no_group_joins_a_pair_told_apart(ranks):
    for pair in ranks.pairs.itertuples():
        assert (pair.p_holm <= 0.05) == (pair.better != "neither")
        if pair.better != "neither":
            assert not any({pair.label, pair.against} <= set(group) for group in ranks.groups)


def test_too_few_problems_for_wilcoxons_test_are_tested_by_nemenyis():
    results = from_means(FEW_PROBLEMS)
    ranks = results.ranks()
    assert len(ranks.groups) > 1
    assert "Nemenyi's test is used, since Wilcoxon's takes 13 problems" in str(ranks)
    assert "Nemenyi's test is used" in ranks.to_latex().partition(r"\bottomrule")[2]
    theirs = scikit_posthocs.posthoc_nemenyi_friedman(FEW_PROBLEMS).to_numpy()
    for pair in ranks.pairs.itertuples():
        assert pair.p_holm == pytest.approx(
            theirs[int(pair.label[1:]), int(pair.against[1:])], abs=1e-7
        )
    assert_no_group_joins_a_pair_told_apart(ranks)
    forced = results.ranks(test="wilcoxon")
    assert (forced.test, len(forced.groups)) == ("wilcoxon", 1)
    assert "No pair can be told apart" in str(forced)
    assert from_means(UNTIED).ranks(test="nemenyi").test == "nemenyi"


def test_problems_on_which_all_tie_do_not_count_towards_wilcoxons_test():
    assert from_means(np.r_[FEW_PROBLEMS, np.zeros((5, 16))]).ranks().test == "nemenyi"


def test_no_group_joins_a_pair_whose_scores_contradict_their_mean_ranks():
    # a1 beats a0 widely on most problems. On the rest a0 wins, with six others in between.
    most = [[0, 50 + at, *[-99] * 6] for at in range(24)]
    rest = [[7 + at / 99, 0, *range(1, 7)] for at in range(6)]
    ranks = from_means(most + rest).ranks()
    assert ranks.table.label[:2].tolist() == ["a0", "a1"]
    assert ranks.pairs.better[0] == "a1"
    assert_no_group_joins_a_pair_told_apart(ranks)


@pytest.mark.parametrize("test", ["wilcoxon", "nemenyi"])
def test_a_baseline_is_tested_against_each_rival_and_corrected_over_those(test):
    ranks = from_means(FEW_PROBLEMS).ranks(test=test, baseline="a8")
    pairs = ranks.pairs
    assert pairs.against.tolist() == ["a8"] * 15
    others = [int(label[1:]) for label in pairs.label]
    if test == "wilcoxon":
        alone = [stats.wilcoxon(FEW_PROBLEMS[:, at], FEW_PROBLEMS[:, 8]).pvalue for at in others]
    else:
        mean_ranks = stats.rankdata(FEW_PROBLEMS, axis=1).mean(axis=0)
        alone = 2 * stats.norm.sf(abs(mean_ranks[others] - mean_ranks[8]) / (16 * 17 / 66) ** 0.5)
    np.testing.assert_allclose(pairs.p_value, alone)
    assert pairs.p_holm.min() == pytest.approx(15 * min(alone))
    (group,) = ranks.groups
    assert "a8" in group
    assert 1 < len(group) < 16
    assert ranks.table.label[ranks.table.groups == "1"].tolist() == group
    assert ranks.table.p_holm.dropna().tolist() == pairs.p_holm.tolist()
    assert_no_group_joins_a_pair_told_apart(ranks)


def test_a_mistaken_test_or_baseline_is_named():
    results = from_means(TIED)
    with pytest.raises(ValueError, match="did you mean 'nemenyi'"):
        results.ranks(test="nemeny")
    with pytest.raises(ValueError, match="unknown baseline"):
        results.ranks(baseline="a9")


def test_ranks_go_into_a_paper():
    ranks = from_means(UNTIED).ranks(labels={"a4": r"$(\mu+1)$"}, escape=False)
    rank = stats.rankdata(-UNTIED, axis=1)[:, 4].mean()
    assert "\n" + rf"$(\mu+1)$ & {rank:.2f} & " in ranks.to_latex()
    assert r"\caption{Ranks. Over 25 problems, the ranks differ" in ranks.to_latex("Ranks.")
    assert rf"| $(\mu+1)$ | {rank:.2f} |" in ranks.to_markdown()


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
