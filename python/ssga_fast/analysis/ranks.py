"""What `Results.ranks` returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from ssga_fast import collector
from ssga_fast.analysis import display
from ssga_fast.analysis.across import AcrossProblems
from ssga_fast.analysis.contests import Columns, by_within, contests_of, with_metric
from ssga_fast.analysis.significance import Friedman
from ssga_fast.analysis.text import printable
from ssga_fast.records import Record

_KEY = (
    "Wins, ties and losses count every rival on every problem. Algorithms that share a group are "
    "not told apart by Wilcoxon's test over the problems, Holm-corrected over all pairs."
)


class Ranks:
    """How algorithms compare across problems. `Results.ranks` makes one.

    Print it, or show it in a notebook. With `by=`, `table` and `pairs` have every value of those
    columns, and the other attributes are those of each of the `parts`.

    Attributes:
        parts: One comparison for each value of the `by` columns, which its `within` gives.

    Examples:
        >>> import ssga_fast as sg
        >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["worst", "random"])
        >>> problems = sg.grid(sg.OneMax, n=range(50, 130, 10))
        >>> ranks = sg.run(algorithms, problems, evaluations=400, replicates=9, seed=1).ranks()
        >>> ranks.table.mean_rank.tolist(), ranks.groups
        ([1.0, 2.0], [['worst'], ['random']])
    """

    @collector.paused()
    def __init__(
        self,
        records: Sequence[Record],
        metric: str | None = None,
        over: str | None = None,
        by: Columns = None,
        caveats: Sequence[str] = (),
        labels: Mapping[Any, str] | None = None,
    ) -> None:
        contests, left_out = with_metric(contests_of(records, over, by), metric)
        self.parts = [AcrossProblems(group, metric, labels) for group in by_within(contests)]
        self._caveats = [*caveats, *left_out]

    @property
    def table(self) -> pd.DataFrame:
        """By algorithm, the best first: `mean_rank`, `wins`, `ties`, `losses` and `groups`."""
        return self._stacked(lambda part: part.table)

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair: the problems won, tied and lost, Wilcoxon's p, and the `better`."""
        return self._stacked(lambda part: part.pairs)

    @property
    def friedman(self) -> Friedman:
        """The `statistic` and `p_value` of Friedman's test that any algorithms differ in rank."""
        return self._only.friedman

    @property
    def p_value(self) -> float:
        """The p that no algorithms differ: Friedman's, unless the replicates do not confirm it.

        Problems share a replicate's random numbers, so its luck can look like a lead on many.
        """
        return self._only.p_value

    @property
    def groups(self) -> list[list[str]]:
        """Lists of the labels of neighbours in rank that are not told apart, the best first."""
        return self._only.groups

    @property
    def by_problem(self) -> pd.DataFrame:
        """The ranks, with a row for each problem. Tied algorithms share their mean rank."""
        return self._only.by_problem

    @property
    def scores(self) -> pd.DataFrame:
        """The means or expected evaluations that were ranked, with a row for each problem."""
        return self._only.scores

    @property
    def notes(self) -> list[str]:
        """What was ranked, and what a reader must know of it."""
        each = (note for part in self.parts for note in part.notes)
        return list(dict.fromkeys([*self._caveats, *each, _KEY]))

    def __repr__(self) -> str:
        sections = [
            f"{printable(_opening(part))}\n{display.to_text(part.shown, 1)}" for part in self.parts
        ]
        return "\n\n".join([*sections, "\n".join(map(printable, self.notes))])

    def _repr_html_(self) -> str:
        sections = (
            display.paragraphs([_opening(p)]) + display.to_html(p.shown) for p in self.parts
        )
        return "".join(sections) + display.paragraphs(self.notes)

    @property
    def _only(self) -> AcrossProblems:
        if len(self.parts) > 1:
            raise ValueError(f"by= made {len(self.parts)} comparisons; take one from ranks.parts")
        return self.parts[0]

    def _stacked(self, table_of: Callable[[AcrossProblems], pd.DataFrame]) -> pd.DataFrame:
        tables = [table_of(part).assign(**part.within) for part in self.parts]
        table, within = pd.concat(tables, ignore_index=True), list(self.parts[0].within)
        return table[[*within, *table.columns.drop(within)]]


def _opening(part: AcrossProblems) -> str:
    return f"{part.heading}: {part.verdict}" if part.heading else part.verdict
