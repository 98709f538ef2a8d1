"""Takeover and growth curves."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ssga_fast.analysis.statistics import Floats
from ssga_fast.labels import plural
from ssga_fast.plots import legends, styles, ticks
from ssga_fast.plots.canvas import Appearance, Canvas, Surface

MOST_NAMED = 40
#: By method. A model has no markers, and is broken or pale so that its simulation shows through it.
MODEL_STYLES: dict[str, dict[str, Any]] = {
    "exact": {"linestyle": styles.DOTTED, "linewidth": 3, "marker": ""},
    "branching": {"linestyle": "solid", "linewidth": 5, "alpha": 0.3, "marker": ""},
    "linear": {"linestyle": styles.DASHED, "linewidth": 1.2, "marker": ""},
}
#: A curve is level where it stays this near to its first or its last value.
_LEVEL = 0.002
#: Steps are on a logarithmic axis if one curve takes this many times as long as another.
_WIDE_RANGE = 10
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
    takeovers: Sequence[str] = (),
    among: Sequence[object] = (),
    caveats: Sequence[str] = (),
    **appearance: Unpack[Appearance],
) -> Any:
    """Draws curves by their labels. `takeovers` are their text forms, and `among` the study's."""
    if not curves:
        raise ValueError("there are no finished replicates to plot")
    canvas = Canvas.on(ax, **appearance)
    (panel,) = canvas.axes
    end, unnamed = last_step(curves.values(), kind), []
    positions = {str(takeover): position for position, takeover in enumerate(among)}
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
    set_axes(canvas, panel, kind)
    canvas.note(*caveats)
    note_unfinished(canvas, curves.values())
    return canvas.finish()


def note_unfinished(canvas: Canvas, curves: Iterable[Curve]) -> None:
    if count := sum(getattr(curve, "unfinished", 0) for curve in curves):
        canvas.note(f"{plural(count, 'run')} had not ended at the cap on steps.")


def last_step(curves: Iterable[Curve], kind: str) -> float:
    """Where to end the plot: just after nearly every takeover is over."""
    ends = [1.0]
    for curve in curves:
        if last := curve.quantile(0.999, given_takeover=True):
            ends.append(last)
        elif kind == "growth":
            growth = curve.growth()
            ends += _rise(growth.step.to_numpy(), growth.share.to_numpy())
    return 1.05 * max(ends)


def _rise(steps: Floats, values: Floats) -> list[float]:
    """The steps between which a curve moves. The list is empty for one that never does."""
    started = steps[1:][np.abs(values[1:] - values[:1]) > _LEVEL]
    unended = steps[1:][np.abs(values[:-1] - values[-1:]) > _LEVEL]
    return [float(started[0]), float(unended[-1])] if len(started) and len(unended) else []


def points(curve: Curve, kind: str, end: float) -> tuple[ArrayLike, ArrayLike]:
    """The steps up to `end`, and the probability of takeover or the best class's share at each."""
    if kind == "growth":
        growth = curve.growth()
        # Once every run has ended the share stays, but of unfinished runs nothing is known.
        last = min(end, growth.step.iloc[-1]) if getattr(curve, "unfinished", 0) else end
        steps = np.append(growth.step[growth.step < last], last)
        return steps, np.interp(steps, growth.step, growth.share)
    # These are dense on a linear axis and on a logarithmic one.
    steps = np.unique(np.append(np.linspace(0, end, 400), np.geomspace(1, end, 400)).round())
    return steps, curve.cdf(steps)


def set_axes(canvas: Canvas, ax: Axes, kind: str) -> None:
    """Names and scales the axes, for the curves on them, those of earlier plots included."""
    canvas.name_axes(ax, "steps", _TITLES[kind])
    ax.set_ylim(-0.02, 1.02)
    ticks.as_counts(ax.xaxis)
    lines = (line for line in legends.entries_on([ax]).values() if isinstance(line, Line2D))
    rises = [rise for line in lines if (rise := _rise(*np.asarray(line.get_xydata()).T))]
    starts, ends = np.reshape(rises, (-1, 2)).T
    if rises and ends.max() > _WIDE_RANGE * ends.min():
        ax.set_xscale("log", nonpositive="mask")
        ax.set_xlim(max(1, starts.min() / 1.5), 1.1 * ax.dataLim.x1)
        ticks.by_decades(ax.xaxis)
