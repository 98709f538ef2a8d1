"""How algorithms compare across problems.

The method is Demsar's (2006): mean ranks and Friedman's test. As Benavoli, Corani and Mangili
(2016) advise, pairs are told apart by Wilcoxon's test, on which no third algorithm has a bearing.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ssga_fast import limits
from ssga_fast.analysis import display, notes, pairing, significance, statistics, streams
from ssga_fast.analysis.contests import Contest, algorithms_of, describe, few
from ssga_fast.analysis.criteria import title
from ssga_fast.analysis.samples import named
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.statistics import LEVEL, Floats
from ssga_fast.labels import plural


class AcrossProblems:
    """The algorithms of some contests, compared over the problems that all of them were run on."""

    def __init__(
        self, contests: Sequence[Contest], metric: str | None, labels: Mapping[Any, str] | None
    ) -> None:
        self.algorithms = list(algorithms_of(contests))
        self._contests = [c for c in contests if len(c.samples) == len(self.algorithms)]
        self._left_out = [c.problem for c in contests if len(c.samples) < len(self.algorithms)]
        if not self._contests:
            raise ValueError("no problem was run by every algorithm; first select those to rank")
        limits.refuse_above(limits.PAIRS, math.comb(len(self.algorithms), 2), "pairs of algorithms")
        #: The `by` columns and their values, and the same as text.
        self.within = contests[0].within
        self.heading = describe(self.within)
        names = display.names_of(labels)
        short = named({name: self._contests[0].samples[name] for name in self.algorithms})
        self.labels = [
            names.get(algorithm) or display.renamed(label, names)
            for algorithm, label in zip(self.algorithms, short, strict=True)
        ]
        self._standings = [
            Standings(map(contest.samples.__getitem__, self.algorithms), metric, break_ties=False)
            for contest in self._contests
        ]
        # These arrays have a row for each problem, and a column for each algorithm.
        self._ranks = significance.mean_ranks(np.array([s.ranks for s in self._standings]))
        self._scores = np.array([standings.scores for standings in self._standings])
        self._mean_ranks = self._ranks.mean(axis=0)
        self._order = np.argsort(self._mean_ranks, kind="stable")
        self.friedman = significance.friedman(self._ranks)

    @cached_property
    def p_value(self) -> float:
        """Friedman's p, unless what it finds could be the luck of the replicates."""
        if self.friedman.p_value > LEVEL:
            return self.friedman.p_value
        least = self._over_replicates.min(keepdims=True)
        return float(streams.confirmed(np.array([self.friedman.p_value]), least)[0])

    @property
    def by_problem(self) -> pd.DataFrame:
        return self._matrix(self._ranks)

    @property
    def scores(self) -> pd.DataFrame:
        return self._matrix(self._scores)

    @cached_property
    def table(self) -> pd.DataFrame:
        problems, algorithms = self._ranks.shape
        least = np.array([standings.ranks for standings in self._standings])
        losses = (least - 1).sum(axis=0)
        ties = (2 * (self._ranks - least)).sum(axis=0).astype(np.int64)
        # An algorithm's groups are consecutive, so the first and the last name them all.
        starts, stops = np.array(self._spans).T
        places = np.argsort(self._order)
        groups = zip(
            stops.searchsorted(places, "right") + 1,
            starts.searchsorted(places, "right"),
            strict=True,
        )
        columns = {
            "label": self.labels,
            "algorithm": self.algorithms,
            "mean_rank": self._mean_ranks,
            "wins": problems * (algorithms - 1) - ties - losses,
            "ties": ties,
            "losses": losses,
            "groups": [f"{a}" if a == b else f"{a} to {b}" for a, b in groups],
        }
        return pd.DataFrame(columns).iloc[self._order].reset_index(drop=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        first, second = self._pairs
        labels, tests = np.array(self.labels, object), self._tests
        better = np.where(tests["shift"] > 0, labels[first], labels[second])
        columns = {name: tests[name] for name in ("wins", "ties", "losses", "p_value")}
        return pd.DataFrame(
            {"label": labels[first], "against": labels[second], **columns}
            | {"p_holm": self._p_holm, "better": np.where(self._differ, better, "neither")}
        )

    @property
    def groups(self) -> list[list[str]]:
        return [[self.labels[at] for at in self._order[slice(*span)]] for span in self._spans]

    @property
    def shown(self) -> pd.DataFrame:
        """`table` as people read it."""
        table = self.table.drop(columns="algorithm")
        table["mean_rank"] = [f"{rank:.2f}" for rank in table.mean_rank]
        return table.rename(columns={"label": "algorithm", "mean_rank": "mean rank"})

    @property
    def verdict(self) -> str:
        p, problems = self.friedman.p_value, plural(len(self._contests), "problem")
        found = "the ranks differ" if self.p_value <= LEVEL else "the ranks are not shown to differ"
        test = f"Friedman's p {'= ' * (p >= 0.001)}{display.p_value(p)}"
        if self.p_value > p:
            test += f", but p = {display.p_value(self.p_value)} over replicates"
        return f"Over {problems}, {found} ({test})."

    @property
    def _problems_needed(self) -> int:
        pairs = math.comb(len(self.algorithms), 2)
        return significance.fewest_pairs(pairs) if pairs else 0

    @property
    def has_enough_problems(self) -> bool:
        """Whether a pair could be told apart, even if one of them won on every problem."""
        return len(self._contests) >= self._problems_needed

    @property
    def notes(self) -> list[str]:
        texts = []
        if self._left_out:
            texts.append(f"Left out, as not every algorithm ran there: {few(self._left_out)}.")
        each = {
            contest: [*contest.notes, _basis(standings), *standings.cautions]
            for contest, standings in zip(self._contests, self._standings, strict=True)
        }
        if not self.has_enough_problems:
            needed = self._problems_needed
            texts.append(f"No pair can be told apart: that takes {needed} problems or more.")
        if self.p_value > self.friedman.p_value or (self._p_holm > self._tests["p_holm"]).any():
            texts.append(streams.NOTE)
        if self.p_value <= LEVEL:
            texts += streams.single(s for each in self._standings for s in each.samples)
        return texts + notes.gathered(each)

    def _matrix(self, values: Floats) -> pd.DataFrame:
        problems = pd.Index([contest.problem for contest in self._contests], name="problem")
        return pd.DataFrame(values, problems, self.labels)

    @cached_property
    def _pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Every two algorithms, the one with the better mean rank first."""
        first, second = np.triu_indices(len(self.algorithms), 1)
        return self._order[first], self._order[second]

    @cached_property
    def _tests(self) -> dict[str, NDArray[Any]]:
        """By pair, its wins, ties and losses, and Wilcoxon's test of its scores over problems."""
        first, second = self._pairs
        ranks, scores = self._ranks.T.copy(), self._scores.T.copy()
        counts, tests = np.zeros((3, len(first)), np.int64), np.zeros((2, len(first)))
        size = max(1, pairing.BATCH // len(self._contests))
        for batch in (slice(start, start + size) for start in range(0, len(first), size)):
            lead = np.sign(ranks[second[batch]] - ranks[first[batch]])
            counts[:, batch] = [(lead == outcome).sum(axis=1) for outcome in (1, 0, -1)]
            sizes = np.abs(statistics.differences(scores[first[batch]], scores[second[batch]]))
            # Two infinite means can still be ranked, by their finite runs.
            sizes[(sizes == 0) | np.isnan(sizes)] = math.inf
            tests[:, batch] = significance.signed_rank(lead * np.where(lead == 0, 0, sizes))
        names = "wins", "ties", "losses", "p_value", "shift", "p_holm"
        return dict(zip(names, [*counts, *tests, significance.holm(tests[0])], strict=True))

    @cached_property
    def _over_replicates(self) -> Floats:
        problems = ((standings.samples, standings.metric) for standings in self._standings)
        return streams.over_replicates(problems, np.transpose(self._pairs))

    @cached_property
    def _p_holm(self) -> Floats:
        p_holm = self._tests["p_holm"]
        significant = (p_holm <= LEVEL).any()
        return streams.confirmed(p_holm, self._over_replicates) if significant else p_holm

    @property
    def _differ(self) -> NDArray[np.bool_]:
        """By pair. No two are told apart unless Friedman's test finds that some differ."""
        return (self._p_holm <= LEVEL) & (self.p_value <= LEVEL)

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        """The longest stretches of the order in which none is shown better than a later one."""
        count = len(self.algorithms)
        apart = np.zeros((count, count), bool)
        apart[np.triu_indices(count, 1)] = self._differ & (self._tests["shift"] > 0)
        first_apart = np.where(apart.any(axis=1), apart.argmax(axis=1), count)
        stops = np.minimum.accumulate(first_apart[::-1])[::-1].tolist()
        return [(at, stop) for at, stop in enumerate(stops) if at == 0 or stop > stops[at - 1]]


def _basis(standings: Standings) -> str:
    return standings.unsolved_note or f"Ranks are by {title(standings.metric)}."
