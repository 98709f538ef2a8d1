"""Takeover and growth curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ssga_fast.plots import canvas
from ssga_fast.takeover_time import TakeoverTime


def draw(
    ax: Axes | None,
    curves: Mapping[str, TakeoverTime],
    kind: str,
    styles: Mapping[str, dict[str, Any]] | None = None,
) -> Axes:
    canvas.require_axes(ax)
    if not curves:
        raise ValueError("there are no finished replicates to plot")
    ax = ax or canvas.panels(1, list(curves))[0]
    end = 1.05 * max(curve.quantile(0.999, given_takeover=True) or 1 for curve in curves.values())
    first, lines = len(ax.lines), []
    for index, (label, curve) in enumerate(curves.items(), first):
        if kind == "growth":
            growth = curve.growth()
            steps = np.append(growth.step[growth.step < end], end)
            values = np.interp(steps, growth.step, growth.share)
        else:
            steps = np.unique(np.linspace(0, end, 600).round())
            values = curve.cdf(steps)
        style = canvas.style(index)
        if styles is not None:
            style |= styles.get(label, {})
        elif hasattr(curve, "method"):
            # Dots let a simulation show through its model.
            style |= {"linestyle": canvas.DASHES[2], "linewidth": 3}
        lines += ax.plot(steps, values, label=canvas.literal(label, 90), **style)
    measure = "share of the best class" if kind == "growth" else "probability of takeover"
    canvas.finish(ax, "steps", measure)
    ax.set_ylim(-0.02, 1.02)
    canvas.legend(ax, lines[: canvas.STYLES], max(0, len(lines) - canvas.STYLES))
    return ax
