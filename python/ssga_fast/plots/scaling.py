"""A metric against one parameter, on logarithmic axes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.statistics import Floats
from ssga_fast.labels import short_labels
from ssga_fast.plots import sweeps, ticks
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.entrants import Entrant, Line, Roster, shown_metric, title_of
from ssga_fast.plots.options import Top
from ssga_fast.plots.sweeps import NoSuchSweep, Parameters

#: Arrows at one place are this many points apart.
_ARROW_PITCH = 4.0
_FAR = 1e6


class Sweep(NamedTuple):
    x: str
    #: By title, then by line, the indices of the configurations in the order of `x`.
    panels: dict[str, dict[str, list[int]]]
    entrants: dict[str, Entrant]


def sweep_of(configurations: Sequence[Parameters], x: str | None, among: Sequence[str]) -> Sweep:
    """The lines. Configurations that lack `x` are left out."""
    x = _axis(configurations, x)
    titles = sweeps.families(configurations, [x])
    having = [at for at, each in enumerate(configurations) if each.get(x) is not None]
    algorithms = {configurations[at]["algorithm"]: configurations[at] for at in having}
    keys, entrants = _lines(algorithms, x, among)
    panels: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for each in (configurations[at] for at in having):
        panels[titles[each["problem"]]].setdefault(keys[each["algorithm"]], [])
    for at in sorted(having, key=lambda at: configurations[at][x]):
        each = configurations[at]
        line = panels[titles[each["problem"]]][keys[each["algorithm"]]]
        if line and configurations[line[-1]][x] == each[x]:
            twins = f"{configurations[line[-1]]['problem']} and {each['problem']}"
            raise NoSuchSweep(f"{twins} would share a point; first use select() to keep one")
        line.append(at)
    return Sweep(x, dict(panels), entrants)


def _axis(configurations: Sequence[Parameters], x: str | None) -> str:
    def is_numeric(name: str) -> bool:
        values = sweeps.values_of(name, configurations)
        return bool(values) and not any(isinstance(value, str | bool) for value in values)

    if x is None and len(sweeps.values_of("n", configurations)) > 1:
        return "n"
    if x is None:
        varied = list(filter(is_numeric, sweeps.swept(configurations)))
        if len(varied) != 1:
            names = ", ".join(varied) or "none"
            raise NoSuchSweep(f"a scaling plot needs one number, as x=; these vary: {names}")
        return varied[0]
    if not is_numeric(sweeps.require_parameter("x", x, configurations)):
        raise NoSuchSweep(f'a scaling plot needs a number, which {x} is not; see kind="heatmap"')
    return x


def _lines(
    algorithms: Mapping[str, Parameters], x: str, among: Sequence[str]
) -> tuple[dict[str, str], dict[str, Entrant]]:
    """The key of each algorithm's line, and each line's name and place in the study."""
    rests = {name: sweeps.algorithm_apart_from(each, [x]) for name, each in algorithms.items()}
    # A line goes by the text form of its first algorithm.
    firsts: dict[str, str] = {}
    keys = {name: firsts.setdefault(repr(rest), name) for name, rest in rests.items()}
    own = not sweeps.is_of_problem(x, algorithms.values())
    inner = [x.removeprefix(f"{sweeps.slot_of(x)}_")] * own
    texts = {name: sweeps.without(name, *inner) for name in [*among, *algorithms]}
    positions = {text: at for at, text in enumerate(dict.fromkeys(texts.values()))}
    lines = list(firsts.values())
    labels = short_labels([algorithms[key] for key in lines])
    entrants = {}
    for key, label in zip(lines, labels, strict=True):
        if own:
            label = sweeps.label_without(label, algorithms[key], x) if len(lines) > 1 else ""
        entrants[key] = Entrant(label, positions[texts[key]])
    return keys, entrants


def draw(
    canvas: Canvas, sweep: Sweep, samples: Sequence[Sample], metric: str | None, top: Top
) -> None:
    panels = [
        {key: [samples[at] for at in line] for key, line in lines.items()}
        for lines in sweep.panels.values()
    ]
    metrics = [_metric([s for line in lines.values() for s in line], metric) for lines in panels]
    ranks = (each for pair in zip(panels, metrics, strict=True) for each in _ranks(*pair, sweep.x))
    roster = Roster.by_rank(canvas, sweep.entrants, ranks, top)
    for ax, lines, shown in zip(canvas.axes, panels, metrics, strict=True):
        _panel(canvas, ax, roster, lines, shown, sweep.x)


def _metric(samples: Sequence[Sample], metric: str | None) -> str:
    """Fitness on problems of different sizes says little, so time comes first if it is known."""
    solvable = all(sample.has_goal and not sample.description.observed for sample in samples)
    sizes = len({sample.description.n for sample in samples})
    if metric is None and solvable and sizes > 1 and any(s.solved.any() for s in samples):
        return "evaluations"
    return shown_metric(samples, metric)


def _ranks(lines: Mapping[str, Sequence[Sample]], metric: str, x: str) -> list[dict[str, int]]:
    """The lines' ranks at each value of x."""
    columns: dict[float, dict[str, Sample]] = defaultdict(dict)
    for key, line in lines.items():
        for sample in line:
            columns[sample.parameters[x]][key] = sample
    return [
        dict(zip(column, Standings(column.values(), metric).ranks.tolist(), strict=True))
        for column in columns.values()
    ]


def _panel(
    canvas: Canvas,
    ax: Axes,
    roster: Roster,
    lines: Mapping[str, Sequence[Sample]],
    metric: str,
    x: str,
) -> None:
    first = next(iter(lines.values()))[0]
    timed = metric == "evaluations" and first.has_goal
    places = {key: np.array([s.parameters[x] for s in line], float) for key, line in lines.items()}
    # Each has rows for the value, and the two ends of its interval.
    estimates = {key: np.array([s.estimate(metric) for s in line]).T for key, line in lines.items()}
    finite = {
        key: np.where(np.isfinite(each[0]), each[0], np.nan) for key, each in estimates.items()
    }
    drawn = roster.draw(ax, {k: Line(places[k], finite[k]) for k in lines}, points=True)

    swept = np.unique(np.concatenate(list(places.values())))
    ax.update_datalim(np.column_stack([swept, swept]), updatey=False)
    if swept[0] > 0:
        ticks.logarithmic(ax.xaxis)
    ticks.at_values(ax.xaxis, swept.tolist(), most=max(3, int(3.2 * canvas.room(ax)[0])))
    _scale_values(ax, np.concatenate(list(finite.values())), [estimates[k] for k in drawn], metric)
    for key, line in drawn.items():
        _intervals(ax, line, *estimates[key])
    if timed:
        rates = {drawn[key]: np.array([s.solved.mean() for s in lines[key]]) for key in drawn}
        _mark_failures(canvas, ax, rates)
    elif any(np.isinf(estimates[key][0]).any() for key in drawn):
        canvas.note("A gap is an infinite mean.")
    canvas.name_axes(ax, x, title_of(metric, first))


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
