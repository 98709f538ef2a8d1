"""Tests of algorithms' ranks over problems, on plain arrays."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from ssga_fast.analysis.significance import NEGLIGIBLE
from ssga_fast.analysis.statistics import LEVEL, Floats

#: Friedman's test tries every arrangement of the ranks up to this many, and else draws this many.
ARRANGEMENTS = 50_000
#: A large table gets fewer draws, so that they shuffle no more ranks than this in all.
_MOST_SHUFFLED = 10**7


class Friedman(NamedTuple):
    """Friedman's test of whether any algorithm ranks differently from another."""

    statistic: float
    p_value: float


def friedman(ranks: Floats) -> Friedman:
    """Friedman's test, corrected for ties, of ranks with a row for each problem.

    The p is the usual one, from the chi-square distribution. On few problems that is too small too
    often, so a significant p stands only if a permutation test agrees, and else gives way to it.
    """
    algorithms = ranks.shape[1]
    centred = ranks - (algorithms + 1) / 2
    if not centred.any():
        return Friedman(0.0, 1.0)
    between, within = np.square(centred.sum(axis=0)).sum(), np.square(centred).sum()
    statistic = float((algorithms - 1) * between / within)
    if algorithms == 2:
        # For two algorithms the permutation test is the sign test.
        wins, losses = int((centred[:, 0] < 0).sum()), int((centred[:, 0] > 0).sum())
        tail = float(special.bdtr(min(wins, losses), wins + losses, 0.5))
        return Friedman(statistic, min(1.0, 2 * tail))
    p_value = float(special.chdtrc(algorithms - 1, statistic))
    if NEGLIGIBLE < p_value <= LEVEL:
        permuted = _permutation_p(centred[centred.any(axis=1)], between)
        p_value = permuted if permuted > LEVEL else p_value
    return Friedman(statistic, p_value)


def _permutation_p(centred: Floats, between: float) -> float:
    """The chance that shuffling each row makes the squares of the column sums reach `between`."""
    problems, algorithms = centred.shape
    if problems == 1:
        return 1.0
    # The order of the columns does not matter, so the first row may stay as it is.
    if (problems - 1) * math.lgamma(algorithms + 1) <= math.log(ARRANGEMENTS):
        orders, sums = np.array(list(itertools.permutations(range(algorithms)))), centred[:1]
        for row in centred[1:]:
            sums = (sums[:, None] + row[orders]).reshape(-1, algorithms)
        return float(np.mean(np.square(sums).sum(axis=1) >= between))
    draws = min(ARRANGEMENTS, max(1000, _MOST_SHUFFLED // centred.size))
    # NumPy never changes the stream of its legacy generator, so the p is the same everywhere.
    random, sums = np.random.RandomState(0), np.zeros((draws, algorithms))
    for row in centred:
        sums += row[random.random_sample(sums.shape).argsort(axis=1)]
    hits = np.count_nonzero(np.square(sums).sum(axis=1) >= between)
    # Three standard errors are added, so that the error of the draws is on the safe side.
    return min(1.0, (hits + 3 * math.sqrt(hits)) / draws)


def dunn(differences: Floats, problems: int, algorithms: int) -> Floats:
    """The p of each difference between two mean ranks, taken alone."""
    return np.asarray(2 * special.ndtr(-_standardised(differences, problems, algorithms)))


def nemenyi(differences: Floats, problems: int, algorithms: int) -> Floats:
    """The p of each difference between two mean ranks, as the largest among all pairs.

    It is the chance that the range of as many standard normal values as algorithms is that wide.
    SciPy integrates this one value at a time, which is too slow for thousands of pairs.
    """
    widths = math.sqrt(2) * _standardised(differences, problems, algorithms)
    distinct, places = np.unique(widths, return_inverse=True)
    step, tails = 0.1, np.zeros(len(distinct))
    for largest in np.arange(-8, 12, step):
        # Some value is the largest, and not all the others lie within the width below it.
        density = algorithms * math.exp(-(largest**2) / 2) / math.sqrt(2 * math.pi)
        below = special.ndtr(largest)
        near = below - special.ndtr(largest - distinct)
        tails += step * density * (below ** (algorithms - 1) - near ** (algorithms - 1))
    return np.minimum(tails[places], 1.0)


def _standardised(differences: Floats, problems: int, algorithms: int) -> Floats:
    return np.abs(differences) / math.sqrt(algorithms * (algorithms + 1) / (6 * problems))
