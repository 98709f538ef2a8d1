"""Islands are a layer above an unchanged algorithm. The literal twin checks their migration."""

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from digests import columns_of, digest
from spy import evaluated_genomes, flat

SIZE = 8


def older_parent(step):
    step.state[0] += 1
    first, second = step.parents
    is_first = (step.births[first] < step.births[second]) == (step.state[0] % 3 > 0)
    return first if is_first else second


ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=SIZE, replacement=["worst", "conservative", "crowding"]),
    sg.SteadyState(SIZE, "truncation", "uniform", "heavy-tailed", offspring=4, unique=True),
    sg.SteadyState(SIZE, replacement="random", second_chance="second-chance", density=0.3),
    sg.SteadyState(SIZE, replacement=sg.CustomReplacement(older_parent, state=1)),
    sg.Generational(SIZE, immigrants="immigrants"),
    sg.Generational(SIZE, "linear-rank", sampling="universal", offspring=11),
]
PROBLEMS = [sg.Trap(64), sg.NK(100, 3, instance="per-replicate"), sg.Noisy(sg.OneMax(30), 1, 0.3)]


def first_island(population):
    """A checksum of the first island's genomes and fitness."""
    genomes = population.genomes[:SIZE]
    weights = np.sqrt(np.arange(genomes.size)).reshape(genomes.shape)
    return (genomes * weights).sum() + population.fitness[:SIZE].sum()


@pytest.mark.parametrize("problem", PROBLEMS, ids=str)
def test_without_migration_island_0_is_the_plain_replicate(problem):
    options = {"generations": 6, "replicates": 3, "seed": 1, "measures": [first_island]}
    apart = [sg.Islands(algorithm, sg.Ring(3), every=1000) for algorithm in ALGORITHMS]
    ours, plain = (sg.run(algorithms, problem, **options) for algorithms in (apart, ALGORITHMS))
    pd.testing.assert_series_equal(
        ours.runs.final_first_island, plain.runs.final_first_island, check_exact=True
    )


@pytest.mark.parametrize("problem", PROBLEMS, ids=str)
def test_a_lone_island_gives_the_bits_of_its_algorithm(problem):
    options = {"generations": 9, "replicates": 5, "seed": 1, "improvements": True}
    lone = [sg.Islands(algorithm, sg.Complete(1), every=1) for algorithm in ALGORITHMS]
    ours, plain = (sg.run(algorithms, problem, **options) for algorithms in (lone, ALGORITHMS))
    assert digest(columns_of(ours, True)) == digest(columns_of(plain, True))


def test_no_two_islands_or_replicates_share_a_stream():
    islands = sg.Islands(sg.SteadyState(1, crossover=None, mutation=sg.BitFlip(0.5)), sg.Ring(20))
    genomes = [
        evaluated_genomes(islands, 100, flat, replicate=replicate, generations=1)[0]
        for replicate in range(20)
    ]
    firsts, children = np.swapaxes(np.reshape(genomes, (20, 2, 20, 100)), 0, 1)
    for drawn in firsts, firsts ^ children:
        assert len(np.unique(drawn.reshape(-1, 100), axis=0)) == 400


@pytest.mark.parametrize(
    ("algorithm", "spent"), [(sg.SteadyState(10), 90), (sg.Generational(10, elites=3), 114)]
)
def test_a_generation_that_would_pass_the_budget_is_not_begun(algorithm, spent):
    islands = sg.Islands(algorithm, sg.Ring(3), every=1)
    genomes, results = evaluated_genomes(islands, 10, flat, evaluations=119)
    assert len(genomes) == results.runs.evaluations[0] == spent
