"""Paired tests on plain arrays. Each is two-sided, and a row of an array is one test."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ssga_fast.analysis.statistics import LEVEL, Floats

#: A flag for each row, or one for all.
Rows = NDArray[np.bool_] | bool

#: Up to this many untied pairs, the signed-rank test is exact.
EXACT_PAIRS = 100
#: Up to this many, the permutation test tries every way to give signs.
ENUMERATED_PAIRS = 13
#: Up to this many, it counts those ways for differences that are rounded to a grid.
COUNTED_PAIRS = 256
#: The steps of that grid, up to the largest difference. Most small whole numbers divide it.
_GRID_STEPS = 240
#: An approximate p is checked only between these two. Outside them its error changes no verdict.
NEGLIGIBLE, _CLEARLY_CHANCE = 1e-9, 0.2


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
        tails[row] = _subset_sum_cdf(pattern.tobytes().lstrip(b"\0"))[int(2 * lesser[row])]
    p_values = np.minimum(1.0, 2 * tails)
    for row in np.flatnonzero(_is_doubtful(p_values) & (untied > EXACT_PAIRS)):
        # Where one tied rank outweighs all the others, the sum moves in steps of that rank, and
        # the normal curve is too hopeful.
        distinct, counts = np.unique(ranks[row], return_counts=True)
        variances = counts * np.square(distinct)
        if 2 * variances.max() > variances.sum():
            p_values[row] = sign_flip(np.sign(shifts[[row]]) * ranks[row])[0]
    return p_values, np.sign(balance)


def _is_doubtful(approximate: Floats) -> NDArray[np.bool_]:
    return (approximate > NEGLIGIBLE) & (approximate < _CLEARLY_CHANCE)


@lru_cache(maxsize=256)
def _subset_sum_cdf(terms: bytes) -> Floats:
    """The lower half of the distribution of a sum that takes each term with probability 1/2."""
    # Two arrays take turns, since NumPy copies what overlaps. Zeros stand for negative sums.
    zero = max(terms, default=0)
    ways, following = np.zeros((2, zero + sum(terms) // 2 + 1))
    ways[zero] = 1
    for term in terms:
        np.add(ways[zero:], ways[zero - term : -term], following[zero:])
        ways, following = following, ways
    return np.asarray(ways[zero:].cumsum() / 2.0 ** len(terms))


def sign_flip(shifts: Floats, precise: Rows = True) -> Floats:
    """For each row of paired differences, the p of Fisher's permutation test of their mean.

    It is the chance that random signs give a sum as far from zero. The paired t-test approximates
    that, but errs too often where most differences are alike in size, so that the sum moves in
    steps. So wherever the t-test's p could matter, the chance is counted. For too many pairs to
    count, the t-test's continuity correction is widened to such a step, which errs on the safe
    side. So it is for the rows that need not be `precise`, since counting is ten times as slow.
    """
    count, untied = shifts.shape[1], np.count_nonzero(shifts, axis=1)
    # Scaled, so that no square overflows.
    shifts = shifts / np.where(untied, np.abs(shifts).max(axis=1), 1)[:, None]
    sizes, total = np.abs(shifts), np.abs(shifts.sum(axis=1))
    squares = np.square(shifts)
    variance = np.maximum(squares.sum(axis=1), 1)

    def t_test(correction: Floats) -> Floats:
        # This is t^2 / (t^2 + count - 1), which has a beta distribution.
        explained = np.maximum(total - correction, 0) ** 2 / (count * variance)
        return np.asarray(special.betainc((count - 1) / 2, 0.5, 1 - explained))

    p_values = t_test(sizes.min(axis=1, where=sizes > 0, initial=1.0))
    is_doubtful = _is_doubtful(p_values) & (untied > ENUMERATED_PAIRS)
    typical_size = (sizes * squares).sum(axis=1) / variance
    p_values[is_doubtful] = t_test(typical_size)[is_doubtful]
    for row in np.flatnonzero(is_doubtful & precise & (untied <= COUNTED_PAIRS)):
        p_values[row] = _counted_on_grid(shifts[row][sizes[row] > 0])
    for row in np.flatnonzero(untied <= ENUMERATED_PAIRS):
        sums = _signs(int(untied[row])) @ sizes[row][sizes[row] > 0]
        p_values[row] = np.count_nonzero(np.abs(sums) >= total[row] - 1e-12) / len(sums)
    # Nothing is rarer than that all signs agree.
    return p_values.clip(np.minimum(1.0, 2.0 ** (1 - untied)), 1.0)


def _counted_on_grid(shifts: Floats) -> float:
    """The permutation test of differences from -1 to 1, after rounding them to a grid.

    The grid does not depend on the signs, so the test holds its level exactly.
    """
    sizes = np.abs(shifts)
    multiples = sizes / max(sizes.min(), 1 / _GRID_STEPS)
    # Multiples of the least difference, such as whole numbers, are on a grid of their own.
    is_on_grid = np.abs(multiples - np.rint(multiples)).max() < 1e-9
    steps = np.rint(multiples if is_on_grid else sizes * _GRID_STEPS).astype(np.uint8)
    lesser = min(steps[shifts > 0].sum(), steps[shifts < 0].sum())
    return 2 * float(_subset_sum_cdf(np.sort(steps).tobytes().lstrip(b"\0"))[lesser])


@cache
def _signs(count: int) -> Floats:
    """Every way to give signs to this many values, one a row."""
    return 1.0 - 2.0 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)


def equal_ratios(
    totals: tuple[Floats, Floats], counts: tuple[Floats, Floats], precise: Rows
) -> Floats:
    """The p that two paired samples have the same sum of `totals` over sum of `counts`.

    Expected evaluations are such a ratio, and so is a mean, whose counts are all 1.
    """
    if counts[0].min() == counts[1].min() == 1:
        return sign_flip(totals[0] - totals[1], precise)
    sums = [count.sum(axis=1, keepdims=True) for count in counts]
    both = sums[0] + sums[1]
    shared = (totals[0] + totals[1]).sum(axis=1, keepdims=True) / np.where(both, both, math.inf)
    first, second = (total - shared * count for total, count in zip(totals, counts, strict=True))
    # The first test holds its level where the samples are alike, however rare the counts. The
    # second is the delta method, which holds it where only their ratios are alike.
    alike = sign_flip(first - second, precise)
    delta = sign_flip(first * sums[1] - second * sums[0], precise)
    return np.where(alike > delta, alike, delta)


def holm(p_values: Floats, family: int | None = None) -> Floats:
    """Holm's step-down correction. Tests of the `family` that were not made count as p = 1."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    remaining = (family or len(order)) - np.arange(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * remaining)
    return np.minimum(adjusted, 1)


def fewest_pairs(tests: int) -> int:
    """The untied pairs without which no test in a family this large can be significant."""
    return math.ceil(math.log2(2 * tests / LEVEL))
