"""The ranking on each problem, as a table for programs and as text for people."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from ssga_fast import collector
from ssga_fast.analysis import display, notes, summaries, tables
from ssga_fast.analysis.contests import Columns, Contest, contests_of
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.text import printable
from ssga_fast.records import Record

#: People are shown this many problems. The table has them all.
MOST_PROBLEMS = 100
_COLUMNS = ("rank", *summaries.COLUMNS, "best_found", "ranked_by", "p_value", "p_holm", "contender")


class Ranking:
    """The standings of finished records on each problem. `caveats` open its notes."""

    @collector.paused()
    def __init__(
        self,
        records: Sequence[Record],
        metric: str | None = None,
        over: str | None = None,
        by: Columns = None,
        caveats: Sequence[str] = (),
    ) -> None:
        self._pooled, self._caveats = over is not None, list(caveats)
        self.standings = {
            contest: Standings(contest.samples.values(), metric)
            for contest in contests_of(records, over, by)
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        """The summary by rank, with the best fitness found and each test against the first."""
        rows = [row for contest in self.standings for row in self._rows(contest)]
        table = pd.DataFrame(rows, columns=list(_COLUMNS))
        table.insert(0, "problem", table.pop("problem"))
        within = [contest.within for contest in self.standings for _ in contest.samples]
        for name in reversed([name for name in within[0] if name not in table] if within else []):
            table.insert(1, name, [values[name] for values in within])
        return table if self._pooled else table.drop(columns="instances")

    @cached_property
    def shown(self) -> dict[str, pd.DataFrame]:
        """By heading, the best on each of the first problems, as people read them."""
        return {contest.heading: self._show(contest) for contest in self._first_contests}

    @property
    def _first_contests(self) -> list[Contest]:
        return list(self.standings)[:MOST_PROBLEMS]

    @property
    def notes(self) -> list[str]:
        """What a reader of this ranking must know."""
        each = {
            contest: contest.notes + standings.notes + _column_notes(standings)
            for contest, standings in self.standings.items()
        }
        whole = self._caveats + notes.uneven(list(self.standings))
        return [printable(note) for note in whole + notes.gathered(each)]

    @property
    def warnings(self) -> list[str]:
        """The notes without which the order itself could mislead."""
        each = {contest: contest.notes + of.cautions for contest, of in self.standings.items()}
        return self._caveats + notes.gathered(each)

    def annotated(self) -> pd.DataFrame:
        """A copy of `table` that carries the notes."""
        table = self.table.copy()
        table.attrs["notes"] = self.notes
        return table

    def sections(self) -> list[str]:
        """Each problem's heading and table, for a terminal."""
        sections = [
            "\n".join([printable(heading), display.to_text(table, 2), *rest])
            for heading, table, rest in self._parts()
        ]
        return sections + display.rest(len(self.standings), "problem", MOST_PROBLEMS)

    def to_html(self) -> str:
        """The sections, for a notebook."""
        sections = (
            display.paragraphs([heading]) + display.to_html(table) + display.paragraphs(rest)
            for heading, table, rest in self._parts()
        )
        rest = display.rest(len(self.standings), "problem", MOST_PROBLEMS)
        return "".join(sections) + display.paragraphs(rest)

    def _parts(self) -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
        for contest in self._first_contests:
            heading = contest.heading
            yield heading, self.shown[heading], display.rest(len(contest.samples), "algorithm")

    def _rows(self, contest: Contest, most: int | None = None) -> Iterator[tuple[Any, ...]]:
        """The values of `_COLUMNS` for the best algorithms on one problem."""
        standings = self.standings[contest]
        # Time and success have columns of their own, which leaves the mean for the fitness.
        timed = standings.metric in ("evaluations", "success_rate")
        metric = "best" if timed else standings.metric
        tests = list(zip(standings.p_value, standings.p_holm, standings.contenders, strict=True))
        for at in standings.order[:most]:
            sample = standings.samples[at]
            summary = summaries.summary_row(contest, contest.labels[at], sample, metric)
            yield standings.ranks[at], *summary, _best_found(sample), standings.metric, *tests[at]

    def _show(self, contest: Contest) -> pd.DataFrame:
        table = pd.DataFrame(list(self._rows(contest, display.MOST_ROWS)), columns=list(_COLUMNS))
        standings, first = self.standings[contest], contest.first
        metric = table.metric.iloc[0]
        means = display.with_interval(table["mean"], table.mean_low, table.mean_high)
        shown = {"rank": table["rank"], "algorithm": table.label, f"mean {metric} [95%]": means}
        if first.description.observed:
            beside = "online" if first.description.every else "best_observed"
            if beside != metric and contest.has(beside):
                others = [sample.estimate(beside).value for sample in _leaders(standings)]
                decimals = display.decimals_for(table.mean_low, table.mean_high)
                shown[f"mean {beside}"] = [display.number(mean, decimals) for mean in others]
        else:
            shown["best found"] = [display.fitness(value) for value in table.best_found]
        if first.has_goal:
            shown |= display.success_columns(table)
        if standings.is_tested:
            shown["p against first"] = [display.p_value(p) for p in table.p_holm]
            contenders = ["yes" if contends else "" for contends in table.contender]
            for row in table.index[1:][table.p_holm[1:].isna()]:
                contenders[row] = "untested"
            shown["contender"] = contenders
        if table.replicates.nunique() > 1:
            shown["replicates"] = table.replicates
        return pd.DataFrame(shown)


def _leaders(standings: Standings) -> list[Sample]:
    """The samples that people are shown."""
    return [standings.samples[at] for at in standings.order[: display.MOST_ROWS]]


def _best_found(sample: Sample) -> float:
    return sample.sign * float((sample.sign * tables.joined(sample.records, "best")).max())


def _column_notes(standings: Standings) -> list[str]:
    texts = ["A contender is not shown to be worse than the first."] if standings.is_tested else []
    solved = [
        s.estimate("evaluations") for s in _leaders(standings) if s.has_goal and s.solved.all()
    ]
    if any(time.high > 2 * time.value for time in solved):
        texts.append("Where all runs solved it, the interval still allows for a rare failure.")
    first = standings.samples[0]
    if every := first.description.every:
        if all(tables.joined(s.records, "evaluations").max() <= every for s in standings.samples):
            texts.append(f"No run met a change: the first comes after {every:,} evaluations.")
    elif first.description.noisy and any(s.has_goal and s.solved.any() for s in standings.samples):
        texts.append("Solved runs evaluated a solution, but under noise may return another genome.")
    return texts
