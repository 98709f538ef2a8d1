"""How algorithms compare across problems.

The method is Demsar's (2006): mean ranks and Friedman's test, and then a test of each pair.
Benavoli, Corani and Mangili (2016) advise Wilcoxon's test for that, since no third algorithm has a
bearing on it. But it needs many problems: 13 for 16 algorithms. With fewer, Nemenyi's test is used,
which compares the mean ranks.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ssga_fast import check, limits
from ssga_fast.analysis import pairing, rank_tests, shared_luck, significance, statistics
from ssga_fast.analysis.baselines import baselines
from ssga_fast.analysis.comparison import Comparison
from ssga_fast.analysis.contests import Contest, algorithms_of, describe
from ssga_fast.analysis.samples import named
from ssga_fast.analysis.statistics import LEVEL, Floats
from ssga_fast.documents.names import names_of, renamed

TESTS = ("wilcoxon", "nemenyi")


class AcrossProblems:
    """The algorithms of some contests, compared over the problems that all of them were run on.

    The arguments after `contests` are those of `Results.ranks`, and `Ranks` describes the tables.

    Attributes:
        comparison: The standings on each problem, with no ties broken.
        algorithms: Their text forms, in the order given. `labels` has the names to show.
        within: The `by` columns, and their values here. `heading` is the same as text.
        baseline: The index of the algorithm that all others are tested against, if any.
        asked: The `test` argument.
    """

    def __init__(
        self,
        contests: Sequence[Contest],
        metric: str | None,
        test: str | None = None,
        baseline: object = None,
        labels: Mapping[Any, str] | None = None,
    ) -> None:
        self.asked = None if test is None else check.choice("test", test, TESTS)
        self.comparison = Comparison(contests, metric, break_ties=False)
        self.algorithms = self.comparison.algorithms
        if not self.comparison.complete:
            raise ValueError("no problem was run by every algorithm; first select those to rank")
        self.baseline: int | None = None
        if baseline is None:
            pairs = math.comb(len(self.algorithms), 2)
            limits.refuse_above(limits.PAIRS, pairs, "pairs of algorithms")
        else:
            self.baseline = self.algorithms.index(baselines(baseline, contests).pop())
        self.within = contests[0].within
        self.heading = describe(self.within)
        names, short = names_of(labels), named(algorithms_of(contests))
        self.labels = [
            names.get(algorithm) or renamed(label, names)
            for algorithm, label in zip(self.algorithms, short, strict=True)
        ]
        self.friedman = rank_tests.friedman(self.comparison.ranks)

    @cached_property
    def p_value(self) -> float:
        """Friedman's p, unless what it finds could be the luck of the replicates."""
        if self.friedman.p_value > LEVEL:
            return self.friedman.p_value
        least = self._over_replicates.min(keepdims=True)
        return float(shared_luck.confirmed(np.array([self.friedman.p_value]), least)[0])

    @cached_property
    def test(self) -> str:
        """The test of pairs: Wilcoxon's, unless only Nemenyi's could tell any pair apart."""
        if self.asked:
            return self.asked
        is_fallback = not self._can_succeed("wilcoxon") and self._can_succeed("nemenyi")
        return "nemenyi" if is_fallback else "wilcoxon"

    @property
    def has_enough_problems(self) -> bool:
        """Whether `test` could tell a pair apart, were one of them to win on every problem."""
        return self._can_succeed(self.test)

    @property
    def wilcoxon_needs(self) -> int:
        """The fewest problems on which a pair must differ for Wilcoxon's test to tell it apart."""
        return significance.fewest_pairs(len(self._pairs)) if len(self._pairs) else 0

    @property
    def may_be_luck(self) -> bool:
        """Whether a finding was dropped, since the replicates do not confirm it."""
        is_dropped = (self._confirmed > self._tests[1]).any()
        return bool(is_dropped or self.p_value > self.friedman.p_value)

    @property
    def by_problem(self) -> pd.DataFrame:
        return self._matrix(self.comparison.ranks)

    @property
    def scores(self) -> pd.DataFrame:
        return self._matrix(self._scores)

    @cached_property
    def table(self) -> pd.DataFrame:
        ranks, order = self.comparison.ranks, self.comparison.order
        problems, count = ranks.shape
        least = pd.DataFrame(ranks).rank(axis="columns", method="min").to_numpy(np.int64)
        losses = (least - 1).sum(axis=0)
        ties = (2 * (ranks - least)).sum(axis=0).astype(np.int64)
        columns = {
            "label": self.labels,
            "algorithm": self.algorithms,
            "mean_rank": self.comparison.mean_ranks,
            "wins": problems * (count - 1) - ties - losses,
            "ties": ties,
            "losses": losses,
        }
        table = pd.DataFrame(columns).iloc[order].reset_index(drop=True)
        # An algorithm's groups are consecutive, so the first and the last name them all.
        starts, ends = np.array(self.spans).T
        firsts = ends.searchsorted(range(count)) + 1
        lasts = starts.searchsorted(range(count), "right")
        table["groups"] = [
            f"{first} to {last}" if first < last else f"{first}" if first == last else ""
            for first, last in zip(firsts, lasts, strict=True)
        ]
        if self.baseline is not None:
            table["p_holm"] = np.insert(self._p_holm, order.index(self.baseline), math.nan)
        return table

    @cached_property
    def pairs(self) -> pd.DataFrame:
        first, second = np.array(self.labels, object)[self._pairs.T]
        p_value, _, lead = self._tests
        better = np.where(self._p_holm <= LEVEL, np.where(lead > 0, first, second), "neither")
        outcomes = dict(zip(("wins", "ties", "losses"), self._outcomes, strict=True))
        tests = {"p_value": p_value, "p_holm": self._p_holm, "better": better}
        return pd.DataFrame({"label": first, "against": second} | outcomes | tests)

    @property
    def groups(self) -> list[list[str]]:
        order = self.comparison.order
        return [[self.labels[at] for at in order[first : last + 1]] for first, last in self.spans]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """For each group, the places in the order of its first and last members.

        A group is a longest stretch of the order in which no pair is told apart. With a baseline
        only its own group means anything, since no other pairs are tested.
        """
        count, places = len(self.algorithms), np.argsort(self.comparison.order)
        apart = np.sort(places[self._pairs[self._p_holm <= LEVEL]])
        if self.baseline is not None:
            place = places[self.baseline]
            above, below = apart[apart < place], apart[apart > place]
            return [(int(above.max(initial=-1)) + 1, int(below.min(initial=count)) - 1)]
        # A stretch that starts at a place ends before anything told apart from one of its members.
        stops = np.full(count, count)
        np.minimum.at(stops, apart[:, 0], apart[:, 1])
        ends = (np.minimum.accumulate(stops[::-1])[::-1] - 1).tolist()
        return [(at, end) for at, end in enumerate(ends) if at == 0 or end > ends[at - 1]]

    def _matrix(self, values: Floats) -> pd.DataFrame:
        problems = pd.Index([each.problem for each in self.comparison.complete], name="problem")
        return pd.DataFrame(values, problems, self.labels)

    @cached_property
    def _problems(self) -> shared_luck.Problems:
        """Each problem's samples, in the order of `algorithms`, and the metric that ranks them."""
        standings = self.comparison.standings
        return [
            ([contest.samples[name] for name in self.algorithms], standings[contest].metric)
            for contest in self.comparison.complete
        ]

    @cached_property
    def _scores(self) -> Floats:
        return np.array([[s.estimate(metric).value for s in row] for row, metric in self._problems])

    @cached_property
    def _pairs(self) -> NDArray[np.intp]:
        """A row for each pair to test: the better mean rank first, or else the baseline second."""
        order = np.array(self.comparison.order)
        if self.baseline is None:
            return order[np.transpose(np.triu_indices(len(order), 1))]
        others = order[order != self.baseline]
        return np.column_stack([others, np.full_like(others, self.baseline)])

    def _leads(self, pairs: NDArray[np.intp]) -> Floats:
        """By pair and problem: 1 where the first ranks higher, -1 where the second does, or 0."""
        ranks = self.comparison.ranks.T
        return np.asarray(np.sign(ranks[pairs[:, 1]] - ranks[pairs[:, 0]]))

    @property
    def _batches(self) -> list[NDArray[np.intp]]:
        """The pairs in parts, each small enough that its numbers on all problems fit in memory."""
        size = max(1, pairing.BATCH // len(self.comparison.complete))
        return np.split(self._pairs, range(size, len(self._pairs), size))

    @cached_property
    def _outcomes(self) -> NDArray[np.int64]:
        """Three rows: the problems that the first of each pair won, tied and lost."""
        outcomes = np.array([1, 0, -1])[:, None, None]
        return np.hstack([(self._leads(pairs) == outcomes).sum(axis=2) for pairs in self._batches])

    def _can_succeed(self, test: str) -> bool:
        problems, count = self.comparison.ranks.shape
        if count == 1:
            return True
        if test == "wilcoxon":
            # That test drops the problems on which a pair ties.
            return bool(problems - self._outcomes[1].min() >= self.wilcoxon_needs)
        # At best every problem has the same order, whose ends lie count - 1 apart.
        unanimous = np.tile(np.arange(1.0, count + 1), (problems, 1))
        widest = self._test_mean_ranks(np.array([count - 1.0]))[1][0]
        return bool(max(widest, rank_tests.friedman(unanimous).p_value) <= LEVEL)

    @cached_property
    def _tests(self) -> tuple[Floats, Floats, Floats]:
        """By pair: its p, that p corrected for the other pairs, and the sign of its lead."""
        if self.test == "nemenyi":
            first, second = self.comparison.mean_ranks[self._pairs.T]
            return *self._test_mean_ranks(second - first), np.sign(second - first)
        tests = []
        for pairs in self._batches:
            first, second = self._scores.T[pairs.T]
            leads, sizes = self._leads(pairs), np.abs(statistics.differences(first, second))
            # Two infinite means can still be ranked, by their finite runs.
            sizes[(sizes == 0) | np.isnan(sizes)] = math.inf
            tests.append(significance.signed_rank(leads * np.where(leads == 0, 0, sizes)))
        p_values, signs = np.hstack(tests)
        return p_values, significance.holm(p_values), signs

    def _test_mean_ranks(self, differences: Floats) -> tuple[Floats, Floats]:
        """The p of each difference in mean rank, and that p corrected for the other pairs."""
        problems, count = self.comparison.ranks.shape
        alone = rank_tests.dunn(differences, problems, count)
        if self.baseline is None:
            return alone, rank_tests.nemenyi(differences, problems, count)
        return alone, significance.holm(alone, count - 1)

    @cached_property
    def _over_replicates(self) -> Floats:
        return shared_luck.over_replicates(self._problems, self._pairs)

    @cached_property
    def _confirmed(self) -> Floats:
        corrected = self._tests[1]
        if (corrected > LEVEL).all():
            return corrected
        return shared_luck.confirmed(corrected, self._over_replicates)

    @cached_property
    def _p_holm(self) -> Floats:
        """The p that decides a pair. None is significant unless some ranks are shown to differ."""
        return shared_luck.confirmed(self._confirmed, np.array(self.p_value))
