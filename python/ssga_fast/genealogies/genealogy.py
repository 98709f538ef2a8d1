"""A genealogy, as users meet it."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core, check, limits
from ssga_fast.genealogies import shares
from ssga_fast.genealogies.individuals import NONE, Individuals, Integers
from ssga_fast.genealogies.summary import summarise
from ssga_fast.genomes import unpack
from ssga_fast.records import Description

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Genealogy:
    """Every individual of one run, as `genealogy` and `Results.genealogy` return it.

    Time is counted in evaluations, and an individual is known by its row in `table`.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.genealogy("steady-state:population=10", "onemax:n=8", evaluations=50, seed=1)
        <Genealogy of steady-state:population=10 on onemax:n=8: 50 individuals, 50 evaluations>
    """

    def __init__(
        self, individuals: Individuals, description: Description, evaluations: int
    ) -> None:
        self._individuals = individuals
        self._title, self._problem = description.title, description.problem
        self._evaluations = evaluations

    def __repr__(self) -> str:
        counts = f"{len(self._individuals):,} individuals, {self._evaluations:,} evaluations"
        return f"<Genealogy of {self._title}: {counts}>"

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each individual, in order of making.

        `origin` is initial, child, immigrant, donor or migrant. `parent` and `other_parent` are
        rows. A donor, a migrant or an immigrant has one parent, which it was copied from. An elite
        stays one individual. `fitness` is as first observed. `born` and `died` are the evaluations
        spent when it entered and left the population of `island`, and `slot` is the last that it
        held. A dropped child has them equal, and no slot. The last population has no `died`.

        Examples:
            >>> import ssga_fast as sg
            >>> fifo = sg.SteadyState(population=10, replacement="oldest")
            >>> table = sg.genealogy(fifo, "onemax:n=8", evaluations=50, seed=1).table
            >>> print(*table.loc[10, ["origin", "born", "died"]])
            child 11 21
        """
        import pandas as pd

        def with_missing(column: Integers) -> Any:
            return pd.arrays.IntegerArray(column, column == NONE)

        each = self._individuals
        return pd.DataFrame(
            {
                "origin": pd.Categorical.from_codes(each.origin, pd.Index(_core.ORIGINS)),
                "parent": with_missing(each.parent),
                "other_parent": with_missing(each.other_parent),
                "fitness": each.fitness,
                "slot": with_missing(each.slot),
                "island": each.island,
                "born": each.born,
                "died": with_missing(each.died),
            }
        )

    @cached_property
    def genomes(self) -> NDArray[np.bool_]:
        """A row of bools for each row of `table`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.genealogy("steady-state", "onemax:n=8", evaluations=150, seed=1).genomes.shape
            (150, 8)
        """
        count, bits = len(self._individuals), self._problem.n
        limits.require_memory(count * bits, f"{count:,} genomes of {bits:,} bools")
        return unpack(self._individuals.genome, bits)

    def population(self, at: int | None = None) -> "pd.DataFrame":
        """The rows of `table` for those that are alive after `at` evaluations, or at the end.

        Examples:
            >>> import ssga_fast as sg
            >>> run = sg.genealogy("steady-state", "onemax:n=8", evaluations=150, seed=1)
            >>> run.genomes[run.population(at=120).index].shape
            (100, 8)
        """
        time = self._evaluations if at is None else check.integer("at", at, 0, self._evaluations)
        return self.table.iloc[self._individuals.alive_at(time)]

    def summary(self) -> "pd.Series[Any]":
        """Six numbers on how the run searched. Descent is by `parent`.

        Returns:
            `sampled`, the different genomes that were evaluated. `best_lost`, how often the
            population's best `fitness` fell. `lifetime`, the mean evaluations between entering and
            leaving, and `offspring_variance`, the variance of the number of children, both over
            those that entered and left. `founders`, the first members that are alive or have a
            living descendant. `common_ancestor`, the evaluations back to the birth of the last
            population's latest common ancestor, or NaN if it has none.

        Examples:
            >>> import ssga_fast as sg
            >>> run = sg.genealogy("steady-state", "onemax:n=8", generations=9, seed=1)
            >>> run.summary().best_lost
            0
        """
        import pandas as pd

        numbers = summarise(self._individuals, self._evaluations, self._problem.minimize)
        return pd.Series(numbers, dtype=object)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: Literal["founders", "alleles"] = "founders",
        width: Literal["column", "page"] | float | None = None,
        labels: Mapping[Any, str] | None = None,
        escape: bool = True,
        notes: bool = True,
    ) -> "Axes":
        """Draws what the population is made of, as the run goes on.

        Args:
            ax: Axes to draw on. Without them it makes a figure.
            kind: `"founders"` stacks each first member's share of the population. `"alleles"` is
                a heat map of each locus's share of ones.
            width: `"column"` (3.3 inches), `"page"` (7 inches) or a number of inches, for print.
            labels: Names to show in place of axis titles.
            escape: `False` lets the names in `labels` hold maths between dollar signs.
            notes: `False` leaves out the notes under the figure.

        Examples:
            >>> import ssga_fast as sg
            >>> run = sg.genealogy("steady-state", "onemax:n=8", generations=9, seed=1)
            >>> run.plot(kind="alleles").get_ylabel()
            'locus'
        """
        from ssga_fast.plots import genealogies
        from ssga_fast.plots.canvas import Canvas

        check.choice("kind", kind, ("founders", "alleles"))
        canvas = Canvas.on(ax, width=width, labels=labels, escape=escape, notes=notes)
        each, end = self._individuals, self._evaluations
        if kind == "alleles":
            times = shares.times_to_show(each, end, series=self._problem.n)
            genealogies.alleles(canvas, times, shares.allele_shares(each, times, self._problem.n))
        else:
            fixed_at = shares.fixation_time(each)
            times = shares.times_to_show(each, min(end, round(1.15 * (fixed_at or end))))
            rows, stacked = shares.founder_shares(each, times, genealogies.MOST_FOUNDERS)
            genealogies.founders(canvas, times, stacked, rows, each.fitness[rows])
            if times[-1] < end:
                canvas.note(f"One family fills the population from {fixed_at:,} to {end:,}.")
        drawn: Axes = canvas.finish()
        return drawn
