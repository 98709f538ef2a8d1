"""A metric against one parameter, on logarithmic axes."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Floats
from ssga_fast.documents.numbers import number
from ssga_fast.labels import algorithm_labels
from ssga_fast.plots import sweeps, ticks
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.lines import Entries, LegendEntry, Line, LinePainter, positions_of
from ssga_fast.plots.metrics import axis_title, is_time_to_goal, ranks_of, shown_metric
from ssga_fast.plots.options import Options
from ssga_fast.plots.sweeps import NoSuchSweep, Point
from ssga_fast.values import Form

#: Arrows at one place are this many points apart.
_ARROW_PITCH = 4.0
#: An interval with no end is drawn this many times further than the panel reaches.
_FAR = 1e6
#: The parameters that the population of a cellular GA or of islands follows from.
_POPULATION_FACTORS = ("graph_size", "graph_rows", "graph_columns", "island_population")

#: By the key of each line, its samples in the order of x.
Panel = Mapping[str, Sequence[Sample]]


class Sweep(NamedTuple):
    """A scaling plot's lines. A line's key is the text form of its first algorithm."""

    x: str
    #: By title, then by key, the indices of the points in the order of `x`.
    panels: dict[str, dict[str, list[int]]]
    entries: Entries


def sweep_of(points: Sequence[Point], x: str | None, among: Sequence[Form]) -> Sweep:
    """Joins the points that differ only in `x`. Points that lack `x` are left out."""
    x = _axis(points, x)
    titles = sweeps.families(points, [x])
    having = {at: point for at, point in enumerate(points) if point.columns.get(x) is not None}
    keys, entries = _lines([point.algorithm for point in having.values()], x, among)
    panels: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, point in having.items():
        panels[titles[point.problem]][keys[point.algorithm]].append(at)
    for line in (line for lines in panels.values() for line in lines.values()):
        line.sort(key=lambda at: points[at].columns[x])
        for one, other in itertools.pairwise(points[at] for at in line):
            if one.columns[x] == other.columns[x]:
                differs = "algorithm" if one.problem == other.problem else "problem"
                twins = f"{one.columns[differs]} and {other.columns[differs]}"
                raise NoSuchSweep(f"{twins} would share a point; first use select() to keep one")
    return Sweep(x, dict(panels), entries)


def _axis(points: Sequence[Point], x: str | None) -> str:
    def is_numeric(name: str) -> bool:
        values = sweeps.values_of(name, points)
        return bool(values) and not any(isinstance(value, str | bool) for value in values)

    if x is None and len(sweeps.values_of("n", points)) > 1:
        return "n"
    if x is None:
        varied = list(filter(is_numeric, sweeps.swept(points)))
        if len(varied) != 1:
            names = ", ".join(varied) or "none"
            raise NoSuchSweep(f"a scaling plot needs one number, as x=; these vary: {names}")
        return varied[0]
    if not is_numeric(sweeps.require_column("x", x, points)):
        raise NoSuchSweep(f'a scaling plot needs a number, which {x} is not; see kind="heatmap"')
    return x


def _lines(
    algorithms: Sequence[Form], x: str, among: Sequence[Form]
) -> tuple[dict[Form, str], Entries]:
    """The key of each algorithm's line, and each line's entry in the legend."""
    dropped = (x, *_POPULATION_FACTORS) if x == "population" else (x,)
    rests = {form: form.without(*dropped) for form in dict.fromkeys([*among, *algorithms])}
    positions = positions_of(rests.values())
    keys: dict[Form, str] = {}
    for form in algorithms:
        keys.setdefault(rests[form], form.label)
    # A lone line along one of the algorithm's own parameters needs no legend.
    is_unnamed = len(keys) == 1 and x in algorithms[0].columns
    labels = [""] if is_unnamed else algorithm_labels(list(keys))
    entries = {
        key: LegendEntry(label, positions[rest])
        for (rest, key), label in zip(keys.items(), labels, strict=True)
    }
    return {form: keys[rests[form]] for form in algorithms}, entries


def draw(canvas: Canvas, sweep: Sweep, samples: Sequence[Sample], options: Options) -> None:
    """`samples` are in the order of the points that the sweep was made of."""
    panels: list[Panel] = [
        {key: [samples[at] for at in line] for key, line in lines.items()}
        for lines in sweep.panels.values()
    ]
    metrics = [_metric(panel, options.metric) for panel in panels]
    ranks = (each for pair in zip(panels, metrics, strict=True) for each in _ranks(*pair, sweep.x))
    painter = LinePainter.naming_the_best(canvas, sweep.entries, ranks, options.top)
    drawn = [
        _draw_panel(canvas, ax, painter, panel, metric, sweep.x)
        for ax, panel, metric in zip(canvas.axes, panels, metrics, strict=True)
    ]
    if options.exponent:
        _add_exponents(canvas, drawn, sweep.entries)


def _metric(panel: Panel, metric: str | None) -> str:
    """Fitness on problems of different sizes says little, so time comes first if it is known."""
    samples = [sample for line in panel.values() for sample in line]
    solvable = all(s.has_goal and not s.problem.observed for s in samples)
    sizes = len({sample.problem.n for sample in samples})
    if metric is None and solvable and sizes > 1 and any(s.solved.any() for s in samples):
        return "evaluations"
    return shown_metric(samples, metric)


def _ranks(panel: Panel, metric: str, x: str) -> list[dict[str, int]]:
    """The lines' ranks at each value of x."""
    columns: dict[float, dict[str, Sample]] = defaultdict(dict)
    for key, line in panel.items():
        for sample in line:
            columns[sample.parameters[x]][key] = sample
    return [ranks_of(column, metric) for column in columns.values()]


def _draw_panel(
    canvas: Canvas, ax: Axes, painter: LinePainter, panel: Panel, metric: str, x: str
) -> dict[str, Line2D]:
    """Draws the lines with their intervals, and returns those that are named."""
    first = next(iter(panel.values()))[0]
    places = {key: np.array([s.parameters[x] for s in line], float) for key, line in panel.items()}
    # Each array has a row of values, and a row for each end of their intervals.
    estimates = {key: np.array([s.estimate(metric) for s in line]).T for key, line in panel.items()}
    finite = {
        key: np.where(np.isfinite(each[0]), each[0], np.nan) for key, each in estimates.items()
    }
    drawn = painter.draw(ax, {key: Line(places[key], finite[key]) for key in panel}, points=True)

    swept = np.unique(np.concatenate(list(places.values())))
    ax.update_datalim(np.column_stack([swept, swept]), updatey=False)
    if swept[0] > 0:
        ticks.logarithmic(ax.xaxis)
    ticks.at_values(ax.xaxis, swept.tolist(), most=max(3, int(3.2 * canvas.room(ax)[0])))
    _scale_values(ax, np.concatenate(list(finite.values())), [estimates[k] for k in drawn], metric)
    for key, line in drawn.items():
        _intervals(ax, line, *estimates[key])
    if is_time_to_goal(metric, first):
        rates = {drawn[key]: np.array([s.solved.mean() for s in panel[key]]) for key in drawn}
        _mark_failures(canvas, ax, rates)
    elif any(np.isinf(estimates[key][0]).any() for key in drawn):
        canvas.note("A gap is an infinite mean.", about=ax)
    canvas.name_axes(ax, x, axis_title(metric, first))
    return drawn


def _add_exponents(
    canvas: Canvas, panels: Sequence[Mapping[str, Line2D]], entries: Entries
) -> None:
    """Ends each line's name with its fitted exponent in each panel."""
    for key, entry in entries.items():
        if lines := [panel[key] for panel in panels if key in panel]:
            exponents = [_exponent(panel[key]) if key in panel else np.nan for panel in panels]
            fits = ", ".join(number(exponent, 2) for exponent in exponents)
            fits = f"exponent {fits}" if len(panels) == 1 else f"exponents {fits}"
            lines[0].set_label(f"{lines[0].get_label()} ({fits})" if entry.label else fits)
            if not entry.label:
                canvas.add_to_legend(lines[0], entry.position)
    in_turn = ", for each panel in turn" if len(panels) > 1 else ""
    canvas.note(f"An exponent is the least-squares slope of the logarithms{in_turn}.")


def _exponent(line: Line2D) -> float:
    """The b of a power law a*x^b through the points that are drawn, or NaN if none can fit."""
    points = np.asarray(line.get_xydata())
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 2 or (points <= 0).any():
        return np.nan
    x, y = np.log(points).T
    return float(np.polyfit(x, y, 1)[0])


def _scale_values(ax: Axes, values: Floats, estimates: Sequence[Floats], metric: str) -> None:
    """Fixes the vertical axis. An interval can be vast, and must not flatten the lines."""
    values = values[np.isfinite(values)]
    if metric == "success_rate":
        ax.set_ylim(-0.03, 1.03)
    elif len(values) == 0:
        ax.set_yticks([])
    else:
        ends = np.concatenate([values, *(each.ravel() for each in estimates)])
        ends = ends[np.isfinite(ends)]
        if positive := values.min() > 0:
            ends = ends.clip(values.min() / 2, values.max() * 2)
        ax.update_datalim(np.column_stack([ends, ends]), updatex=False)
        ax.margins(y=0.08)
        if positive:
            ticks.logarithmic(ax.yaxis)
        ax.set_ylim(ax.get_ylim())


def _intervals(ax: Axes, line: Line2D, values: Floats, low: Floats, high: Floats) -> None:
    shown, places = np.isfinite(values), np.asarray(line.get_xdata())
    bottom, top = map(float, ax.get_ylim())
    # An endless bar runs far past the panel, so that it is still right if the user widens that.
    floor = bottom / _FAR if ax.get_yscale() == "log" else -np.inf
    ceiling = min(abs(top) * _FAR, max(top, 1e300))
    low, high = low[shown].clip(floor), np.where(np.isinf(high), ceiling, high)[shown]
    ax.vlines(places[shown], low, high, color=line.get_color(), linewidth=0.8, gid="intervals")


def _mark_failures(canvas: Canvas, ax: Axes, rates: Mapping[Line2D, Floats]) -> None:
    """Marks the points at which some runs were unsolved, and the places at which all were."""
    unsolved: dict[float, list[Line2D]] = defaultdict(list)
    for line, rate in rates.items():
        places, values = np.asarray(line.get_xydata()).T
        for place in places[rate == 0]:
            unsolved[place].append(line)
        if (some := (rate > 0) & (rate < 1)).any():
            fill = to_rgba(line.get_color(), 0.55)
            marker: dict[str, Any] = {
                "marker": line.get_marker(),
                "markersize": line.get_markersize(),
            }
            ax.plot(places[some], values[some], linestyle="", mfc=fill, mew=0, **marker)
            canvas.note("Filled: some runs were unsolved.")
    for place, lines in unsolved.items():
        # Arrows stand side by side, and spread towards the middle of the panel.
        along = (ax.transScale + ax.transLimits).transform((place, 1))[0]
        for at, line in enumerate(lines):
            shift = _ARROW_PITCH * (at - along * (len(lines) - 1))
            edge = offset_copy(ax.get_xaxis_transform(), canvas.figure, shift, -5, units="points")
            arrow = Line2D([place], [1], marker=r"$\uparrow$", color=line.get_color(), mew=0.3)
            arrow.set(transform=edge, gid="unsolved", markersize=7, linestyle="")
            ax.add_artist(arrow)
        canvas.note("Arrow: no run was solved.")
