"""Means, intervals and effect sizes, on plain arrays. Every interval is at 95%."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

#: The error rate of every interval and test.
LEVEL = 0.05


class Estimate(NamedTuple):
    """A value, and the ends of its 95% interval. Whatever is unknown is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@lru_cache(maxsize=1024)
def t_factor(count: int) -> float:
    """Half an interval's width, in standard errors."""
    return float(special.stdtrit(count - 1, 1 - LEVEL / 2))


def mean(values: NDArray[Any]) -> float:
    """The mean, also of infinities and of values whose sum overflows."""
    if len(values) == 0:
        return math.nan
    if values.dtype.kind == "b":
        return int(np.count_nonzero(values)) / len(values)
    # Rounding must not lift the mean of runs that all reach the optimum above it.
    if values[0] == values[-1] and (len(values) < 3 or not np.count_nonzero(values != values[0])):
        return float(values[0])
    with np.errstate(all="ignore"):
        plain = float(values.sum(dtype=float)) / len(values)
        return plain if math.isfinite(plain) else float((values / len(values)).sum())


def median(values: NDArray[Any]) -> float:
    return mean(np.sort(values)[(len(values) - 1) // 2 : len(values) // 2 + 1])


def mean_interval(values: NDArray[Any]) -> Estimate:
    """The mean, and Student's interval for it."""
    centre, count = mean(values), len(values)
    if count < 2:
        return Estimate(centre)
    half = t_factor(count) * _deviation_from(centre, values) / math.sqrt(count)
    return Estimate(centre, centre - half, centre + half)


@lru_cache(maxsize=1024)
def wilson(rate: float, count: int) -> Estimate:
    """A rate, and Wilson's interval for it."""
    pull = float(special.ndtri(1 - LEVEL / 2)) ** 2 / count
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return Estimate(rate, rate if rate == 0 else low, rate if rate == 1 else high)


def quantile_ranks(q: float, count: int) -> tuple[int, int]:
    """The ranks, from 1, of the order statistics that bound a quantile. They may lie outside."""
    low, high = (special.bdtrik(tail, count, q) for tail in (LEVEL / 2, 1 - LEVEL / 2))
    below = math.floor(low) + 1 if special.bdtr(0, count, q) <= LEVEL / 2 else 0
    return below, math.ceil(high) + 1


def median_interval(values: NDArray[Any]) -> Estimate:
    """The median, between two order statistics. Fewer than 6 values give it no interval."""
    low, high = quantile_ranks(0.5, len(values))
    ends = np.sort(values)[[low - 1, high - 1]].tolist() if low else []
    return Estimate(median(values), *ends)


def standard_deviation(values: NDArray[Any]) -> float:
    """The sample's, dividing by one less than the count. It is NaN for one value or an infinity."""
    return _deviation_from(mean(values), values)


def _deviation_from(centre: float, values: NDArray[Any]) -> float:
    with np.errstate(all="ignore"):
        squares = float(np.square(values - centre).sum())
    return math.sqrt(squares / (len(values) - 1)) if len(values) > 1 else math.nan


def quartiles(values: NDArray[Any]) -> list[float]:
    """The first and third. They are interpolated as NumPy's are, but never with an infinity."""
    method: Any = "linear" if np.isfinite(values).all() else "nearest"
    return np.quantile(values.astype(float), [0.25, 0.75], method=method).tolist()  # type: ignore[no-any-return]


def differences(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Equal values differ by zero, infinities too."""
    with np.errstate(all="ignore"):
        return np.where(first == second, 0.0, first - second)


def vargha_delaney(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The probability that a value of `first` exceeds one of `second`, a tie counting half."""
    ordered = np.sort(second)
    below, up_to = ordered.searchsorted(first, "left"), ordered.searchsorted(first, "right")
    return float((below + up_to).sum() / (2 * len(first) * len(second)))
