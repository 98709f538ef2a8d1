"""The result of `optimize` and of a `Search`."""

import math
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check, limits
from ssga_fast.documents import Document, Printable, numbers
from ssga_fast.documents.text import plain
from ssga_fast.genomes import as_text, unpack
from ssga_fast.labels import plural
from ssga_fast.optimizing.state import State
from ssga_fast.problems import Choice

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
_COLUMNS = ("call", "evaluation", "genome", "fitness", "best", "error", "seconds")


class Found(Printable):
    """What one run has found. In its tables a genome is a string of digits.

    Attributes:
        best: The best fitness, or `None` if nothing better than the worst possible was found. For
            a noisy fitness it is the mean of the further calls on `best_genome` that worked, and
            `None` before those are made. It is also the fresh score of a best genome that did not
            score the same a second time.
        best_genome: The first genome with that fitness, as a bool array, or `None`. For a noisy
            fitness it is the population's best as observed, the youngest among equals.
        best_observed: The fitness that the algorithm believed `best_genome` to have.
        best_errors: The error of each further call on `best_genome` that failed.
        calls: The calls of the fitness, over the journal's whole life.
        evaluations: What the algorithm has bred and inserted, repeats included.
        errors: How many calls failed, and were scored as the worst.
        stopped: Why `optimize` stopped: `"calls"`, `"seconds"`, `"stagnation"`, `"target"`,
            `"callback"`, `"exhausted"`, `"interrupted"` or `"error"`. Otherwise `None`.
        busy: The share of their time that the workers spent in calls, during this `optimize`. It
            is `None` unless there were several.
        algorithm: The algorithm that ran.
        seed: The seed that was given, drawn or stored.

    Examples:
        >>> import ssga_fast as sg
        >>> found = sg.optimize(sg.OneMax(8), target="optimum", seed=1)
        >>> found.stopped, found.top(1).genome.tolist()
        ('target', ['11111111'])
    """

    def __init__(
        self, state: State, stopped: str | None, busy: float | None, is_asynchronous: bool
    ) -> None:
        engine, problem = state.engine, state.settings.problem
        self.algorithm, self.seed = state.settings.algorithm, state.seed
        self.stopped, self.busy, self._is_asynchronous = stopped, busy, is_asynchronous
        self._can_be_asynchronous = state.settings.can_be_asynchronous
        self.calls, self.evaluations = engine.calls, engine.evaluations
        self.errors = len(state.errors)
        self._n, self._space, self._noisy = problem.n, problem.space, problem.noisy
        self._sign = -1 if problem.minimize else 1
        self._members = engine.population()
        # A callback gets a result after each call, so the history is copied only on demand. By
        # then the calls that are waiting now may be told, and are left out.
        self._errors, self._seconds = state.errors, state.seconds
        self._copy_calls = partial(engine.history, 0, engine.calls + engine.untold)
        self._untold = [call for call, _ in engine.waiting(0, engine.untold)]

        self.best_genome: NDArray[np.bool_] | None = None
        self.best_observed: float | None = None
        self.best: float | None = None
        self.best_errors: list[str] = []
        self._fresh_scores: list[float] = []
        if engine.best is None:
            return
        # Only a noisy search has a leader, and only once its first population is whole.
        slot = engine.leader()
        if slot is None or math.isinf(self._members[1][slot]):
            call, fitness = engine.best
            packed = engine.history(call, call + 1)[0][0]
        else:
            packed, fitness = self._members[0][slot], float(self._members[1][slot])
        self.best_genome, self.best_observed = unpack(packed, self._n), fitness
        estimates = state.estimates.get(as_text(self.best_genome), [])
        self.best_errors = [each.error for each in estimates if each.error]
        self._fresh_scores = [each.fitness for each in estimates if not each.error]
        if self._fresh_scores:
            self.best = sum(self._fresh_scores) / len(self._fresh_scores)
        elif not self._noisy:
            self.best = fitness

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
        `genome`; `fitness`; the `best` so far; `error`, which is empty unless the call failed; and
        the `seconds` that it took, if `optimize` made it. A `Space` adds a column for each
        parameter.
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
        return self._rows(order[:count]).drop(columns=["best", "error", "seconds"])

    @cached_property
    def population(self) -> "pd.DataFrame":
        """Each member's `genome` and `fitness`, the best first."""
        packed, fitness = self._members
        order = np.argsort(-self._sign * fitness, kind="stable")
        return self._table(packed[order], {}, {"fitness": fitness[order]})

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        width: Any = None,
        labels: Any = None,
        escape: bool = True,
        notes: bool = True,
    ) -> "Axes":
        """Draws each call's fitness and the best so far, and returns the axes.

        Args:
            ax: The matplotlib axes to draw on. By default, those of a new figure.
            width: `"column"`, `"page"` or inches, for a figure to print.
            labels: A dict that renames what is shown.
            escape: Whether `labels` are plain text. If not, they may hold maths between `$`.
            notes: Whether to print notes under the figure.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.optimize(sg.OneMax(20), calls=50, seed=1).plot().get_xlabel()
            'calls'
        """
        from ssga_fast.plots import calls

        look = {"width": width, "labels": labels, "escape": escape, "notes": notes}
        axes: Axes = calls.draw(ax, self._calls[2], self._best_so_far, self._noisy, **look)
        return axes

    def __repr__(self) -> str:
        return f"<Found: best={self.best}, calls={self.calls:,}, stopped={self.stopped}>"

    def document(self) -> Document:
        """What printing shows, with `to_text`, `to_html`, `to_markdown` and `to_latex`.

        Examples:
            >>> import ssga_fast as sg
            >>> print(sg.optimize(sg.OneMax(3), calls=8, seed=1).document().to_text())
            8 calls of steady-state:..., stopped at the limit on calls; seed 1.
            Best fitness: 3
            Best genome: 111
        """
        why = f", {_STOPPED[self.stopped]}" if self.stopped else ""
        headline = f"{plural(self.calls, 'call')} of {self.algorithm}{why}; seed {self.seed}."
        lines = [headline, *self._failures(), *self._findings()]
        return Document(body=["\n".join(map(plain, lines))], warnings=self.warnings)

    @property
    def warnings(self) -> list[str]:
        """What could mislead or slow the user of this result. Printing shows these too."""
        warnings = []
        if self._fresh_scores and not self._noisy:
            warnings.append(
                f"The best genome scored {self.best_observed!r} and then {self.best!r}, so the "
                "function is noisy or has changed during the run. The best fitness is the fresh "
                "score. For a noisy function, give noisy=True to Function."
            )
        if self.busy is not None and self.busy < 0.5 and not self._is_asynchronous:
            needs = "" if self._can_be_asynchronous else " and a SteadyState with offspring=1"
            warnings.append(
                f"The workers were idle {1 - self.busy:.0%} of the time. Each batch waits for its "
                f"slowest call; with asynchronous=True{needs} none waits."
            )
        return warnings

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_calls": self._calls, "_copy_calls": None}

    def _failures(self) -> list[str]:
        lines = []
        if self.errors:
            failed = f"{plural(self.errors, 'call')} failed, and scored the worst possible"
            lines.append(f"{failed}. The first: {next(iter(self._errors.values()))}")
        if self.best_errors:
            failed = f"{plural(len(self.best_errors), 'fresh call')} on the best genome failed"
            lines.append(f"{failed}, and did not count. The first: {self.best_errors[0]}")
        return lines

    def _findings(self) -> list[str]:
        if not self.calls:
            return ["No genome has a fitness yet."]
        if self.best_genome is None or self.best_observed is None:
            return ["No finite fitness was found, so there is no best genome."]
        observed = numbers.fitness(self.best_observed)
        if self.best is None:
            best = f"{observed} as observed, with noise"
        elif self._fresh_scores:
            fresh = plural(len(self._fresh_scores), "fresh call")
            best = f"{numbers.fitness(self.best)} on {fresh} ({observed} observed)"
        else:
            best = observed
        values = [f"  {name} = {value!r}" for name, value in (self.best_parameters or {}).items()]
        return [f"Best fitness: {best}", f"Best genome: {as_text(self.best_genome)}", *values]

    @cached_property
    def _calls(self) -> tuple[NDArray[Any], ...]:
        """The told calls' indices, packed genomes, fitness and evaluation numbers."""
        packed, fitness, evaluations = self._copy_calls()
        told = np.delete(np.arange(len(fitness)), self._untold)
        return told, packed[told], fitness[told], evaluations[told]

    @cached_property
    def _best_so_far(self) -> NDArray[np.float64]:
        return self._sign * np.maximum.accumulate(self._sign * self._calls[2])

    def _rows(self, rows: NDArray[np.int64]) -> "pd.DataFrame":
        indices, packed, fitness, evaluations = (column[rows] for column in self._calls)
        errors = [self._errors.get(index, "") for index in indices.tolist()]
        after = {"fitness": fitness, "best": self._best_so_far[rows], "error": errors}
        after["seconds"] = np.array([self._seconds[index] for index in indices.tolist()], float)
        before = {"call": rows + 1, "evaluation": evaluations.astype(np.int64)}
        return self._table(packed, before, after).set_axis(rows)

    def _table(
        self, packed: NDArray[np.uint8], before: dict[str, Any], after: dict[str, Any]
    ) -> "pd.DataFrame":
        """The columns `before`, the genomes, the columns `after`, and then the parameters."""
        import pandas as pd

        text, n = as_text(unpack(packed, self._n)), self._n
        genomes = [text[start : start + n] for start in range(0, len(text), n)]
        columns = {**before, "genome": pd.Series(genomes, dtype=str), **after}
        for field in self._space.coding.fields if self._space else []:
            # Left to itself, pandas would turn the options None and 1 into nan and 1.0.
            kind = object if isinstance(field.parameter, Choice) else None
            name = f"parameter_{field.name}" if field.name in _COLUMNS else field.name
            columns[name] = pd.Series([field.value(genome) for genome in genomes], dtype=kind)
        return pd.DataFrame(columns)
