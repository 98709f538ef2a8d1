"""A metric by two parameters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ssga_fast.analysis import expected, statistics
from ssga_fast.analysis.samples import Sample
from ssga_fast.plots import cells, sweeps
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.entrants import shown_metric, title_of
from ssga_fast.plots.sweeps import NoSuchSweep, Parameters


class Grid(NamedTuple):
    """One panel. Each cell holds the indices of the configurations that it averages."""

    x: str
    y: str
    cells: dict[tuple[Any, Any], list[int]]
    #: Whether some were left out, so that every cell averages over the same.
    trimmed: bool


def grids_of(
    configurations: Sequence[Parameters], x: str | None, y: str | None, average: Sequence[str]
) -> dict[str, Grid]:
    """The panels by title. Configurations that lack `x` or `y` are left out."""
    x, y = _axes(configurations, x, y, average)
    titles = sweeps.families(configurations, [x, y, *average])
    panels: dict[str, dict[tuple[Any, Any], list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, each in enumerate(configurations):
        if each.get(x) is not None and each.get(y) is not None:
            panels[titles[each["problem"]]][each[x], each[y]].append(at)
    if not panels:
        raise NoSuchSweep(f"no algorithm has both {x} and {y}")
    problems = sweeps.families(configurations, [x, y])

    def rest(at: int, *ignored: str) -> tuple[Any, ...]:
        algorithm = sweeps.algorithm_apart_from(configurations[at], [x, y, *ignored])
        return *algorithm.items(), "" if ignored else problems[configurations[at]["problem"]]

    grids = {}
    for title, found in panels.items():
        for members in (members for members in found.values() if len(members) > 1):
            if not average or len({rest(at, *average) for at in members}) > 1:
                raise _also_varies([configurations[at] for at in members], average)
        kept = dict(found)
        if average:
            shared = set.intersection(*({rest(at) for at in each} for each in found.values()))
            if not shared:
                raise NoSuchSweep(f"the cells share no value of {', '.join(average)} to average")
            kept = {cell: [at for at in each if rest(at) in shared] for cell, each in found.items()}
        grids[title] = Grid(x, y, kept, trimmed=kept != found)
    return grids


def _axes(
    configurations: Sequence[Parameters], x: str | None, y: str | None, average: Sequence[str]
) -> tuple[str, str]:
    for argument, name in ("x", x), ("y", y):
        if name is not None:
            sweeps.require_parameter(argument, name, configurations)
    if x is None or y is None:
        varied = sweeps.swept(configurations)
        others = [name for name in varied if name not in (x, y, *average)]
        if len(others) != (x is None) + (y is None):
            names = ", ".join(varied) or "none"
            raise NoSuchSweep(f"a heat map needs two parameters, as x= and y=; these vary: {names}")
        x, y = x or others.pop(0), y or others.pop()
    if x == y or {x, y} & set(average):
        raise NoSuchSweep(f"x, y and average must name different parameters, not {x} and {y}")
    return x, y


def _also_varies(members: Sequence[Parameters], average: Sequence[str]) -> ValueError:
    others = [name for name in sweeps.swept(members) if name not in average] or ["problem"]
    advice = f"fix it with select(), or give average={[*average, *others]}"
    return NoSuchSweep(f"{', '.join(others)} also varies; {advice}")


def draw(
    canvas: Canvas,
    grids: dict[str, Grid],
    samples: Sequence[Sample],
    configurations: Sequence[Parameters],
    metric: str | None,
    average: Sequence[str],
) -> None:
    for ax, grid in zip(canvas.axes, grids.values(), strict=True):
        members = [at for each in grid.cells.values() for at in each]
        first, shown = samples[members[0]], shown_metric([samples[at] for at in members], metric)
        if len({samples[at].better(shown) for at in members}) > 1:
            raise ValueError(f"{shown} cannot share a heat map: only some problems are minimised")
        inside = [configurations[at] for at in members]
        columns, rows = sweeps.values_of(grid.x, inside), sweeps.values_of(grid.y, inside)
        values, solved = np.full((2, len(rows), len(columns)), np.nan)
        timed = shown == "evaluations" and first.has_goal
        for (column, row), each in grid.cells.items():
            place, cell = (rows.index(row), columns.index(column)), [samples[at] for at in each]
            if timed:
                values[place], solved[place] = _time_and_success(cell)
            else:
                values[place] = statistics.mean(np.array([s.estimate(shown).value for s in cell]))
        scale = cells.Scale(
            title_of(shown, first),
            first.better(shown),
            logarithmic=timed,
            limits=(0, 1) if shown == "success_rate" else None,
        )
        cells.paint(canvas, ax, values, scale, (grid.x, columns), (grid.y, rows), solved)
        if average:
            over = " and ".join(map(canvas.names, average))
            canvas.note(f"Each cell {'pools its runs' if timed else 'is a mean'} over {over}.")
        if grid.trimmed:
            canvas.note("Only the values that every cell has are counted.")


def _time_and_success(samples: Sequence[Sample]) -> tuple[float, float]:
    """The expected evaluations and the success rate, with the same weight for each sample."""
    spent, solved = np.array([(s.spent.mean(), s.solved.mean()) for s in samples]).T
    return expected.ratio(spent, solved), float(solved.mean())
