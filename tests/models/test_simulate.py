"""The takeover simulator, against the models, known values and the literal twin."""

import random

import numpy as np
import pytest
import ssga_fast as sg
import twin
from expected import SIMULATED
from helpers import FIVE_SIGMA, assert_mean
from scipy import stats

STRATEGIES = [*sg.REPLACEMENTS, "kill-tournament:p=0.7", "kill-tournament-elitist:size=3"]


def assert_share(share, expected, *counts):
    """Within five standard errors of samples of these sizes."""
    variance = np.clip(expected * (1 - expected), 0, 1) * sum(1 / count for count in counts)
    assert np.all(np.abs(share - expected) <= 5 * np.sqrt(variance) + 1 / min(counts))


@pytest.mark.parametrize("key", SIMULATED, ids=str)
def test_known_values(key):
    (replacement, population, start), (probability, t50, t99, mean) = key, SIMULATED[key]
    results = sg.simulate(
        sg.Takeover(population, replacement, start=start), replicates=200_000, seed=1
    )
    assert_share(results.probability, probability, 200_000, 10**6)
    # The known mean has its own error, and one decimal.
    error = np.hypot(results.std() / (probability * 10**6) ** 0.5, 0.03)
    assert_mean(results.runs.steps[results.runs.taken_over], mean, error)
    for q, steps in (0.5, t50), (0.99, t99):
        if steps:
            assert_share(np.clip(q, *results.cdf([steps - 1, steps])), q, 200_000, 10**6)
    assert (results.quantile(0.99) is None) == (t99 is None)


def cases(replacement):
    selections = ["tournament", "tournament:p=0.7", "tournament:size=3", "tournament:size=6"]
    yield from sg.grid(
        sg.Takeover, population=[2, 3], replacement=replacement, selection=selections[:2]
    )
    yield from sg.grid(
        sg.Takeover,
        population=9,
        replacement=replacement,
        selection=selections + ["tournament:size=1"] * (replacement != "conservative"),
        copies=[1, 3, 8],
        start=["youngest", "random"],
    )
    if not replacement.startswith(("oldest", "conservative")):
        yield sg.Takeover(300, replacement, copies=2)


@pytest.mark.parametrize("replacement", STRATEGIES)
def test_agrees_with_the_exact_model(replacement):
    results = sg.simulate(cases(replacement), replicates=40_000, seed=1)
    for takeover in results.takeovers:
        simulated, exact = results[takeover], sg.model(takeover)
        assert_share(simulated.probability, exact.probability, 40_000)
        steps = [exact.quantile(q, given_takeover=True) for q in (0.02, 0.25, 0.5, 0.75, 0.98)]
        assert_share(simulated.cdf(steps), exact.cdf(steps), 40_000)
        error = exact.std() / simulated.runs.taken_over.sum() ** 0.5
        assert abs(simulated.mean() - exact.mean()) <= 5 * error
        growth = simulated.growth().merge(exact.growth(), on="step")
        # A share's variance is at most that of a coin with its mean.
        assert_share(growth.share_x, growth.share_y, 40_000)


def test_agrees_with_the_largest_chain_of_age_patterns():
    takeover = sg.Takeover(20, "oldest-elitist", sg.Tournament(3), copies=2, start="random")
    simulated, exact = sg.simulate(takeover, replicates=400_000, seed=1), sg.model(takeover)
    assert_share(simulated.cdf(range(40, 100)), exact.cdf(range(40, 100)), 400_000)
    assert simulated.std() == pytest.approx(exact.std(), rel=0.01)


@pytest.mark.parametrize("replacement", sg.REPLACEMENTS)
def test_agrees_with_the_twin(replacement):
    takeover, rng = (
        sg.Takeover(40, replacement, "tournament:p=0.9", start="random"),
        random.Random(1),
    )
    literal = [twin.takeover(rng, takeover) for _ in range(700)]
    runs = sg.simulate(takeover, replicates=50_000, seed=1).runs
    # A loss counts as a negative time.
    signed = [steps if taken_over else -steps for taken_over, steps in literal]
    assert (
        stats.ks_2samp(signed, runs.steps * (2 * runs.taken_over - 1), method="asymp").pvalue
        > FIVE_SIGMA
    )
    assert_mean(signed, (runs.steps * (2 * runs.taken_over - 1)).mean())


def test_a_million_members():
    takeovers = sg.grid(sg.Takeover, population=10**6, replacement=["worst", "oldest-elitist"])
    results = sg.simulate(takeovers, replicates=32, seed=1)
    assert results.runs.taken_over.all()
    # Rudolph's closed form, with the harmonic number's limit.
    assert_mean(results[takeovers[0]].runs.steps, 10**6 / 2 * (np.log(2e6) + np.euler_gamma))


def test_quantiles_are_the_least_steps_that_reach_them():
    results = sg.simulate(sg.Takeover(30, "random"), replicates=100, seed=1)
    for given in False, True:
        for q in np.arange(1, 101) / 100:
            if (steps := results.quantile(q, given)) is None:
                assert q > results.probability
            else:
                assert results.cdf(steps - 1, given) < q <= results.cdf(steps, given)


def test_one_of_several_must_be_picked():
    results = sg.simulate([sg.Takeover(9), sg.Takeover(10)], replicates=5)
    with pytest.raises(ValueError, match=r"results\[takeover\]"):
        results.mean()
    with pytest.raises(KeyError, match="population=11"):
        results[sg.Takeover(11)]
    assert "N=10" in str(results)
    assert results["N=9"].runs.equals(results["takeover:copies=1,population=9"].runs)
    assert results["takeover:population=9"].runs.population.tolist() == [9] * 5
