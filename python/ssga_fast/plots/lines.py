"""Plots with a line for each algorithm. The legend ranks them, the best first."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ssga_fast.analysis import statistics, tables
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Floats
from ssga_fast.plots import canvas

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
        name = canvas.literal(label + " (infinite)" * (not np.isfinite(y[-1:]).all()), 90)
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
    if not any(np.isfinite(line.y).any() for line in lines.values()):
        note = 'Infinite fitness makes every mean infinite.\nSee kind="distribution".'
        ax.text(0.5, 0.5, note, ha="center", va="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
    canvas.finish(ax, x, _TITLES[metric])


def _hitting_times(samples: Mapping[str, Sample], even: bool) -> tuple[Floats, dict[str, Floats]]:
    """Targets up to the best found, and each run's evaluations to each.

    They are evenly spaced from a typical first fitness, or else dense where improvements are.
    """
    runs = {label: tables.joined(s.records, "improvements") for label, s in samples.items()}
    sign = next(iter(samples.values())).sign
    gains = [sign * best[np.isfinite(best)] for each in runs.values() for _, best in each]
    gains = [run for run in gains if len(run)] or [np.zeros(1)]
    values = np.concatenate(gains)
    if even:
        targets = np.linspace(np.median([run[0] for run in gains]), values.max(), 101)
        targets = np.ceil(targets) if (values == values.round()).all() else targets
    else:
        # The last hundredth holds what few runs reach, so it gets targets of its own.
        shares = np.append(np.linspace(0, 0.99, 100), 1 - np.geomspace(0.01, 1e-4, 20))
        targets = np.quantile(values, [*shares, 1], method="higher")
    targets = np.unique(targets)

    def times(at: Floats, best: Floats) -> Floats:
        return np.append(at, np.inf).take((sign * best).searchsorted(targets))

    each_run = {label: np.array([times(*run) for run in each]) for label, each in runs.items()}
    return sign * targets, each_run


def fixed_target(ax: Axes, samples: Mapping[str, Sample]) -> None:
    targets, times = _hitting_times(samples, even=False)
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
    _, times = _hitting_times(samples, even=True)
    end = max(tables.joined(sample.records, "evaluations").max() for sample in samples.values())
    budgets, lines = np.unique(np.geomspace(1, end, 400).round()), {}
    for label, each in times.items():
        reached = np.sort(each, axis=None).searchsorted(budgets, "right") / each.size
        lines[label] = Line(budgets, reached, (reached[-1], reached.mean()))
    _draw(ax, lines, "steps-post")
    ax.set(xscale="log", ylim=(-0.02, 1.02))
    canvas.finish(ax, "evaluations", "share of (run, target) pairs reached")
