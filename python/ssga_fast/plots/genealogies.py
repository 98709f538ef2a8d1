"""What the population of one run is made of: its founders' families, and its alleles."""

import matplotlib as mpl
import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis.statistics import Floats
from ssga_fast.documents.numbers import number
from ssga_fast.plots import cells, styles, ticks
from ssga_fast.plots.canvas import Canvas

#: This many founders have a band each, and the others share one.
MOST_FOUNDERS = 200
#: The largest families have a colour and a name. The others' bands are grey, in turn.
_NAMED = 6
_GREYS = ("#B5B5B5", "#DADADA")


def founders(
    canvas: Canvas,
    times: NDArray[np.int64],
    shares: Floats,
    rows: NDArray[np.int64],
    fitness: Floats,
) -> None:
    """Stacks the families of the founders with these `rows` and `fitness`, the largest lowest.

    `shares` has a row for each of them, and a last one for all other founders.
    """
    (ax,) = canvas.axes
    named = min(_NAMED, len(rows))
    labels = {at: f"founder {rows[at]}, fitness {number(fitness[at])}" for at in range(named)}
    colours = [styles.line_style(at)["color"] for at in range(named)]
    colours += [_GREYS[at % 2] for at in range(len(shares) - named)]
    if len(rows) > named:
        labels[named] = "other founders"
    if len(times) == 1:
        # A run that ended with its first population still needs some width to be seen.
        times, shares = times + np.array([0, 1]), shares.repeat(2, axis=1)
    bands = ax.stackplot(times, shares, colors=colours, linewidth=0)
    for at, label in labels.items():
        bands[at].set_label(canvas.names(label))
        canvas.add_to_legend(bands[at], at)
    ax.set(xlim=(times[0], times[-1]), ylim=(0, 1))
    ticks.as_counts(ax.xaxis)
    canvas.name_axes(ax, "evaluations", "share of the population")


def alleles(canvas: Canvas, times: NDArray[np.int64], shares: Floats) -> None:
    """A heat map of `shares`, which has a row for each locus and a column for each time."""
    (ax,) = canvas.axes
    half_step = max(int(np.ptp(times)), 1) / max(len(times) - 1, 1) / 2
    image = ax.imshow(
        shares,
        extent=(times[0] - half_step, times[-1] + half_step, -0.5, len(shares) - 0.5),
        # Undecided loci are pale, and those that are fixed either way are dark.
        cmap=styles.setting("image.cmap", mpl.colormaps["RdBu"]),
        vmin=0,
        vmax=1,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    cells.colour_bar(canvas, ax, image, "share of ones")
    ax.grid(visible=False)
    ax.locator_params("y", integer=True)
    ticks.as_counts(ax.xaxis)
    canvas.name_axes(ax, "evaluations", "locus")
