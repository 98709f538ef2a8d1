"""Significance tests on plain arrays. Each is two-sided, and a row of an array is one test."""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ssga_fast.analysis.statistics import LEVEL, Floats

#: Up to this many untied pairs, the signed-rank test is exact.
EXACT_PAIRS = 100
#: Up to this many, the permutation test is.
ENUMERATED_PAIRS = 13


class Friedman(NamedTuple):
    """Friedman's test of whether any algorithm ranks differently from another."""

    statistic: float
    p_value: float


def mean_ranks(rows: NDArray[Any]) -> Floats:
    """Each value's rank in its row, from 1 for the least. Equal values share their mean rank."""
    # SciPy has this too, in a module that takes a second to import.
    import pandas as pd

    return pd.DataFrame(rows).rank(axis="columns").to_numpy(float)


def signed_rank(shifts: Floats) -> tuple[Floats, Floats]:
    """Wilcoxon's p for each row of paired differences, and the sign of its shift.

    Tied pairs drop out. Equal differences share their mean rank, and the null distribution is
    that of those very ranks, so ties do not raise the error rate.
    """
    untied = np.count_nonzero(shifts, axis=1)
    # Zeros take the lowest ranks, so the others move down by their count.
    ranks = mean_ranks(np.abs(shifts)) - (shifts.shape[1] - untied)[:, None]
    ranks[shifts == 0] = 0
    total, balance = ranks.sum(axis=1), (ranks * np.sign(shifts)).sum(axis=1)
    lesser = (total - np.abs(balance)) / 2
    with np.errstate(divide="ignore"):
        deviation = np.sqrt(np.square(ranks).sum(axis=1)) / 2
        tails = special.ndtr((lesser + 0.5 - total / 2) / deviation)
    exact = np.flatnonzero(untied <= EXACT_PAIRS)
    # Doubled, mean ranks are whole numbers.
    patterns = np.sort(2 * ranks[exact], axis=1)[:, -EXACT_PAIRS:].astype(np.uint8)
    for row, pattern in zip(exact, patterns, strict=True):
        tails[row] = _rank_sum_cdf(pattern.tobytes().lstrip(b"\0"))[int(2 * lesser[row])]
    return np.minimum(1.0, 2 * tails), np.sign(balance)


@lru_cache(maxsize=256)
def _rank_sum_cdf(ranks: bytes) -> Floats:
    """The lower half of the distribution of a sum that takes each rank with probability 1/2."""
    # Two arrays take turns, since NumPy copies what overlaps. Zeros stand for negative sums.
    zero = max(ranks, default=0)
    ways, following = np.zeros((2, zero + sum(ranks) // 2 + 1))
    ways[zero] = 1
    for rank in ranks:
        np.add(ways[zero:], ways[zero - rank : -rank], following[zero:])
        ways, following = following, ways
    return np.asarray(ways[zero:].cumsum() / 2.0 ** len(ranks))


def sign_flip(shifts: Floats) -> Floats:
    """For each row of paired differences, the p of Fisher's permutation test of their mean.

    It is the chance that random signs give a sum as far from zero. That is counted for few untied
    pairs. For more it is the paired t-test's p, with a continuity correction.
    """
    count, untied = shifts.shape[1], np.count_nonzero(shifts, axis=1)
    # Scaled, so that no square overflows.
    shifts = shifts / np.where(untied, np.abs(shifts).max(axis=1), 1)[:, None]
    sizes, total = np.abs(shifts), np.abs(shifts.sum(axis=1))
    corrected = np.maximum(total - sizes.min(axis=1, where=sizes > 0, initial=1.0), 0)
    # This is t^2 / (t^2 + count - 1), which has a beta distribution.
    explained = corrected**2 / (count * np.maximum(np.square(shifts).sum(axis=1), 1))
    p_values: Floats = special.betainc((count - 1) / 2, 0.5, 1 - explained)
    for row in np.flatnonzero(untied <= ENUMERATED_PAIRS):
        sums = _signs(int(untied[row])) @ sizes[row][sizes[row] > 0]
        p_values[row] = np.count_nonzero(np.abs(sums) >= total[row] - 1e-12) / len(sums)
    # Nothing is rarer than that all signs agree.
    return p_values.clip(np.minimum(1.0, 2.0 ** (1 - untied)), 1.0)


@cache
def _signs(count: int) -> Floats:
    """Every way to give signs to this many values, one a row."""
    return 1.0 - 2.0 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)


def equal_ratios(totals: tuple[Floats, Floats], counts: tuple[Floats, Floats]) -> Floats:
    """The p that two paired samples have the same sum of `totals` over sum of `counts`.

    Expected evaluations are such a ratio, and so is a mean, whose counts are all 1.
    """
    if counts[0].min() == counts[1].min() == 1:
        return sign_flip(totals[0] - totals[1])
    sums = [count.sum(axis=1, keepdims=True) for count in counts]
    both = sums[0] + sums[1]
    shared = (totals[0] + totals[1]).sum(axis=1, keepdims=True) / np.where(both, both, math.inf)
    first, second = (total - shared * count for total, count in zip(totals, counts, strict=True))
    # The first test holds its level where the samples are alike, however rare the counts. The
    # second is the delta method, which holds it where only their ratios are alike.
    alike, delta = sign_flip(first - second), sign_flip(first * sums[1] - second * sums[0])
    return np.where(alike > delta, alike, delta)


def friedman(ranks: Floats) -> Friedman:
    """Friedman's test, corrected for ties, of ranks with a row for each problem."""
    algorithms = ranks.shape[1]
    centred = ranks - (algorithms + 1) / 2
    if not centred.any():
        return Friedman(0.0, 1.0)
    between, within = np.square(centred.sum(axis=0)).sum(), np.square(centred).sum()
    statistic = float((algorithms - 1) * between / within)
    if algorithms == 2:
        # For two it is the sign test, whose chi-square form errs too often on few problems.
        wins, losses = int((centred[:, 0] < 0).sum()), int((centred[:, 0] > 0).sum())
        tail = float(special.bdtr(min(wins, losses), wins + losses, 0.5))
        return Friedman(statistic, min(1.0, 2 * tail))
    return Friedman(statistic, float(special.chdtrc(algorithms - 1, statistic)))


def holm(p_values: Floats, family: int | None = None) -> Floats:
    """Holm's step-down correction. Tests of the `family` that were not made count as p = 1."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    remaining = (family or len(order)) - np.arange(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * remaining)
    return np.minimum(adjusted, 1)


def fewest_pairs(tests: int) -> int:
    """The pairs that a paired test needs before it can stand out from a family this large."""
    return math.ceil(math.log2(2 * tests / LEVEL))
