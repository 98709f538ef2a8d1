"""Who leads a race, and who is clearly beaten."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import significance
from ssga_fast.analysis.comparison import Comparison
from ssga_fast.analysis.contests import contests_of
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.statistics import LEVEL, Floats
from ssga_fast.records import Record


class Field:
    """The algorithms still in a race. `records` has one for each of them on each problem."""

    def __init__(self, records: Sequence[Record], metric: str | None) -> None:
        self._metric, self._contests = metric, contests_of(records)
        by_metric = Comparison(self._contests, metric, break_ties=False)
        with_ties_broken = Comparison(self._contests, metric)
        #: The algorithms' indices, the best first.
        self.order: list[int] = np.lexsort(
            (with_ties_broken.mean_ranks, by_metric.mean_ranks)
        ).tolist()

    def beaten(self, looks: int) -> NDArray[np.bool_]:
        """Those shown to be worse than the leader, by a test that is made `looks` times.

        Any of its rivals may lead the true best by luck, at any look, so the level is shared out
        over all of those chances.
        """
        return self._against_leader() <= LEVEL / (looks * max(len(self.order) - 1, 1))

    def _against_leader(self) -> Floats:
        """For each algorithm, the uncorrected p that it is as good as the leader."""
        # Only the metric itself can beat anyone. What breaks a tie, or stands in for a target that
        # no run has reached yet, says too little of what further runs will show.
        standings = [
            Standings(
                c.samples.values(),
                self._metric or c.first.description.default_metric,
                break_ties=False,
            )
            for c in self._contests
        ]
        if len(standings) == 1:
            return np.where(standings[0].ranks > 1, standings[0].p_value, 1.0)
        # Problems have scales of their own, so each replicate gives ranks, as in F-Race.
        ranks = np.mean([_ranks_by_replicate(each) for each in standings], axis=0)
        behind = (ranks - ranks[:, self.order[:1]]).T
        return np.where(behind.sum(axis=1) > 0, significance.sign_flip(behind), 1.0)


def _ranks_by_replicate(standings: Standings) -> Floats:
    metric = standings.metric
    gains = [sample.better(metric) * sample.values(metric) for sample in standings.samples]
    return significance.mean_ranks(-np.array(gains, float).T)
