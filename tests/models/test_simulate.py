"""The takeover simulator, against the models, known values and the literal twin."""

import random

import numpy as np
import pytest
import ssga_fast as sg
import takeover_twin
from agreement import assert_agree, assert_share
from expected import SIMULATED
from helpers import FIVE_SIGMA, assert_mean
from scipy import stats

STRATEGIES = [*sg.REPLACEMENTS, "kill-tournament:p=0.7", "kill-tournament-elitist:size=3"]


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
    assert_agree(sg.simulate(cases(replacement), replicates=40_000, seed=1))


@pytest.mark.parametrize(
    "replacement", ["oldest-elitist", "conservative", "rank-elitist:base=0.8", "generational"]
)
def test_every_selection_agrees_with_the_exact_model(replacement):
    takeovers = sg.grid(
        sg.Takeover,
        population=9,
        replacement=replacement,
        selection=takeover_twin.SELECTIONS,
        advantage=3,
    )
    assert_agree(sg.simulate(takeovers, replicates=20_000, seed=1))


def test_larger_populations_agree_with_the_exact_model():
    takeovers = [
        sg.Takeover(100, "random", "roulette", advantage=1.1),
        sg.Takeover(500, "generational"),
        sg.Takeover(333, "generational", 4, copies=2),
        sg.Takeover(40, "generational", "tournament:p=0.6"),
        sg.Takeover(300, "rank", "exponential-rank"),
        sg.Takeover(300, "rank:base=0.5", "roulette:scaling=sigma"),
    ]
    assert_agree(sg.simulate(takeovers, replicates=20_000, seed=1))


def test_agrees_with_the_largest_chain_of_age_patterns():
    takeover = sg.Takeover(20, "oldest-elitist", sg.Tournament(3), copies=2, start="random")
    simulated, exact = sg.simulate(takeover, replicates=400_000, seed=1), sg.model(takeover)
    assert_share(simulated.cdf(range(40, 100)), exact.cdf(range(40, 100)), 400_000)
    assert simulated.std() == pytest.approx(exact.std(), rel=0.01)


@pytest.mark.parametrize(
    "takeover",
    [
        *(sg.Takeover(24, each, "tournament:p=0.9", start="random") for each in sg.REPLACEMENTS),
        sg.Takeover(22, "conservative", "linear-rank", start="random"),
        sg.Takeover(22, "oldest-elitist", "roulette:scaling=sigma"),
        sg.Takeover(12, "rank-elitist:base=0.8", "truncation"),
        sg.Takeover(12, "generational", "boltzmann:temperature=2", advantage=2.5),
    ],
    ids=str,
)
def test_agrees_with_the_twin(takeover):
    rng = random.Random(1)
    literal = [takeover_twin.run(rng, takeover) for _ in range(300)]
    runs = sg.simulate(takeover, replicates=50_000, seed=1).runs
    signed = runs.steps * (2 * runs.taken_over - 1)
    assert stats.ks_2samp(literal, signed, method="asymp").pvalue > FIVE_SIGMA
    assert_mean(literal, signed.mean())


def oldest(step):
    return step.oldest


def fitter_of_two(step):
    first = int(step.random[0] * len(step.fitness))
    second = int(step.random[1] * len(step.fitness))
    return first if step.fitness[first] >= step.fitness[second] else second


def test_custom_rules_agree_with_the_models_of_their_built_in_twins():
    selection = sg.CustomSelection(fitter_of_two, draws=2)
    replacements = ["worst", "random-elitist", "oldest-elitist", "rank:base=0.8", "generational"]
    selections = ["tournament:size=3", "linear-rank", "truncation", "roulette"]
    shared = {"population": 7, "copies": 2, "start": "random", "advantage": 3}

    def takeovers(selection, replacement):
        return [
            *sg.grid(sg.Takeover, selection=selection, replacement=replacements, **shared),
            *sg.grid(sg.Takeover, selection=selections, replacement=replacement, **shared),
        ]

    custom = takeovers(selection, sg.CustomReplacement(oldest))
    assert_agree(sg.simulate(custom, replicates=3000, seed=1), takeovers(2, "oldest"))
    with pytest.raises(ValueError, match=r"custom rule .*fitter_of_two.* has no model"):
        sg.model(custom[0])


def test_a_compiled_rule_repeats_the_plain_one():
    numba = pytest.importorskip("numba")
    plain, compiled = (
        sg.simulate(sg.Takeover(30, sg.CustomReplacement(fn)), replicates=200, seed=1).runs
        for fn in (oldest, numba.njit(oldest))
    )
    assert plain[["taken_over", "steps"]].equals(compiled[["taken_over", "steps"]])


def test_a_rule_sees_genomes_of_one_bit():
    seen = []

    def spy(step):
        seen.append((step.genomes.tolist(), step.fitness.tolist(), step.oldest, step.child.shape))
        return step.oldest

    sg.simulate(sg.Takeover(3, sg.CustomReplacement(spy), advantage=5), replicates=1)
    assert ([[False], [False], [True]], [1, 1, 5], 0, (1,)) in seen


def test_a_rule_that_never_ends_leaves_its_runs_unfinished(tmp_path):
    takeover = sg.Takeover(5, sg.CustomReplacement(lambda step: -1, name="never"))
    for results in sg.simulate(takeover, replicates=3, out=tmp_path), sg.load(tmp_path):
        assert results.runs.steps.tolist() == [5000] * 3
        assert (results.unfinished, results.probability, results.missing) == (3, 0, 0)
        assert set(results.growth().share) == {0.2}
        assert "3 runs had not ended" in str(results)
    assert results.plot().lines


@pytest.mark.parametrize("replacement", ["oldest", "generational"])
def test_unfinished_runs_are_neither_lost_nor_averaged(replacement):
    whole, capped = (
        sg.simulate(sg.Takeover(20, replacement, max_steps=cap), replicates=1000, seed=1)
        for cap in (None, 130)
    )
    assert capped.runs.unfinished.equals(whole.runs.steps > 130)
    assert capped.cdf(130) == whole.cdf(130) == capped.probability < whole.probability
    (row,) = capped.summary().itertuples()
    assert row.unfinished == capped.unfinished > 0
    assert row.probability_low < whole.probability < row.probability_high
    assert np.isnan([capped.mean(), capped.std(), row.mean_given_takeover, row.mean_high]).all()
    assert capped.growth().equals(whole.growth().query("step < 130"))


def test_labels_name_what_differs_and_select_picks_by_it():
    takeovers = sg.grid(
        sg.Takeover,
        population=9,
        replacement=["random", "generational"],
        selection="roulette",
        advantage=[1.5, 3],
    )
    results = sg.simulate(takeovers, replicates=50, seed=1)
    assert results.labels[::3] == ["random, advantage=1.5", "generational, advantage=3.0"]
    assert results.select(replacement="generational").labels == ["advantage=1.5", "advantage=3.0"]
    one = results.select(replacement=sg.ReplaceRandom(), advantage=3)
    assert (one.takeovers, one.mean()) == ([takeovers[1]], results[takeovers[1]].mean())
    assert len(one.select(taken_over=True).runs) == round(50 * one.probability)
    with pytest.raises(ValueError, match="did you mean 'generational'"):
        results.select(replacement="generationl")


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
