"""The table of `Results.table`: a statistic by two sets of columns, as a paper prints it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from ssga_fast import collector
from ssga_fast.analysis import display, markup, notes, tables
from ssga_fast.analysis.contests import (
    Columns,
    Contest,
    algorithms_of,
    by_within,
    column_names,
    contests_of,
    describe,
    few,
    with_metric,
)
from ssga_fast.analysis.criteria import title
from ssga_fast.analysis.samples import Sample, named
from ssga_fast.analysis.standings import Standings, default_metric
from ssga_fast.analysis.statistics import LEVEL
from ssga_fast.analysis.table_cells import Cell, decimals_of, texts_of
from ssga_fast.analysis.text import plain, printable, warn
from ssga_fast.labels import problem_labels
from ssga_fast.records import Record

Key = tuple[Any, ...]


class Table:
    """Means with their 95% intervals. In bold are those not shown to be worse than the best.

    `Results.table` makes one. Print it, or show it in a notebook.

    Attributes:
        notes: What the cells are, and what a reader must know of them.

    Examples:
        >>> import ssga_fast as sg
        >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["worst", "random"])
        >>> results = sg.run(algorithms, sg.OneMax(50), evaluations=400, replicates=20, seed=1)
        >>> results.table().data[["label", "bold"]].values.tolist()
        [['worst', True], ['random', False]]
    """

    @collector.paused()
    def __init__(
        self,
        records: Sequence[Record],
        metric: str | None = None,
        rows: Columns = "algorithm",
        columns: Columns = "problem",
        over: str | None = None,
        by: Columns = None,
        caveats: Sequence[str] = (),
        labels: Mapping[Any, str] | None = None,
    ) -> None:
        contests, left_out = with_metric(contests_of(records, over, by), metric)
        self._rows = column_names("rows", rows, records)
        self._columns = column_names("columns", columns, records)
        if not self._rows or set(self._rows) & set(self._columns):
            raise ValueError("rows must name a column of runs, and columns must name others")
        placed = self._rows + self._columns
        if over in placed:
            raise ValueError(f'over="{over}" pools what the rows or columns keep apart; give one')
        self._rows[:0] = [name for name in contests[0].within if name not in placed]
        self._names = display.names_of(labels)
        self._caveats = list(caveats)
        self._labels = _algorithm_labels(contests)
        self._problem_labels = problems = _problem_labels(contests)
        self._cells: dict[tuple[Key, Key], Cell] = {}
        standings = _standings(contests, metric)
        self._metrics = {contest.problem: each.metric for contest, each in standings.items()}
        for contest, each in standings.items():
            self._place(contest, each)
        each_note = {contest: _notes(contest, each) for contest, each in standings.items()}
        self.notes = [*caveats, *left_out, *notes.gathered(each_note, self._rename)]
        if any(self._name("problem", name) == short != name for name, short in problems.items()):
            self.notes.append(f"The problems are {few(list(problems))}.")

    @property
    def data(self) -> pd.DataFrame:
        """A row for each cell, with its numbers unrounded."""
        keys = [name for name in self._rows + self._columns if name not in tables.LABELS]
        rows = [
            (
                *(self._labels[sample.parameters["algorithm"]], sample.parameters["algorithm"]),
                *(contest.problem, *map(sample.parameters.get, keys), metric, *estimate),
                *(sample.estimate("success_rate").value, sample.replicates, rank, bold),
            )
            for contest, sample, metric, estimate, rank, bold in self._cells.values()
        ]
        outcomes = "metric", "value", "low", "high", "success_rate", "replicates", "rank", "bold"
        return pd.DataFrame(rows, columns=["label", *tables.LABELS, *keys, *outcomes])

    def to_latex(self, caption: str | None = None, label: str | None = None) -> str:
        r"""The table as LaTeX, which needs the package booktabs.

        Without arguments it is a `tabular`, with the notes as comments above it. A note that the
        results are incomplete is also printed beneath it.

        Args:
            caption: LaTeX for a caption, which the notes follow. It makes the table a float.
            label: The name for `\ref`. It also makes a float.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3)
            >>> print(results.table().to_latex(caption="Best fitness.").splitlines()[0])
            \begin{table*}
        """

        def cell(value: str, rest: str, bold: bool) -> str:
            value = markup.latex_numbers(value)
            if bold:
                value = r"\textbf{" + r"\boldmath" * ("$" in value) + value + "}"
            return rf"{value} {{\scriptsize {markup.latex_numbers(rest)}}}" if rest else value

        grid = self._grid(markup.latex, cell)
        left = self._left_aligned(grid)
        if caption is None and label is None:
            comments = [f"% {plain(note)}" for note in self.notes]
            return "\n".join([*comments, markup.tabular(grid, left, self._caveats), ""])
        text = " ".join([caption or "", *map(markup.latex, self.notes)]).strip()
        start = [r"\begin{table*}", r"\centering", rf"\caption{{{text}}}"]
        start += [rf"\label{{{label}}}"] * (label is not None)
        return "\n".join([*start, r"\smallskip", markup.tabular(grid, left), r"\end{table*}", ""])

    def to_markdown(self) -> str:
        """The table as Markdown, followed by its notes.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3)
            >>> results.table().to_markdown().splitlines()[0]
            '| algorithm | onemax:n=8 |'
        """

        def cell(value: str, rest: str, bold: bool) -> str:
            return f"{f'**{value}**' if bold else value} {rest}".rstrip()

        grid = self._grid(markup.markdown, cell)
        table = markup.pipe_table(grid, self._left_aligned(grid))
        return "\n".join([table, "", *map(markup.markdown, self.notes), ""])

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
        return display.to_csv(data.assign(label=data.label.map(self._rename)))

    def __repr__(self) -> str:
        def cell(value: str, rest: str, bold: bool) -> str:
            return f"{'*' * bold}{value} {rest}".rstrip()

        head, *body = self._grid(str, cell)
        text = display.to_text(pd.DataFrame(body, columns=head), len(self._rows))
        said = (printable(note.replace("In bold", "Starred")) for note in self.notes)
        return "\n".join([text, "", *said])

    def _repr_html_(self) -> str:
        head, *body = self._grid(str, lambda value, rest, _: f"{value} {rest}".rstrip())
        _, *bold = self._grid(lambda _: "", lambda *cell: "bold" * cell[-1])
        marks = pd.DataFrame(bold) == "bold"
        table = display.to_html(pd.DataFrame(body, columns=head), marks)
        return table + display.paragraphs(self.notes)

    def _place(self, contest: Contest, standings: Standings) -> None:
        # Bold would claim a test where none could be made, or a best where all failed.
        failed = standings.metric == "evaluations" and standings.unsolved_note is not None
        bold = (standings.p_holm > LEVEL) & (not failed)
        bold[standings.order[0]] = standings.is_tested and not failed
        for at, sample in enumerate(standings.samples):
            parameters = contest.parameters_of(sample)
            row, column = (tuple(map(parameters.get, n)) for n in (self._rows, self._columns))
            if (row, column) in self._cells:
                raise _crowded(self._cells[row, column].sample, sample)
            estimate, rank = sample.estimate(standings.metric), int(standings.ranks[at])
            cell = Cell(contest, sample, standings.metric, estimate, rank, bool(bold[at]))
            self._cells[row, column] = cell

    def _left_aligned(self, grid: Sequence[Sequence[str]]) -> list[bool]:
        return [column < len(self._rows) for column in range(len(grid[0]))]

    def _rename(self, text: str) -> str:
        return display.renamed(text, self._names)

    def _name(self, column: str, value: Any) -> str:
        if value is None or isinstance(value, float):
            return display.DASH if value is None else f"{value:.6g}"
        if column == "algorithm" and value not in self._names:
            value = self._labels[value]
        short = self._problem_labels.get(value, value) if column == "problem" else value
        name = self._rename(str(value if value in self._names else short))
        if column == "problem" and len(set(self._metrics.values())) > 1:
            name += f" ({self._rename(title(self._metrics[value]))})"
        return name

    def _heading(self, key: Key) -> str:
        parts = [
            self._name(column, value)
            if isinstance(value, str)
            else describe({self._rename(column): value and self._name(column, value)})
            for column, value in zip(self._columns, key, strict=True)
        ]
        return ", ".join(parts) or self._rename(title(next(iter(self._metrics.values()))))

    def _grid(
        self, text: Callable[[str], str], cell: Callable[[str, str, bool], str]
    ) -> list[list[str]]:
        """The header and the rows. `cell` sets a value, what follows it, and whether it is bold."""
        rows, columns = (list(dict.fromkeys(keys)) for keys in zip(*self._cells, strict=True))
        # Rows with the same first key stand together.
        firsts = {first: at for at, first in enumerate(dict.fromkeys(row[0] for row in rows))}
        rows.sort(key=lambda row: firsts[row[0]])
        decimals = decimals_of(list(self._cells.values()))

        def entry(found: Cell | None) -> str:
            if found is None:
                return cell(display.DASH, "", False)
            return cell(*texts_of(found, decimals[found.contest.problem, found.metric]), found.bold)

        grid = [
            [text(name) for name in (*map(self._rename, self._rows), *map(self._heading, columns))]
        ]
        for row in rows:
            names = [text(self._name(*each)) for each in zip(self._rows, row, strict=True)]
            grid.append(names + [entry(self._cells.get((row, column))) for column in columns])
        return grid


def _standings(contests: Sequence[Contest], metric: str | None) -> dict[Contest, Standings]:
    """The standings, with one metric for all the contests on a problem."""
    samples: dict[str, list[Sample]] = {}
    for contest in contests:
        samples.setdefault(contest.problem, []).extend(contest.samples.values())
    metrics = {problem: metric or default_metric(each) for problem, each in samples.items()}
    return {
        c: Standings(c.samples.values(), metrics[c.problem], break_ties=False) for c in contests
    }


def _algorithm_labels(contests: Sequence[Contest]) -> dict[str, str]:
    """What sets each algorithm apart from the others with its values of the `by` columns."""
    labels: dict[str, str] = {}
    for samples in map(algorithms_of, by_within(contests)):
        labels |= zip(samples, named(samples), strict=True)
    return labels


def _problem_labels(contests: Sequence[Contest]) -> dict[str, str]:
    parameters = {c.problem: c.parameters_of(c.first) for c in contests}
    return dict(zip(parameters, problem_labels(list(parameters.values())), strict=True))


def _notes(contest: Contest, standings: Standings) -> list[str]:
    direction = "higher" if standings.samples[0].better(standings.metric) > 0 else "lower"
    texts = [f"Cells are the {title(standings.metric)} with a 95% interval; {direction} is better."]
    if standings.is_tested:
        within = f" for each {' and '.join(contest.within)}," if contest.within else ""
        texts.append(
            f"In bold are the best on a problem{within} and those not shown to be worse, by paired "
            "permutation tests at 5%, Holm-corrected over all pairs."
        )
    return (
        contest.notes + texts + standings.order_notes + standings.cautions + standings.power_notes
    )


def _crowded(one: Sample, other: Sample) -> ValueError:
    """The error for two samples that would share a cell."""
    ours, theirs = one.parameters, other.parameters
    differ = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    name = next((name for name in differ if name not in tables.LABELS), differ[0])
    pool = ', pool it with over="instance"' * (name == "instance")
    return ValueError(
        f"{name} varies within a cell of the table; add it to rows=, columns= or by={pool}, or "
        "fix it with select()"
    )
