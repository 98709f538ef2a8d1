"""Figures, colours and legends that every plot shares."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ssga_fast import check

#: Okabe and Ito's palette for colour-blind readers, with grey for a yellow too pale on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C8C8C")
DASHES = ("solid", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
#: Lines past this many are drawn faint and left out of the legend.
STYLES = len(COLOURS) * len(DASHES)


def style(index: int) -> dict[str, Any]:
    dashes, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[dashes % len(DASHES)], "linewidth": 1.5}


def literal(text: object, width: int = 70) -> str:
    """A user's text, wrapped, and safe from being read as mathematics."""
    return textwrap.fill(str(text), width).replace("$", r"\$")


def require_axes(ax: object) -> None:
    if ax is not None and not all(isinstance(each, Axes) for each in np.ravel(np.array(ax))):
        hint = f"; write kind={ax!r}" if isinstance(ax, str) else ""
        raise TypeError(f"ax must be matplotlib axes, not {check.quote(ax)}{hint}")


def panels(
    count: int, labels: Sequence[str] = (), figure: Figure | None = None, columns: int = 0
) -> list[Axes]:
    """New axes, each with room for these labels. pyplot manages them unless `figure` is given."""
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure()
    columns = columns or math.ceil(count / 12)
    rows, longest = math.ceil(count / columns), max(map(len, labels), default=0)
    height = max(4.0, 1.0 + 0.185 * min(len(labels), STYLES + 1))
    figure.set_size_inches(columns * (6.4 + 0.07 * min(longest, 90)), rows * height)
    figure.set_layout_engine("constrained")
    return [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def finish(ax: Axes, xlabel: str, ylabel: str, grid: bool = True) -> None:
    ax.set(xlabel=literal(xlabel), ylabel=literal(ylabel), axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    if grid:
        ax.grid(color="#E6E6E6", linewidth=0.6)


def legend(ax: Axes, lines: Sequence[Line2D], hidden: int = 0) -> None:
    """Lists these lines beside the axes, after any that an earlier plot listed."""
    earlier = [line for line in ax.lines if line not in lines and line.get_gid() == "listed"]
    handles = [*earlier, *lines]
    for line in lines:
        line.set_gid("listed")
    if hidden:
        handles.append(Line2D([], [], color="#DDDDDD", label=f"{hidden:,} others"))
    labels = [str(line.get_label()) for line in handles]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    ax.legend(handles, labels, frameon=False, fontsize=8.5, handlelength=3, **place)
