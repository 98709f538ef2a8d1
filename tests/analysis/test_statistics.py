"""Tests and intervals: against SciPy, and their stated error rates."""

from fractions import Fraction

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from ssga_fast.analysis import significance, statistics
from synthetic import assert_rate_at_most, record, results_of

small = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=9)


@given(small)
def test_the_permutation_test_agrees_with_scipy(pairs):
    shifts = np.subtract(*np.array(pairs, float).T)
    expected = stats.permutation_test([shifts], np.mean, permutation_type="samples").pvalue
    assert significance.sign_flip(shifts[None])[0] == pytest.approx(expected)


@given(small)
def test_the_signed_rank_test_is_exact_with_ties(pairs):
    first, second = np.array(pairs).T
    shifts = (first - second)[first != second]
    ranks = stats.rankdata(np.abs(shifts))
    signs = 2 * (np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks)) & 1) - 1
    expected = np.mean(np.abs(signs @ ranks) >= abs(np.sign(shifts) @ ranks))
    assert significance.signed_rank(1.0 * np.array([first - second]))[0][0] == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("count", "method"), [(30, "exact"), (100, "exact"), (500, "asymptotic")])
def test_the_signed_rank_test_agrees_with_scipy(count, method):
    first, second = np.random.default_rng(1).normal([[0.2], [0]], size=(2, count))
    expected = stats.wilcoxon(first, second, method=method, correction=True).pvalue
    assert significance.signed_rank(1.0 * np.array([first - second]))[0][0] == pytest.approx(
        expected
    )


def exact_level(test, like, others):
    """The chance of p <= 0.05 under random signs, for `like` differences of 1 and some others."""
    signs = 1 - 2 * (np.arange(2 ** len(others))[:, None] >> np.arange(len(others)) & 1)
    rows = [
        [*[1.0] * up, *[-1.0] * (like - up), *each * others]
        for up in range(like + 1)
        for each in signs
    ]
    chances = stats.binom.pmf(np.arange(like + 1), like, 0.5).repeat(len(signs)) / len(signs)
    return chances[test(np.array(rows)) <= 0.05].sum()


@pytest.mark.parametrize("others", [[], [1e-3], [0.01, 0.02], [0.5, 2], [1e-3, 3, 0.3]], ids=str)
@pytest.mark.parametrize("name", ["sign_flip", "signed_rank"])
def test_like_differences_keep_the_level(name, others):
    def test(shifts):
        return np.atleast_2d(getattr(significance, name)(shifts))[0]

    counts = [*range(11, 33), 50, 101, 104, 121, 260, 301]
    levels = [exact_level(test, like, np.array(others)) for like in counts]
    assert 0.04 < max(levels) <= 0.05


@pytest.mark.parametrize("draw", ["normal", "laplace", "whole"])
def test_past_enumeration_the_p_is_still_that_of_all_sign_patterns(draw):
    rng = np.random.default_rng(1)
    signs = 1.0 - 2 * (np.arange(2**16)[:, None] >> np.arange(16) & 1)
    drawn = (
        rng.choice([-7, -2, -1, 1, 3, 7], (60, 16))
        if draw == "whole"
        else getattr(rng, draw)(size=(60, 16))
    )
    shifts = drawn + (2.0 if draw == "whole" else 0.6)
    exact = (np.abs(signs @ shifts.T) >= np.abs(shifts.sum(axis=1)) - 1e-9).mean(axis=0)
    matters = (exact > 0.005) & (exact < 0.1)
    assert matters.sum() > 5
    tolerance = 1e-9 if draw == "whole" else 0.15
    np.testing.assert_allclose(significance.sign_flip(shifts)[matters], exact[matters], tolerance)


@given(small)
def test_vargha_delaney_counts_ties_as_half(pairs):
    first, second = np.array(pairs).T
    expected = np.mean((np.sign(first[:, None] - second) + 1) / 2)
    assert statistics.vargha_delaney(first, second) == pytest.approx(expected)


def test_holm():
    assert significance.holm(np.array([0.04, 0.01, 0.035, 0.9])) == pytest.approx(
        [0.105, 0.04, 0.105, 0.9]
    )


@pytest.mark.parametrize("successes", [0, 3, 20])
def test_wilson_agrees_with_scipy(successes):
    expected = stats.binomtest(successes, 20).proportion_ci(method="wilson")
    assert statistics.wilson(successes / 20, 20)[1:] == pytest.approx(expected)


@pytest.mark.parametrize("q", [0.5, 0.99])
@pytest.mark.parametrize("count", [1, 5, 6, 100, 400, 100_000])
def test_a_quantiles_interval_is_the_tightest_that_covers(q, count):
    low, high = statistics.quantile_ranks(q, count)
    below = stats.binom(count, q)
    assert below.cdf(low - 1) <= 0.025 < below.cdf(low)
    assert below.sf(high - 1) <= 0.025 < below.sf(high - 2)


@pytest.mark.parametrize(
    ("problem", "metric", "replicates"),
    [
        ("nk:n=16,k=3", "best", 12),
        ("onemax:n=14", "best", 30),
        ("onemax:n=12", "best", 200),
        ("onemax:n=12", "evaluations", 30),
    ],
)
def test_identical_algorithms_differ_no_more_often_than_the_level(problem, metric, replicates):
    # Independent replicates of one algorithm stand in for three algorithms on many problems.
    shape = 600, 3, replicates
    options = {"generations": 8, "replicates": int(np.prod(shape)), "seed": 1}
    runs = sg.run("steady-state:population=10", problem, **options).runs
    best, solved_at = (runs[c].fillna(0).to_numpy().reshape(shape) for c in ("best", "solved_at"))
    results = results_of(
        record(f"a{at}", best[trial, at], f"p{trial}", solved_at=solved_at[trial, at])
        for trial, at in np.ndindex(shape[:2])
    )
    hits = results.compare(metric).groupby("problem").p_holm.min() <= 0.05
    assert_rate_at_most(hits, 0.05)
    assert np.mean(hits) > 0.01


def test_intervals_cover_at_their_rate():
    # The best of 8 random genomes has a known distribution.
    at_most = stats.binom.cdf(np.arange(-1, 7), 6, 0.5) ** 8
    mean, success = np.diff(at_most) @ np.arange(7), 1 - at_most[5]
    options = {"generations": 0, "target": 5, "replicates": 2000 * 100, "seed": 1}
    runs = sg.run(sg.SteadyState(8), sg.OneMax(6), **options).runs
    best, solved_at = (runs[c].fillna(0).to_numpy().reshape(-1, 100) for c in ("best", "solved_at"))
    trials = (record(f"a{at}", best[at], solved_at=solved_at[at]) for at in range(2000))
    summary = results_of(trials).summary()
    for name, truth in ("mean", mean), ("success", success):
        missed = (truth < summary[f"{name}_low"]) | (summary[f"{name}_high"] < truth)
        assert missed.mean() == pytest.approx(0.05, abs=0.02)


def test_takeover_intervals_cover_at_their_rate():
    takeover = sg.Takeover(30, "kill-tournament", "tournament:p=0.8")
    model = sg.model(takeover)
    rows = [
        sg.simulate(takeover, replicates=300, seed=seed).summary().iloc[0] for seed in range(600)
    ]
    for name, truth in {
        "probability": model.probability,
        "mean": model.mean(),
        "t50": model.quantile(0.5),
    }.items():
        assert_rate_at_most(
            [not row[f"{name}_low"] <= truth <= row[f"{name}_high"] for row in rows], 0.05
        )


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=9))
def test_a_median_is_the_exact_one_rounded(values):
    ordered = sorted(map(Fraction, values))
    exact = (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
    assert statistics.median(np.array(values)) == float(exact)


def test_medians_of_extremes():
    assert statistics.median(np.array([1e308, 1.5e308])) == 1.25e308
    assert statistics.median(np.array([1.0, np.inf])) == np.inf
    assert np.isnan(statistics.median(np.array([])))
