"""The statistics by which algorithms are ordered, when two of them tie, and how they are tested."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import significance, statistics
from ssga_fast.analysis.metrics import is_measure, title
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Floats

#: Fractional values that differ by no more than this share differ by rounding alone.
ROUNDING = 1e-12


class Criterion:
    """A statistic of which more is better: a sum of totals over a sum of counts.

    A mean has a count of 1 for each unit. Expected evaluations count the successes.

    Attributes:
        name: What a note calls it.
        metric: The metric that it is made from.
        observed: For each sample, its totals and counts, as two rows with a column for each unit.
        levels: For each sample, a number from 0 that is less for the better, and equal for a tie.
    """

    test_name = "paired permutation test"

    def __init__(self, name: str, metric: str, observed: Sequence[Sequence[Any]]) -> None:
        self.name, self.metric = name, metric
        self.observed = [np.array(rows, float) for rows in observed]
        scores = np.array([self.score(*rows) for rows in self.observed])
        # Whole numbers add up exactly, and the least difference among large ones is real.
        is_whole = all((rows == np.rint(rows)).all() for rows in self.observed)
        order = np.argsort(-scores)
        above, below = scores[order][:-1], scores[order][1:]
        is_tied = np.isclose(above, below, rtol=0 if is_whole else ROUNDING, atol=0)
        self.levels = np.zeros(len(scores), np.int64)
        self.levels[order[1:]] = np.cumsum(~is_tied)

    def score(self, totals: Floats, counts: Floats) -> float:
        """The statistic, which is the worst possible where nothing was counted."""
        if (counts == 1).all():
            return statistics.mean(totals)
        return float(totals.sum() / counts.sum()) if counts.any() else -math.inf

    def test(self, ahead: Floats, behind: Floats, precise: significance.Rows) -> Floats:
        """For each pair, the two-sided p of its difference, or 1 if `behind` is the better.

        Both arrays go by pair, then total or count, then shared unit. A pair that need not be
        `precise` may get a quicker test, which errs on the safe side.
        """
        totals, counts = (ahead[:, 0], behind[:, 0]), (ahead[:, 1], behind[:, 1])
        with np.errstate(all="ignore"):
            ours, theirs = (np.divide(*side.sum(axis=2).T) for side in (ahead, behind))
        is_behind = (ours < theirs) | (np.isnan(ours) & ~counts[0].any(axis=1))
        return np.where(is_behind, 1.0, significance.equal_ratios(totals, counts, precise))


class Median(Criterion):
    """The median of the totals, with Wilcoxon's test."""

    test_name = "Wilcoxon signed-rank test"

    def score(self, totals: Floats, counts: Floats) -> float:
        return statistics.median(totals)

    def test(self, ahead: Floats, behind: Floats, precise: significance.Rows) -> Floats:
        p_values, lead = significance.signed_rank(statistics.differences(ahead[:, 0], behind[:, 0]))
        return np.where(lead < 0, 1.0, p_values)


def criteria_for(
    metric: str, samples: Sequence[Sample], break_ties: bool, statistic: str
) -> list[Criterion]:
    """The metric's own criteria, and then those that break its ties.

    Time breaks them where all reach the optimum, and fitness where none does.
    """
    if statistic == "median":
        return [Median(title(metric, statistic), metric, _counted(_gains(metric, samples)))]
    metrics = [metric]
    if break_ties and samples[0].has_goal and not is_measure(metric):
        metrics += ["evaluations", "best"]
    return [each for name in dict.fromkeys(metrics) for each in _means(name, samples)]


def _means(metric: str, samples: Sequence[Sample]) -> list[Criterion]:
    if metric == "evaluations":
        return [Criterion(title(metric), metric, [(-s.spent, s.solved) for s in samples])]
    gains = _gains(metric, samples)
    if all(np.isfinite(each).all() for each in gains):
        return [Criterion(title(metric), metric, _counted(gains))]
    # One infeasible run makes a mean infinite, so those runs are counted apart.
    infinities = [np.where(np.isinf(each), np.sign(each), 0) for each in gains]
    finite = [(np.where(np.isfinite(each), each, 0), np.isfinite(each)) for each in gains]
    return [
        Criterion("the share of finite runs", metric, _counted(infinities)),
        Criterion(f"their {title(metric)}", metric, finite),
    ]


def _gains(metric: str, samples: Sequence[Sample]) -> list[NDArray[Any]]:
    """Each sample's values, in the sign in which more is better."""
    return [sample.better(metric) * sample.values(metric) for sample in samples]


def _counted(totals: Sequence[NDArray[Any]]) -> list[tuple[NDArray[Any], Floats]]:
    return [(each, np.ones(len(each))) for each in totals]


def ranks_of(criteria: Sequence[Criterion]) -> NDArray[np.int64]:
    """The ranks from 1, by the first criterion and then by the next. Ties share the least."""
    levels = tuple(criterion.levels for criterion in criteria)
    keys = np.ravel_multi_index(levels, (len(levels[0]),) * len(levels))
    return np.asarray(np.sort(keys).searchsorted(keys) + 1, np.int64)
