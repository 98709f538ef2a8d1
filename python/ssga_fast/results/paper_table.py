"""The table of `Results.table`: a statistic by two sets of columns, as a paper prints it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ssga_fast import check
from ssga_fast.analysis import frames, notes
from ssga_fast.analysis.comparison import Comparison
from ssga_fast.analysis.contests import (
    Columns,
    Contest,
    algorithms_of,
    by_within,
    column_names,
    contests_of,
    describe,
    with_metric,
)
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.analysis.metrics import is_measure, title
from ssga_fast.analysis.samples import Sample, named
from ssga_fast.analysis.standings import Standings
from ssga_fast.documents import Cell, Document, Grid, spreadsheet
from ssga_fast.documents.names import names_of, renamed
from ssga_fast.documents.numbers import DASH
from ssga_fast.documents.text import few, warn
from ssga_fast.labels import problem_labels
from ssga_fast.results.exportable import Exportable
from ssga_fast.results.table_cells import SPREADS, Entry, cell_of, decimals_for, entries_of

#: The values of the parameters that make a row, or a column.
Key = tuple[Any, ...]


class Table(Exportable):
    """A statistic for a paper. In bold are the best, and those not shown to be worse.

    `Results.table` makes one, and describes its arguments. Print it, or show it in a notebook.

    Attributes:
        notes: What the cells are, and what a reader must know of them.

    Examples:
        >>> import ssga_fast as sg
        >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["worst", "random"])
        >>> results = sg.run(algorithms, sg.OneMax(50), evaluations=400, replicates=20, seed=1)
        >>> results.table().data[["label", "bold"]].values.tolist()
        [['worst', True], ['random', False]]
    """

    def __init__(
        self,
        dataset: Dataset,
        metric: str | None,
        rows: Columns,
        columns: Columns,
        *,
        over: str | None,
        by: Columns,
        statistic: str,
        spread: str,
        digits: int | None,
        labels: Mapping[Any, str] | None,
        escape: bool,
    ) -> None:
        super().__init__(labels, escape)
        check.choice("statistic", statistic, ("mean", "median"))
        if (metric, statistic) == ("success_rate", "median"):
            raise ValueError("success_rate is a mean, and has no median")
        self._spread = check.choice("spread", spread, SPREADS)
        self._digits = None if digits is None else check.integer("digits", digits, 0, 17)
        contests, left_out = with_metric(contests_of(dataset.finished, over, by), metric)
        self._rows = column_names("rows", rows, dataset.finished)
        self._columns = column_names("columns", columns, dataset.finished)
        if not self._rows or set(self._rows) & set(self._columns):
            raise ValueError("rows must name a column of runs, and columns must name others")
        placed = self._rows + self._columns
        if over in placed:
            raise ValueError(f'over="{over}" pools what the rows or columns keep apart; give one')
        self._rows[:0] = [name for name in contests[0].within if name not in placed]
        self._names = names_of(labels)
        self._short = {
            "algorithm": _short_algorithms(contests),
            "problem": _short_problems(contests),
        }

        standings = Comparison(contests, metric, break_ties=False, statistic=statistic).standings
        self._titles = {c.problem: title(each.metric, statistic) for c, each in standings.items()}
        self._entries: dict[tuple[Key, Key], Entry] = {}
        keys, cautions = {}, {}
        for contest, each in standings.items():
            entries = list(entries_of(contest, each))
            self._place(entries)
            has_bold = any(entry.bold for entry in entries)
            keys[contest] = self._key(contest, each, has_bold) + notes.of_order(each)
            cautions[contest] = contest.notes + _cautions(each, has_bold)
        self._caveats = dataset.caveats
        self._warnings = [*self._caveats, *left_out, *notes.gathered(cautions, self._rename)]
        self.notes = self._warnings + notes.gathered(keys, self._rename) + self._problem_note()

    @property
    def data(self) -> pd.DataFrame:
        """A row for each cell, with its numbers unrounded."""
        keys = [name for name in self._rows + self._columns if name not in frames.LABELS]
        rows = [
            {
                "label": self._short["algorithm"][entry.sample.parameters["algorithm"]],
                "algorithm": entry.sample.parameters["algorithm"],
                "problem": entry.contest.problem,
                **{name: entry.sample.parameters.get(name) for name in keys},
                "metric": entry.metric,
                **entry.estimate._asdict(),
                **entry.spread(self._spread),
                "success_rate": entry.sample.estimate("success_rate").value,
                "replicates": entry.sample.replicates,
                "rank": entry.rank,
                "bold": entry.bold,
            }
            for entry in self._entries.values()
        ]
        return pd.DataFrame(rows)

    def to_csv(self) -> str:
        """`data` as CSV, in which no name can run as a spreadsheet's formula.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3)
            >>> results.table().to_csv().split(",")[:3]
            ['label', 'algorithm', 'problem']
        """
        warn(self._caveats)
        data = self.data
        return spreadsheet.to_csv(data.assign(label=data.label.map(self._rename)))

    def document(self) -> Document:
        rows, columns = (list(dict.fromkeys(keys)) for keys in zip(*self._entries, strict=True))
        # Rows with the same first key stand together.
        firsts = {first: at for at, first in enumerate(dict.fromkeys(row[0] for row in rows))}
        rows.sort(key=lambda row: firsts[row[0]])
        by_problem: dict[str, list[Entry]] = {}
        for entry in self._entries.values():
            by_problem.setdefault(entry.contest.problem, []).append(entry)
        decimals = {name: decimals_for(each, self._digits) for name, each in by_problem.items()}

        def cell(row: Key, column: Key) -> Cell:
            if (entry := self._entries.get((row, column))) is None:
                return Cell(DASH)
            return cell_of(entry, self._spread, decimals[entry.contest.problem])

        shown: list[tuple[str, list[Any]]] = [
            (self._rename(name), [self._name(name, row[at]) for row in rows])
            for at, name in enumerate(self._rows)
        ]
        shown += [(self._heading(each), [cell(row, each) for row in rows]) for each in columns]
        grid = Grid(shown, keys=len(self._rows))
        return Document(body=[grid], notes=self.notes, warnings=self._warnings)

    def _place(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            parameters = entry.contest.parameters_of(entry.sample)
            row, column = (tuple(map(parameters.get, n)) for n in (self._rows, self._columns))
            if (row, column) in self._entries:
                raise _crowded(self._entries[row, column].sample, entry.sample)
            self._entries[row, column] = entry

    def _key(self, contest: Contest, standings: Standings, has_bold: bool) -> list[str]:
        """What the cells are, and what bold means."""
        direction = "higher" if contest.first.better(standings.metric) > 0 else "lower"
        direction = "neither direction" if is_measure(standings.metric) else direction
        cells = f"{self._titles[contest.problem]}{SPREADS[self._spread]}"
        texts = [f"Cells are the {cells}; {direction} is better."]
        if has_bold and not _is_powerless(standings):
            within = f" for each {' and '.join(contest.within)}," if contest.within else ""
            texts.append(
                f"In bold are the best on a problem{within} and those not shown to be worse, by "
                f"{standings.criteria[0].test_name}s at 5%, Holm-corrected over all pairs."
            )
        return texts

    def _problem_note(self) -> list[str]:
        """Names the problems in full, if the table shows only what sets them apart."""
        problems = self._short["problem"]
        if any(self._name("problem", name) == short != name for name, short in problems.items()):
            return [f"The problems are {few(list(problems))}."]
        return []

    def _rename(self, text: str) -> str:
        return renamed(text, self._names)

    def _name(self, column: str, value: Any) -> str:
        """What the table calls one value of a parameter."""
        if value is None or isinstance(value, float):
            return DASH if value is None else f"{value:.6g}"
        is_shortened = column in self._short and value not in self._names
        name = self._rename(self._short[column][value] if is_shortened else str(value))
        if column == "problem" and len(set(self._titles.values())) > 1:
            name += f" ({self._rename(self._titles[value])})"
        return name

    def _heading(self, key: Key) -> str:
        parts = [
            self._name(column, value)
            if isinstance(value, str)
            else describe({self._rename(column): value and self._name(column, value)})
            for column, value in zip(self._columns, key, strict=True)
        ]
        return ", ".join(parts) or self._rename(next(iter(self._titles.values())))


def _is_powerless(standings: Standings) -> bool:
    """Whether no test could show a rival to be worse than the best."""
    return not (standings.shared >= standings.needed).any() and bool(standings.contenders.all())


def _cautions(standings: Standings, has_bold: bool) -> list[str]:
    if is_measure(standings.metric):
        return notes.of_budgets(standings)
    texts = notes.cautions(standings) + notes.of_power(standings)
    if has_bold and _is_powerless(standings):
        texts.append("With no test, only the best is in bold, and its lead may be chance.")
    return texts


def _short_algorithms(contests: Sequence[Contest]) -> dict[str, str]:
    """What sets each algorithm apart from the others with its values of the `by` columns."""
    labels: dict[str, str] = {}
    for samples in map(algorithms_of, by_within(contests)):
        labels |= zip(samples, named(samples), strict=True)
    return labels


def _short_problems(contests: Sequence[Contest]) -> dict[str, str]:
    forms = {contest.problem: contest.form for contest in contests}
    return dict(zip(forms, problem_labels(list(forms.values())), strict=True))


def _crowded(one: Sample, other: Sample) -> ValueError:
    """The error for two samples that would share a cell."""
    ours, theirs = one.parameters, other.parameters
    differ = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    name = next((name for name in differ if name not in frames.LABELS), differ[0])
    pool = ', pool it with over="instance"' if name == "instance" else ""
    return ValueError(
        f"{name} varies within a cell of the table; add it to rows=, columns= or by={pool}, or "
        "fix it with select()"
    )
