"""Plots of ranks across problems."""

from collections.abc import Sequence

from ssga_fast.analysis import notes
from ssga_fast.analysis.across_problems import AcrossProblems
from ssga_fast.plots import cells, critical_difference
from ssga_fast.plots.canvas import Canvas

#: Unless `top` says otherwise, all are shown up to this many, and past it only the best few.
MOST_SHOWN, FEW_SHOWN = 40, 20


def diagrams(canvas: Canvas, parts: Sequence[AcrossProblems], top: int | None) -> None:
    """A critical-difference diagram for each comparison."""
    heights = []
    for ax, part in zip(canvas.axes, parts, strict=True):
        names = _best(canvas, part, top)
        mean_ranks = part.table.mean_rank.tolist()
        heights.append(critical_difference.draw(canvas, ax, names, mean_ranks, part.spans))
        canvas.note(notes.groups_key(part), *notes.of_ranks(part), about=ax)
    canvas.set_panel_height(max(heights), at_least=False)


def by_problem(canvas: Canvas, part: AcrossProblems, top: int | None, most_problems: int) -> None:
    """The best algorithms' rank on each of the first problems."""
    names, ranks = _best(canvas, part, top), part.by_problem
    if len(ranks) > most_problems:
        canvas.note(f"These are the first {most_problems} of {len(ranks):,} problems.")
    columns = [part.algorithms.index(name) for name in part.table.algorithm[: len(names)]]
    shown = ranks.iloc[:most_problems, columns][::-1]
    scale = cells.Scale("rank", better=-1, limits=(1, len(part.algorithms)))
    (ax,) = canvas.axes
    cells.paint(canvas, ax, shown.to_numpy(), scale, ("", names), ("", list(shown.index)))


def _best(canvas: Canvas, part: AcrossProblems, top: int | None) -> list[str]:
    """The names of those to show, the best first."""
    count = len(part.algorithms)
    best = part.table.head(top or (count if count <= MOST_SHOWN else FEW_SHOWN))
    if len(best) < count:
        canvas.note(f"These are the best {len(best)} of {count:,}.")
    return list(map(canvas.names, best.label, best.algorithm))
