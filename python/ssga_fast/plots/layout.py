"""How large a new figure is, and where its panels and its footer go."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ssga_fast import check
from ssga_fast.plots import styles, text

Width = Literal["column", "page"] | float | None

#: In inches. They are within the column and the text block of IEEE's and ACM's two-column pages.
WIDTHS = {"column": 3.3, "page": 7.0}
LEAST_INCHES, MOST_INCHES = 2, 50
#: The inches across a lone panel on a screen, and the most across a grid of panels.
_SCREEN_PANEL, _SCREEN_GRID = 6.4, 14.0


@dataclass(frozen=True)
class FontSizes:
    """In points."""

    title: float
    label: float
    x_tick: float
    y_tick: float
    legend: float

    @property
    def em(self) -> float:
        """The size of an axis title, in inches."""
        return self.label / text.POINTS_PER_INCH

    @classmethod
    def from_settings(cls, for_print: bool) -> Self:
        large, small = (8, 7) if for_print else (10, 8.5)
        return cls(
            styles.font_size("axes.titlesize", large),
            styles.font_size("axes.labelsize", large),
            styles.font_size("xtick.labelsize", small),
            styles.font_size("ytick.labelsize", small),
            styles.font_size("legend.fontsize", small),
        )


def inches_of(width: object) -> float | None:
    """The width that was asked for, by `width=` or by matplotlib's settings."""
    if width is None:
        return float(mpl.rcParams["figure.figsize"][0]) if styles.is_set("figure.figsize") else None
    if isinstance(width, str):
        return WIDTHS[check.choice("width", width, WIDTHS)]
    return check.real("width, in inches,", width, LEAST_INCHES, MOST_INCHES)


def grid_of(
    panels: int, inches: float | None, narrowest: float, columns: int | None = None
) -> tuple[int, int, float]:
    """The rows, columns and width of a grid, by default as square as the narrowest panel allows."""
    if columns is None:
        room = inches or _SCREEN_GRID
        in_a_row = panels <= 3 and room >= max(narrowest * panels, 1.5 * WIDTHS["column"])
        wanted = panels if in_a_row else 1 if panels == 2 else math.ceil(math.sqrt(panels))
        most = max(1, min(wanted, int(room / narrowest)))
        columns = math.ceil(panels / math.ceil(panels / most))
    across = inches or min(_SCREEN_GRID, _SCREEN_PANEL + 3.0 * (columns - 1))
    return math.ceil(panels / columns), columns, across


class FooterLayout(ConstrainedLayoutEngine):
    """Constrained layout above a footer, whose height stays the same if the figure is resized.

    It marks a figure as ours, and remembers what a later plot on the same axes must lay out again.
    """

    def __init__(self, sizes: FontSizes, legend_beside: bool) -> None:
        super().__init__()
        self.sizes = sizes
        self.legend_beside = legend_beside
        self.notes: list[str] = []
        self.footer: list[Artist] = []
        self.footer_inches = 0.0

    def execute(self, fig: Figure) -> Any:
        share = min(self.footer_inches / fig.get_figheight(), 0.9)
        self.set(rect=(0, share, 1, 1 - share))
        return super().execute(fig)
