"""Simulated takeovers beside their models."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ssga_fast.analysis import display
from ssga_fast.models import methods, model
from ssga_fast.plots import canvas
from ssga_fast.plots.takeover import draw
from ssga_fast.results import TakeoverResults
from ssga_fast.takeover_time import TakeoverTime

_SOURCES = {"exact": "exact model", "linear": "linear approximation"}
_MODEL_STYLES = {"exact": (0, (1, 1.5)), "linear": (0, (5, 2))}
_COLUMNS = (
    *("takeover", "label", "source", "replicates", "loss", "loss_low", "loss_high"),
    *("mean_given_takeover", "mean_low", "mean_high", "std_given_takeover"),
    *("t50", "t50_low", "t50_high", "t99", "t99_low", "t99_high"),
)


class Beside:
    def __init__(self, results: TakeoverResults, wanted: Sequence[str] = ("exact",)) -> None:
        self._results, self._takeovers = results, results.takeovers
        self._labels = results._labels
        self._models = [
            [model(takeover, method) for method in methods(takeover) if method in wanted]
            for takeover in self._takeovers
        ]

    def table(self) -> pd.DataFrame:
        rows: list[dict[Any, Any]] = []
        simulated = self._results.summary().to_dict("records")
        for row, label, models in zip(simulated, self._labels, self._models, strict=True):
            names = {"takeover": row["takeover"], "label": label}
            sides = {"": "", "_low": "_high", "_high": "_low"}
            loss = {f"loss{side}": 1 - row[f"probability{other}"] for side, other in sides.items()}
            rows.append(row | names | loss | {"source": "simulation"})
            rows += [
                names
                | {"source": _SOURCES[each.method], "loss": 1 - each.probability}
                | {"mean_given_takeover": each.mean(), "std_given_takeover": each.std()}
                | {"t50": each.quantile(0.5), "t99": each.quantile(0.99)}
                for each in models
            ]
        table = pd.DataFrame(rows, columns=list(_COLUMNS))
        return table.astype(dict.fromkeys(["replicates", *_COLUMNS[-6:]], "Int64"))

    def figure(self) -> Figure:
        """Takeover curves above growth curves. A model has its simulation's colour."""
        simulations: dict[str, TakeoverTime] = {}
        models: dict[str, TakeoverTime] = {}
        styles = {}
        for index, takeover in enumerate(self._takeovers[: canvas.STYLES]):
            label = self._labels[index]
            simulations[label], styles[label] = self._results[takeover], canvas.style(index)
            for each in self._models[index] if len(self._takeovers) <= len(canvas.COLOURS) else []:
                name = f"{label}, {_SOURCES[each.method]}"
                width = 3 if each.method == "exact" else 1.2
                dashes = {"linestyle": _MODEL_STYLES[each.method], "linewidth": width}
                models[name], styles[name] = each, canvas.style(index) | dashes
        figure = Figure()
        above, below = canvas.panels(2, [*simulations, *models], figure)
        draw(above, simulations | models, "takeover", styles)
        draw(below, simulations, "growth", styles)
        return figure


def shown(t: pd.DataFrame) -> pd.DataFrame:
    """The table as people read it."""
    mean = display.with_interval(t.mean_given_takeover, t.mean_low, t.mean_high, 1)
    return pd.DataFrame(
        {
            "takeover": t.label.where(t.source == "simulation", ""),
            "source": t.source,
            "loss": display.with_interval(t.loss, t.loss_low, t.loss_high, 4),
            "mean given takeover": mean,
            "t50": display.with_interval(t.t50, t.t50_low, t.t50_high, 0),
            "t99": display.with_interval(t.t99, t.t99_low, t.t99_high, 0),
        }
    )
