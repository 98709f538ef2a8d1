"""Asynchronous evaluation on the simulated clock. The literal twin checks its distribution."""

import math

import pytest
import ssga_fast as sg
from digests import columns_of, digest
from helpers import assert_mean

SCHEMES = [
    *({"replacement": name} for name in [*sg.ALL_REPLACEMENTS, "worst:ties=random"]),
    *({"selection": name, "replacement": "conservative"} for name in sg.SELECTIONS),
    {"unique": True, "mutation": "flip-exactly", "crossover": "uniform"},
    {"second_chance": "second-chance", "mutation": "heavy-tailed"},
]


@pytest.mark.parametrize("replicates", [1, 66])
@pytest.mark.parametrize(
    "problem", [sg.OneMax(20), sg.NK(130, 3), sg.Noisy(sg.Trap(64), 1, 0.2)], ids=str
)
def test_one_worker_gives_the_bits_of_the_plain_algorithm(problem, replicates):
    def bits(clock):
        schemes = SCHEMES
        if isinstance(problem, sg.Noisy):
            schemes = [scheme for scheme in SCHEMES if scheme.get("selection") != "roulette"]
        algorithms = [sg.SteadyState(9, asynchronous=clock, **scheme) for scheme in schemes]
        options = {"evaluations": 400, "replicates": replicates, "improvements": True}
        return digest(columns_of(sg.run(algorithms, problem, seed=1, **options), True))

    assert bits(sg.Asynchronous(1, spread=2, slowdown=50)) == bits(None)


def times(clock, children, **options):
    algorithm = sg.SteadyState(10, asynchronous=clock, **options)
    options = {"evaluations": 10 + children, "replicates": 10_000, "seed": 1}
    return sg.run(algorithm, sg.OneMax(4), **options).runs.time


@pytest.mark.parametrize(("workers", "children"), [(1, 7), (4, 8), (4, 9), (32, 5), (32, 70)])
def test_equal_evaluations_end_in_rounds(workers, children):
    assert set(times(sg.Asynchronous(workers, spread=0), children)) == {-(-children // workers)}


def test_slowdown_goes_by_the_share_of_ones():
    clones = {"initial": ["0111"] * 10, "mutation": None}
    found = times(sg.Asynchronous(2, spread=0, slowdown=16), 10, **clones)
    assert found.tolist() == pytest.approx([5 * 16**0.75] * len(found))


@pytest.mark.parametrize("spread", [0.3, 1])
def test_one_workers_time_is_a_sum_of_log_normals(spread):
    found = times(sg.Asynchronous(1, spread), 30)
    mean, variance = math.exp(spread**2 / 2), math.exp(2 * spread**2) - math.exp(spread**2)
    assert_mean(found, 30 * mean)
    assert_mean((found - 30 * mean) ** 2, 30 * variance)


def test_the_first_child_ends_at_the_least_of_the_workers_times():
    # The least of two standard normal draws has the mean -1 / sqrt(pi).
    assert_mean(times(sg.Asynchronous(2), 1).map(math.log), -1 / math.sqrt(math.pi))
