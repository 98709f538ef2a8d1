"""The result of `optimize` and of a `Search`."""

import html
import math
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm
from ssga_fast.genomes import as_text, unpack
from ssga_fast.labels import plural
from ssga_fast.optimizing.state import State
from ssga_fast.problems import Choice, Function

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_STOPPED = {
    "calls": "stopped at the limit on calls",
    "seconds": "stopped at the limit on time",
    "stagnation": "stopped as the best no longer improved",
    "target": "stopped at the target",
    "callback": "stopped by the callback",
    "exhausted": "stopped as the algorithm bred nothing new",
    "interrupted": "interrupted",
    "error": "stopped by an error",
}
_COLUMNS = ("call", "evaluation", "genome", "fitness", "best", "error")


class Found:
    """What one run has found. In its tables a genome is a string of digits.

    Attributes:
        best: The best fitness, or `None` if nothing better than the worst possible was found. For
            a noisy fitness it is the mean of further calls on `best_genome`, and `None` before
            those are made.
        best_genome: The first genome with that fitness, as a bool array, or `None`. For a noisy
            fitness it is the population's best as observed, the youngest among equals.
        best_observed: The fitness that the algorithm believed `best_genome` to have.
        calls: The calls of the fitness, over the journal's whole life.
        evaluations: What the algorithm has bred and inserted, repeats included.
        errors: How many calls failed, and were scored as the worst.
        stopped: Why `optimize` stopped: `"calls"`, `"seconds"`, `"stagnation"`, `"target"`,
            `"callback"`, `"exhausted"`, `"interrupted"` or `"error"`. Otherwise `None`.
        algorithm: The algorithm that ran.
        seed: The seed that was given, drawn or stored.

    Examples:
        >>> import ssga_fast as sg
        >>> found = sg.optimize(sg.OneMax(8), target="optimum", seed=1)
        >>> found.stopped, found.top(1).genome.tolist()
        ('target', ['11111111'])
    """

    def __init__(
        self, state: State, algorithm: Algorithm, problem: Function, seed: int, stopped: str | None
    ) -> None:
        engine = state.engine
        self.algorithm, self.seed, self.stopped = algorithm, seed, stopped
        self.calls, self.evaluations = engine.calls, engine.evaluations
        self.errors = len(state.errors)
        self._n, self._space, self._noisy = problem.n, problem.space, problem.noisy
        self._sign = -1 if problem.minimize else 1
        self._members = engine.population()
        # A callback gets a result after each batch, so the history is copied only on demand.
        # Calls that are told never change, but those that are waiting will.
        self._errors = state.errors
        self._copy_calls = partial(engine.history, 0, engine.calls + engine.untold)
        if engine.untold:
            self._calls  # noqa: B018

        self.best_genome: NDArray[np.bool_] | None = None
        self.best_observed: float | None = None
        self.best: float | None = None
        if engine.best is None:
            return
        # Until the first population is whole, its best call is its best member.
        if (slot := engine.leader()) is None:
            call, fitness = engine.best
            packed = engine.history(call, call + 1)[0][0]
        else:
            packed, fitness = self._members[0][slot], float(self._members[1][slot])
        self.best_genome, self.best_observed = unpack(packed, self._n), fitness
        scores = state.estimates.get(as_text(self.best_genome)) if self._noisy else [fitness]
        self.best = sum(scores) / len(scores) if scores else None

    @property
    def best_parameters(self) -> dict[str, Any] | None:
        """For a `Space`, the values that `best_genome` stands for. Otherwise `None`."""
        if self._space is None or self.best_genome is None:
            return None
        return self._space.decode(self.best_genome)

    @cached_property
    def history(self) -> "pd.DataFrame":
        """A row for each call, in the order asked, whichever ended first.

        The columns are `call`, from 1; `evaluation`, which also counts the repeats bred before it;
        `genome`; `fitness`; the `best` so far; and `error`, which is empty unless the call failed.
        A `Space` adds a column for each parameter.
        """
        return self._rows(np.arange(self.calls))

    @property
    def genomes(self) -> NDArray[np.bool_]:
        """The genome of each row of `history`, as a 2-D bool array."""
        return unpack(self._calls[1], self._n)

    def top(self, count: int = 10) -> "pd.DataFrame":
        """The rows of `history` for the `count` fittest distinct genomes, the best first.

        Calls that scored the worst possible are left out. A noisy fitness is shown as it was
        observed, so these rows hold the luckiest calls.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.optimize(sg.OneMax(3), calls=8, seed=1).top(2).fitness.tolist()
            [3.0, 2.0]
        """
        count = check.integer("count", count, 1, limits.ROWS)
        _, packed, fitness, _ = self._calls
        gains = self._sign * fitness
        order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > -math.inf)]
        if self._noisy:
            order = order[np.sort(np.unique(packed[order], axis=0, return_index=True)[1])]
        return self._rows(order[:count]).drop(columns=["best", "error"])

    @cached_property
    def population(self) -> "pd.DataFrame":
        """Each member's `genome` and `fitness`, the best first."""
        packed, fitness = self._members
        order = np.argsort(-self._sign * fitness, kind="stable")
        return self._table(packed[order], {"fitness": fitness[order]})

    def plot(self, ax: "Axes | None" = None, *, width: Any = None, labels: Any = None) -> "Axes":
        """Draws each call's fitness and the best so far, and returns the axes.

        Args:
            ax: The matplotlib axes to draw on. By default, those of a new figure.
            width: `"column"`, `"page"` or inches, for a figure to print.
            labels: A dict that renames what is shown.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.optimize(sg.OneMax(20), calls=50, seed=1).plot().get_xlabel()
            'calls'
        """
        from ssga_fast.plots import calls

        axes: Axes = calls.draw(ax, self._calls[2], self._best_so_far, self._noisy, width, labels)
        return axes

    def __repr__(self) -> str:
        return f"<Found: best={self.best}, calls={self.calls:,}, stopped={self.stopped}>"

    def __str__(self) -> str:
        from ssga_fast.analysis.text import printable

        return "\n".join(map(printable, [self._headline(), *self._findings()]))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_calls": self._calls, "_copy_calls": None}

    def _headline(self) -> str:
        why = f", {_STOPPED[self.stopped]}" if self.stopped else ""
        return f"{plural(self.calls, 'call')} of {self.algorithm}{why}; seed {self.seed}."

    def _findings(self) -> list[str]:
        from ssga_fast.analysis.display import fitness

        lines = []
        if self.errors:
            failed = f"{plural(self.errors, 'call')} failed, and scored the worst possible"
            lines.append(f"{failed}. The first: {next(iter(self._errors.values()))}")
        if not self.calls:
            return ["No genome has a fitness yet."]
        if self.best_genome is None or self.best_observed is None:
            return [*lines, "No finite fitness was found, so there is no best genome."]
        if self.best is None:
            best = f"{fitness(self.best_observed)} as observed, with noise"
        elif self._noisy:
            best = f"{fitness(self.best)} on fresh calls ({fitness(self.best_observed)} observed)"
        else:
            best = fitness(self.best)
        lines += [f"Best fitness: {best}", f"Best genome: {as_text(self.best_genome)}"]
        return lines + [f"  {name} = {v!r}" for name, v in (self.best_parameters or {}).items()]

    @cached_property
    def _calls(self) -> tuple[NDArray[Any], ...]:
        """The told calls' indices, packed genomes, fitness and evaluation numbers."""
        packed, fitness, evaluations = self._copy_calls()
        told = np.flatnonzero(~np.isnan(fitness))
        return told, packed[told], fitness[told], evaluations[told]

    @cached_property
    def _best_so_far(self) -> NDArray[np.float64]:
        return self._sign * np.maximum.accumulate(self._sign * self._calls[2])

    def _rows(self, rows: NDArray[np.int64]) -> "pd.DataFrame":
        indices, packed, fitness, evaluations = (column[rows] for column in self._calls)
        errors = [self._errors.get(index, "") for index in indices.tolist()]
        after = {"fitness": fitness, "best": self._best_so_far[rows], "error": errors}
        table = self._table(packed, after).set_axis(rows)
        table.insert(0, "call", rows + 1)
        table.insert(1, "evaluation", evaluations.astype(np.int64))
        return table

    def _table(self, packed: NDArray[np.uint8], columns: dict[str, Any]) -> "pd.DataFrame":
        import pandas as pd

        text, n = as_text(unpack(packed, self._n)), self._n
        genomes = [text[start : start + n] for start in range(0, len(text), n)]
        table = pd.DataFrame({"genome": pd.Series(genomes, dtype=str), **columns})
        if self._space:
            decoded = [self._space.coding.values(genome) for genome in genomes]
            for name, parameter in self._space.parameters.items():
                # Left to itself, pandas would turn the options None and 1 into nan and 1.0.
                kind = object if isinstance(parameter, Choice) else None
                values = pd.Series([each[name] for each in decoded], dtype=kind)
                table[f"parameter_{name}" if name in _COLUMNS else name] = values
        return table
