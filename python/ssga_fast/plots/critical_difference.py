"""Demšar's diagram: mean ranks on an axis, with a bar over those that were not told apart."""

import math
from collections.abc import Sequence

import matplotlib as mpl
from matplotlib import ticker
from matplotlib.axes import Axes

from ssga_fast.plots import text
from ssga_fast.plots.canvas import Canvas

#: Names go on both sides if together they take less than this share of the panel.
_BOTH_SIDES = 0.6
#: Bars are this many rows of names apart.
_BAR_PITCH = 0.6


def draw(
    canvas: Canvas,
    ax: Axes,
    names: Sequence[str],
    mean_ranks: Sequence[float],
    groups: Sequence[tuple[int, int]],
) -> float:
    """Draws the first of the ranked algorithms, as many as have names. Returns the inches needed.

    `mean_ranks` rise, and a group is the places in them of its first and last members.
    """
    size, ink, across = canvas.sizes.y_tick, mpl.rcParams["text.color"], canvas.room(ax)[0]
    count = len(names)
    texts = [f"{name} ({rank:.2f})" for name, rank in zip(names, mean_ranks, strict=False)]
    texts = [text.fitted(each, 0.55 * across, size) for each in texts]
    widths = [text.width(each, size) for each in texts]
    on_left = math.ceil(count / 2)
    if max(widths[:on_left]) + max(widths[on_left:], default=0) > _BOTH_SIDES * across:
        on_left = count
    last = len(mean_ranks) if count == len(mean_ranks) else math.ceil(mean_ranks[count - 1])
    left, right = 1 - 0.04 * last, 1.04 * last

    # A group that goes on past the algorithms shown runs off the edge.
    spans = [(first, min(end, count)) for first, end in groups if first < min(end, count)]
    spans = [span for at, span in enumerate(spans) if not at or span[1] > spans[at - 1][1]]
    bars = [(mean_ranks[a], mean_ranks[b] if b < count else right) for a, b in spans]
    levels = _levels(bars, gap=0.04 * last)
    for (start, end), level in zip(bars, levels, strict=True):
        # A bar reaches a little past its ends, so that it also shows over equal ranks.
        ends, depth = [start - 0.008 * last, end + 0.008 * last], _BAR_PITCH * (level + 1.2)
        ax.plot(ends, [depth] * 2, color=ink, linewidth=2.2, solid_capstyle="butt", gid="group")

    deepest = first_row = _BAR_PITCH * (max(levels, default=-1) + 2)
    sides = (range(on_left), left, -1), (range(count - 1, on_left - 1, -1), right, 1)
    for members, edge, outwards in sides:
        depth = first_row
        for at in members:
            rows = texts[at].count("\n") + 1.15
            row, rank = depth + rows / 2, mean_ranks[at]
            ax.plot([rank, rank, edge], [0, row, row], color=ink, linewidth=0.6, linestyle="-")
            ax.annotate(
                texts[at],
                (edge, row),
                (2 * outwards, 0),
                textcoords="offset points",
                annotation_clip=False,
                ha="left" if outwards > 0 else "right",
                va="center",
                fontsize=size,
            )
            depth += rows
        deepest = max(deepest, depth)

    ax.set(xlim=(left, right), ylim=(deepest, 0), yticks=[])
    ax.grid(visible=False)
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, last))
    steps = ticker.MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(1, last)
    ax.set_xticks(sorted({1, *(tick for tick in steps if 1 + last / 12 < tick <= last)}))
    ax.xaxis.set(ticks_position="top", label_position="top")
    beside = max(widths[:on_left]) + max(widths[on_left:], default=0)
    canvas.name_axes(ax, "mean rank", "", beside)
    return deepest * text.height("row", size) + text.height(f"{ax.get_xlabel()}\nticks\n ", size)


def _levels(bars: Sequence[tuple[float, float]], gap: float) -> list[int]:
    """For each bar, from left to right, the highest level on which it touches no other."""
    ends: list[float] = []
    levels = []
    for start, end in bars:
        level = next((at for at, taken in enumerate(ends) if taken + gap < start), len(ends))
        ends[level : level + 1] = [end]
        levels.append(level)
    return levels
