"""Takeover and growth curves."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ssga_fast.labels import plural
from ssga_fast.plots import styles, ticks
from ssga_fast.plots.canvas import Canvas, Surface
from ssga_fast.plots.layout import Width
from ssga_fast.plots.text import Labels

MOST_NAMED = 40
#: A model has no markers, and is broken so that its simulation shows through it.
MODEL_STYLES: dict[str, dict[str, Any]] = {
    "exact": {"linestyle": styles.DOTTED, "linewidth": 3, "marker": ""},
    "linear": {"linestyle": styles.DASHED, "marker": ""},
}
#: A share has levelled off once it stays this near to its last value.
_LEVEL = 0.002
_TITLES = {"takeover": "probability of takeover", "growth": "share of the best class"}


class Curve(Protocol):
    """A simulation or a model. A model also has a `method`, and a simulation `unfinished`."""

    def cdf(self, t: ArrayLike) -> Any: ...

    def quantile(self, q: float, given_takeover: bool = False) -> int | None: ...

    def growth(self) -> pd.DataFrame: ...


def draw(
    ax: Surface,
    curves: Mapping[str, Curve],
    kind: str,
    *,
    width: Width = None,
    labels: Labels = None,
    takeovers: Sequence[str] = (),
    among: Sequence[str] = (),
    caveats: Sequence[str] = (),
) -> Any:
    """Draws curves by their labels. `takeovers` are their text forms, and `among` the study's."""
    if not curves:
        raise ValueError("there are no finished replicates to plot")
    canvas = Canvas.on(ax, width=width, labels=labels)
    (panel,) = canvas.axes
    end, unnamed = last_step(list(curves.values()), kind), []
    positions = {takeover: position for position, takeover in enumerate(among)}
    for index, (label, curve) in enumerate(curves.items()):
        steps, values = points(curve, kind, end)
        if index >= MOST_NAMED:
            unnamed.append((steps, values))
            continue
        takeover = takeovers[index] if takeovers else label
        style = MODEL_STYLES.get(getattr(curve, "method", ""), {})
        position = positions.get(takeover, index)
        canvas.line(panel, steps, values, label, position, text_form=takeover, **style)
    canvas.unnamed_lines(panel, unnamed)
    name_axes(canvas, panel, kind)
    canvas.note(*caveats, *unfinished_notes(list(curves.values())))
    return canvas.finish()


def unfinished_notes(curves: Sequence[Curve]) -> list[str]:
    count = sum(getattr(curve, "unfinished", 0) for curve in curves)
    return [f"{plural(count, 'run')} had not ended at the cap on steps."] * bool(count)


def last_step(curves: Sequence[Curve], kind: str) -> float:
    """Where to end the plot: just after nearly every takeover is over."""

    def end(curve: Curve) -> float:
        last = curve.quantile(0.999, given_takeover=True)
        return last or (_levels_off_at(curve.growth()) if kind == "growth" else 0) or 1

    return 1.05 * max(map(end, curves))


def _levels_off_at(growth: pd.DataFrame) -> float:
    """Runs that stand still until the cap would squeeze all other curves against the axis."""
    steps, shares = growth.step.to_numpy(), growth.share.to_numpy()
    return float(steps[1:][np.abs(shares[:-1] - shares[-1]) > _LEVEL].max(initial=0))


def points(curve: Curve, kind: str, end: float) -> tuple[ArrayLike, ArrayLike]:
    if kind == "growth":
        growth = curve.growth()
        # Once every run has ended the share stays, but of unfinished runs nothing is known.
        last = min(end, growth.step.iloc[-1]) if getattr(curve, "unfinished", 0) else end
        steps = np.append(growth.step[growth.step < last], last)
        return steps, np.interp(steps, growth.step, growth.share)
    steps = np.unique(np.linspace(0, end, 600).round())
    return steps, curve.cdf(steps)


def name_axes(canvas: Canvas, ax: Axes, kind: str) -> None:
    canvas.name_axes(ax, "steps", _TITLES[kind])
    ticks.as_counts(ax.xaxis)
    ax.set_ylim(-0.02, 1.02)
