"""Whole figures for a page or a file, made without pyplot."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ssga_fast.analysis.contests import Columns, Contest, contests_of
from ssga_fast.plots import heatmaps, layout, scaling, search, styles, sweeps, takeover
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.entrants import shown_metric
from ssga_fast.plots.layout import Width
from ssga_fast.plots.options import KINDS, MOST_PANELS, Options, require_few_panels
from ssga_fast.records import MEASURES, Description, Recording
from ssga_fast.results import Results, TakeoverResults
from ssga_fast.results.takeover_table import SOURCES

_OUR_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#99999940",
    "grid.linewidth": 0.6,
    "axes.axisbelow": True,
}


def our_style() -> AbstractContextManager[None]:
    """A light grid and no box, unless the user's matplotlibrc says otherwise."""
    return styles.unless_set(_OUR_STYLE)


def save(figure: Figure, path: Path) -> None:
    """Saves a figure in the format that the path's suffix names, sharply enough to print."""
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with styles.unless_set({"pdf.fonttype": 42, "ps.fonttype": 42}):
        for_print = figure.get_figwidth() <= layout.WIDTHS["page"]
        figure.savefig(path, dpi=styles.setting("savefig.dpi", 300 if for_print else 150))


def progress_kind(contests: Sequence[Contest], metric: str | None) -> str:
    """The plot by evaluations that shows what these contests are ranked by."""
    timed = ("evaluations", "success_rate")
    by_time = (
        shown_metric(list(contest.samples.values()), metric) in timed
        and contest.first.has_goal
        and any(sample.solved.any() for sample in contest.samples.values())
        for contest in contests
    )
    return "success" if all(c.first.has_goal for c in contests) and any(by_time) else "curve"


def of_searches(
    results: Results,
    metric: str | None = None,
    over: str | None = None,
    width: Width = None,
    kind: str | None = None,
    x: str | None = None,
    y: str | None = None,
    by: Columns = None,
) -> Figure:
    """The figure that goes with a ranking by `metric`. Without a `kind`, one that shows it."""
    contests = contests_of(results._finished, over, by if kind == "ranks" else None)
    notes = list(results._caveats)
    if kind is None:
        kind = "curve" if x else progress_kind(contests, metric)
        if len(contests) > MOST_PANELS:
            notes.append(f"These are the first {MOST_PANELS} of {len(contests):,} problems.")
            contests = contests[:MOST_PANELS]
    # A ranking falls back where a problem lacks its metric, and so does its figure.
    known = metric is not None and any(contest.has(metric) for contest in contests)
    if not known or "metric" not in KINDS[kind] or (kind == "curve" and metric not in MEASURES):
        metric = None
    if kind == "distribution" and metric == "success_rate":
        metric = "evaluations"
    options = Options(kind, metric, over, x, y, among=results._among)
    contests, left_out = search.shown_in(contests, options)
    return of_plot(search.plot_of(contests, options), [*notes, *left_out], width)


def of_plot(plot: search.Plot, notes: Sequence[str], width: Width = None) -> Figure:
    figure = Figure()
    with our_style():
        search.show(plot, figure, width=width, notes=notes)
    return figure


def check_request(
    descriptions: Sequence[Description],
    recording: Recording,
    kind: str | None,
    x: str | None,
    y: str | None,
    over: str | None,
    width: Width,
) -> None:
    """Refuses, before any work, what `of_searches` would refuse after it."""
    layout.inches_of(width)
    Options(kind or "curve", x=x, y=y).check(recording)
    pooled = ["instance"] * (over is not None)
    configurations = [
        each.parameters | {"problem": sweeps.without(each.parameters["problem"], *pooled)}
        for each in descriptions
    ]
    if kind == "heatmap":
        require_few_panels(len(heatmaps.grids_of(configurations, x, y, [])))
    elif kind == "scaling":
        require_few_panels(len(scaling.sweep_of(configurations, x, []).panels))
    elif kind not in (None, "ranks"):
        require_few_panels(len({each["problem"] for each in configurations}))
    if kind == "success" and all(each.goal is None for each in descriptions):
        raise ValueError("no problem has a known optimum, so a plot of success needs a target")


def of_takeovers(results: TakeoverResults, methods: Sequence[str], width: Width = None) -> Figure:
    """Takeover and growth curves. A few have their models, each in its simulation's colour."""
    labels = results.labels[: takeover.MOST_NAMED]
    models = results._models(methods) if len(labels) <= len(styles.COLOURS) else {}
    curves = [results[label] for label in labels]
    figure = Figure()
    with our_style():
        canvas = Canvas.on(figure, panels=2, width=width, narrowest=18)
        for ax, kind in zip(canvas.axes, ("takeover", "growth"), strict=True):
            end = takeover.last_step(curves, kind)
            for position, (label, curve) in enumerate(zip(labels, curves, strict=True)):
                line = canvas.line(ax, *takeover.points(curve, kind, end), label, position)
                if any(models.values()):
                    line.set_linestyle("solid")
                for model in models.get(label, []) if kind == "takeover" else []:
                    points = takeover.points(model, kind, end)
                    ax.plot(*points, color=line.get_color(), **takeover.MODEL_STYLES[model.method])
            takeover.name_axes(canvas, ax, kind)
        for method in dict.fromkeys(model.method for each in models.values() for model in each):
            key: dict[str, Any] = takeover.MODEL_STYLES[method] | {"color": styles.RULE}
            canvas.line(canvas.axes[0], [], [], SOURCES[method], len(labels), **key)
        canvas.note(*results._caveats, *takeover.unfinished_notes(curves))
        if len(results.labels) > len(labels):
            canvas.note(f"These are the first {len(labels)} of {len(results.labels):,}.")
        canvas.finish()
    return figure
