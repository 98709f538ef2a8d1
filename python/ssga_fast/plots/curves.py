"""A measure of the trace, as a run goes on."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from ssga_fast.analysis import statistics, tables
from ssga_fast.analysis.contests import Contest
from ssga_fast.analysis.samples import Sample
from ssga_fast.plots import styles, ticks
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.entrants import Entrant, Line, Roster, ranks_by, ranks_in
from ssga_fast.plots.options import Top

_TITLES = {
    "best": "best fitness so far",
    "current_best": "best fitness in the population",
    "current_mean": "mean fitness of the population",
    "diversity": "diversity (mean Hamming distance / n)",
}
#: A curve has settled once it stays within this share of the panel's range of its last value.
_SETTLED = 0.002
#: A change needs this many inches to show its fall and its recovery.
_INCHES_A_CHANGE = 0.11


def draw(
    canvas: Canvas,
    contests: Sequence[Contest],
    entrants: Mapping[str, Entrant],
    measure: str,
    x: str,
    top: Top,
) -> None:
    panels = [{key: line_of(s, measure, x) for key, s in c.samples.items()} for c in contests]
    ranks = (_ranks(c, lines, measure) for c, lines in zip(contests, panels, strict=True))
    roster = Roster.by_rank(canvas, entrants, ranks, top)
    for ax, contest, lines in zip(canvas.axes, contests, panels, strict=True):
        roster.draw(ax, lines)
        ticks.as_counts(ax.xaxis)
        canvas.name_axes(ax, x, _title(measure, contest.first))
        if not any(np.isfinite(line.y).any() for line in lines.values()):
            ax.set(xticks=[], yticks=[])
        elif contest.first.description.every:
            _mark_changes(canvas, ax, contest, x)
        else:
            _end_where_settled(canvas, ax, list(lines.values()))
        _note_gaps(canvas, contest, entrants, lines)
        description = contest.first.description
        if measure == "best" and description.noisy and not description.every:
            canvas.note("Noise can hide this best from a run. Rankings go by what a run returns.")
        if any(sample.counted is not None for sample in contest.samples.values()):
            canvas.note("The curves themselves are of all runs, on shared instances or not.")


def line_of(sample: Sample, measure: str, x: str) -> Line:
    traces = [record.trace() for record in sample.records]
    each = [tables.measure(r, t, measure) for r, t in zip(sample.records, traces, strict=True)]
    mean, error = each[0]
    count = len(sample.records) if sample.pooled else len(sample.records[0])
    with np.errstate(all="ignore"):
        if sample.pooled and count > 1:
            means = np.array(each)[:, 0]
            mean, error = means.mean(axis=0), means.std(axis=0, ddof=1) / np.sqrt(count)
        half = statistics.t_factor(count) * error
        return Line(traces[0][int(x == "evaluations")], mean, (mean - half, mean + half))


def _ranks(contest: Contest, lines: Mapping[str, Line], measure: str) -> Mapping[str, float]:
    """The best fitness follows the ranking, and other measures go by where they end."""
    if measure == "best":
        return ranks_in(contest)
    sign = 1 if measure == "diversity" else contest.first.sign
    return ranks_by(
        {k: (sign * y[-1], sign * statistics.mean(y)) for k, (_, y, _) in lines.items()}
    )


def _title(measure: str, sample: Sample) -> str:
    if measure == "best" and sample.description.every:
        return "best fitness since the last change"
    if sample.description.noisy:
        return _TITLES[measure].replace("fitness", "true fitness")
    return _TITLES[measure]


def _note_gaps(
    canvas: Canvas, contest: Contest, entrants: Mapping[str, Entrant], lines: Mapping[str, Line]
) -> None:
    gaps = [key for key, line in lines.items() if not np.isfinite(line.y[-1])]
    if gaps and not contest.has("final_best"):
        canvas.note("A noisy function's true fitness is not known while it runs.")
    elif gaps:
        names = "; ".join(canvas.names(entrants[key].label, key) for key in gaps[:3])
        which = names + " and others" * (len(gaps) > 3)
        canvas.note(f'Infinite fitness leaves no mean for {which}: see kind="distribution".')


def _end_where_settled(canvas: Canvas, ax: Axes, lines: Sequence[Line]) -> None:
    """Leaves out a long stretch in which nothing happens, as after every run has been solved."""
    finite = [(x[np.isfinite(y)], y[np.isfinite(y)]) for x, y, _ in lines if np.isfinite(y).any()]
    # Differences of vast fitnesses would overflow.
    scale = max(np.abs(y).max() for _, y in finite) or 1
    finite = [(x, y / scale) for x, y in finite]
    tolerance = _SETTLED * np.ptp(np.concatenate([y for _, y in finite]))
    moving = [x[1:][np.abs(y[:-1] - y[-1]) > tolerance] for x, y in finite]
    last, end = np.concatenate(moving).max(initial=0), max(x[-1] for x, _ in finite)
    if 0 < last < end / 2:
        ax.set_xlim(-0.04 * last, 1.15 * last)
        canvas.note("Curves stay level from the end of the axis to the end of the budget.")


def _mark_changes(canvas: Canvas, ax: Axes, contest: Contest, x: str) -> None:
    every = contest.first.description.every or 1
    clocks = [sample.records[0].trace()[:2] for sample in contest.samples.values()]
    end = max(evaluations[-1] for _, evaluations in clocks)
    count, room = int((end - 1) // every), max(5, int(canvas.room(ax)[0] / _INCHES_A_CHANGE))
    changes = every * np.arange(1.0, min(count, room + 1) + 1)
    # The trace has a point a generation, and so shows nothing of what happens within one.
    if count > room and every < max(
        evaluations[:2][-1] - evaluations[0] for _, evaluations in clocks
    ):
        canvas.note("Changes come more often than generations, and are not marked.")
        return
    if x == "generation":
        each = [np.interp(changes, evaluations, generations) for generations, evaluations in clocks]
        if not np.allclose(each, each[0]):
            canvas.note('Changes fall in different generations; x="evaluations" marks them.')
            return
        changes = each[0]
    if count > room:
        ax.set_xlim(0, changes[-1])
        canvas.note("Only the first changes are shown, where all would not fit.")
    if count:
        rules = {"colors": styles.RULE, "linewidths": 0.5, "zorder": 0.5, "gid": "changes"}
        ax.vlines(changes, 0, 1, transform=ax.get_xaxis_transform(), **rules)  # type: ignore[arg-type]
        canvas.note("Vertical lines mark the changes.")
