"""The results of `simulate`."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check
from ssga_fast.algorithms import Takeover
from ssga_fast.analysis.text import warn
from ssga_fast.labels import short_labels
from ssga_fast.models import TakeoverTime, methods
from ssga_fast.records import Record
from ssga_fast.results.base import BaseResults
from ssga_fast.results.takeover_curves import TakeoverCurves
from ssga_fast.results.takeover_model import TakeoverModel

if TYPE_CHECKING:
    import pandas as pd


class TakeoverResults(BaseResults, TakeoverCurves):
    """Simulated takeovers, as `simulate` and `load` return them.

    `summary`, `runs` and `plot` cover them all. The other members describe one takeover, which
    `results[label]` or `select` picks.

    A run that reached its cap on steps is `unfinished`, and could still go either way. Where there
    is one, `probability` and `cdf` count takeovers within the cap, and `mean` and `std` are NaN.

    Examples:
        >>> import ssga_fast as sg
        >>> takeovers = sg.grid(sg.Takeover, population=50, replacement=["worst", "random"])
        >>> results = sg.simulate(takeovers, seed=1)
        >>> results["worst"].probability, results.select(replacement="random").probability < 0.6
        (1.0, True)
    """

    @property
    def takeovers(self) -> list[Takeover]:
        """The takeovers, in the order of the summary.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate("takeover:population=9").takeovers
            [Takeover(population=9)]
        """
        return [Takeover.parse(record.description.value()) for record in self._records]

    @cached_property
    def labels(self) -> list[str]:
        """For each takeover, what sets it apart from the others.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.grid(sg.Takeover, population=[9, 10])).labels
            ['N=9', 'N=10']
        """
        return short_labels([record.parameters for record in self._records])

    @cached_property
    def _by_label(self) -> dict[str, Record]:
        short = dict(zip(self.labels, self._records, strict=True))
        return short | {record.parameters["takeover"]: record for record in self._records}

    def __getitem__(self, takeover: Takeover | str) -> Self:
        """The results of one takeover, or of the one with this `label` in the summary."""
        label = str(takeover)
        if label not in self._by_label and label.startswith(Takeover.kind):
            label = Takeover.parse(label).label
        if label not in self._by_label:
            raise KeyError(str(check.unknown("takeover", label, self.labels)))
        return self._subset([self._by_label[label]])

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each replicate: its parameters, `taken_over`, `steps` and `unfinished`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.Takeover(9), replicates=2).runs.taken_over.tolist()
            [True, True]
        """
        from ssga_fast.analysis import tables

        return tables.runs(self._records, self._origin.settings.schema)

    @property
    def unfinished(self) -> int:
        """How many runs reached their cap on steps, the takeover's `max_steps`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.Takeover(100, max_steps=50), replicates=10).unfinished
            10
        """
        return sum(int(record["unfinished"].sum()) for record in self._records)

    def summary(self) -> "pd.DataFrame":
        """A row for each takeover, with 95% intervals. A quantile out of reach is missing.

        The intervals are Wilson's for the probability, Student's for the mean, and order statistics
        for t50 and t99. The probability's upper end allows that every unfinished run takes over.

        Examples:
            >>> import ssga_fast as sg
            >>> summary = sg.simulate(sg.Takeover(9), replicates=10).summary()
            >>> summary[["replicates", "probability", "unfinished"]].to_dict("records")
            [{'replicates': 10, 'probability': 1.0, 'unfinished': 0}]
        """
        warn(self._caveats)
        return self._summary()

    @property
    def probability(self) -> float:
        return len(self._times) / len(self._record)

    def mean(self) -> float:
        return float(self._times.mean()) if len(self._times) and not self.unfinished else math.nan

    def std(self) -> float:
        known = len(self._times) > 1 and not self.unfinished
        return float(self._times.std(ddof=1)) if known else math.nan

    def growth(self) -> "pd.DataFrame":
        import pandas as pd

        record = self._record
        steps, copies = record.trace()
        share = copies / (record.parameters["population"] * len(record)) + self.cdf(steps)
        # Nothing is known of an unfinished run from its cap on.
        known = steps < (record["steps"].max() if self.unfinished else math.inf)
        return pd.DataFrame({"step": steps[known].astype(np.int64), "share": share[known]})

    @property
    def _record(self) -> Record:
        if len(self._records) != 1:
            count = len(self._records)
            raise ValueError(
                f"these results hold {count} takeovers; pick one with results[takeover] or select()"
            )
        return self._records[0]

    @cached_property
    def _times(self) -> NDArray[np.int64]:
        """The steps of the runs that took over, in order."""
        return np.sort(self._record["steps"][self._record["taken_over"]])

    def _out_of(self, given_takeover: bool) -> float:
        return (len(self._times) or math.nan) if given_takeover else len(self._record)

    def _cdf(self, steps: NDArray[np.float64], given_takeover: bool) -> NDArray[np.float64]:
        return self._times.searchsorted(steps, "right") / self._out_of(given_takeover)

    def _quantile(self, q: float, given_takeover: bool) -> int | None:
        shares = np.arange(1, len(self._times) + 1) / self._out_of(given_takeover)
        return self._ranked(int(shares.searchsorted(q)) + 1)

    def _ranked(self, rank: int) -> int | None:
        """The step of the takeover with this rank, from 1."""
        return int(self._times[rank - 1]) if 1 <= rank <= len(self._times) else None

    def _summary(self) -> "pd.DataFrame":
        from ssga_fast.results import takeover_table

        rows = [type(self)([record], self._origin)._summary_row() for record in self._records]
        return takeover_table.summary(rows, self.labels)

    def _summary_row(self) -> list[Any]:
        from ssga_fast.analysis import statistics

        count, unfinished = len(self._record), self.unfinished
        row: list[Any] = [self._record.parameters["takeover"], count, self.probability]
        row.append(statistics.wilson(self.probability, count).low)
        row.append(statistics.wilson((len(self._times) + unfinished) / count, count).high)
        row += [math.nan] * 3 if unfinished else statistics.mean_interval(self._times)
        row.append(self.std())
        for q in (0.5, 0.99):
            row += [self.quantile(q), *map(self._ranked, statistics.quantile_ranks(q, count))]
        return [*row, unfinished]

    def _models(self, wanted: Sequence[str]) -> dict[str, list[TakeoverModel]]:
        """By label, the takeover's model by each wanted method that has one."""
        models: dict[str, list[TakeoverModel]] = {label: [] for label in self.labels}
        for label, record in zip(self.labels, self._records, strict=True):
            # A stored custom rule cannot be rebuilt, and has no model either.
            with suppress(ValueError):
                takeover = Takeover.parse(record.description.value())
                models[label] = [
                    TakeoverModel(takeover, m) for m in methods(takeover) if m in wanted
                ]
        return models

    def _table(self, wanted: Sequence[str] = ()) -> "pd.DataFrame":
        """The summary as it is printed, beside the models of the wanted methods."""
        from ssga_fast.results import takeover_table

        return takeover_table.beside_models(self._summary(), self._models(wanted))

    def _sections(self) -> list[str]:
        from ssga_fast.analysis import display
        from ssga_fast.results import takeover_table

        return [display.to_text(takeover_table.shown(self._table()).drop(columns="source"), 1)]

    def _notes(self) -> list[str]:
        from ssga_fast.results import takeover_table

        return takeover_table.notes(self.unfinished)

    def _html(self) -> str:
        from ssga_fast.analysis import display
        from ssga_fast.results import takeover_table

        table = takeover_table.shown(self._table()).drop(columns="source")
        return display.to_html(table) + display.paragraphs(self._notes())

    def _curves(self) -> dict[str, TakeoverTime]:
        return {label: self[label] for label in self.labels}

    def _plot_context(self) -> dict[str, Sequence[str]]:
        takeovers = [record.parameters["takeover"] for record in self._records]
        return {"takeovers": takeovers, "among": self._among, "caveats": self._caveats}
