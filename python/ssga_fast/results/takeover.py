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
from ssga_fast.documents import Document
from ssga_fast.documents.text import warn
from ssga_fast.labels import algorithm_labels
from ssga_fast.models import TakeoverTime, methods
from ssga_fast.records import Record
from ssga_fast.results.base import BaseResults
from ssga_fast.results.takeover_curves import TakeoverCurves
from ssga_fast.results.takeover_model import TakeoverModel

if TYPE_CHECKING:
    import pandas as pd

    from ssga_fast.results.takeover_table import TakeoverTable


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
        return [Takeover.parse(record.description.value()) for record in self.dataset.records]

    @cached_property
    def labels(self) -> list[str]:
        """For each takeover, what sets it apart from the others.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.grid(sg.Takeover, population=[9, 10])).labels
            ['N=9', 'N=10']
        """
        return algorithm_labels([record.description.algorithm for record in self.dataset.records])

    @cached_property
    def _by_label(self) -> dict[str, Record]:
        short = dict(zip(self.labels, self.dataset.records, strict=True))
        return short | {record.parameters["takeover"]: record for record in self.dataset.records}

    def __getitem__(self, takeover: Takeover | str) -> Self:
        """The results of one takeover, or of the one with this `label` in the summary."""
        label = str(takeover)
        if label not in self._by_label:
            # It may be a text form that spells out a default.
            with suppress(ValueError, TypeError):
                label = Takeover.parse(label).label
        if label not in self._by_label:
            raise KeyError(str(check.unknown("takeover", label, self.labels)))
        return type(self)(self.dataset.subset([self._by_label[label]]))

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each replicate: its parameters, `taken_over`, `steps` and `unfinished`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.Takeover(9), replicates=2).runs.taken_over.tolist()
            [True, True]
        """
        from ssga_fast.analysis import frames

        return frames.runs(self.dataset.records, self.dataset.origin.settings.schema)

    @property
    def unfinished(self) -> int:
        """How many runs reached their cap on steps, the takeover's `max_steps`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.Takeover(100, max_steps=50), replicates=10).unfinished
            10
        """
        return sum(int(record["unfinished"].sum()) for record in self.dataset.records)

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
        from ssga_fast.results import takeover_table

        warn(self.dataset.caveats)
        return takeover_table.summary(self.dataset.records, self.labels)

    def models(
        self, wanted: Sequence[str] = ("exact", "branching")
    ) -> dict[str, list[TakeoverModel]]:
        """By label, the takeover's model by each of the `wanted` methods that covers it.

        Examples:
            >>> import ssga_fast as sg
            >>> (models,) = sg.simulate(sg.Takeover(9)).models().values()
            >>> [each.method for each in models]
            ['exact']
        """
        from ssga_fast.results.takeover_table import SOURCES

        wanted = [wanted] if isinstance(wanted, str) else wanted
        wanted = [check.choice("method", method, SOURCES) for method in wanted]
        models: dict[str, list[TakeoverModel]] = {label: [] for label in self.labels}
        for label, record in zip(self.labels, self.dataset.records, strict=True):
            # A stored custom rule cannot be rebuilt, and has no model either.
            with suppress(ValueError):
                takeover = Takeover.parse(record.description.value())
                models[label] = [
                    TakeoverModel(takeover, m) for m in methods(takeover) if m in wanted
                ]
        return models

    def beside_models(self, wanted: Sequence[str] = ("exact", "branching")) -> "TakeoverTable":
        """The summary with each of its `models` beneath, to print or to export for a paper.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.simulate(sg.Takeover(9)).beside_models().table.source.tolist()
            ['simulation', 'exact model']
        """
        from ssga_fast.results.takeover_table import TakeoverTable

        models = self.models(wanted) if wanted else {label: [] for label in self.labels}
        return TakeoverTable(self.dataset, self.labels, models)

    def document(self) -> Document:
        return self.beside_models(()).document()

    @property
    def replicates(self) -> int:
        """How many runs of one takeover there are."""
        return len(self._record)

    @cached_property
    def times(self) -> NDArray[np.int64]:
        """The steps of one takeover's runs that took over, in rising order."""
        return np.sort(self._record["steps"][self._record["taken_over"]])

    @property
    def probability(self) -> float:
        return len(self.times) / len(self._record)

    def mean(self) -> float:
        return float(self.times.mean()) if len(self.times) and not self.unfinished else math.nan

    def std(self) -> float:
        known = len(self.times) > 1 and not self.unfinished
        return float(self.times.std(ddof=1)) if known else math.nan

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
        if len(self.dataset.records) != 1:
            count = len(self.dataset.records)
            raise ValueError(
                f"these results hold {count} takeovers; pick one with results[takeover] or select()"
            )
        return self.dataset.records[0]

    def _out_of(self, given_takeover: bool) -> float:
        """The number of runs that a share is taken of."""
        return (len(self.times) or math.nan) if given_takeover else len(self._record)

    def _cdf(self, steps: NDArray[np.float64], given_takeover: bool) -> NDArray[np.float64]:
        return self.times.searchsorted(steps, "right") / self._out_of(given_takeover)

    def _quantile(self, q: float, given_takeover: bool) -> int | None:
        shares = np.arange(1, len(self.times) + 1) / self._out_of(given_takeover)
        place = int(shares.searchsorted(q))
        return int(self.times[place]) if place < len(self.times) else None

    def _curves(self) -> dict[str, TakeoverTime]:
        return {label: self[label] for label in self.labels}

    def _plot_context(self) -> dict[str, Any]:
        takeovers = [record.parameters["takeover"] for record in self.dataset.records]
        return {
            "takeovers": takeovers,
            "among": self.dataset.among,
            "caveats": self.dataset.caveats,
        }
