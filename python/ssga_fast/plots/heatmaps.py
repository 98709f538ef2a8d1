"""A metric by two parameters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ssga_fast.analysis import expected, statistics
from ssga_fast.analysis.metrics import has_merit
from ssga_fast.analysis.samples import Sample
from ssga_fast.plots import cells, sweeps
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.metrics import axis_title, is_time_to_goal, shown_metric
from ssga_fast.plots.sweeps import NoSuchSweep, Point

#: By a cell's values of x and y, the indices of the points that it averages.
Cells = dict[tuple[Any, Any], list[int]]


class HeatMap(NamedTuple):
    """One panel."""

    x: str
    y: str
    cells: Cells
    #: Whether some points were left out, so that every cell averages over the same values.
    trimmed: bool
    #: Whether some algorithms are in no cell, since they have no `x` or no `y`.
    is_partial: bool


def panels_of(
    points: Sequence[Point], x: str | None, y: str | None, average: Sequence[str]
) -> dict[str, HeatMap]:
    """The panels by title. Points that lack `x` or `y` are left out."""
    x, y = _axes(points, x, y, average)
    titles = sweeps.families(points, [x, y, *average])
    panels: dict[str, Cells] = defaultdict(lambda: defaultdict(list))
    for at, (_, problem, columns) in enumerate(points):
        if columns.get(x) is not None and columns.get(y) is not None:
            panels[titles[problem]][columns[x], columns[y]].append(at)
    if not panels:
        raise NoSuchSweep(f"no algorithm has both {x} and {y}")
    for members in (members for found in panels.values() for members in found.values()):
        _require_only_averaged([points[at] for at in members], [x, y], average)
    is_partial = sum(len(each) for found in panels.values() for each in found.values()) < len(
        points
    )
    if not average:
        return {title: HeatMap(x, y, found, False, is_partial) for title, found in panels.items()}

    problems = sweeps.families(points, [x, y])
    averaged = [(point.algorithm_without([x, y]), problems[point.problem]) for point in points]
    maps = {}
    for title, found in panels.items():
        shared = set.intersection(*({averaged[at] for at in each} for each in found.values()))
        if not shared:
            raise NoSuchSweep(f"the cells share no value of {', '.join(average)} to average")
        kept = {cell: [at for at in each if averaged[at] in shared] for cell, each in found.items()}
        maps[title] = HeatMap(x, y, kept, kept != found, is_partial)
    return maps


def _axes(
    points: Sequence[Point], x: str | None, y: str | None, average: Sequence[str]
) -> tuple[str, str]:
    for argument, name in ("x", x), ("y", y):
        if name is not None:
            sweeps.require_column(argument, name, points)
    if x is None or y is None:
        varied = sweeps.swept(points)
        others = [name for name in varied if name not in (x, y, *average)]
        if len(others) != [x, y].count(None):
            names = ", ".join(varied) or "none"
            raise NoSuchSweep(f"a heat map needs two parameters, as x= and y=; these vary: {names}")
        x, y = x or others.pop(0), y or others.pop()
    if x == y or {x, y} & set(average):
        raise NoSuchSweep(f"x, y and average must name different parameters, not {x} and {y}")
    return x, y


def _require_only_averaged(
    cell: Sequence[Point], axes: Sequence[str], average: Sequence[str]
) -> None:
    """Refuses a cell whose points differ in more than the columns that are averaged."""
    if len(cell) == 1:
        return
    if not average or len({point.algorithm_without([*axes, *average]) for point in cell}) > 1:
        others = [name for name in sweeps.swept(cell) if name not in average] or ["problem"]
        advice = f"fix it with select(), or give average={[*average, *others]}"
        raise NoSuchSweep(f"{', '.join(others)} also varies; {advice}")


def draw(
    canvas: Canvas,
    maps: dict[str, HeatMap],
    samples: Sequence[Sample],
    points: Sequence[Point],
    metric: str | None,
    average: Sequence[str],
) -> None:
    """`samples` and `points` are in the same order, by which the cells index them."""
    for ax, panel in zip(canvas.axes, maps.values(), strict=True):
        members = [at for each in panel.cells.values() for at in each]
        first, shown = samples[members[0]], shown_metric([samples[at] for at in members], metric)
        better = {samples[at].better(shown) if has_merit(shown) else 1 for at in members}
        if len(better) > 1:
            raise ValueError(f"{shown} cannot share a heat map: only some problems are minimised")
        inside = [points[at] for at in members]
        columns, rows = sweeps.values_of(panel.x, inside), sweeps.values_of(panel.y, inside)
        values, solved = np.full((2, len(rows), len(columns)), np.nan)
        timed = is_time_to_goal(shown, first)
        for (column, row), each in panel.cells.items():
            place, cell = (rows.index(row), columns.index(column)), [samples[at] for at in each]
            if timed:
                values[place], solved[place] = _time_and_success(cell)
            else:
                values[place] = statistics.mean(np.array([s.estimate(shown).value for s in cell]))
        scale = cells.Scale(
            axis_title(shown, first),
            better.pop(),
            logarithmic=timed,
            limits=(0, 1) if shown == "success_rate" else None,
        )
        cells.paint(canvas, ax, values, scale, (panel.x, columns), (panel.y, rows), solved)
        if average:
            over = " and ".join(map(canvas.names, average))
            how = "pools its runs" if timed else "is a mean"
            canvas.note(f"Each cell {how} over {over}.", about=ax, is_markup=True)
        if panel.trimmed:
            canvas.note("Only the values that every cell has are counted.", about=ax)
        if panel.is_partial:
            both = " or no ".join(map(canvas.names, (panel.x, panel.y)))
            canvas.note(f"Runs that have no {both} are left out.", about=ax, is_markup=True)


def _time_and_success(samples: Sequence[Sample]) -> tuple[float, float]:
    """The expected evaluations and the success rate, with the same weight for each sample."""
    spent, solved = np.array([(s.spent.mean(), s.solved.mean()) for s in samples]).T
    return expected.ratio(spent, solved), float(solved.mean())
