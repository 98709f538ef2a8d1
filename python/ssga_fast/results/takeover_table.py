"""The table of simulated takeovers beside their models."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ssga_fast.analysis import display
from ssga_fast.labels import plural
from ssga_fast.models import MarkovModel

#: What a table or a legend calls each method of modelling.
SOURCES = {"exact": "exact model", "linear": "linear approximation"}
_QUANTILES = ("t50", "t50_low", "t50_high", "t99", "t99_low", "t99_high")
_TIMES = ("mean_given_takeover", "mean_low", "mean_high", "std_given_takeover", *_QUANTILES)
_SUMMARY = (
    *("takeover", "replicates", "probability", "probability_low", "probability_high"),
    *(*_TIMES, "unfinished"),
)
_COLUMNS = (
    *("takeover", "label", "source", "replicates", "loss", "loss_low", "loss_high"),
    *(*_TIMES, "unfinished"),
)


def summary(rows: Sequence[Sequence[Any]], labels: Sequence[str]) -> pd.DataFrame:
    """The table of `TakeoverResults.summary`, from rows in the order of its columns."""
    table = pd.DataFrame(rows, columns=list(_SUMMARY))
    table.insert(0, "label", list(labels))
    return table.astype(dict.fromkeys(_QUANTILES, "Int64"))


def beside_models(
    summary: pd.DataFrame, models: Mapping[str, Sequence[MarkovModel]]
) -> pd.DataFrame:
    """Each row of a summary, followed by a row for each of the models under its label."""
    rows: list[dict[Any, Any]] = []
    for row in summary.to_dict("records"):
        not_lost = round(row["probability"] * row["replicates"]) + row["unfinished"]
        loss = {
            "loss": 1 - not_lost / row["replicates"],
            "loss_low": 1 - row["probability_high"],
            "loss_high": 1 - row["probability_low"],
        }
        rows.append(row | loss | {"source": "simulation"})
        names = {"takeover": row["takeover"], "label": row["label"]}
        rows += [names | _row_of(model) for model in models[row["label"]]]
    table = pd.DataFrame(rows, columns=list(_COLUMNS))
    return table.astype(dict.fromkeys(["replicates", "unfinished", *_QUANTILES], "Int64"))


def _row_of(model: MarkovModel) -> dict[str, Any]:
    return {
        "source": SOURCES[model.method],
        "loss": 1 - model.probability,
        "mean_given_takeover": model.mean(),
        "std_given_takeover": model.std(),
        "t50": model.quantile(0.5),
        "t99": model.quantile(0.99),
    }


def shown(table: pd.DataFrame) -> pd.DataFrame:
    """The table as people read it."""

    def with_interval(column: str, stem: str, decimals: int) -> list[str]:
        low, high = table[f"{stem}_low"], table[f"{stem}_high"]
        return display.with_interval(table[column], low, high, decimals)

    columns = {
        "takeover": table.label.where(table.source == "simulation", ""),
        "source": table.source,
        "unfinished": [display.number(count, 0) for count in table.unfinished],
        "loss": with_interval("loss", "loss", 4),
        "mean given takeover": with_interval("mean_given_takeover", "mean", 1),
        "t50": with_interval("t50", "t50", 0),
        "t99": with_interval("t99", "t99", 0),
    }
    if not table.unfinished.any():
        del columns["unfinished"]
    return pd.DataFrame(columns)


def notes(unfinished: int) -> list[str]:
    """What a reader needs beneath the table."""
    lines = ["Times are in steps, with 95% intervals. A dash is a level never reached."]
    if unfinished:
        lines += [
            f"{plural(unfinished, 'run')} had not ended at the cap on steps, which max_steps sets.",
            "Such runs could go either way, so they widen the loss's interval and leave no mean.",
        ]
    return lines
