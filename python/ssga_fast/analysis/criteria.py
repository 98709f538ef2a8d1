"""The statistics by which algorithms are ordered, when two of them tie, and how they are tested."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import significance, statistics
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Floats

#: Fractional values that differ by no more than this share differ by rounding alone.
ROUNDING = 1e-12


class Criterion(NamedTuple):
    """A statistic of which more is better: a sum of totals over a sum of counts."""

    name: str
    #: The metric that it is made from.
    metric: str
    #: A sample's totals and counts, as two rows with a column for each unit.
    observe: Callable[[Sample], Floats]


def title(metric: str) -> str:
    """The name of the statistic that is made from a metric."""
    names = {"evaluations": "expected evaluations", "success_rate": "success rate"}
    return names.get(metric, f"mean {metric}")


def criteria_for(metric: str, samples: Sequence[Sample], break_ties: bool) -> list[Criterion]:
    """Time decides where all reach the optimum, and fitness where none does."""
    metrics = [metric, "evaluations", "best"] if break_ties and samples[0].has_goal else [metric]
    criteria = []
    for name in dict.fromkeys(metrics):
        if name == "evaluations":
            criteria.append(Criterion(title(name), name, _time))
        elif name == "success_rate":
            criteria.append(Criterion(title(name), name, lambda sample: _each(sample.solved)))
        else:
            criteria += _means(name, samples)
    return criteria


def _time(sample: Sample) -> Floats:
    return np.array([-sample.spent, sample.solved], float)


def _each(gains: NDArray[np.generic]) -> Floats:
    return np.array([gains, np.ones(len(gains))], float)


def _means(metric: str, samples: Sequence[Sample]) -> list[Criterion]:
    gains = {sample: sample.better(metric) * sample.values(metric) for sample in samples}
    if all(np.isfinite(each).all() for each in gains.values()):
        return [Criterion(title(metric), metric, lambda sample: _each(gains[sample]))]

    # One infeasible run makes a mean infinite, so those runs are counted apart.
    def infinities(sample: Sample) -> Floats:
        return _each(np.where(np.isinf(gains[sample]), np.sign(gains[sample]), 0))

    def finite(sample: Sample) -> Floats:
        counted = np.isfinite(gains[sample])
        return np.array([np.where(counted, gains[sample], 0), counted], float)

    return [
        Criterion("the share of finite runs", metric, infinities),
        Criterion(f"their {title(metric)}", metric, finite),
    ]


def _score(totals: Floats, counts: Floats) -> float:
    """The statistic, which is the worst possible where nothing was counted."""
    if (counts == 1).all():
        return statistics.mean(totals)
    return float(totals.sum() / counts.sum()) if counts.any() else -math.inf


def levels_of(observed: Sequence[Floats]) -> NDArray[np.int64]:
    """For each sample, a number that is less for the better and equal for a tie."""
    scores = np.array([_score(*each) for each in observed])
    # Whole numbers add up exactly, and the least difference among large ones is real.
    whole = all((each == np.rint(each)).all() for each in observed)
    order = np.argsort(-scores)
    above, below = scores[order][:-1], scores[order][1:]
    tied = np.isclose(above, below, rtol=0 if whole else ROUNDING, atol=0)
    levels = np.zeros(len(scores), np.int64)
    levels[order[1:]] = np.cumsum(~tied)
    return levels


def ranks_of(levels: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranks from 1, by the first row of levels and then by the next. Ties share the least."""
    keys = np.ravel_multi_index(tuple(levels), (levels.shape[1],) * len(levels))
    return np.asarray(np.sort(keys).searchsorted(keys) + 1, np.int64)


def p_of_order(ahead: Floats, behind: Floats) -> Floats:
    """The p of each pair's order, from arrays by pair, then total or count, then unit."""
    totals, counts = (ahead[:, 0], behind[:, 0]), (ahead[:, 1], behind[:, 1])
    p_values = significance.equal_ratios(totals, counts)
    # The units that two samples share can tell another story than all their units do.
    with np.errstate(all="ignore"):
        ours, theirs = (np.divide(*side.sum(axis=2).T) for side in (ahead, behind))
    return np.where(ours < theirs, 1.0, p_values)
