"""The tables of simulated takeovers: their summary, and the same beside their models."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ssga_fast.analysis import statistics
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.documents import Document, Grid, numbers
from ssga_fast.labels import plural
from ssga_fast.models import MarkovModel
from ssga_fast.records import Record
from ssga_fast.results.exportable import Exportable

#: What a table or a legend calls each method of modelling.
SOURCES = {"exact": "exact model", "branching": "branching model", "linear": "linear approximation"}
_QUANTILES = ("t50", "t50_low", "t50_high", "t99", "t99_low", "t99_high")
_TIMES = ("mean_given_takeover", "mean_low", "mean_high", "std_given_takeover", *_QUANTILES)
_SUMMARY = (
    *("label", "takeover", "replicates", "probability", "probability_low", "probability_high"),
    *(*_TIMES, "unfinished"),
)
_BESIDE_MODELS = (
    *("takeover", "label", "source", "replicates", "loss", "loss_low", "loss_high"),
    *(*_TIMES, "unfinished"),
)


def summary(records: Sequence[Record], labels: Sequence[str]) -> pd.DataFrame:
    """The table of `TakeoverResults.summary`."""
    rows = [(label, *_summary_row(record)) for label, record in zip(labels, records, strict=True)]
    return pd.DataFrame(rows, columns=list(_SUMMARY)).astype(dict.fromkeys(_QUANTILES, "Int64"))


def _summary_row(record: Record) -> list[Any]:
    times = np.sort(record["steps"][record["taken_over"]])
    count, unfinished = len(record), int(record["unfinished"].sum())
    # An unfinished run could still take over, so the upper end counts it as one that does.
    probability, low, _ = statistics.wilson(len(times) / count, count)
    high = statistics.wilson((len(times) + unfinished) / count, count).high
    row: list[Any] = [record.parameters["takeover"], count, probability, low, high]
    if unfinished:
        row += [math.nan] * 4
    else:
        row += [*statistics.mean_interval(times), statistics.standard_deviation(times)]
    for percent in 50, 99:
        ranks = math.ceil(percent * count / 100), *statistics.quantile_ranks(percent / 100, count)
        row += [int(times[rank - 1]) if 1 <= rank <= len(times) else None for rank in ranks]
    return [*row, unfinished]


class TakeoverTable(Exportable):
    """Simulated takeovers, each followed by its models. `TakeoverResults.beside_models` makes one.

    Attributes:
        table: A row for each simulation and each model, which its `source` tells apart.
        models: By the takeover's label, its models.
    """

    def __init__(
        self, dataset: Dataset, labels: Sequence[str], models: Mapping[str, Sequence[MarkovModel]]
    ) -> None:
        super().__init__()
        self._dataset, self.models = dataset, models
        rows: list[dict[Any, Any]] = []
        for row in summary(dataset.records, labels).to_dict("records"):
            rows.append(row | _loss(row) | {"source": "simulation"})
            names = {"takeover": row["takeover"], "label": row["label"]}
            rows += [names | _model_row(model) for model in models[row["label"]]]
        whole_numbers = dict.fromkeys(["replicates", "unfinished", *_QUANTILES], "Int64")
        self.table = pd.DataFrame(rows, columns=list(_BESIDE_MODELS)).astype(whole_numbers)

    @property
    def grid(self) -> Grid:
        """`table` as people read it."""
        return _grid(self.table)

    def document(self) -> Document:
        table, dataset = self.table, self._dataset
        if table.empty:
            return Document(dataset.headline, warnings=dataset.caveats)
        notes = ["Times are in steps, with 95% intervals. A dash is a level never reached."]
        if (table.source == SOURCES["branching"]).any():
            notes.append("The branching model is an approximation for large populations.")
        warnings = dataset.caveats
        if unfinished := int(table.unfinished.sum()):
            runs = plural(unfinished, "run")
            warnings += [
                f"{runs} had not ended at the cap on steps, which max_steps sets.",
                "They could go either way, so they widen the loss's interval and leave no mean.",
            ]
        return Document(dataset.headline, [self.grid], notes, warnings)


def _loss(row: Mapping[Any, Any]) -> dict[str, float]:
    not_lost = round(row["probability"] * row["replicates"]) + row["unfinished"]
    return {
        "loss": 1 - not_lost / row["replicates"],
        "loss_low": 1 - row["probability_high"],
        "loss_high": 1 - row["probability_low"],
    }


def _model_row(model: MarkovModel) -> dict[str, Any]:
    return {
        "source": SOURCES[model.method],
        "loss": 1 - model.probability,
        "mean_given_takeover": model.mean(),
        "std_given_takeover": model.std(),
        "t50": model.quantile(0.5),
        "t99": model.quantile(0.99),
    }


def _grid(table: pd.DataFrame) -> Grid:
    def with_interval(column: str, stem: str, decimals: int) -> list[numbers.Cell]:
        low, high = table[f"{stem}_low"], table[f"{stem}_high"]
        return numbers.with_interval(table[column], low, high, decimals)

    is_simulated = table.source == "simulation"
    columns: dict[str, Any] = {"takeover": table.label.where(is_simulated, "")}
    if not is_simulated.all():
        columns["source"] = table.source
    keys = len(columns)
    if table.unfinished.any():
        columns["unfinished"] = [numbers.Cell(numbers.number(n, 0)) for n in table.unfinished]
    columns["loss"] = with_interval("loss", "loss", 4)
    columns["mean given takeover"] = with_interval("mean_given_takeover", "mean", 1)
    columns["t50"], columns["t99"] = with_interval("t50", "t50", 0), with_interval("t99", "t99", 0)
    return Grid(columns, keys=keys)
