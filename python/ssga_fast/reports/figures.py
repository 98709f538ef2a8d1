"""Whole figures for a page or a file, made without pyplot."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from matplotlib.figure import Figure

from ssga_fast.analysis.contests import Contest, contests_of
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.analysis.metrics import OF_SUCCESS, is_measure
from ssga_fast.models import MarkovModel
from ssga_fast.plots import heatmaps, layout, scaling, search, styles, takeover
from ssga_fast.plots.canvas import Appearance, Canvas
from ssga_fast.plots.metrics import shown_metric
from ssga_fast.plots.options import KINDS, MOST_PANELS, Options, require_few_panels
from ssga_fast.plots.sweeps import Point
from ssga_fast.records import Description
from ssga_fast.results import TakeoverResults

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


def of_plot(plot: search.Plot, **appearance: Unpack[Appearance]) -> Figure:
    figure = Figure()
    with our_style():
        plot.show(figure, **appearance)
    return figure


def progress_kind(contests: Sequence[Contest], metric: str | None) -> str:
    """The kind of plot against evaluations that shows what these contests are ranked by."""
    if not all(contest.first.has_goal for contest in contests):
        return "curve"
    for contest in contests:
        samples = list(contest.samples.values())
        if shown_metric(samples, metric) in OF_SUCCESS and any(s.solved.any() for s in samples):
            return "success"
    return "curve"


def of_ranking(
    dataset: Dataset, options: Options, choose_kind: bool, **appearance: Unpack[Appearance]
) -> Figure:
    """The figure that goes with a ranking by `options.metric`.

    With `choose_kind` the figure is of whichever kind shows that metric, and of the first problems
    if there are too many.
    """
    contests = contests_of(dataset.finished, options.over, options.by)
    notes, kind, metric = dataset.caveats, options.kind, options.metric
    if choose_kind:
        kind = progress_kind(contests, metric)
        if len(contests) > MOST_PANELS:
            notes.append(f"These are the first {MOST_PANELS} of {len(contests):,} problems.")
            contests = contests[:MOST_PANELS]
    # A ranking falls back where a problem lacks its metric, and so does its figure.
    if "metric" not in KINDS[kind] or not (metric and any(c.has(metric) for c in contests)):
        metric = None
    elif kind == "curve":
        metric = _curve_of(metric)
    elif kind == "distribution" and metric == "success_rate":
        metric = "evaluations"
    plot = search.plot_of(contests, replace(options, kind=kind, metric=metric, among=dataset.among))
    return of_plot(plot.noting(*notes), **appearance)


def _curve_of(metric: str) -> str | None:
    """The column of the trace whose last value a metric is."""
    if is_measure(metric):
        return metric.removeprefix("final_")
    return {"final_best": "current_best", "final_mean": "current_mean"}.get(metric)


def check_in_advance(
    descriptions: Sequence[Description],
    options: Options,
    choose_kind: bool,
    has_improvements: bool,
) -> None:
    """Refuses, before any work, what `of_ranking` would refuse after it."""
    replace(options, metric=None).check((), has_improvements)
    points = [Point.from_description(each, options.over is not None) for each in descriptions]
    if options.kind == "heatmap":
        require_few_panels(len(heatmaps.panels_of(points, options.x, options.y, [])))
    elif options.kind == "scaling":
        require_few_panels(len(scaling.sweep_of(points, options.x, []).panels))
    elif options.kind != "ranks" and not choose_kind:
        require_few_panels(len({point.problem for point in points}))
    if options.kind == "success" and all(each.problem.goal is None for each in descriptions):
        raise ValueError("no problem has a known optimum, so a plot of success needs a target")
    if options.x == "time" and not any(each.algorithm.at("asynchronous") for each in descriptions):
        raise ValueError('x="time" needs an asynchronous algorithm')


def of_takeovers(
    results: TakeoverResults,
    models: Mapping[str, Sequence[MarkovModel]],
    **appearance: Unpack[Appearance],
) -> Figure:
    """Takeover and growth curves. While colours last, `models` stand beside their simulations."""
    curves = {label: results[label] for label in results.labels[: takeover.MOST_NAMED]}
    models = models if len(curves) <= len(styles.COLOURS) else {}
    captions = {model.method: model.caption for each in models.values() for model in each}
    figure = Figure()
    with our_style():
        canvas = Canvas.on(figure, panels=2, narrowest=18, **appearance)
        for ax, kind in zip(canvas.axes, ("takeover", "growth"), strict=True):
            end = takeover.last_step(curves.values(), kind)
            for position, (label, curve) in enumerate(curves.items()):
                line = canvas.line(ax, *takeover.points(curve, kind, end), label, position)
                if captions:
                    line.set_linestyle("solid")
                for model in models.get(label, []) if kind == "takeover" else []:
                    points = takeover.points(model, kind, end)
                    ax.plot(*points, color=line.get_color(), **takeover.MODEL_STYLES[model.method])
            takeover.set_axes(canvas, ax, kind)
        for method, caption in captions.items():
            style: dict[str, Any] = takeover.MODEL_STYLES[method] | {"color": styles.RULE}
            canvas.line(canvas.axes[0], [], [], caption, len(curves), **style)
        canvas.note(*results.dataset.caveats)
        takeover.note_unfinished(canvas, curves.values())
        if len(results.labels) > len(curves):
            canvas.note(f"These are the first {len(curves)} of {len(results.labels):,}.")
        canvas.finish()
    return figure
