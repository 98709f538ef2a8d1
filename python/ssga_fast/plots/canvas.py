"""The panels that every plot draws on, with their titles, their legend and their notes."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypedDict

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ssga_fast import check
from ssga_fast.labels import plural
from ssga_fast.plots import layout, legends, styles, text
from ssga_fast.plots.layout import FontSizes, FooterLayout, Width
from ssga_fast.plots.text import Labels, Names

#: What a plot is drawn on: axes, an empty figure to fill, or `None` for a new figure of pyplot's.
Surface = Axes | Sequence[Axes] | Figure | None

#: A line with no more points than this has a marker on each.
_FEW_POINTS = 8
#: A title shrinks as far as this many points, rather than break inside a word.
_SMALLEST_TITLE = 5.0
#: A panel's ticks and axis title take about this many em across.
_MARGIN = 4.5


class Appearance(TypedDict, total=False):
    """The keywords that every `plot` takes, and passes on to `Canvas.on`."""

    width: Width
    labels: Labels
    escape: bool
    notes: bool


class Title(NamedTuple):
    """A panel's title. An empty label is no title."""

    label: str
    #: The full text form of what the panel shows, by which `labels=` can also rename it.
    text_form: str | None = None


class Canvas:
    """A plot in the making: get one with `on`, draw on its `axes`, and call `finish`."""

    def __init__(
        self,
        axes: list[Axes],
        titles: Sequence[str],
        names: Names,
        *,
        shows_notes: bool,
        given: Surface = None,
        columns: int = 0,
    ) -> None:
        self.axes, self.names = axes, names
        self._titles = dict(zip(axes, titles, strict=True))
        self._shows_notes, self._given = shows_notes, given
        #: The columns of our own grid, or 0 on axes that were given.
        self.columns = columns
        figure = axes[0].get_figure(root=True)
        assert figure is not None
        self.figure: Figure = figure
        engine = figure.get_layout_engine()
        #: The layout of a figure that we made, in this plot or in an earlier one.
        self._layout = engine if isinstance(engine, FooterLayout) else None
        self.sizes = (
            self._layout.sizes if self._layout else FontSizes.from_settings(for_print=False)
        )
        #: Each note, with the panels that it is about.
        self._notes: dict[str, set[Axes]] = defaultdict(set)
        #: The legend's entries by their positions. Those of earlier plots on these axes stay.
        self._legend = legends.entries_on(figure.axes if self._layout else axes)
        #: For the position and label that a line asked for, the position that was free.
        self._free_positions: dict[tuple[int, str], int] = {}
        self._unnamed_count = 0
        self._title_inches = 0.0
        self._row_name_inches: dict[Axes, float] = {}

    @classmethod
    def on(
        cls,
        ax: Surface,
        panels: int | Sequence[Title] = 1,
        *,
        width: Width = None,
        labels: Labels = None,
        escape: bool = True,
        notes: bool = True,
        narrowest: float = 12.0,
        columns: int | None = None,
    ) -> Self:
        """The canvas on the given axes, or on a new grid of panels at least `narrowest` em wide.

        `panels` is their count, or a title for each.
        """
        names, notes = Names(labels, check.flag("escape", escape)), check.flag("notes", notes)
        titles = [""] * panels if isinstance(panels, int) else [names(*each) for each in panels]
        if ax is not None and not isinstance(ax, Figure):
            axes = _given_axes(ax, len(titles), width)
            return cls(axes, titles, names, shows_notes=notes, given=ax)
        inches = layout.inches_of(width)
        sizes = FontSizes.from_settings(
            for_print=width is not None and (inches or 0) <= layout.WIDTHS["page"]
        )
        em = sizes.em
        widest_word = max(text.widest_word(title, sizes.title) for title in titles)
        least = max(narrowest * em, widest_word + _MARGIN * em)
        rows, columns, across = layout.grid_of(len(titles), inches, least, columns)
        down = rows * (min(0.58 * across / columns, 20 * em + 0.1 * across) + 1.5 * em) + 1.5 * em
        if width is None and inches is not None:
            down = max(mpl.rcParams["figure.figsize"][1], rows * 9 * em)
        figure = _pyplot_figure() if ax is None else ax
        figure.set_size_inches(across, down)
        legend_beside = inches is None and len(titles) == 1
        figure.set_layout_engine(FooterLayout(sizes, legend_beside))
        grid = figure.add_gridspec(rows, columns)
        axes = [figure.add_subplot(grid[at]) for at in range(len(titles))]
        for panel in axes:
            panel.tick_params("x", which="both", labelsize=sizes.x_tick)
            panel.tick_params("y", which="both", labelsize=sizes.y_tick)
            panel.xaxis.get_offset_text().set_fontsize(sizes.x_tick)
            panel.yaxis.get_offset_text().set_fontsize(sizes.y_tick)
        return cls(axes, titles, names, shows_notes=notes, columns=columns)

    def room(self, ax: Axes) -> tuple[float, float]:
        """The inches across and down that a panel has, its labels included."""
        width, height = self.figure.get_size_inches()
        if self.columns:
            return width / self.columns, height / self._rows
        box = ax.get_window_extent()
        return box.width / self.figure.dpi + 0.5, box.height / self.figure.dpi + 0.5

    @property
    def _rows(self) -> int:
        return -(-len(self.axes) // self.columns)

    @property
    def has_legend_below(self) -> bool:
        """Whether the legend goes under the panels, and so must fit the figure's width."""
        return self._layout is not None and not self._layout.legend_beside

    def starts_a_row(self, ax: Axes) -> bool:
        return not self.columns or self.axes.index(ax) % self.columns == 0

    def set_panel_height(self, inches: float, at_least: bool = True) -> None:
        """Gives each panel of a new figure this height, or with `at_least` no less than it."""
        if self.columns:
            least = self.figure.get_figheight() if at_least else 0
            self.figure.set_figheight(max(least, self._rows * inches))

    def line(
        self,
        ax: Axes,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        position: int = 0,
        *,
        text_form: str | None = None,
        points: bool = False,
        **options: Any,
    ) -> Line2D:
        """Draws a line in the style of its `position`, or of the next one that is not taken.

        A line with a label is in the legend. With `points`, each point has a marker.
        """
        if (position, label) not in self._free_positions:
            free = (at for at in itertools.count(position) if at not in self._legend)
            self._free_positions[position, label] = next(free)
        position = self._free_positions[position, label]
        style = styles.line_style(position)
        if points or np.isfinite(np.asarray(y, float)).sum() <= _FEW_POINTS:
            del style["markevery"]
        (line,) = ax.plot(x, y, label=self.names(label, text_form), **style | options)
        if label:
            self.add_to_legend(line, position)
        return line

    def add_to_legend(self, artist: Artist, position: int) -> None:
        """Lists an artist under its label. The legend is in order of position, in every figure."""
        legends.mark(artist, position)
        self._legend.setdefault(position, artist)

    def unnamed_lines(self, ax: Axes, lines: Sequence[tuple[ArrayLike, ArrayLike]]) -> None:
        """Draws faint lines, which share one entry of the legend."""
        if lines:
            paths = [np.column_stack(line) for line in lines]
            paths = [np.where(np.isfinite(path), path, np.nan) for path in paths]
            ax.add_collection(LineCollection(paths, colors=styles.FAINT, linewidths=0.6, zorder=1))
            self._unnamed_count = max(self._unnamed_count, len(lines))

    def name_axes(self, ax: Axes, x: str, y: str, beside: float = 0.0) -> None:
        """Titles the axes. `beside` is the inches across that long names take from the panel."""
        self._row_name_inches[ax] = beside
        (across, down), size = self._inside(ax), self.sizes.label
        ax.set_xlabel(text.fitted(self.names(x), across, size), fontsize=size)
        ax.set_ylabel(text.fitted(self.names(y), down, size), fontsize=size)

    def _set_title(self, ax: Axes, title: str) -> None:
        room, size = self._inside(ax)[0], self.sizes.title
        if (needed := text.widest_word(title, size)) > room:
            size = max(_SMALLEST_TITLE, 0.95 * size * room / needed)
        title = text.fitted(title, room, size)
        # A title whose height is given is not measured again at every draw.
        place = {"loc": styles.setting("axes.titlelocation", "left")}
        place |= {"y": styles.setting("axes.titley", 1.0)}
        ax.set_title(title, fontsize=size, **place)
        self._title_inches = max(self._title_inches, text.height(title, size))

    def _inside(self, ax: Axes) -> tuple[float, float]:
        """The inches along a panel's sides, once its ticks and titles have theirs."""
        (across, down), em = self.room(ax), self.sizes.em
        margin = _MARGIN * em
        if self.columns:
            margin = max(margin, self._row_name_inches.get(ax, 0) + 2 * em)
        return max(across - margin, 5 * em), max(down - 3 * em, 5 * em)

    def note(self, *sentences: str, about: Axes | None = None, is_markup: bool = False) -> None:
        """Adds notes under the figure, each once. One that is `about` some panels names them."""
        for sentence in sentences:
            markup = sentence if is_markup else text.escaped(sentence)
            self._notes[markup].update(self.axes if about is None else [about])

    def _notes_with_their_panels(self) -> list[str]:
        """The notes on the whole figure, and then those on some panels, which name them."""
        notes = []
        for sentence, panels in sorted(self._notes.items(), key=lambda note: -len(note[1])):
            titles = [title for ax, title in self._titles.items() if ax in panels and title]
            others = [title for ax, title in self._titles.items() if ax not in panels]
            if not (titles and others):
                notes.append(sentence)
            elif len(titles) > len(others) + 2:
                notes.append(f"[All but {'; '.join(others)}] {sentence}")
            else:
                notes.append(f"[{'; '.join(titles)}] {sentence}")
        return notes

    def finish(self) -> Any:
        """Sets the titles, and lays out the legend and the notes. Returns what `plot` returns."""
        for ax, title in self._titles.items():
            if title:
                self._set_title(ax, title)
        entries = [artist for _, artist in sorted(self._legend.items())]
        if self._unnamed_count:
            label = plural(self._unnamed_count, "other")
            entries.append(Line2D([], [], color=styles.FAINT, label=label))
        notes = self._notes_with_their_panels() if self._shows_notes else []
        if self.columns:
            self._drop_repeated_axis_titles()
            self.figure.set_figheight(self.figure.get_figheight() + self._rows * self._title_inches)
        if self._layout:
            self._layout.notes += [note for note in notes if note not in self._layout.notes]
            legends.on_our_figure(self.figure, self._layout, entries)
        else:
            legends.on_users_axes(self.axes[0], entries, notes, self.sizes.legend)
        if self._given is not None:
            return self._given
        return self.axes[0] if len(self.axes) == 1 else np.array(self.axes)

    def fix_margins(self, left: float, between: float) -> None:
        """Lays out a finished grid by rule, which draws in half the time that measuring it takes.

        The panels' vertical labels get `left` em in the first column, and `between` in the others.
        """
        assert self._layout is not None
        em, (width, height) = self.sizes.em, self.figure.get_size_inches()
        above, below = self._title_inches + em, self._layout.footer_inches + 3.6 * em
        across = (width - (left + 1.5 + between * (self.columns - 1)) * em) / self.columns
        gap = above + 2 * em + 1.5 * em * bool(len(self.axes) % self.columns)
        down = (height - above - below - gap * (self._rows - 1)) / self._rows
        self.figure.set_layout_engine(None)
        self.figure.subplots_adjust(
            left=left * em / width,
            right=1 - 1.5 * em / width,
            bottom=below / height,
            top=1 - above / height,
            wspace=between * em / across,
            hspace=gap / down,
        )

    def _drop_repeated_axis_titles(self) -> None:
        titles = [(ax.get_xlabel(), ax.get_ylabel()) for ax in self.axes]
        for at, (ax, (x, y)) in enumerate(zip(self.axes, titles, strict=True)):
            below = at + self.columns
            if below < len(titles) and titles[below][0] == x:
                ax.xaxis.label.set_visible(False)
            if not self.starts_a_row(ax) and titles[at - 1][1] == y:
                ax.yaxis.label.set_visible(False)


def _pyplot_figure() -> Figure:
    import matplotlib.pyplot as plt

    return plt.figure()


def _given_axes(ax: object, panels: int, width: Width) -> list[Axes]:
    axes = list(np.ravel(np.array(ax, object)))
    if not all(isinstance(each, Axes) for each in axes):
        hint = f"; write kind={ax!r}" if isinstance(ax, str) else ""
        raise TypeError(f"ax must be matplotlib axes, not {check.quote(ax)}{hint}")
    if len(axes) < panels:
        raise ValueError(f"ax must be {panels} axes, one for each panel, not {len(axes)}")
    if width is not None:
        raise ValueError("width is that of a new figure; give ax or width, not both")
    return axes[:panels]
