"""Plots of the evaluations that it takes to reach a fitness."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import frames
from ssga_fast.analysis.contests import Contest
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Floats
from ssga_fast.plots import ticks
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.lines import Entries, Line, LinePainter, ranks_by_scores
from ssga_fast.plots.metrics import ranks_of
from ssga_fast.plots.options import Top

#: A share of runs is worked out at this many budgets.
_BUDGETS = 400


def success(canvas: Canvas, contests: Sequence[Contest], entries: Entries, top: Top) -> None:
    """The share of runs that are solved by each budget, from the first success to the last."""
    ranks = (ranks_of(contest.samples, "evaluations") for contest in contests)
    painter = LinePainter.naming_the_best(canvas, entries, ranks, top)
    for ax, contest in zip(canvas.axes, contests, strict=True):
        times = {key: _solved_at(sample) for key, sample in contest.samples.items()}
        every, end = np.concatenate(list(times.values())), _most_spent(contest)
        solved = every[np.isfinite(every)]
        first, last = (solved.min(), solved.max()) if len(solved) else (1, end)
        budgets = _budgets(max(1, first / 1.2), min(end, 1.2 * last))
        lines = {key: Line(budgets, _share_by(each, budgets)) for key, each in times.items()}
        painter.draw(ax, lines, drawstyle="steps-post")
        ticks.logarithmic(ax.xaxis)
        ax.set_ylim(-0.02, 1.02)
        canvas.name_axes(ax, "evaluations", "share of runs solved")
        if not len(solved):
            note = {"ha": "center", "va": "center", "fontsize": canvas.sizes.legend}
            ax.text(0.5, 0.5, "none solved", transform=ax.transAxes, **note)  # type: ignore[arg-type]


def fixed_target(canvas: Canvas, contests: Sequence[Contest], entries: Entries, top: Top) -> None:
    """The expected evaluations to each fitness. A line ends at the best that a run reached."""
    panels = []
    for contest in contests:
        targets, times = _hitting_times(contest.samples, even=False)
        lines = {}
        for key, sample in contest.samples.items():
            spent = np.minimum(times[key], _runs(sample, "evaluations")[:, None])
            successes = np.isfinite(times[key]).sum(axis=0)
            reached = successes > 0
            lines[key] = Line(targets[reached], spent.sum(axis=0)[reached] / successes[reached])
        panels.append(lines)
    scores = ({k: (len(y), -y.max(initial=0)) for k, (_, y, _) in p.items()} for p in panels)
    painter = LinePainter.naming_the_best(canvas, entries, map(ranks_by_scores, scores), top)
    for ax, contest, lines in zip(canvas.axes, contests, panels, strict=True):
        painter.draw(ax, lines)
        if any(len(line.y) for line in lines.values()):
            ticks.logarithmic(ax.yaxis)
        ax.xaxis.set_inverted(contest.first.sign < 0)
        canvas.name_axes(ax, "target fitness", "expected evaluations to the target")


def ecdf(canvas: Canvas, contests: Sequence[Contest], entries: Entries, top: Top) -> None:
    """The share of (run, target) pairs that are reached by each budget."""
    panels = []
    for contest in contests:
        _, times = _hitting_times(contest.samples, even=True)
        budgets = _budgets(1, _most_spent(contest))
        panels.append({key: Line(budgets, _share_by(each, budgets)) for key, each in times.items()})
    scores = ({k: (y[-1], y.mean()) for k, (_, y, _) in p.items()} for p in panels)
    painter = LinePainter.naming_the_best(canvas, entries, map(ranks_by_scores, scores), top)
    for ax, lines in zip(canvas.axes, panels, strict=True):
        painter.draw(ax, lines, drawstyle="steps-post")
        ticks.logarithmic(ax.xaxis)
        ax.set_ylim(-0.02, 1.02)
        canvas.name_axes(ax, "evaluations", "share of (run, target) pairs reached")


def _runs(sample: Sample, column: str) -> NDArray[Any]:
    """A column for every run that counts, also where instances are pooled."""
    values = frames.joined(sample.records, column)
    return values if sample.counted is None else values[sample.counted]


def _solved_at(sample: Sample) -> Floats:
    solved_at = _runs(sample, "solved_at")
    return np.where(solved_at > 0, solved_at, np.inf)


def _most_spent(contest: Contest) -> float:
    return float(max(_runs(sample, "evaluations").max() for sample in contest.samples.values()))


def _budgets(first: float, last: float) -> Floats:
    return np.unique(np.geomspace(first, last, _BUDGETS).round())


def _share_by(times: Floats, budgets: Floats) -> Floats:
    return np.sort(times, axis=None).searchsorted(budgets, "right") / times.size


def _hitting_times(samples: Mapping[str, Sample], even: bool) -> tuple[Floats, dict[str, Floats]]:
    """Targets up to the best found, and each run's evaluations to each.

    With `even`, the targets are evenly spaced from the median first fitness. Otherwise they are
    quantiles of all the improvements, and so dense where those are.
    """
    runs = {key: _runs(sample, "improvements") for key, sample in samples.items()}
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
        # On a changing problem the best falls back, and a target counts from when it was first met.
        return np.append(at, np.inf).take(np.fmax.accumulate(sign * best).searchsorted(targets))

    each_run = {key: np.array([times(*run) for run in each]) for key, each in runs.items()}
    return sign * targets, each_run
