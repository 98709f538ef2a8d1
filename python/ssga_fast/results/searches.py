"""The results of `run`."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ssga_fast.algorithms import Algorithm
from ssga_fast.documents.text import warn
from ssga_fast.genomes import unpack
from ssga_fast.problems import Function
from ssga_fast.problems.nk import PER_REPLICATE
from ssga_fast.results.comparing import Comparing, Over

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from ssga_fast.genealogies import Genealogy


class Results(Comparing):
    """Every replicate of every algorithm on every problem, as `run` and `load` return them.

    Printing them shows the `ranking`. Fitness is in the problem's own sign, and on a changing or
    noisy problem it is the true fitness. Interrupted rows appear in `runs` and `genomes`, and in no
    statistic. Where replicates are `missing`, every statistic comes with a note or a warning.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.run(["steady-state", "generational"], sg.OneMax(20), generations=5, seed=1)
        <Results: configurations=2, runs=2, seed=1>
    """

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each replicate, with every parameter and outcome.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=9, replicates=2, seed=1)
            >>> results.runs[["population", "n", "replicate", "best", "solved"]]
               population  n  replicate  best  solved
            0         100  8          0   8.0    True
            1         100  8          1   8.0    True
        """
        from ssga_fast.analysis import frames

        return frames.runs(self.dataset.records, self.dataset.origin.settings.schema)

    @property
    def genomes(self) -> NDArray[np.bool_]:
        """For each row of `runs`, the genome whose fitness is `best`. All must have one length.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3).genomes.shape
            (3, 8)
        """
        lengths = sorted({record.description.problem.n for record in self.dataset.records})
        if len(lengths) > 1:
            raise ValueError(f"these genomes have lengths {lengths}; first use select(n=...)")
        if not lengths:
            return np.empty((0, 0), bool)
        return unpack(
            np.concatenate([record["genome"] for record in self.dataset.records]), lengths[0]
        )

    @property
    def best_genome(self) -> NDArray[np.bool_]:
        """The best of `genomes`, for one problem.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.run("steady-state", sg.OneMax(4), generations=5, seed=1).best_genome.tolist()
            [True, True, True, True]
        """
        problems = {record.parameters["problem"] for record in self.dataset.records}
        if len(problems) != 1:
            hint = "; first use select(problem=...)" if problems else ""
            raise ValueError(f"best_genome needs one problem, not {len(problems)}{hint}")
        description = self.dataset.records[0].description
        # The masks of a changing problem are drawn for each replicate.
        masked = "fraction" in description.problem.form.columns
        if masked or description.parameters.get("instance") == PER_REPLICATE:
            replicates = np.concatenate([record["replicate"] for record in self.dataset.records])
            if replicates.min() < replicates.max():
                raise ValueError(
                    "each replicate has its own landscape; first use select(replicate=...)"
                )
        sign = -1 if description.problem.minimize else 1
        # An interrupted run of a noisy function has no known fitness.
        gains = [np.fmax(sign * record["best"], -np.inf) for record in self.dataset.records]
        at = int(np.argmax([each.max() for each in gains]))
        return unpack(self.dataset.records[at]["genome"][gains[at].argmax()], description.problem.n)

    @property
    def best_parameters(self) -> dict[str, Any]:
        """For a function of a `Space`, the values that `best_genome` stands for.

        A store keeps no `Space`, so after `load` use `space.decode(results.best_genome)`.

        Examples:
            >>> import ssga_fast as sg
            >>> peak = sg.Function(lambda x: -abs(x - 5), sg.Space(x=sg.Integer(0, 15)))
            >>> sg.run("steady-state", peak, generations=2, seed=1).best_parameters
            {'x': 5}
        """
        genome, description = self.best_genome, self.dataset.records[0].description
        if not description.values:
            raise ValueError("stored results keep no Space; use space.decode(results.best_genome)")
        problem = description.values[1]
        landscape = problem.landscape
        if not (isinstance(landscape, Function) and landscape.space):
            raise ValueError(f"{problem} is no function of a Space; use best_genome")
        if problem.every != landscape.every:
            raise ValueError(f"{problem} masks a genome, so it stands for no fixed values")
        return landscape.space.decode(genome)

    @property
    def trace(self) -> "pd.DataFrame":
        """By generation, each curve's mean over replicates and its standard error (`_se`).

        The curves are `best`, `current_best`, `current_mean`, each measure that was recorded, and
        `time` for asynchronous algorithms.

        Examples:
            >>> import ssga_fast as sg
            >>> trace = sg.run("steady-state", sg.OneMax(8), generations=2, replicates=5).trace
            >>> trace.evaluations.tolist()
            [100, 200, 300]
        """
        trace = self._trace
        warn(self.dataset.caveats)
        return trace

    @cached_property
    def _trace(self) -> "pd.DataFrame":
        from ssga_fast.analysis import frames

        return frames.trace(self.dataset.finished)

    @cached_property
    def improvements(self) -> "pd.DataFrame":
        """Each replicate's new bests, and the evaluations that found them.

        They are recorded only by `run(..., improvements=True)`.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=5, improvements=True)
            >>> results.improvements.columns.tolist()
            ['algorithm', 'problem', 'replicate', 'evaluation', 'best']
        """
        from ssga_fast.analysis import frames

        return frames.improvements(self.dataset.records)

    def genealogy(self, row: "int | pd.Series") -> "Genealogy":
        """Every individual of one run, with its parents. The run is replayed for this.

        Args:
            row: A position in `runs`, or one of its rows.

        Raises:
            ValueError: If the run cannot be replayed. Where stored results lack your code, the
                message gives the call of `genealogy` that would replay it.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run(sg.SteadyState(10), sg.OneMax(20), evaluations=50, replicates=3)
            >>> individuals = results.genealogy(2).table
            >>> len(individuals), bool(individuals.fitness.max() == results.runs.best[2])
            (50, True)
        """
        from ssga_fast.genealogies import genealogy_of_row

        return genealogy_of_row(self.dataset, row)

    def plot(
        self,
        ax: "Axes | Sequence[Axes] | None" = None,
        *,
        kind: str = "curve",
        metric: str | None = None,
        over: Over = None,
        x: str | None = None,
        y: str | None = None,
        by: str | Sequence[str] | None = None,
        average: str | Sequence[str] | None = None,
        top: int | None = None,
        test: Literal["wilcoxon", "nemenyi"] | None = None,
        baseline: Algorithm | str | None = None,
        exponent: bool = False,
        width: Literal["column", "page"] | float | None = None,
        labels: Mapping[Any, str] | None = None,
        escape: bool = True,
        notes: bool = True,
    ) -> Any:
        """Draws a figure, with a panel for each problem.

        Args:
            ax: Axes to draw on, one for each panel. Without them it makes a figure.
            kind: `"curve"` is a measure of `trace` with 95% bands, and marks a changing problem's
                changes. `"success"` is the share of runs solved by each budget. `"distribution"`
                is box plots of a metric. `"heatmap"` is a metric by the parameters `x` and `y`,
                and `"scaling"` a metric against `x`, on logarithmic axes. `"ranks"` is the
                critical-difference diagram of `ranks`. `"fixed-target"` and `"ecdf"` need
                `improvements=True`.
            metric: By default the one that decides `ranking`, or for a curve `"best"`.
                `"evaluations"` is the expected evaluations to the target. Heat maps, scaling plots
                and ranks also take `"success_rate"`. A curve takes any measure that was recorded,
                such as `"distinct"`, and the other kinds its final value, `"final_distinct"`.
            over: `"instance"` pools the problems that differ only in their instance.
            x: A parameter, or for a curve `"evaluations"`, `"generation"` or, for asynchronous
                algorithms, `"time"`.
            y: A heat map's second parameter.
            by: For ranks, the columns whose values each get a diagram.
            average: The other parameters, over which a heat map averages.
            top: How many of the best algorithms to name. The others' lines are grey.
            test: For ranks, the test of pairs, as in `ranks`.
            baseline: For ranks, the algorithm to test the others against.
            exponent: Whether a scaling plot's legend gives each line's least-squares exponent.
            width: `"column"` (3.3 inches), `"page"` (7 inches) or a number of inches, for print.
            labels: Names to show in place of algorithms, problems, parameters and axis titles.
            escape: `False` lets those names hold mathematics between dollar signs.
            notes: `False` leaves out the notes beneath the figure.

        Returns:
            The matplotlib axes, or an array of them where there are several panels.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["worst", "oldest"])
            >>> results = sg.run(algorithms, sg.OneMax(30), generations=10, replicates=5, seed=1)
            >>> ax = results.plot(width="column", labels={"worst": "Replace worst"})
            >>> float(ax.figure.get_figwidth())
            3.3
        """
        from ssga_fast.plots import search
        from ssga_fast.plots.options import Options

        options = Options(
            kind=kind,
            metric=metric,
            over=over,
            x=x,
            y=y,
            by=by,
            average=average,
            top=top,
            test=test,
            baseline=baseline,
            exponent=exponent,
        )
        return search.draw(
            self.dataset, ax, options, width=width, labels=labels, escape=escape, notes=notes
        )

    def to_iohanalyzer(self, directory: str | os.PathLike[str]) -> None:
        """Writes the improvements in IOHprofiler's format, which IOHanalyzer reads.

        Args:
            directory: A new or empty folder.

        Raises:
            ValueError: If improvements were not recorded, a problem changes, or a run found no
                finite fitness. Nothing is written.

        Examples:
            >>> import os, tempfile
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=5, improvements=True)
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     results.to_iohanalyzer(folder)
            ...     os.listdir(folder)
            ['algorithm-1']
        """
        from ssga_fast.analysis import iohanalyzer

        iohanalyzer.write(self.dataset.finished, directory)
        warn(self.dataset.caveats)
