"""The one place that decides a ranking's statistic, order, ties and test.

Algorithms are ordered by a list of criteria, each of which breaks the ties of those before it. Two
algorithms are tested on the criterion that parts them, so a p always speaks of the order shown.
"""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check
from ssga_fast.analysis import notes, pairing, significance, streams
from ssga_fast.analysis.contests import why_unknown
from ssga_fast.analysis.criteria import (
    Criterion,
    criteria_for,
    levels_of,
    p_of_order,
    ranks_of,
    title,
)
from ssga_fast.analysis.samples import NO_MERIT, Sample, budgets_match
from ssga_fast.analysis.statistics import LEVEL, Floats
from ssga_fast.records import RANKING_METRICS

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


class Standings:
    """The order of the algorithms on one problem. Tests are made only when asked for.

    Every array has an entry for each sample, in the order given. Where the problem lacks `metric`,
    its default takes the place, and `notes` says so. A view that shows only the metric should
    not `break_ties` by others.
    """

    def __init__(
        self, samples: Iterable[Sample], metric: str | None = None, break_ties: bool = True
    ) -> None:
        self.samples = list(samples)
        self._asked = metric
        if metric is not None:
            check.choice("metric", metric, RANKING_METRICS)
        known = metric is not None and all(sample.has(metric) for sample in self.samples)
        #: What the samples are ranked by.
        self.metric = metric if metric and known else default_metric(self.samples)
        self._criteria = criteria_for(self.metric, self.samples, break_ties)
        self._observed = [[c.observe(sample) for sample in self.samples] for c in self._criteria]
        self._levels = np.array([levels_of(observed) for observed in self._observed])
        #: From 1. Tied samples share the least of their ranks.
        self.ranks = ranks_of(self._levels)
        #: The samples' indices, the best first, and among equals as given.
        self.order: list[int] = np.argsort(self.ranks, kind="stable").tolist()

    @property
    def p_value(self) -> Floats:
        """The p against the first. It is NaN for the first, and where no fair test can be made."""
        return self._against_first(self._tests[0])

    @cached_property
    def p_holm(self) -> Floats:
        """The same with Holm's correction over all pairs, since the data chose the first."""
        corrected = self._corrected
        if self.samples[0].pooled and (corrected <= LEVEL).any():
            problem, pairs = (self.samples, self.metric), np.array(self._pairs)
            corrected = streams.confirmed(
                corrected, streams.over_replicates([problem], pairs, self._family)
            )
        return self._against_first(corrected)

    @property
    def contenders(self) -> NDArray[np.bool_]:
        """The first, and those that are not shown to be worse than it."""
        return ~(self.p_holm <= LEVEL)

    @property
    def is_tested(self) -> bool:
        return not np.isnan(self.p_holm).all()

    @property
    def scores(self) -> list[float]:
        """The ranked statistic, in its own sign."""
        return [sample.estimate(self.metric).value for sample in self.samples]

    @property
    def notes(self) -> list[str]:
        """What decided the order and the tests, and what weakens them."""
        texts = []
        if self._asked not in (None, self.metric):
            texts.append(f"The problem {why_unknown(str(self._asked))}.")
        if self.unsolved_note or self.metric != "best" or texts:
            texts.append(self.unsolved_note or f"Ranks are by {title(self.metric)}.")
        texts += self.order_notes
        if self.is_tested:
            names = [c.name for c in self._parted_by((self.order[0], at) for at in self.order)]
            what = " or ".join(names or [self._criteria[0].name])
            what += ", whichever decided the rank" * (len(names) > 1)
            texts.append(
                f"p is a paired permutation test of {what}, Holm-corrected over all pairs."
            )
        return texts + self.cautions + self.power_notes

    @property
    def unsolved_note(self) -> str | None:
        """Says so if time should have decided, and could not."""
        first = self.samples[0]
        timed = (self._asked or first.description.default_metric) == "evaluations"
        if not (timed and first.has_goal) or any(sample.solved.any() for sample in self.samples):
            return None
        if all(criterion.metric != "best" for criterion in self._criteria):
            return "No run reached the target."
        return f"No run reached the target, so ranks are by {title('best')}."

    @property
    def order_notes(self) -> list[str]:
        """What bears on the order, beside the statistic."""
        texts = []
        if self._criteria[0].name != title(self.metric):
            texts.append("Infinite means are ranked by their share of finite runs, then by those.")
        breakers = {c.metric: None for c in self._parted_by(itertools.pairwise(self.order))}
        if not self.unsolved_note:
            texts += [
                f"Ties in {title(self.metric)} are broken by {title(metric)}."
                for metric in breakers
                if metric != self.metric
            ]
        if self.samples[0].description.stopping.stagnation and self.metric != "evaluations":
            spent = [
                sample.each(lambda runs: runs["evaluations"]).mean() for sample in self.samples
            ]
            if max(spent) > 1.05 * min(spent):
                texts.append("Runs stop when they stagnate, so some algorithms spent more.")
        return texts

    @property
    def cautions(self) -> list[str]:
        """What could make the order mislead."""
        description, texts = self.samples[0].description, []
        if self.metric in NO_MERIT:
            texts.append(f"{self.metric} is no measure of merit: {NO_MERIT[self.metric]}.")
        elif description.every and self.metric not in ("offline", "online"):
            texts.append(f"As the problem changes, {self.metric} depends on where runs end.")
        elif description.stopping.target is not None and self.metric.startswith(("best", "final")):
            stopped = any(sample.solved.any() for sample in self.samples)
            texts += ["Runs stopped at the target, so fitness says little of them."] * stopped
        return texts + [notes.UNEQUAL_BUDGETS] * (not budgets_match(*self.samples))

    @property
    def power_notes(self) -> list[str]:
        """Says so if there is too little to test."""
        shared, unit = self._tests[1][: len(self.samples) - 1], self.samples[0].unit_name
        if len(shared) and shared.min() < 2:
            return [f"A test needs 2 or more shared {unit}s, so this order may be chance."]
        if (self.p_holm > self._against_first(self._corrected)).any():
            return [streams.NOTE]
        if self.samples[0].pooled and not self.contenders.all():
            return streams.single(self.samples)
        return notes.too_few(int(shared.max()), self._family, unit) if self.is_tested else []

    def _parted_by(self, pairs: Iterable[tuple[int, int]]) -> list[Criterion]:
        used = {self._parting(*pair) for pair in pairs}
        return [criterion for at, criterion in enumerate(self._criteria) if at in used]

    @property
    def _family(self) -> int:
        return math.comb(len(self.samples), 2)

    @cached_property
    def _level_rows(self) -> list[list[int]]:
        return self._levels.T.tolist()  # type: ignore[no-any-return]

    def _parting(self, one: int, other: int) -> int | None:
        """The first criterion on which two samples differ."""
        levels = zip(self._level_rows[one], self._level_rows[other], strict=True)
        return next((at for at, (ours, theirs) in enumerate(levels) if ours != theirs), None)

    def _against_first(self, by_pair: Floats) -> Floats:
        by_sample = np.full(len(self.samples), math.nan)
        by_sample[self.order[1:]] = by_pair[: len(self.samples) - 1]
        return by_sample

    @cached_property
    def _corrected(self) -> Floats:
        p_values = self._tests[0]
        corrected = significance.holm(np.nan_to_num(p_values, nan=1.0), self._family)
        return np.where(np.isnan(p_values), math.nan, corrected)

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        """The pairs to test, the better of each first. Those with the first of all come first."""
        count = self._family if len(self.samples) <= ALL_PAIRS else len(self.samples) - 1
        return list(itertools.islice(itertools.combinations(self.order, 2), count))

    @cached_property
    def _tests(self) -> tuple[Floats, NDArray[np.int64]]:
        """Each tested pair's p and count of shared units."""
        pairs, count = self._pairs, len(self._pairs)
        partings = np.array([self._parting(*pair) or 0 for pair in pairs], int)
        p_values, shared = np.full(count, math.nan), np.zeros(count, np.int64)
        for criterion, observed in enumerate(self._observed):
            places = np.flatnonzero(partings == criterion)
            parted = [pairs[place] for place in places]
            for batch, ahead, behind in pairing.batches(self.samples, parted, observed):
                shared[places[batch]] = ahead.shape[-1]
                if ahead.shape[-1] > 1:
                    p_values[places[batch]] = p_of_order(ahead, behind)
        for place, (one, other) in enumerate(pairs):
            if not budgets_match(self.samples[one], self.samples[other]):
                p_values[place] = math.nan
            elif self.ranks[one] == self.ranks[other] and shared[place] > 1:
                p_values[place] = 1.0
        return p_values, shared
