"""With no selection and no variation, lifetimes, offspring and founders have closed forms."""

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_frequencies, assert_mean

N = 10
STEPS = 40_000


def neutral(replacement, steps=STEPS, replicate=0):
    algorithm = sg.SteadyState(
        N, selection=1, replacement=replacement, crossover=None, mutation=None
    )
    return sg.genealogy(algorithm, sg.OneMax(4), evaluations=N + steps, seed=1, replicate=replicate)


def test_under_oldest_every_life_is_n_steps():
    run = neutral("oldest", steps=500)
    assert set((run.table.died - run.table.born).dropna()) == {N}
    assert run.summary().lifetime == N


def test_under_random_a_life_is_geometric_with_mean_n():
    # Of the last children only the short-lived have left, so they are not counted.
    children = neutral("random").table[N : STEPS - 1000]
    lifetimes = (children.died - children.born).to_numpy(int)
    assert_mean(lifetimes, N)
    assert_frequencies(lifetimes - 1, (1 - 1 / N) ** np.arange(1000) / N)


@pytest.mark.parametrize(("replacement", "factor"), [("oldest", 1), ("random", 2)])
def test_the_variance_of_offspring(replacement, factor):
    runs = [neutral(replacement, replicate=replicate) for replicate in range(20)]
    assert_mean([run.summary().offspring_variance for run in runs], factor * (1 - 1 / N))


def test_under_random_one_founder_is_left_after_n_times_n_less_1_steps():
    def steps_to_one_founder(replicate):
        run = neutral("random", steps=1000, replicate=replicate)
        table, founder = run.table, list(range(N))
        for parent in table.parent[N:].tolist():
            founder.append(founder[parent])
        assert run.summary().founders == 1
        return table.died[np.array(founder) != founder[-1]].max() - N

    assert_mean([steps_to_one_founder(replicate) for replicate in range(500)], N * (N - 1))
