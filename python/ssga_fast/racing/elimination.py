"""Who leads a race, and who is clearly beaten."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import significance
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.statistics import LEVEL, Floats
from ssga_fast.records import Record


class Field:
    """The algorithms still in a race. `records` has a row for each, with each problem's record."""

    def __init__(self, records: Sequence[Iterable[Record]], metric: str | None) -> None:
        self._metric = metric
        self._by_problem = [
            [Sample([record], pooled=False) for record in column]
            for column in zip(*records, strict=True)
        ]
        #: The algorithms' indices, the best first.
        self.order: list[int] = np.lexsort(
            (self._mean_ranks(break_ties=True), self._mean_ranks(break_ties=False))
        ).tolist()

    def beaten(self, looks: int) -> NDArray[np.bool_]:
        """Those shown to be worse than the leader, by a test that is made `looks` times.

        Any of its rivals may lead the true best by luck, at any look, so the level is shared out
        over all of those chances.
        """
        return self._against_leader() <= LEVEL / (looks * max(len(self.order) - 1, 1))

    def _mean_ranks(self, break_ties: bool) -> Floats:
        ranks = [Standings(each, self._metric, break_ties).ranks for each in self._by_problem]
        return np.asarray(significance.mean_ranks(np.array(ranks)).mean(axis=0))

    def _against_leader(self) -> Floats:
        # Only the metric itself can beat anyone. What breaks a tie, or stands in for a target that
        # no run has reached yet, says too little of what further runs will show.
        standings = [
            Standings(each, self._metric or each[0].description.default_metric, break_ties=False)
            for each in self._by_problem
        ]
        if len(standings) == 1:
            return np.where(standings[0].ranks > 1, standings[0].p_value, 1.0)
        # Problems have scales of their own, so each replicate gives ranks, as in F-Race.
        ranks = np.mean([_ranks_by_replicate(each) for each in standings], axis=0)
        behind = (ranks - ranks[:, self.order[:1]]).T
        return np.where(behind.sum(axis=1) > 0, significance.sign_flip(behind), 1.0)


def _ranks_by_replicate(standings: Standings) -> Floats:
    metric = standings.metric
    gains = [
        sample.solved if metric == "success_rate" else sample.better(metric) * sample.values(metric)
        for sample in standings.samples
    ]
    return significance.mean_ranks(-np.array(gains, float).T)
