"""Chooses and lays out a plot of searches."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from ssga_fast.analysis.across import AcrossProblems
from ssga_fast.analysis.contests import Contest, by_within, column_names, contests_of, with_metric
from ssga_fast.analysis.samples import Sample
from ssga_fast.labels import problem_labels
from ssga_fast.plots import curves, distributions, heatmaps, ranks, scaling, targets
from ssga_fast.plots.canvas import Canvas, Surface
from ssga_fast.plots.entrants import Entrant, entrants_of
from ssga_fast.plots.layout import Width
from ssga_fast.plots.options import Options, require_few_panels
from ssga_fast.plots.sweeps import Parameters, kind_of
from ssga_fast.plots.text import Labels
from ssga_fast.records import Record, Recording


class Plot(NamedTuple):
    """A plot whose panels are known, before there is a figure."""

    #: Each panel's problem or heading, or an empty text for none.
    titles: Collection[str]
    draw: Callable[[Canvas], None]
    #: The least width of a panel, in em.
    narrowest: float = 12.0
    #: For any of the titles, a shorter one to show.
    short: Mapping[str, str] = MappingProxyType({})


def draw(
    records: Sequence[Record],
    ax: Surface,
    options: Options,
    *,
    width: Width = None,
    labels: Labels = None,
    caveats: Sequence[str] = (),
) -> Any:
    """Draws finished records, and returns the axes. `caveats` go under the figure."""
    options.check(recorded(records))
    if not records:
        raise ValueError("there are no finished replicates to plot")
    contests, notes = shown_in(contests_of(records, options.over, options.by), options)
    plot = plot_of(contests, options, on_one_panel=isinstance(ax, Axes))
    return show(plot, ax, width=width, labels=labels, notes=[*caveats, *notes])


def show(
    plot: Plot,
    ax: Surface,
    *,
    width: Width = None,
    labels: Labels = None,
    notes: Sequence[str] = (),
) -> Any:
    if ax is None:
        require_few_panels(len(plot.titles))
    canvas = Canvas.on(ax, len(plot.titles), width=width, labels=labels, narrowest=plot.narrowest)
    canvas.note(*notes)
    plot.draw(canvas)
    for panel, title in zip(canvas.axes, plot.titles, strict=True):
        if title:
            canvas.title(panel, plot.short.get(title, title), title)
    return canvas.finish()


def recorded(records: Sequence[Record]) -> Recording:
    """What all the records have."""
    return Recording(
        diversity=all(record.has(diversity=True) for record in records),
        improvements=all(record.has(improvements=True) for record in records),
    )


def flattened(contests: Sequence[Contest]) -> tuple[list[Sample], list[Parameters]]:
    """Every sample, and its parameters under the problem's name in the contest."""
    pairs = [(contest, sample) for contest in contests for sample in contest.samples.values()]
    configurations: list[Parameters] = [c.parameters_of(s) for c, s in pairs]
    return [sample for _, sample in pairs], configurations


def shown_in(contests: list[Contest], options: Options) -> tuple[list[Contest], list[str]]:
    """The contests in which the plot's metric is known, and what to say of them."""
    needed = options.metric
    if options.kind == "success":
        needed = "success_rate"
    elif options.kind in ("curve", "fixed-target", "ecdf"):
        needed = needed if needed == "offline" else None
    elif needed == "evaluations" and options.kind != "ranks":
        # With nothing to reach, it is the evaluations that were spent.
        needed = needed if any(contest.has(needed) for contest in contests) else None
    contests, notes = with_metric(contests, needed)
    return contests, notes + [note for contest in contests for note in contest.notes]


def plot_of(contests: list[Contest], options: Options, on_one_panel: bool = False) -> Plot:
    metric, top = options.metric, options.top
    if options.kind == "ranks":
        parts = [AcrossProblems(group, metric, None) for group in by_within(contests)]
        diagrams = partial(
            ranks.diagrams, parts=parts, top=len(top) if isinstance(top, list) else top
        )
        return Plot([part.heading for part in parts], diagrams, narrowest=28)
    if options.kind in ("heatmap", "scaling"):
        return _of_sweep(contests, options)
    entrants = entrants_of(contests, options.among)
    if on_one_panel and len(contests) > 1 and options.kind in ("curve", "distribution"):
        contests, entrants = _merged(contests, entrants)
    panels = partial(Plot, [contest.problem for contest in contests], short=_short(contests))
    shared: dict[str, Any] = {"contests": contests, "entrants": entrants, "top": top}
    is_traced = metric == "diversity" or any(contest.has("final_best") for contest in contests)
    if options.kind == "curve" and not is_traced:
        return panels(partial(_in_place_of_curves, **shared), narrowest=20)
    if options.kind == "curve":
        for record in (r for c in contests for s in c.samples.values() for r in s.records):
            record.require_whole("traced")
        measure = "best" if metric in (None, "offline") else str(metric)
        x = options.x or "evaluations"
        return panels(partial(curves.draw, measure=measure, x=x, **shared))
    if options.kind == "distribution":
        return panels(partial(distributions.draw, metric=metric, **shared), narrowest=20)
    kinds = {"success": targets.success, "fixed-target": targets.fixed_target, "ecdf": targets.ecdf}
    return panels(partial(kinds[options.kind], **shared))


def _in_place_of_curves(canvas: Canvas, **shared: Any) -> None:
    canvas.note("A noisy function's true fitness is known only at a run's end, so it has no curve.")
    distributions.draw(canvas, metric=None, **shared)


def _of_sweep(contests: list[Contest], options: Options) -> Plot:
    samples, configurations = flattened(contests)
    shared: dict[str, Any] = {"samples": samples, "metric": options.metric}
    if options.kind == "scaling":
        sweep = scaling.sweep_of(configurations, options.x, options.among)
        return Plot(sweep.panels, partial(scaling.draw, sweep=sweep, top=options.top, **shared))
    average = column_names("average", options.average, [s.records[0] for s in samples])
    grids = heatmaps.grids_of(configurations, options.x, options.y, average)
    shared |= {"grids": grids, "configurations": configurations, "average": average}
    return Plot(grids, partial(heatmaps.draw, **shared), narrowest=26)


def _short(contests: Sequence[Contest]) -> dict[str, str]:
    """Where the problems are of one kind, that and what differs, as in `nk, n=32, k=2`."""
    problems = [contest.parameters_of(contest.first) for contest in contests]
    # The label tells apart those that differ in kind.
    kinds = {kind_of(each) for each in problems}
    kind = kinds.pop() if len(kinds) == 1 else problems[0]["problem_kind"]
    return {
        each["problem"]: f"{kind}, {label}"
        for each, label in zip(problems, problem_labels(problems), strict=True)
        if label != each["problem"]
    }


def _merged(
    contests: Sequence[Contest], entrants: dict[str, Entrant]
) -> tuple[list[Contest], dict[str, Entrant]]:
    """Several problems as one contest, for a single panel."""
    samples = {
        f"{entrants[algorithm].label} on {contest.problem}": sample
        for contest in contests
        for algorithm, sample in contest.samples.items()
    }
    return [Contest("", {}, samples)], {key: Entrant(key, at) for at, key in enumerate(samples)}
