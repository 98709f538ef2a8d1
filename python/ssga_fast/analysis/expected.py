"""The expected evaluations to a target, restarts included, and their 95% interval.

They are all the evaluations spent over the successes. That equals the mean time of a success, plus
the mean time of a failure for each failure that a success costs:

    expected = success time + failure time * odds of failure

Each of the three has an interval of its own. They are combined by Zou and Donner's method of
variance estimates recovery, which keeps their skew, and so holds with few successes.

Where every run succeeded, the interval is that of their mean time. A failure that was not seen
would cost the whole budget, which may be any number, so the success rate's interval tells of those.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ssga_fast.analysis import statistics
from ssga_fast.analysis.statistics import LEVEL, Estimate


def of_runs(spent: NDArray[Any], solved: NDArray[np.bool_], budget: int) -> Estimate:
    """The estimate from independent runs, each of which could spend `budget`."""
    successes, failures = spent[solved], spent[~solved]
    value = ratio(spent, solved)
    if len(spent) < 2:
        return Estimate(value)
    if len(failures) == 0:
        return _time(successes, math.inf)
    odds = _odds(len(failures), len(successes))
    if len(successes) == 0:
        return Estimate(value, statistics.mean(failures) * odds.low, math.inf)
    # A lone failure most often spent the whole budget, as every other would.
    failure = _time(failures if len(failures) > 1 else failures.repeat(2), budget)
    wasted = Estimate(*np.exp(_sum(Estimate(*np.log(failure)), Estimate(*np.log(odds)))))
    _, low, high = _sum(_time(successes, budget), wasted)
    return Estimate(value, low, high)


def of_instances(spent: NDArray[Any], solved: NDArray[Any], within: Estimate) -> Estimate:
    """The estimate from each instance's means. `within` is that from all their runs.

    The instances are left out one at a time (the jackknife), on a log scale.
    """
    value, count = ratio(spent, solved), len(spent)
    if count < 2:
        return Estimate(value)
    if value == math.inf:
        return Estimate(value, statistics.mean(spent) * _odds(count, 0).low, math.inf)
    if np.count_nonzero(solved) == 1:
        return Estimate(
            value, min(within.low, statistics.mean(spent) * _odds(count, 1).low), math.inf
        )
    others = np.log((spent.sum() - spent) / (solved.sum() - solved))
    factor = math.exp(statistics.t_factor(count) * math.sqrt((count - 1) * others.var()))
    return Estimate(value, min(value / factor, within.low), max(value * factor, within.high))


def ratio(spent: NDArray[Any], solved: NDArray[Any]) -> float:
    """The expected evaluations: infinite if nothing succeeded."""
    successes = float(solved.sum())
    return float(spent.sum(dtype=float)) / successes if successes else math.inf


def _time(times: NDArray[Any], budget: float) -> Estimate:
    """A mean time. Times are skewed, so Student's interval is laid out on a log scale."""
    centre, _, high = statistics.mean_interval(times)
    factor = math.exp(high / centre - 1) if len(times) > 1 else math.inf
    return Estimate(centre, max(1.0, centre / factor), min(max(budget, centre), centre * factor))


@lru_cache(maxsize=1024)
def _odds(failures: int, successes: int) -> Estimate:
    """Failures for each success, with Jeffreys' interval, or the exact one if none succeeded."""
    if successes == 0:
        return Estimate(math.inf, 1 / ((LEVEL / 2) ** (-1 / failures) - 1), math.inf)
    shares = special.betaincinv(failures + 0.5, successes + 0.5, [LEVEL / 2, 1 - LEVEL / 2])
    return Estimate(failures / successes, *(shares / (1 - shares)).tolist())


def _sum(first: Estimate, second: Estimate) -> Estimate:
    """The sum of two independent estimates."""
    total = first.value + second.value
    below = math.hypot(first.value - first.low, second.value - second.low)
    above = math.hypot(first.high - first.value, second.high - second.value)
    return Estimate(total, total - below, total + above)
