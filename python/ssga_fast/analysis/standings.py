"""The one place that decides a ranking's statistic, order, ties and tests.

Algorithms are ordered by a list of criteria, each of which breaks the ties of those before it.
Then each pair is tested on every criterion that counts in this ranking, and the one behind is shown
to be worse if any of those tests says so.
"""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import pairing, shared_luck, significance
from ssga_fast.analysis.criteria import Criterion, criteria_for, ranks_of
from ssga_fast.analysis.samples import FAIR_BUDGETS, Sample
from ssga_fast.analysis.statistics import LEVEL, Floats

#: Past this many algorithms only the pairs with the first are tested, and the rest count as p = 1.
ALL_PAIRS = 50


def default_metric(samples: Iterable[Sample]) -> str:
    """What ranks one problem's samples, unless the user says otherwise."""
    samples = list(samples)
    # Runs that stop at a target all end near it, so only their time tells them apart.
    timed = samples[0].description.default_metric == "evaluations" and samples[0].has_goal
    if timed and any(sample.solved.any() for sample in samples):
        return "evaluations"
    return samples[0].fitness_metric


class _Tests(NamedTuple):
    """Arrays with an entry for each tested pair."""

    #: The least p of the pair's criteria, times their number. NaN if no fair test can be made.
    p_values: Floats
    #: The replicates or instances that both have.
    shared: NDArray[np.int64]
    #: The number of criteria that the pair was tested on.
    criteria: NDArray[np.int64]


class Standings:
    """The order of the algorithms on one problem. Tests are made only when they are asked for.

    Every array has an entry for each sample, in the order given.

    Args:
        samples: One for each algorithm.
        metric: What to rank by. Where it is `None`, or the problem lacks it, `default` is used.
        break_ties: Whether other metrics break ties. A view that shows one metric should not.
        statistic: `"mean"` or `"median"`.
        default: By default, the `default_metric` of the samples.

    Attributes:
        asked: The `metric` argument.
        metric: What the samples are ranked by.
        ranks: From 1. Tied samples share the least of their ranks.
        order: The samples' indices, the best first, and among equals as given.
    """

    def __init__(
        self,
        samples: Iterable[Sample],
        metric: str | None = None,
        break_ties: bool = True,
        statistic: str = "mean",
        default: str | None = None,
    ) -> None:
        self.samples, self.asked = list(samples), metric
        if metric is None or not all(sample.has(metric) for sample in self.samples):
            metric = default or default_metric(self.samples)
        self.metric, self.statistic = metric, statistic
        self.criteria = criteria_for(metric, self.samples, break_ties, statistic)
        self.ranks = ranks_of(self.criteria)
        self.order: list[int] = np.argsort(self.ranks, kind="stable").tolist()

    @cached_property
    def deciding(self) -> list[Criterion]:
        """The criteria that put some sample above another."""
        levels = np.array([criterion.levels[self.order] for criterion in self.criteria])
        neighbours_differ = np.diff(levels) != 0
        firsts = neighbours_differ.argmax(axis=0)[neighbours_differ.any(axis=0)]
        return [self.criteria[at] for at in np.unique(firsts)]

    @cached_property
    def tested(self) -> list[Criterion]:
        """The criteria that pairs are tested on.

        Time counts even where it breaks no tie. Fitness says little once runs reach the optimum,
        so an algorithm that often fails could otherwise pass for as good as one that never does.
        """
        return [
            criterion
            for criterion in self.criteria
            if criterion in self.deciding
            or (criterion.metric == "evaluations" and criterion.levels.any())
        ] or self.criteria[:1]

    @property
    def p_value(self) -> Floats:
        """The p against the first. It is NaN for the first, and where no fair test can be made."""
        return self._against_first(self._tests.p_values)

    @cached_property
    def p_holm(self) -> Floats:
        """`p_value` with Holm's correction over all pairs, since the data chose the first."""
        corrected = self._corrected
        if self.samples[0].pooled and (corrected <= LEVEL).any():
            metrics = {criterion.metric for criterion in self.tested}
            checks = [
                shared_luck.over_replicates([(self.samples, metric)], self._pairs, self._family)
                for metric in metrics
            ]
            over_replicates = np.minimum(np.min(checks, axis=0) * len(metrics), 1)
            corrected = shared_luck.confirmed(corrected, over_replicates)
        return self._against_first(corrected)

    @property
    def contenders(self) -> NDArray[np.bool_]:
        """The first, and those that are not shown to be worse than it."""
        return ~(self.p_holm <= LEVEL)

    @property
    def is_tested(self) -> bool:
        return not np.isnan(self.p_holm).all()

    @property
    def may_be_luck(self) -> bool:
        """Whether a finding over instances was dropped, since the replicates do not confirm it."""
        return bool((self.p_holm > self._against_first(self._corrected)).any())

    @property
    def shared(self) -> Floats:
        """The replicates or instances that each has in common with the first, which has NaN."""
        return self._against_first(self._tests.shared)

    @cached_property
    def needed(self) -> Floats:
        """The fewest shared units with which each could be shown worse than the first."""
        tests = (self._family * self._tests.criteria[: len(self.samples) - 1]).tolist()
        return self._against_first(np.array([significance.fewest_pairs(each) for each in tests]))

    @property
    def _family(self) -> int:
        return math.comb(len(self.samples), 2)

    @cached_property
    def _pairs(self) -> NDArray[np.intp]:
        """A row for each pair to test, the better first. Those with the first of all come first."""
        count = self._family if len(self.samples) <= ALL_PAIRS else len(self.samples) - 1
        pairs = itertools.islice(itertools.combinations(self.order, 2), count)
        return np.array(list(pairs), np.intp).reshape(-1, 2)

    def _against_first(self, by_pair: NDArray[np.number]) -> Floats:
        by_sample = np.full(len(self.samples), math.nan)
        by_sample[self.order[1:]] = by_pair[: len(self.samples) - 1]
        return by_sample

    @cached_property
    def _corrected(self) -> Floats:
        p_values = self._tests.p_values
        corrected = significance.holm(np.nan_to_num(p_values, nan=1.0), self._family)
        return np.where(np.isnan(p_values), math.nan, corrected)

    @cached_property
    def _tests(self) -> _Tests:
        pairs = self._pairs
        ahead, behind = pairs.T
        # A pair is tested on the criteria in which it differs. A tied pair has p = 1, and goes
        # through the first criterion only to have its shared units counted.
        chosen = np.array([each.levels[ahead] != each.levels[behind] for each in self.tested])
        is_tied = ~chosen.any(axis=0)
        chosen[0] |= is_tied
        least, shared = np.ones(len(pairs)), np.zeros(len(pairs), np.int64)
        for criterion, is_chosen in zip(self.tested, chosen, strict=True):
            places = np.flatnonzero(is_chosen)
            batches = pairing.batches(self.samples, pairs[places].tolist(), criterion.observed)
            for batch, first, second in batches:
                at = places[batch]
                shared[at] = first.shape[-1]
                if first.shape[-1] > 1:
                    # Only the first's nearest rivals are worth the slower test. The pairs that
                    # do not hold the first serve only in Holm's correction.
                    precise = at < min(len(self.samples) - 1, ALL_PAIRS)
                    least[at] = np.minimum(least[at], criterion.test(first, second, precise))
        counts = chosen.sum(axis=0)
        p_values = np.where(is_tied, 1.0, np.minimum(least * counts, 1.0))
        budgets = np.array([sample.budget for sample in self.samples], float)[pairs]
        is_fair = budgets.max(axis=1) <= FAIR_BUDGETS * budgets.min(axis=1)
        p_values[(shared < 2) | ~is_fair] = math.nan
        return _Tests(p_values, shared, counts)
