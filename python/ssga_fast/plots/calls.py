"""The course of one run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.labels import plural
from ssga_fast.plots.canvas import Canvas

#: More calls than this are thinned evenly, since they would only cover each other.
MOST_POINTS = 20_000


def draw(
    ax: Any,
    fitness: NDArray[np.float64],
    best: NDArray[np.float64],
    noisy: bool,
    **look: Any,
) -> Any:
    """Each call's fitness as a point, under a line for the best so far. `look` styles it."""
    finite = np.flatnonzero(np.isfinite(fitness))
    if len(finite) == 0:
        raise ValueError("no call has a finite fitness, so there is nothing to plot")
    canvas = Canvas.on(ax, panels=1, **look)
    (axes,) = canvas.axes
    step = -(-len(finite) // MOST_POINTS)
    shown = finite[::step]
    dots: dict[str, Any] = {"linestyle": "none", "marker": ".", "alpha": 0.6, "rasterized": True}
    canvas.line(axes, shown + 1, fitness[shown], "each call", position=1, points=True, **dots)
    steps = np.union1d(np.flatnonzero(best[1:] != best[:-1]) + 1, [0, len(best) - 1])
    name = "best observed" if noisy else "best so far"
    canvas.line(axes, steps + 1, best[steps], name, position=0, drawstyle="steps-post", marker="")
    canvas.name_axes(axes, "calls", "fitness")
    if step > 1:
        canvas.note(f"One call in {step:,} is drawn.")
    if hidden := len(fitness) - len(finite):
        canvas.note(f"Not drawn: {plural(hidden, 'call')} without a finite fitness.")
    return canvas.finish()
