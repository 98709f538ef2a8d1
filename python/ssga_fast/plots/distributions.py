"""Box plots of how runs ended."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ssga_fast.analysis.contests import Contest
from ssga_fast.analysis.samples import Sample
from ssga_fast.plots import styles, text, ticks
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.lines import MOST_NAMED, Entries, LinePainter
from ssga_fast.plots.metrics import is_time_to_goal, ranks_of, shown_metric
from ssga_fast.plots.options import Top


def draw(
    canvas: Canvas,
    contests: Sequence[Contest],
    entries: Entries,
    top: Top,
    metric: str | None,
) -> None:
    """The best is at the top, and every panel has the same rows."""
    metrics = [shown_metric(list(contest.samples.values()), metric) for contest in contests]
    ranks = map(ranks_of, (contest.samples for contest in contests), metrics)
    rows = LinePainter.naming_the_best(canvas, entries, ranks, top or MOST_NAMED).named[::-1]
    size = canvas.sizes.y_tick
    room = min(0.6 * canvas.room(canvas.axes[0])[0], 0.45 * canvas.figure.get_figwidth())
    names = [text.fitted(canvas.names(entries[key].label, key), room, size) for key in rows]
    row_inches = max(text.height(name, size) for name in names) + 0.05
    canvas.set_panel_height(row_inches * len(rows) + text.height("ticks\ntitle\n ", size))

    for ax, contest, shown in zip(canvas.axes, contests, metrics, strict=True):
        timed = is_time_to_goal(shown, contest.first)
        for row, key in enumerate(rows):
            if key in contest.samples:
                colour = styles.line_style(entries[key].position)["color"]
                _box(canvas, ax, row, contest.samples[key], shown, colour)
        ax.set_yticks(range(len(rows)), names if canvas.starts_a_row(ax) else [])
        ax.set_ylim(-0.6, len(rows) - 0.4)
        if timed and any(sample.solved.any() for sample in contest.samples.values()):
            ticks.logarithmic(ax.xaxis)
        elif timed:
            ax.set_xticks([])
        else:
            ax.locator_params("x", nbins=max(2, int(1.2 * canvas.room(ax)[0] * 8 / size)))
        beside = max(text.width(name, size) for name in names) / (canvas.columns or 1)
        canvas.name_axes(ax, "evaluations of the solved runs" if timed else shown, "", beside)
        centre = "the expected evaluations, failures included" if timed else "the mean"
        canvas.note("Whiskers span 5% to 95%.")
        canvas.note(f"A diamond is {centre}.", about=ax)
        if timed and contest.first.pooled:
            canvas.note("Boxes hold each instance's expected evaluations.", about=ax)
    if len(rows) < len(entries):
        canvas.note(f"These are the best {len(rows)} of {len(entries):,}.")


def _box(canvas: Canvas, ax: Axes, row: int, sample: Sample, metric: str, colour: Any) -> None:
    """One box, of the finite values. The rest are counted beside it."""
    values = sample.values(metric)
    finite = values[np.isfinite(values)]
    if len(finite):
        line = {"color": colour, "linewidth": 0.8}
        ax.boxplot(
            finite,
            positions=[row],
            orientation="horizontal",
            whis=(5, 95),
            widths=0.6,
            manage_ticks=False,
            patch_artist=True,
            showcaps=False,
            boxprops={"facecolor": to_rgba(colour, 0.25), "edgecolor": colour, "linewidth": 0.8},
            whiskerprops=line,
            medianprops=line | {"linewidth": 1.6},
            flierprops={"marker": ".", "markersize": 3, "markerfacecolor": colour, "mew": 0},
        )
        centre = sample.estimate(metric).value
        ax.plot(centre, row, "D", color=mpl.rcParams["text.color"], markersize=3, gid="centre")
    if lost := len(values) - len(finite):
        ax.annotate(
            f"{lost:,} of {len(values):,}",
            (1, row),
            (2, 0),
            xycoords=ax.get_yaxis_transform(),
            textcoords="offset points",
            va="center",
            fontsize=canvas.sizes.y_tick,
        )
        what = "unsolved" if metric == "evaluations" else "infinite"
        canvas.note(f"On the right are the {what} {sample.unit_name}s, which are in no box.")
