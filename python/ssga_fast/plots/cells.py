"""Paints a matrix as coloured cells, with its numbers where they fit and its failures marked."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LogNorm, Normalize
from matplotlib.image import AxesImage

from ssga_fast.analysis.statistics import Floats
from ssga_fast.plots import styles, text, ticks
from ssga_fast.plots.canvas import Canvas

#: The corners of a cell, and of the mark in its corner, from its centre.
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_CORNER = np.array([(0.5, 0.5), (0.28, 0.5), (0.5, 0.28)])
#: A panel's colour bar and axis titles take this many em.
_MARGINS = 9
#: Past this many cells, their numbers are left to the colours.
_MOST_NUMBERS = 200

#: An axis's title, and its value for each row or column.
Side = tuple[str, Sequence[Any]]


class Scale(NamedTuple):
    #: The title of the colour bar. An empty one leaves the bar out.
    title: str
    #: 1 if greater is better, else -1. Brighter is better.
    better: int
    logarithmic: bool = False
    limits: tuple[float, float] | None = None


def paint(
    canvas: Canvas,
    ax: Axes,
    values: Floats,
    scale: Scale,
    columns: Side,
    rows: Side,
    solved: Floats | None = None,
) -> None:
    """The first row is at the bottom. `solved` is each cell's success rate, where time is shown."""
    solved = np.full(values.shape, np.nan) if solved is None else solved
    image = _image(canvas, ax, values, scale)
    cell_width, cell_height = _label_sides(canvas, ax, columns, rows)

    if _mark(ax, np.isinf(values), _SQUARE, facecolor="none", edgecolor=styles.RULE, hatch="///"):
        cause = "an infinite mean" if np.isnan(solved).all() else "no solved run"
        canvas.note(f"A hatched cell has {cause}.")
    if _mark(ax, (solved > 0) & (solved < 1), _CORNER, facecolor="white", edgecolor="black"):
        canvas.note("Where a corner is cut, only a share of the runs was solved.")

    size = canvas.sizes.y_tick
    if values.size > _MOST_NUMBERS or cell_height < text.height("1", size):
        return
    digits, two_lines = _digits(values, scale), cell_height > text.height("1\n2", size)
    numbers = {
        (row, column): _number(values[row, column], digits, scale, solved[row, column], two_lines)
        for row, column in np.argwhere(np.isfinite(values))
    }
    if all(text.width(number, size) <= cell_width for number in numbers.values()):
        for (row, column), number in numbers.items():
            red, green, blue, _ = image.cmap(image.norm(values[row, column]))
            ink = "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
            place: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
            ax.text(column, row, number, color=ink, fontsize=size, **place)


def _image(canvas: Canvas, ax: Axes, values: Floats, scale: Scale) -> AxesImage:
    colours = mpl.colormaps[mpl.rcParams["image.cmap"]]
    finite = values[np.isfinite(values)]
    low, high = scale.limits or ((finite.min(), finite.max()) if len(finite) else (1, 2))
    logarithmic = scale.logarithmic and high > 1.01 * low
    image = ax.imshow(
        values,
        cmap=colours if scale.better > 0 else colours.reversed(),
        norm=(LogNorm if logarithmic else Normalize)(low, high),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    ax.grid(visible=False)
    if len(finite) and scale.title:
        bar = colour_bar(canvas, ax, image, scale.title)
        if logarithmic:
            ticks.by_decades(bar.ax.yaxis)
    return image


def colour_bar(canvas: Canvas, ax: Axes, image: AxesImage, title: str) -> Colorbar:
    bar, size = ax.figure.colorbar(image, ax=ax, pad=0.02), canvas.sizes.label
    bar.set_label(text.fitted(canvas.names(title), 0.75 * canvas.room(ax)[1], size), fontsize=size)
    bar.ax.tick_params(labelsize=canvas.sizes.y_tick)
    return bar


def _label_sides(canvas: Canvas, ax: Axes, columns: Side, rows: Side) -> tuple[float, float]:
    """Sets the ticks and titles, and returns the inches across and down that a cell is left."""
    size, across = canvas.sizes.y_tick, canvas.room(ax)[0]
    em, line = canvas.sizes.em, text.height("1", size)
    row_names = [text.fitted(_name(canvas, value), 0.36 * across, size) for value in rows[1]]
    row_inches = max(text.height(name, size) for name in row_names) + 0.2 * line
    beside = max(text.width(name, size) for name in row_names)
    cell_width = max(across - beside - _MARGINS * em, em) / len(columns[1])

    # Ticks that are numbers can be thinned out. Ticks that are names are turned upright to fit.
    room = cell_width if cell_width > 8 * em else 16 * em
    names = [text.fitted(_name(canvas, value), room, size) for value in columns[1]]
    widest, step, below = max(text.width(name, size) for name in names), 1, line
    slant: dict[str, Any] = {}
    if not isinstance(columns[1][0], str):
        step = math.ceil((widest + em / 2) / cell_width)
    elif widest > cell_width:
        slant, below = (
            {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"},
            widest,
        )
        if max(text.height(name, size) for name in names) > cell_width:
            names = [text.fitted(_name(canvas, value), 30 * em, size) for value in columns[1]]
            below = max(text.width(name, size) for name in names)
        step = math.ceil(0.8 * line / cell_width)
    ax.set_xticks(range(0, len(names), step), names[::step], **slant)

    rows_needed = len(row_names) if isinstance(rows[1][0], str) else 0
    canvas.set_panel_height(max(rows_needed * row_inches, 11 * em) + below + 3 * em)
    cell_height = max(canvas.room(ax)[1] - below - 3 * em, em) / len(row_names)
    step = 1 if rows_needed else math.ceil(row_inches / cell_height)
    ax.set_yticks(range(0, len(row_names), step), row_names[::step])
    canvas.name_axes(ax, columns[0], rows[0], beside)
    return cell_width, cell_height


def _name(canvas: Canvas, value: Any) -> str:
    return canvas.names(f"{value:.4g}" if isinstance(value, float) else value)


def _mark(ax: Axes, where: Any, shape: Floats, **style: Any) -> bool:
    """Draws the shape on some cells, and returns whether there were any."""
    centres = np.argwhere(where)[:, None, ::-1]
    if len(centres):
        ax.add_collection(PolyCollection(list(centres + shape), lw=0.4, **style), autolim=False)
    return len(centres) > 0


def _digits(values: Floats, scale: Scale) -> int:
    """Enough digits to tell the cells apart."""
    finite = values[np.isfinite(values)]
    if scale.logarithmic or not len(finite) or not (spread := np.ptp(finite / 2)):
        return 3
    largest = np.abs(finite).max()
    return int(np.clip(math.floor(math.log10(largest)) - math.floor(math.log10(spread)) + 2, 3, 7))


def _number(value: float, digits: int, scale: Scale, solved: float, two_lines: bool) -> str:
    if scale.limits == (0, 1):
        return _percent(value)
    number = ticks.short(value, digits)
    return f"{number}\n{_percent(solved)}" if two_lines and solved < 1 else number


def _percent(share: float) -> str:
    """A share as a percentage, which is never rounded to 0% or to 100%."""
    if 0 < share < 0.01:
        return text.escaped("<1%")
    return text.escaped(">99%" if 0.99 < share < 1 else f"{share:.0%}")
