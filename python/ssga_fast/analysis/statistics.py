"""Intervals, tests and effect sizes, on plain arrays. Every interval is at 95%."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

LEVEL = 0.05
#: Up to this many untied pairs, the signed-rank test is exact.
EXACT_PAIRS = 100


def t_factor(count: int) -> float:
    """Half an interval's width, in standard errors."""
    return float(special.stdtrit(count - 1, 1 - LEVEL / 2))


def mean(values: NDArray[Any]) -> float:
    """The mean, also of infinities and of values whose sum overflows."""
    if len(values) == 0:
        return math.nan
    with np.errstate(all="ignore"):
        plain = values.mean()
        return float(plain if np.isfinite(plain) else (values / len(values)).sum())


def median(values: NDArray[Any]) -> float:
    return mean(np.sort(values)[(len(values) - 1) // 2 : len(values) // 2 + 1])


def mean_interval(values: NDArray[Any]) -> tuple[float, float, float]:
    """The mean, and Student's interval for it."""
    centre, count = mean(values), len(values)
    if count < 2:
        return centre, math.nan, math.nan
    with np.errstate(all="ignore"):
        half = t_factor(count) * float(values.std(ddof=1)) / math.sqrt(count)
    return centre, centre - half, centre + half


def wilson(rate: float, count: int) -> tuple[float, float, float]:
    """A rate, and Wilson's interval for it."""
    pull = float(special.ndtri(1 - LEVEL / 2)) ** 2 / count
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return rate, rate if rate == 0 else low, rate if rate == 1 else high


def quantile_ranks(q: float, count: int) -> tuple[int, int]:
    """The ranks, from 1, of the order statistics that bound a quantile. They may lie outside."""
    low, high = (special.bdtrik(tail, count, q) for tail in (LEVEL / 2, 1 - LEVEL / 2))
    below = math.floor(low) + 1 if special.bdtr(0, count, q) <= LEVEL / 2 else 0
    return below, math.ceil(high) + 1


def differences(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Equal values differ by zero, infinities too."""
    with np.errstate(all="ignore"):
        return np.where(first == second, 0.0, first - second)


def signed_rank(first: NDArray[Any], second: NDArray[Any]) -> tuple[float, int]:
    """Wilcoxon's two-sided p for paired samples, and the sign of the shift.

    Tied pairs drop out. Equal differences share their mean rank, and the null distribution is
    that of those very ranks, so ties do not raise the error rate.
    """
    from scipy.stats import rankdata

    shifts = differences(first, second)
    shifts = shifts[shifts != 0]
    if len(shifts) == 0:
        return 1.0, 0
    # Doubled, mean ranks are whole numbers.
    ranks = (2 * rankdata(np.abs(shifts))).astype(np.int64)
    ranks //= np.gcd.reduce(ranks)
    above, below = int(ranks[shifts > 0].sum()), int(ranks[shifts < 0].sum())
    lesser = min(above, below)
    if len(ranks) <= EXACT_PAIRS:
        chances = np.zeros(lesser + 1)
        chances[0] = 1
        for rank in ranks:
            chances[rank:] += chances[:-rank].copy()
            chances /= 2
        tail = chances.sum()
    else:
        deviation = math.sqrt(np.square(ranks, dtype=float).sum()) / 2
        tail = special.ndtr((lesser + 0.5 - (above + below) / 2) / deviation)
    return min(1.0, 2 * float(tail)), (above > below) - (above < below)


def fewest_pairs(tests: int) -> int:
    """The pairs that a signed-rank test needs before it can stand out from a family this large."""
    return math.ceil(math.log2(2 * tests / LEVEL))


def vargha_delaney(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The probability that a value of `first` exceeds one of `second`, a tie counting half."""
    ordered = np.sort(second)
    below, up_to = ordered.searchsorted(first, "left"), ordered.searchsorted(first, "right")
    return float((below + up_to).mean() / (2 * len(second)))


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
