"""Mutation and the first population, against their distributions."""

import numpy as np
import pytest
import ssga_fast as sg
from helpers import OUTCOMES, assert_frequencies
from scipy import stats
from spy import evaluated_genomes, flat

ENGINES = [sg.SteadyState, sg.Generational]


def flips(make, mutation, n, count=30_000):
    """The children of a population of zeros."""
    algorithm = make(2, 1, None, mutation, initial=np.zeros((2, n)), offspring=count)
    return evaluated_genomes(algorithm, n, flat, evaluations=2 + count)[0][2:]


@pytest.mark.parametrize("make", ENGINES)
@pytest.mark.parametrize(("n", "beta"), [(1, 1.5), (3, 1.5), (9, 3), (131, 1.5)])
def test_heavy_tailed_mutation_mixes_binomials(make, n, beta):
    strengths = np.arange(1, max(1, n // 2) + 1)
    weights = strengths ** -float(beta)
    binomials = stats.binom.pmf(np.arange(n + 1)[:, None], n, strengths / n)
    children = flips(make, sg.HeavyTailed(beta), n)
    assert_frequencies(children.sum(axis=1), binomials @ weights / weights.sum())
    assert_frequencies(children.nonzero()[1], np.full(n, 1 / n))


@pytest.mark.parametrize("make", ENGINES)
@pytest.mark.parametrize(("n", "bits"), [(1, 1), (70, 1), (70, 3), (70, 60), (70, 70)])
def test_flip_exactly_flips_that_many_bits_anywhere(make, n, bits):
    children = flips(make, sg.FlipExactly(bits), n, 5000)
    assert set(children.sum(axis=1)) == {bits}
    assert_frequencies(children.nonzero()[1], np.full(n, 1 / n))


def test_flip_exactly_takes_every_set_of_bits_alike():
    sets = flips(sg.SteadyState, sg.FlipExactly(3), 6) @ 2 ** np.arange(6)
    assert_frequencies(sets, [(code.bit_count() == 3) / 20 for code in range(64)])


@pytest.mark.parametrize("make", ENGINES)
@pytest.mark.parametrize("n", [30, 200])
def test_a_rate_of_c_over_n_gives_the_bits_of_that_number(make, n):
    scaled, plain = (
        sg.run(make(20, mutation=rate), sg.OneMax(n), generations=9, replicates=9, seed=1).runs
        for rate in ("2.5/n", 2.5 / n)
    )
    assert scaled[[*OUTCOMES, "mutation_rate"]].equals(plain[[*OUTCOMES, "mutation_rate"]])
    assert set(scaled.mutation) == {"bit-flip:rate=2.5/n"}


@pytest.mark.parametrize("make", ENGINES)
@pytest.mark.parametrize("density", [0, 0.003, 0.3, 0.9, 1])
def test_density_is_the_chance_of_a_one_at_the_start(make, density):
    genomes, _ = evaluated_genomes(make(9000, density=density), 70, flat, generations=0)
    assert_frequencies(genomes.sum(axis=1), stats.binom.pmf(range(71), 70, density))
    if density:
        assert_frequencies(genomes.nonzero()[1], np.full(70, 1 / 70))
