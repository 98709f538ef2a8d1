"""Chooses and lays out a plot of searches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

from matplotlib.axes import Axes

from ssga_fast.analysis.across_problems import AcrossProblems
from ssga_fast.analysis.contests import Contest, by_within, column_names, contests_of, with_metric
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.analysis.metrics import check_metric
from ssga_fast.analysis.samples import Sample
from ssga_fast.documents.text import few
from ssga_fast.labels import problem_labels
from ssga_fast.plots import curves, distributions, heatmaps, ranks, scaling, sweeps, targets
from ssga_fast.plots.canvas import Appearance, Canvas, Surface, Title
from ssga_fast.plots.lines import Entries, LegendEntry, entries_of
from ssga_fast.plots.options import Options, Top, require_few_panels
from ssga_fast.plots.sweeps import Point
from ssga_fast.records import FITNESS_CURVES, Record


class Plot(NamedTuple):
    """A plot whose panels are known, before there is a figure."""

    titles: Sequence[Title]
    draw: Callable[[Canvas], None]
    #: The least width of a panel, in em.
    narrowest: float = 12.0
    notes: Sequence[str] = ()

    def noting(self, *notes: str) -> "Plot":
        """The plot with these notes before its own."""
        return self._replace(notes=[*notes, *self.notes])

    def show(self, ax: Surface, **appearance: Unpack[Appearance]) -> Any:
        """Draws the plot, and returns its axes."""
        if ax is None:
            require_few_panels(len(self.titles))
        canvas = Canvas.on(ax, self.titles, narrowest=self.narrowest, **appearance)
        canvas.note(*self.notes)
        self.draw(canvas)
        return canvas.finish()


def draw(dataset: Dataset, ax: Surface, options: Options, **appearance: Unpack[Appearance]) -> Any:
    """Carries out `Results.plot`."""
    records = dataset.finished
    if not records:
        raise ValueError("there are no finished replicates to plot")
    options.check(measures_of(records), have_improvements(records))
    if options.kind != "curve":
        check_metric(options.metric, records, rates=options.kind != "distribution")
    contests = contests_of(records, options.over, options.by)
    plot = plot_of(contests, replace(options, among=dataset.among), isinstance(ax, Axes))
    return plot.noting(*dataset.caveats).show(ax, **appearance)


def measures_of(records: Sequence[Record]) -> list[str]:
    """The measures that any of the records has."""
    return list(dict.fromkeys(name for record in records for name in record.measures))


def have_improvements(records: Sequence[Record]) -> bool:
    return all(record.recording.improvements for record in records)


def samples_of(contests: Iterable[Contest]) -> list[Sample]:
    return [sample for contest in contests for sample in contest.samples.values()]


def point_of(sample: Sample) -> Point:
    return Point.from_description(sample.description, sample.pooled)


def plot_of(contests: list[Contest], options: Options, on_one_panel: bool = False) -> Plot:
    """The plot of those contests that have what it shows, with a note on any that have not."""
    contests, notes = with_metric(contests, _metric_needed(contests, options))
    if options.kind == "ranks":
        plot = _of_ranks(contests, options)
    elif options.kind in ("heatmap", "scaling"):
        plot = _of_sweep(contests, options)
    else:
        plot = _by_problem(contests, options, on_one_panel)
    return plot.noting(*notes)


def _metric_needed(contests: Sequence[Contest], options: Options) -> str | None:
    """The metric that a contest must have to be drawn."""
    kind, metric = options.kind, options.metric
    if kind == "success":
        return "success_rate"
    if kind in ("curve", "fixed-target", "ecdf"):
        return metric if metric == "offline" else None
    if metric == "evaluations" and kind != "ranks" and not any(c.has(metric) for c in contests):
        # With nothing to reach, the plot is of the evaluations that were spent.
        return None
    return metric


def _of_ranks(contests: list[Contest], options: Options) -> Plot:
    parts = [
        AcrossProblems(group, options.metric, options.test, options.baseline)
        for group in by_within(contests)
    ]
    top = len(options.top) if isinstance(options.top, list) else options.top
    titles = [Title(part.heading) for part in parts]
    return Plot(titles, partial(ranks.diagrams, parts=parts, top=top), narrowest=28)


def _of_sweep(contests: list[Contest], options: Options) -> Plot:
    samples = samples_of(contests)
    points = list(map(point_of, samples))
    notes = [f"[{contest.name}] {note}" for contest in contests for note in contest.notes]
    if len(notes) > 3:
        notes = [note for contest in contests for note in contest.notes]
    if options.kind == "scaling":
        sweep = scaling.sweep_of(points, options.x, options.among)
        draw = partial(scaling.draw, sweep=sweep, samples=samples, options=options)
        return Plot(list(map(Title, sweep.panels)), draw, notes=notes)
    average = column_names("average", options.average, [s.records[0] for s in samples])
    maps = heatmaps.panels_of(points, options.x, options.y, average)

    def draw_maps(canvas: Canvas) -> None:
        heatmaps.draw(canvas, maps, samples, points, options.metric, average)

    return Plot(list(map(Title, maps)), draw_maps, narrowest=26, notes=notes)


def _by_problem(contests: list[Contest], options: Options, on_one_panel: bool) -> Plot:
    """A plot with a panel for each contest."""
    kind, metric, notes = options.kind, options.metric, []
    y, x = "best" if metric in (None, "offline") else str(metric), options.x or "evaluations"
    if kind == "curve" and y in FITNESS_CURVES and not any(c.has("final_best") for c in contests):
        kind, metric = "distribution", None
        notes = ["A noisy function's true fitness is known only at the end, so it has no curve."]
    entries = entries_of(contests, options.among)
    if kind == "curve":
        contests, notes = _having_traced(contests, entries, y, x)
    titles = _titles(contests)
    if on_one_panel and len(contests) > 1 and kind in ("curve", "distribution"):
        (contests, entries), titles = _merged(contests, entries), [Title("")]
    painters: dict[str, Callable[[Canvas, Sequence[Contest], Entries, Top], None]] = {
        "curve": partial(curves.draw, y=y, x=x),
        "distribution": partial(distributions.draw, metric=metric),
        "success": targets.success,
        "fixed-target": targets.fixed_target,
        "ecdf": targets.ecdf,
    }

    def draw_panels(canvas: Canvas) -> None:
        for ax, contest in zip(canvas.axes, contests, strict=True):
            canvas.note(*contest.notes, about=ax)
        painters[kind](canvas, contests, entries, options.top)

    return Plot(titles, draw_panels, 20 if kind == "distribution" else 12, notes)


def _having_traced(
    contests: Sequence[Contest], entries: Entries, y: str, x: str
) -> tuple[list[Contest], list[str]]:
    """The contests with only the samples whose traces hold a curve's axes, and a note on others."""
    needed = {y, x} - {"generation", "evaluations"}
    kept, left_out = [], []
    for contest in contests:
        samples = {}
        for key, sample in contest.samples.items():
            for record in sample.records:
                record.require_whole("traced")
            if all(needed.issubset(record.traced) for record in sample.records):
                samples[key] = sample
            else:
                left_out.append(entries[key].label)
        if samples:
            kept.append(replace(contest, samples=samples))
    if not kept:
        raise ValueError(f'x="time" needs an asynchronous algorithm that has traced {y}')
    lack = " or ".join(sorted(needed.difference(FITNESS_CURVES)))
    note = f"Left out, as they have no {lack}: {few(list(dict.fromkeys(left_out)))}."
    return kept, [note] if left_out else []


def _titles(contests: Sequence[Contest]) -> list[Title]:
    """Each problem's label, or if they are of one kind, that and what differs: `nk, n=32, k=2`."""
    problems = [contest.form for contest in contests]
    kinds = {sweeps.kind_of(problem) for problem in problems}
    kind = kinds.pop() if len(kinds) == 1 else problems[0].kind
    return [
        Title(short if short == problem.label else f"{kind}, {short}", problem.label)
        for problem, short in zip(problems, problem_labels(problems), strict=True)
    ]


def _merged(contests: Sequence[Contest], entries: Entries) -> tuple[list[Contest], Entries]:
    """Several problems as one contest, for a single panel."""
    samples = {
        f"{entries[algorithm].label} on {contest.problem}": sample
        for contest in contests
        for algorithm, sample in contest.samples.items()
    }
    notes = [note for contest in contests for note in contest.notes]
    merged = replace(contests[0], samples=samples, notes=notes)
    return [merged], {key: LegendEntry(key, at) for at, key in enumerate(samples)}
