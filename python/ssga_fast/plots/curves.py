"""What the trace holds, as a run goes on."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from ssga_fast.analysis import frames, statistics
from ssga_fast.analysis.contests import Contest
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Floats
from ssga_fast.documents.text import few
from ssga_fast.plots import styles, ticks
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.lines import Entries, Line, LinePainter
from ssga_fast.plots.metrics import ranks_of
from ssga_fast.plots.options import Top
from ssga_fast.records import FITNESS_CURVES, Record

#: A measure of the user's own goes by its name.
_TITLES = {
    "best": "best fitness so far",
    "current_best": "best fitness in the population",
    "current_mean": "mean fitness of the population",
    "diversity": "diversity (mean Hamming distance / n)",
    "distinct": "different genomes",
    "fixed": "share of loci that are fixed",
    "fitness_sd": "standard deviation of fitness",
}
#: A curve has settled once it stays within this share of the panel's range of its last value.
_SETTLED = 0.002
#: A change needs this many inches to show its fall and its recovery.
_INCHES_A_CHANGE = 0.11


def draw(
    canvas: Canvas, contests: Sequence[Contest], entries: Entries, top: Top, y: str, x: str
) -> None:
    """Draws the mean of `y`, a column of the trace, against generation, evaluations or time."""
    ranks = (ranks_of(contest.samples) for contest in contests)
    painter = LinePainter.naming_the_best(canvas, entries, ranks, top)
    for ax, contest in zip(canvas.axes, contests, strict=True):
        problem = contest.first.problem
        lines = {key: line_of(sample, y, x) for key, sample in contest.samples.items()}
        painter.draw(ax, lines)
        ticks.as_counts(ax.xaxis)
        canvas.name_axes(ax, x, _title(y, contest.first))
        if not any(np.isfinite(line.y).any() for line in lines.values()):
            ax.set(xticks=[], yticks=[])
        elif problem.every:
            _mark_changes(canvas, ax, contest, x)
        else:
            _end_where_settled(canvas, ax, list(lines.values()))
        _note_gaps(canvas, ax, contest, entries, lines, y)
        if y == "best" and problem.noisy and not problem.every:
            note = "Noise can hide this best from a run. Rankings go by what a run returns."
            canvas.note(note, about=ax)
        if any(sample.counted is not None for sample in contest.samples.values()):
            note = "The curves themselves are of all runs, on shared instances or not."
            canvas.note(note, about=ax)
    if x == "time":
        canvas.note("A point is a generation, at the mean time that runs take to reach it.")


def line_of(sample: Sample, y: str, x: str) -> Line:
    """The mean of a column of the trace, with its 95% band over replicates or pooled instances."""
    traces = [(record, record.trace()) for record in sample.records]
    each = np.array([frames.measure(record, trace, y) for record, trace in traces])
    mean, error = each[0]
    count = len(sample.records) if sample.pooled else len(sample.records[0])
    with np.errstate(all="ignore"):
        if sample.pooled and count > 1:
            means = each[:, 0]
            mean, error = means.mean(axis=0), means.std(axis=0, ddof=1) / np.sqrt(count)
        half = statistics.t_factor(count) * error
        if x == "time":
            places = np.mean([_clock(*pair) for pair in traces], axis=0)
        else:
            generations, evaluations = traces[0][1][:2]
            places = generations if x == "generation" else evaluations
        return Line(places, mean, (mean - half, mean + half))


def _clock(record: Record, trace: Floats) -> Floats:
    """The time at each checkpoint, for the runs that are still going.

    The traced time stands still for a run that has stopped, as at a target. So each rise in its
    mean is divided by the share of that interval's evaluations that the runs really spent.
    """
    evaluations, time = trace[1], frames.measure(record, trace, "time")[0]
    ends = record["evaluations"]
    spent = np.diff([np.minimum(ends, checkpoint).mean() for checkpoint in evaluations])
    rises = np.where(spent > 0, np.diff(time) * np.diff(evaluations) / spent, 0)
    return np.append(time[0], time[0] + rises.cumsum())


def _title(y: str, sample: Sample) -> str:
    problem = sample.problem
    if y == "best" and problem.every:
        return "best fitness since the last change"
    if problem.noisy and y in FITNESS_CURVES:
        return _TITLES[y].replace("fitness", "true fitness")
    return _TITLES.get(y, y)


def _note_gaps(
    canvas: Canvas, ax: Axes, contest: Contest, entries: Entries, lines: Mapping[str, Line], y: str
) -> None:
    """Says why some curves do not reach the end."""
    gaps = [key for key, line in lines.items() if not np.isfinite(line.y[-1])]
    if gaps and not contest.has("final_best"):
        canvas.note("A noisy function's true fitness is not known while it runs.", about=ax)
    elif gaps:
        names = few([canvas.names(entries[key].label, key) for key in gaps])
        cause = "Infinite fitness leaves" if y in FITNESS_CURVES else "Infinite values leave"
        note = f'{cause} no mean for {names}: see kind="distribution".'
        canvas.note(note, about=ax, is_markup=True)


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
        canvas.note(
            "Curves stay level from the end of the axis to the end of the budget.", about=ax
        )


def _mark_changes(canvas: Canvas, ax: Axes, contest: Contest, x: str) -> None:
    """Draws a vertical line at each change of the problem, or says why it does not."""
    every = contest.first.problem.every or 1
    samples = list(contest.samples.values())
    spent: list[Floats] = [sample.records[0].trace()[1] for sample in samples]
    count = int((max(each[-1] for each in spent) - 1) // every)
    room = max(5, int(canvas.room(ax)[0] / _INCHES_A_CHANGE))
    changes = every * np.arange(1.0, min(count, room + 1) + 1)
    # The trace has a point a generation, and so shows nothing of what happens within one.
    if count > room and every < max(np.ptp(each[:2]) for each in spent):
        canvas.note("Changes come more often than generations, and are not marked.", about=ax)
        return
    if x != "evaluations":
        places = [
            np.interp(changes, evaluations, line_of(sample, "best", x).x)
            for sample, evaluations in zip(samples, spent, strict=True)
        ]
        if not np.allclose(places, places[0]):
            canvas.note(f'Changes fall at different {x}s; x="evaluations" marks them.', about=ax)
            return
        changes = places[0]
    if count > room:
        ax.set_xlim(0, changes[-1])
        canvas.note("Only the first changes are shown, where all would not fit.", about=ax)
    if count:
        rules = {"colors": styles.RULE, "linewidths": 0.5, "zorder": 0.5, "gid": "changes"}
        ax.vlines(changes, 0, 1, transform=ax.get_xaxis_transform(), **rules)  # type: ignore[arg-type]
        canvas.note("Vertical lines mark the changes.")
