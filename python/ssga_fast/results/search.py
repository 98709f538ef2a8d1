"""The results of `run`."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ssga_fast.algorithms import Algorithm
from ssga_fast.genomes import unpack
from ssga_fast.results.base import BaseResults

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Over = Literal["instance"] | None


class Results(BaseResults):
    """Every replicate of every algorithm on every problem. Fitness is in the problem's own sign.

    `over="instance"` pools the problems that differ only in `instance`, and takes each instance's
    mean as one observation. Interrupted rows appear in `runs` and `genomes`, and in no statistic.
    """

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each replicate, with every parameter and outcome."""
        from ssga_fast.analysis import tables

        return tables.runs(self._records)

    @property
    def genomes(self) -> NDArray[np.bool_]:
        """The best genome of each row of `runs`."""
        lengths = sorted({record.parameters["n"] for record in self._records})
        if len(lengths) > 1:
            raise ValueError(f"these genomes have lengths {lengths}; first use select(n=...)")
        if not lengths:
            return np.empty((0, 0), bool)
        return unpack(np.concatenate([record["genome"] for record in self._records]), lengths[0])

    @property
    def best_genome(self) -> NDArray[np.bool_]:
        """The best of `genomes`, for one problem."""
        problems = {record.parameters["problem"] for record in self._records}
        if len(problems) != 1:
            hint = "; first use select(problem=...)" if problems else ""
            raise ValueError(f"best_genome needs one problem, not {len(problems)}{hint}")
        parameters = self._records[0].parameters
        if parameters.get("instance") == "per-replicate" and len(set(self.runs.replicate)) > 1:
            raise ValueError(
                "each replicate has its own landscape; first use select(replicate=...)"
            )
        sign = -1 if parameters.get("minimize") else 1
        record = max(self._records, key=lambda record: (sign * record["best"]).max())
        return unpack(record["genome"][(sign * record["best"]).argmax()], parameters["n"])

    @cached_property
    def trace(self) -> "pd.DataFrame":
        """By generation, each measure's mean over replicates and its standard error (`_se`)."""
        from ssga_fast.analysis import tables

        return tables.trace(self._finished)

    @cached_property
    def improvements(self) -> "pd.DataFrame":
        """Each replicate's new bests, and the evaluations that found them."""
        from ssga_fast.analysis import tables

        return tables.improvements(self._records)

    def select(self, **columns: Any) -> Self:
        """The rows of `runs` that have these values. A list or a range allows any of several."""
        from ssga_fast.analysis import selection

        records, whole = selection.select(self._records, columns)
        return self._subset(records, whole)

    def _sections(self) -> list[str]:
        from ssga_fast.analysis.ranking import Ranking

        ranking = Ranking(self)
        return [*ranking.sections(), "\n".join(ranking.notes)]

    def summary(self, metric: str = "best", *, over: Over = None) -> "pd.DataFrame":
        """A row for each algorithm and problem, with 95% intervals.

        It gives the mean and median of `metric`, the success rate, and the expected evaluations
        to the target, for which a run that misses it counts all that it spent.
        """
        from ssga_fast.analysis import summaries

        return summaries.summary(self._finished, metric, over)

    def compare(
        self,
        metric: str = "best",
        baseline: Algorithm | str | None = None,
        *,
        over: Over = None,
        equal_budgets: bool = True,
    ) -> "pd.DataFrame":
        """Wilcoxon signed-rank tests, paired by replicate and Holm-corrected within each problem.

        It tests every pair of algorithms, or each against `baseline`. `metric="evaluations"` is
        the time to the target, in which unsolved runs rank last. Budgets that differ by more than
        5% are refused, unless `equal_budgets=False`.
        """
        from ssga_fast.analysis import summaries

        return summaries.compare(self._finished, metric, baseline, over, equal_budgets)

    def plot(
        self,
        ax: "Axes | Sequence[Axes] | None" = None,
        *,
        kind: Literal["curve", "distribution", "heatmap", "fixed-target", "ecdf"] = "curve",
        metric: str = "best",
        over: Over = None,
        x: str | None = None,
        y: str | None = None,
    ) -> Any:
        """Draws on matplotlib axes and returns them: one, or an array with one for each problem.

        A `"curve"` is a measure of `trace` over `x`, which is evaluations or generation, with 95%
        bands. A `"distribution"` is box plots of a column of `runs`, and a `"heatmap"` its mean by
        the parameters `x` and `y`. `"fixed-target"` and `"ecdf"` need `improvements=True`.
        """
        from ssga_fast.plots import search

        return search.draw(ax, self._finished, kind, metric, over, x, y)

    def to_iohanalyzer(self, directory: str | os.PathLike[str]) -> None:
        """Writes the improvements in IOHprofiler's format, to a new or empty folder."""
        from ssga_fast.analysis import iohanalyzer

        iohanalyzer.write(self._finished, directory)
