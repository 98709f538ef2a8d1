"""The results of `simulate`."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check
from ssga_fast.algorithms import Takeover
from ssga_fast.labels import short_labels
from ssga_fast.models.takeover_time import TakeoverTime
from ssga_fast.records import Record
from ssga_fast.results.base import BaseResults
from ssga_fast.results.takeover_curves import TakeoverCurves

if TYPE_CHECKING:
    import pandas as pd

_SUMMARY = (
    *("takeover", "replicates", "probability", "probability_low", "probability_high"),
    *("mean_given_takeover", "mean_low", "mean_high", "std_given_takeover"),
    *("t50", "t50_low", "t50_high", "t99", "t99_low", "t99_high"),
)


class TakeoverResults(BaseResults, TakeoverCurves):
    """Simulated takeovers. With several, `results[takeover]` picks one."""

    @property
    def takeovers(self) -> list[Takeover]:
        return [Takeover.parse(record.parameters["takeover"]) for record in self._records]

    @cached_property
    def _by_label(self) -> dict[str, Record]:
        short = dict(zip(self._labels, self._records, strict=True))
        return short | {record.parameters["takeover"]: record for record in self._records}

    @cached_property
    def _labels(self) -> list[str]:
        return short_labels([record.parameters for record in self._records])

    def __getitem__(self, takeover: Takeover | str) -> Self:
        """The results of one takeover, or of the one with this `label` in the summary."""
        label = str(takeover)
        if label not in self._by_label and label.startswith(Takeover.kind):
            label = Takeover.parse(label).label
        if label not in self._by_label:
            raise KeyError(str(check.unknown("takeover", label, self._labels)))
        return self._subset([self._by_label[label]])

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each replicate: its parameters, whether it took over, and its steps."""
        from ssga_fast.analysis import tables

        return tables.takeover_runs(self._records)

    @property
    def _record(self) -> Record:
        if len(self._records) != 1:
            count = len(self._records)
            raise ValueError(
                f"these results hold {count} takeovers; pick one with results[takeover]"
            )
        return self._records[0]

    @cached_property
    def _times(self) -> NDArray[np.int64]:
        """The steps of the runs that took over, in order."""
        return np.sort(self._record["steps"][self._record["taken_over"]])

    @property
    def probability(self) -> float:
        return len(self._times) / len(self._record)

    def mean(self) -> float:
        return float(self._times.mean()) if len(self._times) else math.nan

    def std(self) -> float:
        return float(self._times.std(ddof=1)) if len(self._times) > 1 else math.nan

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

    def growth(self) -> "pd.DataFrame":
        import pandas as pd

        record = self._record
        steps, copies = record.trace()
        share = copies / (record.parameters["population"] * len(record)) + self.cdf(steps)
        return pd.DataFrame({"step": steps.astype(np.int64), "share": share})

    def summary(self) -> "pd.DataFrame":
        """A row for each takeover, with 95% intervals. A quantile out of reach is missing."""
        import pandas as pd

        rows = [type(self)([record], self._origin)._summary() for record in self._records]
        table = pd.DataFrame(rows, columns=list(_SUMMARY))
        table.insert(0, "label", self._labels)
        return table.astype(dict.fromkeys(_SUMMARY[-6:], "Int64"))

    def _sections(self) -> list[str]:
        from ssga_fast.analysis import display
        from ssga_fast.reports import takeovers

        table = takeovers.shown(takeovers.Beside(self, []).table())
        return [display.to_text(table.drop(columns="source"), 1)]

    def _summary(self) -> list[Any]:
        from ssga_fast.analysis import statistics

        count = len(self._record)
        row: list[Any] = [self._record.parameters["takeover"], count]
        row += [*statistics.wilson(self.probability, count)]
        row += [*statistics.mean_interval(self._times), self.std()]
        for q in (0.5, 0.99):
            row += [self.quantile(q), *map(self._ranked, statistics.quantile_ranks(q, count))]
        return row

    def _curves(self) -> dict[str, TakeoverTime]:
        return {label: self[label] for label in self._labels}
