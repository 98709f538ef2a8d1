"""Every scheme, a rule of one's own, and changing and noisy problems, against the plainest step."""

import numba
import pytest
import ssga_fast as sg
from workloads import NK, steady

SCHEMES = {name: {"replacement": name} for name in sg.ALL_REPLACEMENTS if name != "oldest"}
SCHEMES |= {name: {"selection": name} for name in sg.SELECTIONS if name != "tournament"}
SCHEMES |= {
    "boltzmann": {"selection": sg.Boltzmann(2)},
    "unique": {"unique": True},
    "generation-gap": {"offspring": 10},
    "heavy-tailed": {"mutation": "heavy-tailed"},
    "flip-exactly": {"mutation": "flip-exactly"},
}


@pytest.mark.parametrize("name", SCHEMES)
def test_against_oldest(name, times_as_long):
    times_as_long(steady(replicates=64, **SCHEMES[name]), steady(replicates=64), at_most=12)


@pytest.mark.parametrize("name", ["truncation", "exponential-rank", "rank"])
def test_ranks_on_distinct_fitnesses(name, times_as_long):
    """Few members of an NK landscape tie, so the index of ranks has the most work to do."""
    oldest = steady(NK, replicates=64)
    times_as_long(steady(NK, replicates=64, **SCHEMES[name]), oldest, at_most=7)


@pytest.mark.parametrize("name", ["oldest", *SCHEMES])
def test_50000_against_500(name, times_as_long):
    scheme = SCHEMES.get(name, {})
    large = steady(population=50_000, replicates=1, generations=20, **scheme)
    times_as_long(large, steady(replicates=100, generations=20, **scheme), at_most=4, rounds=3)


@numba.njit
def oldest(step):
    return step.oldest


def test_numba_rule_against_oldest(times_as_long):
    times_as_long(steady(replacement=sg.CustomReplacement(oldest)), steady(), at_most=8)


def test_numba_rule_against_oldest_on_all_cores(in_turns, target):
    def run(replacement):
        algorithm = sg.SteadyState(500, replacement=replacement)
        return sg.run(algorithm, "trap:n=64", generations=40, replicates=512, progress=False)

    rule = sg.CustomReplacement(oldest)
    results, ours, plain = in_turns(lambda: run(rule), lambda: run("oldest"), rounds=5)
    assert results.missing == 0
    target(ours / plain, "times as long", at_most=8)


@pytest.mark.parametrize("problem", ["trap:n=64", NK], ids=["trap", "nk"])
@pytest.mark.parametrize(
    ("wrap", "limit"),
    [(lambda inner: sg.Changing(inner, 5000), 1.5), (lambda inner: sg.Noisy(inner, sd=1), 2.5)],
    ids=["changing", "noisy"],
)
def test_against_the_fixed_problem(wrap, limit, problem, times_as_long):
    times_as_long(steady(wrap(problem)), steady(problem), at_most=limit)
