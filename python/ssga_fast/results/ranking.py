"""The ranking on each problem, as a DataFrame for programs and as a document for people."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ssga_fast.analysis import frames, notes, summaries
from ssga_fast.analysis.comparison import Comparison
from ssga_fast.analysis.contests import Columns, Contest, contests_of, records_of
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.analysis.metrics import OF_SUCCESS, optional_metrics
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings
from ssga_fast.documents import MOST_ROWS, Document, Grid, Printable, numbers
from ssga_fast.documents.grid import rest

_COLUMNS = ("rank", *summaries.COLUMNS, "best_found", "ranked_by", "p_value", "p_holm", "contender")


class Ranking(Printable):
    """What printed results show. The arguments after `dataset` are those of `ranking_by`."""

    def __init__(
        self,
        dataset: Dataset,
        metric: str | None = None,
        over: str | None = None,
        by: Columns = None,
    ) -> None:
        self.dataset, self._is_pooled = dataset, over is not None
        self.comparison = Comparison(contests_of(dataset.finished, over, by), metric)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The summary by rank, with the best fitness found and each test against the first."""
        standings = self.comparison.standings
        rows = [row for each in standings.items() for row in _rows(*each)]
        table = pd.DataFrame(rows, columns=list(_COLUMNS))
        table.insert(0, "problem", table.pop("problem"))
        within = [contest.within for contest in standings for _ in contest.samples]
        for name in reversed([name for name in within[0] if name not in table] if within else []):
            table.insert(1, name, [values[name] for values in within])
        return table if self._is_pooled else table.drop(columns="instances")

    def annotated(self) -> pd.DataFrame:
        """A copy of `table` that carries the notes."""
        table = self.table.copy()
        table.attrs["notes"] = self.notes
        return table

    @cached_property
    def grids(self) -> list[Grid]:
        """For each of the first problems, its best algorithms as people read them."""
        return [_grid(*each) for each in list(self.comparison.standings.items())[:MOST_ROWS]]

    @property
    def notes(self) -> list[str]:
        """All that a reader of this ranking must know, its `warnings` included."""
        standings = self.comparison.standings
        each = {c: c.notes + notes.of_ranking(s) + _column_notes(s) for c, s in standings.items()}
        return self.dataset.caveats + notes.uneven(list(standings)) + notes.gathered(each)

    @property
    def warnings(self) -> list[str]:
        """The notes without which the order itself could mislead."""
        each = {c: c.notes + notes.cautions(s) for c, s in self.comparison.standings.items()}
        return self.dataset.caveats + notes.gathered(each)

    def document(self) -> Document:
        standings = self.comparison.standings
        body: list[str | Grid] = [*self.grids, *rest(len(standings), "problem")]
        # A table that marks contenders must also say if its tests could not have marked fewer.
        weak = notes.gathered({contest: notes.of_power(s) for contest, s in standings.items()})
        return Document(self.dataset.headline, body, self.notes, self.warnings + weak)


def success_columns(table: pd.DataFrame) -> dict[str, list[numbers.Cell]]:
    """A summary's success rate and expected evaluations, each with its interval."""
    solved = table.success_rate, table.success_low, table.success_high
    times = table.expected_evaluations, table.expected_low, table.expected_high
    return {
        "solved [95%]": numbers.with_interval(*solved, decimals=3),
        "expected evaluations [95%]": numbers.with_interval(*times, decimals=0),
    }


def _rows(
    contest: Contest, standings: Standings, most: int | None = None
) -> Iterator[tuple[Any, ...]]:
    """The values of `_COLUMNS` for the best `most` algorithms on one problem, or for all."""
    # Time and success have columns of their own, which leaves the mean for the fitness.
    metric = "best" if standings.metric in OF_SUCCESS else standings.metric
    tests = list(zip(standings.p_value, standings.p_holm, standings.contenders, strict=True))
    for at in standings.order[:most]:
        sample = standings.samples[at]
        summary = summaries.summary_row(contest, contest.labels[at], sample, metric)
        yield standings.ranks[at], *summary, _best_found(sample), standings.metric, *tests[at]


def _best_found(sample: Sample) -> float:
    return sample.sign * float((sample.sign * frames.joined(sample.records, "best")).max())


def _leaders(standings: Standings) -> list[Sample]:
    """The samples that people are shown."""
    return [standings.samples[at] for at in standings.order[:MOST_ROWS]]


def _grid(contest: Contest, standings: Standings) -> Grid:
    table = pd.DataFrame(list(_rows(contest, standings, MOST_ROWS)), columns=list(_COLUMNS))
    problem, metric, leaders = contest.first.problem, table.metric.iloc[0], _leaders(standings)
    decimals = numbers.decimals_for(table.mean_low, table.mean_high)
    means = numbers.with_interval(table["mean"], table.mean_low, table.mean_high, decimals)
    shown: dict[str, Any] = {"rank": table["rank"], "algorithm": table.label}
    shown[f"mean {metric} [95%]"] = means
    if not problem.observed:
        shown["best found"] = [numbers.Cell(numbers.fitness(value)) for value in table.best_found]
    elif (beside := "online" if problem.every else "best_observed") != metric and contest.has(
        beside
    ):
        shown[f"mean {beside}"] = _means(leaders, beside, decimals)
    if contest.first.has_goal:
        shown |= success_columns(table)
    for beside in optional_metrics(records_of([contest])):
        if beside != metric and any(sample.has(beside) for sample in leaders):
            shown[f"mean {beside}"] = _means(leaders, beside)
    if standings.is_tested:
        shown["p against first"] = [numbers.Cell(numbers.p_value(p)) for p in table.p_holm]
        verdicts = np.where(table.p_holm.isna(), "untested", np.where(table.contender, "yes", ""))
        shown["contender"] = ["yes", *verdicts[1:].tolist()]
    if table.replicates.nunique() > 1:
        shown["replicates"] = table.replicates
    return Grid(shown, contest.heading, keys=2, length=len(contest.samples))


def _means(samples: list[Sample], metric: str, decimals: int | None = None) -> list[numbers.Cell]:
    """A column of means, by default with as many decimals as their intervals warrant."""
    means, lows, highs = zip(*(sample.estimate(metric) for sample in samples), strict=True)
    decimals = numbers.decimals_for(lows, highs) if decimals is None else decimals
    return [numbers.Cell(numbers.number(mean, decimals)) for mean in means]


def _column_notes(standings: Standings) -> list[str]:
    """What a reader could take wrongly from the columns."""
    samples, problem, texts = standings.samples, standings.samples[0].problem, []
    if standings.is_tested:
        texts.append("A contender is not shown to be worse than the first.")
    if problem.every:
        if all(frames.joined(s.records, "evaluations").max() <= problem.every for s in samples):
            texts.append(
                f"No run met a change: the first comes after {problem.every:,} evaluations."
            )
    elif problem.noisy and any(s.has_goal and s.solved.any() for s in samples):
        texts.append("Solved runs evaluated a solution, but under noise may return another genome.")
    return texts
