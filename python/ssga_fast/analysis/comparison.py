"""The standings on every problem. Rankings, tables, ranks and races are all views of these."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ssga_fast.analysis import significance
from ssga_fast.analysis.contests import Contest, algorithms_of, records_of
from ssga_fast.analysis.metrics import check_metric
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings, default_metric
from ssga_fast.analysis.statistics import Floats


class Comparison:
    """The algorithms of some contests, ranked in each and over all.

    The arguments after `contests` are those of `Standings`.

    Attributes:
        standings: Those of each contest. All the contests on one problem use one default metric.
        algorithms: The text form of every algorithm, in the order given.
        complete: The contests that every algorithm took part in.
    """

    def __init__(
        self,
        contests: Sequence[Contest],
        metric: str | None = None,
        break_ties: bool = True,
        statistic: str = "mean",
    ) -> None:
        check_metric(metric, records_of(contests))
        by_problem: dict[str, list[Sample]] = {}
        for contest in contests:
            by_problem.setdefault(contest.problem, []).extend(contest.samples.values())
        default = {problem: default_metric(samples) for problem, samples in by_problem.items()}
        self.standings = {
            c: Standings(c.samples.values(), metric, break_ties, statistic, default[c.problem])
            for c in contests
        }
        self.algorithms = list(algorithms_of(contests))
        self.complete = [c for c in contests if len(c.samples) == len(self.algorithms)]

    def places(self, contest: Contest) -> list[int]:
        """Where each of `algorithms` stands in the arrays of a complete contest's standings."""
        place_of = {algorithm: at for at, algorithm in enumerate(contest.samples)}
        return [place_of[algorithm] for algorithm in self.algorithms]

    @cached_property
    def ranks(self) -> Floats:
        """By complete contest and then algorithm, the rank. Equals share their mean rank."""
        rows = [self.standings[contest].ranks[self.places(contest)] for contest in self.complete]
        return significance.mean_ranks(np.array(rows))

    @property
    def mean_ranks(self) -> Floats:
        """Each algorithm's mean rank over the complete contests."""
        return np.asarray(self.ranks.mean(axis=0))

    @cached_property
    def order(self) -> list[int]:
        """Indices into `algorithms`, the best mean rank first, and among equals as given."""
        return [int(at) for at in np.argsort(self.mean_ranks, kind="stable")]
