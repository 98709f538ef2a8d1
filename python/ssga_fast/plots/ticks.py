"""Ticks that stay short and apart, also on a narrow panel."""

from collections.abc import Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis


def short(value: float, digits: int = 3) -> str:
    """A number in few characters, as 12.5k for 12,500."""
    rounded = float(f"{value:.{digits}g}")
    for size, prefix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if size <= abs(rounded) < 1000 * size:
            return f"{rounded / size:.{digits}g}{prefix}"
    return f"{rounded:.{digits}g}"


def as_counts(axis: Axis) -> None:
    """Labels an axis of evaluations or steps."""
    axis.set_major_formatter(ticker.FuncFormatter(_count))


def _count(value: float, _position: int) -> str:
    return short(value, 6)


def logarithmic(axis: Axis) -> None:
    """Makes the axis logarithmic, once its data are drawn."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    by_decades(axis)


def by_decades(axis: Axis) -> None:
    """Gives a logarithmic axis a few plain numbers, however short its range."""
    low, high = sorted(axis.get_view_interval())
    decades = np.log10(high / low)
    if decades < 0.7:
        axis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    elif decades < 2.2:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if decades < 1.4 else (1, 3)))
    as_counts(axis)
    # Minor ticks would take most of the time that a grid needs to draw.
    axis.set_minor_locator(ticker.NullLocator())


def at_values(axis: Axis, values: Sequence[float], most: int) -> None:
    """Puts the ticks at the values that were swept, leaving out any too near the one before."""
    places = axis.get_transform().transform(np.array(values, float))
    gap, kept = np.ptp(places) / most, [0]
    for at, place in enumerate(places):
        if place - places[kept[-1]] > gap:
            kept.append(at)
    axis.set_ticks([values[at] for at in kept], [short(values[at], 5) for at in kept])
