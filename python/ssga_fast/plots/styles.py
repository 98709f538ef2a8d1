"""Colours, dashes and markers. Whatever the user has set in matplotlib comes first."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties

#: Okabe and Ito's palette for colour-blind readers, with grey for a yellow too pale on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C8C8C")
# The three counts share no factor, so neighbours differ in all three, and 280 styles are distinct.
DASHES = ("solid", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2.5, 1.5)))
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

DASHED, DOTTED = DASHES[1:3]
#: For what is drawn but not named. It is faint on a light page and on a dark one.
FAINT = "#99999950"
#: For rules that mark a place, such as a change or a level.
RULE = "#999999"

#: Markers are this share of the panel's diagonal apart.
_MARKER_SPACING = 0.25
_GOLDEN_RATIO = 1.618


def is_set(name: str) -> bool:
    """Whether the user has changed this setting of matplotlib."""
    settings: Any = mpl.rcParams
    defaults: Any = mpl.rcParamsDefault
    return bool(settings[name] != defaults[name])


def setting(name: str, ours: Any) -> Any:
    """The user's value of a setting, or ours if they have left it alone."""
    settings: Any = mpl.rcParams
    return settings[name] if is_set(name) else ours


def unless_set(ours: Mapping[str, Any]) -> AbstractContextManager[None]:
    """A context with our settings, for those that the user has left alone."""
    settings: Any = {name: setting(name, value) for name, value in ours.items()}
    return mpl.rc_context(settings)


def font_size(name: str, ours: float) -> float:
    """A text's size in points. Ours gives way to its own setting, and to `font.size`."""
    settings: Any = mpl.rcParams
    size = settings[name] if is_set(name) or is_set("font.size") else ours
    return FontProperties(size=size).get_size_in_points()


def line_style(position: int) -> dict[str, Any]:
    """The style of the algorithm at this position among all those of a study.

    Twins, whose lines lie on each other, still show without colour: their markers are hollow, of
    different shapes, and at different places along the line.
    """
    cycle = list(setting("axes.prop_cycle", [{"color": colour} for colour in COLOURS]))
    start = _MARKER_SPACING * ((0.2 + position * _GOLDEN_RATIO) % 1)
    ours = {
        "color": mpl.rcParams["text.color"],
        "linestyle": setting("lines.linestyle", DASHES[position % len(DASHES)]),
        "linewidth": setting("lines.linewidth", 1.2),
        "marker": setting("lines.marker", MARKERS[position % len(MARKERS)]),
        "markersize": setting("lines.markersize", 4.5),
        "markerfacecolor": setting("lines.markerfacecolor", "none"),
        "markeredgewidth": setting("lines.markeredgewidth", 0.9),
        "markevery": (start, _MARKER_SPACING),
    }
    return ours | dict(cycle[position % len(cycle)])
