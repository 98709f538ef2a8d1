"""What `Results.ranks` returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from ssga_fast.analysis import notes
from ssga_fast.analysis.across_problems import AcrossProblems
from ssga_fast.analysis.rank_tests import Friedman
from ssga_fast.documents import Cell, Document, Grid, numbers
from ssga_fast.results.exportable import Exportable


class Ranks(Exportable):
    """How algorithms compare across problems. `Results.ranks` makes one.

    Print it, or show it in a notebook. With `by=`, `table` and `pairs` have every value of those
    columns, and the other attributes are those of each of the `parts`.

    Examples:
        >>> import ssga_fast as sg
        >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["worst", "random"])
        >>> problems = sg.grid(sg.OneMax, n=range(50, 130, 10))
        >>> ranks = sg.run(algorithms, problems, evaluations=400, replicates=9, seed=1).ranks()
        >>> ranks.table.mean_rank.tolist(), ranks.groups
        ([1.0, 2.0], [['worst'], ['random']])
    """

    def __init__(
        self,
        parts: Sequence[AcrossProblems],
        caveats: Sequence[str],
        labels: Mapping[Any, str] | None,
        escape: bool,
        is_part: bool = False,
    ) -> None:
        super().__init__(labels, escape)
        self._parts, self._caveats, self._labels, self._escape = parts, caveats, labels, escape
        self._is_part = is_part

    @property
    def parts(self) -> list["Ranks"]:
        """The ranks for each value of the `by` columns, which its `within` gives."""
        return [
            Ranks([part], self._caveats, self._labels, self._escape, is_part=True)
            for part in self._parts
        ]

    @property
    def within(self) -> dict[str, Any]:
        """The `by` columns, and their values in one of the `parts`."""
        return self._only.within

    @property
    def test(self) -> str:
        """The test that tells pairs apart: `"wilcoxon"` or `"nemenyi"`."""
        return self._only.test

    @property
    def table(self) -> pd.DataFrame:
        """By algorithm, the best first: `mean_rank`, `wins`, `ties`, `losses` and `groups`."""
        return self._stacked(lambda part: part.table)

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair: the problems won, tied and lost, the test's p, and the `better`."""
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
        each = [note for part in self._parts for note in notes.of_ranks(part)]
        each.append("Wins, ties and losses count every rival on every problem.")
        return list(dict.fromkeys([*self._caveats, *each, *map(notes.groups_key, self._parts)]))

    def document(self) -> Document:
        warnings = [note for part in self._parts for note in notes.rank_warnings(part)]
        return Document(
            body=[block for part in self._parts for block in (notes.verdict(part), grid_of(part))],
            notes=self.notes,
            warnings=list(dict.fromkeys([*self._caveats, *warnings])),
        )

    @property
    def _only(self) -> AcrossProblems:
        if len(self._parts) > 1:
            raise ValueError(f"by= made {len(self._parts)} comparisons; take one from ranks.parts")
        return self._parts[0]

    def _stacked(self, table_of: Callable[[AcrossProblems], pd.DataFrame]) -> pd.DataFrame:
        """The tables of all the parts, one under another, behind the `by` columns."""
        if self._is_part:
            return table_of(self._only).copy()
        tables = [table_of(part).assign(**part.within) for part in self._parts]
        table, within = pd.concat(tables, ignore_index=True), list(self._parts[0].within)
        return table[[*within, *table.columns.drop(within)]]


def grid_of(across: AcrossProblems) -> Grid:
    """The table of mean ranks, as people read it."""
    table = across.table
    shown: dict[str, Any] = {"algorithm": table.label}
    shown["mean rank"] = [Cell(f"{rank:.2f}") for rank in table.mean_rank]
    shown |= {name: table[name] for name in ("wins", "ties", "losses", "groups")}
    if across.baseline is not None:
        shown["p against baseline"] = [Cell(numbers.p_value(p)) for p in table.p_holm]
    return Grid(shown, across.heading)
