"""Plots with a line for each algorithm. The legend ranks them, the best first."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ssga_fast.plots import canvas
from ssga_fast.results import statistics, tables
from ssga_fast.results.samples import Sample
from ssga_fast.results.statistics import Floats

_TITLES = {
    "best": "best fitness so far",
    "current_best": "best fitness in the population",
    "current_mean": "mean fitness of the population",
    "diversity": "diversity (mean Hamming distance / n)",
}


class Line(NamedTuple):
    x: Floats
    y: Floats
    #: Greater is better.
    merit: tuple[float, ...]
    half_band: Floats | None = None


def _draw(ax: Axes, lines: Mapping[str, Line], drawstyle: str = "default") -> None:
    ranked = sorted(
        lines, key=lambda label: np.nan_to_num(lines[label].merit, nan=-np.inf).tolist()
    )
    shown = ranked[::-1][: canvas.STYLES]
    # A line's style follows the order given, so it is the same in every panel.
    first = len(ax.lines)
    handles: dict[str, Line2D] = {}
    for label, (x, y, _, half_band) in lines.items():
        if label not in shown:
            ax.plot(x, y, color="#DDDDDD", linewidth=0.6, zorder=1, drawstyle=drawstyle)
            continue
        style = canvas.style(first + len(handles))
        style["marker"] = "o" if len(x) == 1 else ""
        name = canvas.literal(label, 90)
        (handles[label],) = ax.plot(x, y, label=name, drawstyle=drawstyle, **style)
        if half_band is not None:
            with np.errstate(all="ignore"):
                low, high = y - half_band, y + half_band
            opacity = 0.2 if len(lines) <= 12 else 0.07
            ax.fill_between(x, low, high, color=style["color"], alpha=opacity, linewidth=0)
    canvas.legend(ax, [handles[label] for label in shown], len(lines) - len(shown))


def curves(ax: Axes, samples: Mapping[str, Sample], metric: str, x: str) -> None:
    lines = {}
    for label, sample in samples.items():
        traces = [record.trace() for record in sample.records]
        each = [tables.measure(r, t, metric) for r, t in zip(sample.records, traces, strict=True)]
        mean, error = each[0]
        count = len(sample.units)
        if sample.pooled and count > 1:
            means = np.array(each)[:, 0]
            mean, error = means.mean(axis=0), means.std(axis=0, ddof=1) / np.sqrt(count)
        sign = 1 if metric == "diversity" else sample.sign
        merit = sign * mean[-1], sign * statistics.mean(mean)
        half_band = statistics.t_factor(count) * error
        lines[label] = Line(traces[0][int(x == "evaluations")], mean, merit, half_band)
    _draw(ax, lines)
    canvas.finish(ax, x, _TITLES[metric])


def _hitting_times(samples: Mapping[str, Sample]) -> tuple[Floats, dict[str, Floats]]:
    """Targets from a typical first fitness to the best, and each run's evaluations to each."""
    runs = {label: tables.joined(s.records, "improvements") for label, s in samples.items()}
    sign = next(iter(samples.values())).sign
    finite = [
        gains[np.isfinite(gains)] for each in runs.values() for gains in (sign * m[1] for m in each)
    ]
    finite = [gains for gains in finite if len(gains)] or [np.zeros(1)]
    low, high = np.median([gains[0] for gains in finite]), max(gains[-1] for gains in finite)
    targets = np.linspace(low, high, 101)
    if all((gains == gains.round()).all() for gains in finite):
        targets = np.ceil(targets)
    targets = np.unique(targets)
    times = {
        label: np.array(
            [np.append(at, np.inf)[(sign * best).searchsorted(targets)] for at, best in each]
        )
        for label, each in runs.items()
    }
    return sign * targets, times


def fixed_target(ax: Axes, samples: Mapping[str, Sample]) -> None:
    targets, times = _hitting_times(samples)
    lines = {}
    for label, sample in samples.items():
        spent = np.minimum(times[label], tables.joined(sample.records, "evaluations")[:, None])
        successes = np.isfinite(times[label]).sum(axis=0)
        expected = spent.sum(axis=0)[successes > 0] / successes[successes > 0]
        merit = len(expected), -expected.max(initial=0)
        lines[label] = Line(targets[successes > 0], expected, merit)
    _draw(ax, lines)
    ax.set_yscale("log")
    ax.xaxis.set_inverted(next(iter(samples.values())).sign < 0)
    canvas.finish(ax, "target fitness", "expected evaluations to the target")


def ecdf(ax: Axes, samples: Mapping[str, Sample]) -> None:
    _, times = _hitting_times(samples)
    end = max(tables.joined(sample.records, "evaluations").max() for sample in samples.values())
    budgets, lines = np.unique(np.geomspace(1, end, 400).round()), {}
    for label, each in times.items():
        reached = np.sort(each, axis=None).searchsorted(budgets, "right") / each.size
        lines[label] = Line(budgets, reached, (reached[-1], reached.mean()))
    _draw(ax, lines, "steps-post")
    ax.set(xscale="log", ylim=(-0.02, 1.02))
    canvas.finish(ax, "evaluations", "share of (run, target) pairs reached")
