"""Legends and notes, placed so that they neither cover the data nor leave the figure."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from ssga_fast.plots import styles, text
from ssga_fast.plots.layout import FooterLayout

#: Inches between the footer's parts, and to the figure's edge.
_MARGIN = 0.04
#: Inches for a label beside the axes.
_LABEL_BESIDE = 5.0
#: A legend on the user's axes goes inside them if it covers less than this share.
_MOST_COVERED = 0.3

#: The `gid` of an artist that is in the legend starts with this, and ends with its position.
_LISTED = "listed-"


def mark(artist: Artist, position: int) -> None:
    """Marks an artist as an entry of the legend, which a later plot on its axes must keep."""
    artist.set_gid(f"{_LISTED}{position}")


def entries_on(axes: Sequence[Axes]) -> dict[int, Artist]:
    """The marked lines on these axes, by their positions."""
    gids = {line.get_gid() or "": line for ax in axes for line in ax.lines}
    return {
        int(gid.removeprefix(_LISTED)): line
        for gid, line in gids.items()
        if gid.startswith(_LISTED)
    }


def _options(entries: Sequence[Artist], inches: float, size: float) -> dict[str, Any]:
    return {
        "handles": list(entries),
        "labels": [text.fitted(str(entry.get_label()), inches, size) for entry in entries],
        "fontsize": size,
        "handlelength": styles.setting("legend.handlelength", 2.6),
        "handletextpad": styles.setting("legend.handletextpad", 0.5),
        "columnspacing": styles.setting("legend.columnspacing", 1.0),
        "labelspacing": styles.setting("legend.labelspacing", 0.3),
        "frameon": styles.is_set("legend.edgecolor") and styles.setting("legend.frameon", True),
    }


def _inches(artist: Artist) -> tuple[float, float]:
    box, figure = artist.get_window_extent(), artist.get_figure(root=True)
    assert figure is not None
    return box.width / figure.dpi, box.height / figure.dpi


def _beside(ax: Axes, entries: Sequence[Artist], size: float) -> Legend:
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    return ax.legend(**_options(entries, _LABEL_BESIDE, size), **place)


def on_users_axes(ax: Axes, entries: Sequence[Artist], notes: Sequence[str], size: float) -> None:
    """The legend and the notes, where the figure is not ours to resize."""
    width, height = _inches(ax)
    if entries:
        legend = ax.legend(**_options(entries, 0.7 * width, size) | {"loc": "center"})
        if math.prod(_inches(legend)) > _MOST_COVERED * width * height:
            _beside(ax, entries, size)
        else:
            legend.set_loc(styles.setting("legend.loc", "best"))
    if notes:
        note = text.fitted(" ".join(notes), 0.95 * width, size)
        ax.text(0.02, 0.02, note, transform=ax.transAxes, fontsize=size, va="bottom")


def on_our_figure(figure: Figure, layout: FooterLayout, entries: Sequence[Artist]) -> None:
    """The legend and the notes. The figure grows by what they take, so the data keeps its room."""
    width, height = figure.get_size_inches()
    size, height = layout.sizes.legend, height - layout.footer_inches
    for artist in layout.footer:
        artist.remove()
    layout.footer, layout.footer_inches = [], 0.0

    if entries and layout.legend_beside:
        earlier = figure.axes[0].get_legend()
        across, down = _inches(_beside(figure.axes[0], entries, size))
        width += across - (_inches(earlier)[0] if earlier else 0)
        height = max(height, down + 1)
    room = width - 2 * _MARGIN
    if layout.notes:
        note = text.fitted(" ".join(layout.notes), room, size)
        corner = figure.transFigure + ScaledTranslation(_MARGIN, _MARGIN, figure.dpi_scale_trans)
        _add_to_footer(
            layout, figure.text(0, 0, note, fontsize=size, va="bottom", transform=corner)
        )
    if entries and not layout.legend_beside:
        legend = _below(figure, entries, room, size, layout.footer_inches + _MARGIN)
        _add_to_footer(layout, legend)
        height = max(height, 1.5 * _inches(legend)[1])
    figure.set_size_inches(width, height + layout.footer_inches)


def _add_to_footer(layout: FooterLayout, artist: Artist) -> None:
    layout.footer.append(artist)
    layout.footer_inches += _inches(artist)[1] + 2 * _MARGIN


def _below(
    figure: Figure, entries: Sequence[Artist], room: float, size: float, raised: float
) -> Legend:
    """A legend across the figure, `raised` inches above its foot, in as few rows as fit."""
    em = size / text.POINTS_PER_INCH
    options = _options(entries, room, size)
    key = em * (options["handlelength"] + options["handletextpad"])
    options = _options(entries, room - key - em, size)
    widths = [key + text.width(label, size) for label in options["labels"]]

    def needed(rows: int) -> float:
        columns = [max(widths[at : at + rows]) for at in range(0, len(widths), rows)]
        return float(sum(columns) + em * options["columnspacing"] * (len(columns) - 1))

    rows = next((rows for rows in range(1, len(widths)) if needed(rows) <= room), len(widths))
    anchor = figure.transFigure + ScaledTranslation(0, raised, figure.dpi_scale_trans)
    options |= {"loc": "lower center", "bbox_to_anchor": (0.5, 0), "bbox_transform": anchor}
    # The widths are estimates, and matplotlib shares the entries among the columns its own way.
    columns = math.ceil(len(widths) / rows)
    while True:
        legend = figure.legend(ncols=columns, borderaxespad=0, **options)
        if columns == 1 or _inches(legend)[0] <= room:
            return legend
        legend.remove()
        columns -= 1
