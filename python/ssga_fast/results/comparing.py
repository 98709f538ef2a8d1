"""The statistics of `Results`: rankings, summaries, tests and tables."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

from ssga_fast.algorithms import Algorithm
from ssga_fast.documents import Document
from ssga_fast.documents.text import warn
from ssga_fast.results.base import BaseResults

if TYPE_CHECKING:
    import pandas as pd

    from ssga_fast.results.paper_table import Table
    from ssga_fast.results.ranking import Ranking
    from ssga_fast.results.ranks import Ranks

Over = Literal["instance"] | None
Columns = str | Sequence[str] | None


class Comparing(BaseResults):
    """The members of `Results` that compare algorithms."""

    @property
    def ranking(self) -> "pd.DataFrame":
        """The printed ranking as a table: by problem, a row for each algorithm, the best first.

        A problem is ranked by mean `best`, by expected evaluations if runs stop at a target, and by
        mean `offline` if it changes. Beside the columns of `summary` are `rank`, `ranked_by`,
        `best_found`, the test against the first (`p_value`, `p_holm`), and `contender`, which marks
        those not shown to be worse than the first. `attrs["notes"]` holds the printed notes.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
            >>> results = sg.run(algorithms, sg.OneMax(50), evaluations=400, replicates=20, seed=1)
            >>> results.ranking[["rank", "label", "contender"]]
               rank   label  contender
            0     1   worst       True
            1     2  random      False
        """
        warn(self._default_ranking.warnings)
        return self._default_ranking.annotated()

    def ranking_by(
        self, metric: str | None = None, *, over: Over = None, by: Columns = None
    ) -> "pd.DataFrame":
        """The table of `ranking`, by another metric, over instances, or within groups.

        Args:
            metric: A metric of `summary`, or `"success_rate"`. By default that of `ranking`.
            over: `"instance"` pools the problems that differ only in their instance.
            by: Parameters. Algorithms are ranked within each of their values.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
            >>> problems = sg.grid(sg.NK, n=40, k=2, instance=range(8))
            >>> results = sg.run(algorithms, problems, evaluations=400, replicates=5, seed=1)
            >>> results.ranking_by("final_mean", over="instance").label.tolist()
            ['worst', 'random']
        """
        ranking = self._ranking(metric, over, by)
        warn(ranking.warnings)
        return ranking.annotated()

    @property
    def winner(self) -> Algorithm:
        """The first algorithm of `ranking`, ready to run, for results on one problem.

        Its lead may be chance: `ranking.contender` marks the others that could be as good.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
            >>> sg.run(algorithms, sg.OneMax(50), evaluations=400, replicates=20, seed=1).winner
            SteadyState(population=20)
        """
        problems = len({record.parameters["problem"] for record in self.dataset.finished})
        if problems != 1:
            hint = "; first use select(problem=...), or see ranks()" if problems else ""
            raise ValueError(f"winner needs finished runs on one problem, not {problems}{hint}")
        (standings,) = self._default_ranking.comparison.standings.values()
        warn(self._default_ranking.warnings)
        return cast(Algorithm, standings.samples[standings.order[0]].description.value())

    def summary(self, metric: str | None = None, *, over: Over = None) -> "pd.DataFrame":
        """A row for each algorithm and problem, in the order given, with 95% intervals.

        It has the mean and median of the metric, the success rate, and the expected evaluations
        to the target, for which a run that misses it counts all that it spent.

        Args:
            metric: `"best"`, `"best_at"`, `"final_best"`, `"final_mean"`, `"evaluations"`, or on
                changing and noisy problems `"offline"`, `"online"` or `"best_observed"`. Each
                measure that was recorded adds `"final_<name>"`, and asynchronous algorithms add
                `"time"`. By default it is `"offline"` where the problem changes, and else `"best"`.
                `"evaluations"` is the time to the target, whose mean is the expected evaluations.
            over: `"instance"` pools the problems that differ only in their instance. Each instance
                that all the algorithms have is then one observation.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=9, replicates=10, seed=1)
            >>> results.summary()[["replicates", "mean", "success_rate"]]
               replicates  mean  success_rate
            0          10   8.0           1.0
        """
        from ssga_fast.analysis import contests, notes, summaries

        groups = contests.contests_of(self.dataset.finished, over)
        table = summaries.summary(groups, metric, pooled=over is not None)
        warn(self.dataset.caveats + notes.gathered({each: each.notes for each in groups}))
        return table

    def compare(
        self,
        metric: str | None = None,
        baseline: Algorithm | str | None = None,
        *,
        over: Over = None,
        by: Columns = None,
        equal_budgets: bool = True,
    ) -> "pd.DataFrame":
        """Wilcoxon's signed-rank tests, paired by replicate and Holm-corrected within each problem.

        The test asks which algorithm wins the typical pair of runs, and `better` names it if its
        mean is also the better one. The test of `ranking` is of the means alone.

        Args:
            metric: As in `summary`. In `"evaluations"`, unsolved runs rank last.
            baseline: The algorithm to test each against, or its label, or its replacement. By
                default every pair is tested.
            over: `"instance"` pools the problems that differ only in their instance.
            by: Parameters. Tests are made, and corrected, within each of their values.
            equal_budgets: Whether to refuse budgets that differ by more than 5%. Re-evaluations
                and immigrants count.

        Examples:
            >>> import ssga_fast as sg
            >>> axes = {"population": [10, 20], "replacement": ["random", "worst"]}
            >>> algorithms = sg.grid(sg.SteadyState, **axes)
            >>> results = sg.run(algorithms, sg.OneMax(50), evaluations=400, replicates=20, seed=1)
            >>> results.compare(by="population")[["population", "label"]]
               population            label
            0          10  worst vs random
            1          20  worst vs random
        """
        from ssga_fast.analysis import contests, pairwise

        groups = contests.contests_of(self.dataset.finished, over, by)
        table, notes = pairwise.compare(groups, metric, baseline, equal_budgets)
        warn(self.dataset.caveats + notes)
        return table

    def table(
        self,
        metric: str | None = None,
        rows: Columns = "algorithm",
        columns: Columns = "problem",
        *,
        over: Over = None,
        by: Columns = None,
        statistic: Literal["mean", "median"] = "mean",
        spread: Literal["interval", "sd", "quartiles", "none"] = "interval",
        digits: int | None = None,
        labels: Mapping[Any, str] | None = None,
        escape: bool = True,
    ) -> "Table":
        """A table for a paper. In bold are the best, and those not shown to be worse.

        Args:
            metric: A metric of `summary`, or `"success_rate"`. By default that of `ranking`.
            rows: The parameters whose values make the rows.
            columns: Those that make the columns. A cell must hold one algorithm on one problem.
            over: `"instance"` pools the problems that differ only in their instance.
            by: Parameters. Each of their values has a best of its own. Any that is in neither
                `rows` nor `columns` joins the rows.
            statistic: With `"median"`, the best is that by median, and the test is Wilcoxon's.
            spread: What follows each value: its 95% interval, the standard deviation, the
                quartiles, or nothing.
            digits: The decimals to show. By default they suit the intervals. A problem gets more
                if a bold cell would otherwise look like one that is not.
            labels: Names to show in place of labels, problems and parameters, as in
                `{"worst": "Replace worst"}`.
            escape: `False` writes those names into LaTeX or Markdown as they are, for mathematics.

        Returns:
            A table to print, with `to_latex()`, `to_markdown()`, `to_csv()` and its `data`.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
            >>> results = sg.run(algorithms, sg.OneMax(50), evaluations=400, replicates=20, seed=1)
            >>> results.table(labels={"onemax:n=50": "OneMax"}).to_markdown().splitlines()[0]
            '| algorithm | OneMax |'
        """
        from ssga_fast.results.paper_table import Table

        return Table(
            self.dataset,
            metric,
            rows,
            columns,
            over=over,
            by=by,
            statistic=statistic,
            spread=spread,
            digits=digits,
            labels=labels,
            escape=escape,
        )

    def ranks(
        self,
        metric: str | None = None,
        *,
        over: Over = None,
        by: Columns = None,
        test: Literal["wilcoxon", "nemenyi"] | None = None,
        baseline: Algorithm | str | None = None,
        labels: Mapping[Any, str] | None = None,
        escape: bool = True,
    ) -> "Ranks":
        """Compares the algorithms across the problems that all of them were run on.

        On each problem they are ranked by the metric alone, and equals share their mean rank.
        Friedman's test asks whether any differ. If so, a test of each pair tells which.

        Args:
            metric: A metric of `summary`, or `"success_rate"`. By default that of `ranking`.
            over: `"instance"` counts the problems that differ only in their instance as one.
            by: Parameters. Each of their values gets a comparison of its own.
            test: `"wilcoxon"` tests a pair's scores over the problems, with Holm's correction, and
                `"nemenyi"` its mean ranks. By default it is Wilcoxon's, unless there are too few
                problems for that one to tell any pair apart.
            baseline: The one algorithm to test the others against, as in `compare`. With fewer
                tests, a difference is easier to show. Nemenyi's test then becomes Dunn's, with
                Holm's correction.
            labels: Names to show in place of labels, as in `{"worst": "Replace worst"}`.
            escape: `False` writes those names into LaTeX or Markdown as they are, for mathematics.

        Returns:
            Ranks to print, with their `table`, `pairs`, `friedman`, `groups` and `to_latex()`.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
            >>> problems = sg.grid(sg.OneMax, n=range(50, 130, 10))
            >>> results = sg.run(algorithms, problems, evaluations=400, replicates=9, seed=1)
            >>> results.ranks().table[["label", "mean_rank", "wins"]]
                label  mean_rank  wins
            0   worst        1.0     8
            1  random        2.0     0
        """
        from ssga_fast.analysis.across_problems import AcrossProblems
        from ssga_fast.analysis.contests import by_within, contests_of, with_metric
        from ssga_fast.results.ranks import Ranks

        contests, left_out = with_metric(contests_of(self.dataset.finished, over, by), metric)
        parts = [AcrossProblems(c, metric, test, baseline, labels) for c in by_within(contests)]
        return Ranks(parts, self.dataset.caveats + left_out, labels, escape)

    def document(self) -> Document:
        return self._default_ranking.document()

    def _ranking(
        self, metric: str | None = None, over: Over = None, by: Columns = None
    ) -> "Ranking":
        from ssga_fast.results.ranking import Ranking

        return Ranking(self.dataset, metric, over, by)

    @cached_property
    def _default_ranking(self) -> "Ranking":
        return self._ranking()

    def __getstate__(self) -> dict[str, Any]:
        return {name: kept for name, kept in vars(self).items() if name != "_default_ranking"}
