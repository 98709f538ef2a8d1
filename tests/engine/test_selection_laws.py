"""How often each selection picks each member, against its formula."""

import zlib
from collections import deque

import numpy as np
import pytest
import ssga_fast as sg
from helpers import FIVE_SIGMA, assert_frequencies
from literal import chances
from scipy import stats
from spy import evaluated_genomes

INF = np.inf
BY_RANK = [
    sg.Tournament(3),
    sg.Tournament(2, p=0.7),
    sg.LinearRank(),
    sg.LinearRank(2),
    sg.ExponentialRank(0.7),
    sg.ExponentialRank(1),
    sg.Truncation(0.35),
    sg.Truncation(0.01),
]
BY_WEIGHT = [*sg.grid(sg.Roulette, scaling=["none", "window", "sigma"]), sg.Boltzmann(2)]
POPULATIONS = {
    "distinct": [3, 0.5, 9, 4, 7.25, 1, 8, 6],
    "tied": [2, 5, 5, 0, 2, 7, 5, 0, 2, 5],
    "equal": [3] * 5,
    "zeros": [0, -INF, 0, 0],
    "an outlier": [0, *range(50, 60)],
    "infeasible": [-INF, 4, 1, -INF, 6, 4],
    "all infeasible": [-INF] * 3,
    "far from zero": [1e12 + gain for gain in (0, 1, 2, 5, 5)],
    "negative": [-2000, -2003, -2001, -2001],
    "infinite": [INF, 1, -INF, INF, 2],
}


def is_allowed(selection, name, minimize=False):
    if selection == sg.Roulette() and (minimize or name == "negative"):
        return False
    return selection in BY_RANK or name != "infinite"


def parents(make, selection, fitness, count, minimize=False, replicate=0, **options):
    """The slots that one step picks from a known population. Children copy their parents."""
    size = len(fitness)
    algorithm = make(size, selection, None, None, initial=np.eye(size), offspring=count, **options)
    scores = np.array(fitness, float) * (-1 if minimize else 1)
    genomes, _ = evaluated_genomes(
        algorithm,
        size,
        lambda batch: scores[batch.argmax(axis=1)],
        minimize=minimize,
        replicate=replicate,
        evaluations=size + count,
    )
    return genomes[size:].argmax(axis=1)


@pytest.mark.parametrize("selection", BY_RANK + BY_WEIGHT, ids=str)
@pytest.mark.parametrize("minimize", [False, True], ids=["maximised", "minimised"])
@pytest.mark.parametrize("make", [sg.SteadyState, sg.Generational])
def test_frequencies_follow_the_formula(make, minimize, selection):
    for name, fitness in POPULATIONS.items():
        if is_allowed(selection, name, minimize):
            picked = parents(make, selection, fitness, 20_000, minimize)
            assert_frequencies(picked, chances(selection, fitness))
        else:
            cause = "window" if selection == sg.Roulette() and name != "infinite" else "inf|window"
            with pytest.raises(ValueError, match=cause):
                parents(make, selection, fitness, 20, minimize)


@pytest.mark.parametrize("selection", BY_RANK[2:] + BY_WEIGHT, ids=str)
def test_under_conservative_the_oldest_competes_with_the_pick(selection):
    fitness = POPULATIONS["tied"]
    shares = np.array(chances(selection, fitness))
    picked = np.array(
        [
            parents(sg.SteadyState, selection, fitness, 10, replicate=i, replacement="conservative")
            for i in range(40)
        ]
    )
    # The j-th child has the j-th oldest, who wins unless the pick is strictly fitter.
    expected = np.where(np.less.outer(fitness, fitness), shares, 0)
    expected += np.diag(1 - expected.sum(axis=1))
    assert_frequencies((10 * np.arange(10) + picked).ravel(), expected.ravel() / 10)


@pytest.mark.parametrize("selection", BY_RANK + BY_WEIGHT, ids=str)
def test_universal_sampling_gives_each_member_its_share_to_within_one(selection):
    for index, (name, fitness) in enumerate(POPULATIONS.items()):
        if is_allowed(selection, name):
            count = 1000 if index % 2 else 14
            picked = parents(
                sg.Generational, selection, fitness, count, replicate=index, sampling="universal"
            )
            counts = np.bincount(picked, minlength=len(fitness))
            assert (abs(counts - count * np.array(chances(selection, fitness))) < 1 - 1e-9).all()


def test_universal_sampling_shuffles_the_parents():
    picked = parents(sg.Generational, 1, [1] * 6, 36_000, sampling="universal")
    assert_frequencies(6 * picked[::2] + picked[1::2], np.full(36, 1 / 36))


@pytest.mark.parametrize("selection", BY_RANK[2:] + BY_WEIGHT, ids=str)
def test_frequencies_follow_a_population_that_changes(selection):
    """One flip in a long genome shows each child's parent, and gives it a fresh fitness."""
    steps, size, n, levels = 2500, 9, 2000, [-INF, 0, 1, 1, 2.5, 4, 4, 7, 30]

    def score(packed):
        return levels[zlib.crc32(packed) % len(levels)]

    algorithm = sg.SteadyState(size, selection, None, sg.FlipExactly(1), "oldest")
    genomes, _ = evaluated_genomes(
        algorithm, n, lambda batch: list(map(score, np.packbits(batch, axis=1))), evaluations=steps
    )
    born = [(int.from_bytes(row), score(row)) for row in np.packbits(genomes, axis=1)]
    members, rng, quantiles = deque(born[:size], size), np.random.default_rng(1), []
    for child in born[size:]:
        ranked = sorted(members, key=lambda member: member[1])
        near = [at for at, member in enumerate(ranked) if (member[0] ^ child[0]).bit_count() == 1]
        if len(near) == 1:
            shares = chances(selection, [fitness for _, fitness in ranked])
            assert shares[near[0]] > 0
            quantiles.append(sum(shares[: near[0]]) + rng.random() * shares[near[0]])
        members.append(child)
    assert len(quantiles) > 0.95 * steps
    assert stats.kstest(quantiles, "uniform").pvalue > FIVE_SIGMA
