"""The algorithms' lines: their names, their styles, and which of them the legend has room for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ssga_fast.analysis.contests import Contest, algorithms_of
from ssga_fast.analysis.statistics import Floats
from ssga_fast.labels import algorithm_labels
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.options import Top
from ssga_fast.values import Form

#: Unless `top` says otherwise, all are named up to this many, and past it only the best few.
MOST_NAMED, FEW_NAMED = 40, 8
#: On a narrow figure the legend has room for fewer: this many for each inch across.
_NAMED_PER_INCH = 5
#: Past this many lines, their bands are paler.
_FEW_BANDS = 12


class LegendEntry(NamedTuple):
    label: str
    #: The algorithm's place in the study, which gives its style and its place in the legend.
    position: int


#: By the text form of each algorithm.
Entries = Mapping[str, LegendEntry]


class Line(NamedTuple):
    x: Floats
    y: Floats
    #: The lower and upper edges of its 95% band.
    band: tuple[Floats, Floats] | None = None


def entries_of(contests: Iterable[Contest], among: Sequence[Form]) -> Entries:
    """An entry for each algorithm in the contests. `among` is all those of the study, in order."""
    forms = [sample.description.algorithm for sample in algorithms_of(contests).values()]
    positions = positions_of([*among, *forms])
    return {
        form.label: LegendEntry(label, positions[form])
        for form, label in zip(forms, algorithm_labels(forms), strict=True)
    }


def positions_of(forms: Iterable[Form]) -> dict[Form, int]:
    """Numbers the different forms in the order in which they first come."""
    return {form: at for at, form in enumerate(dict.fromkeys(forms))}


@dataclass
class LinePainter:
    """Draws some algorithms in their own styles, and the others as faint lines with no name."""

    canvas: Canvas
    entries: Entries
    #: The text forms of those that are named, the best first.
    named: list[str]

    @classmethod
    def naming_the_best(
        cls, canvas: Canvas, entries: Entries, ranks: Iterable[Mapping[str, float]], top: Top
    ) -> Self:
        """Names the `top` algorithms by mean rank. `ranks` has a mapping for each panel."""
        if isinstance(top, list):
            return cls(canvas, entries, [key for key in top if key in entries])
        each: dict[str, list[float]] = defaultdict(list)
        for panel in ranks:
            for key, rank in panel.items():
                each[key].append(rank)
        ordered = sorted(each, key=lambda key: sum(each[key]) / len(each[key]))
        room: float = MOST_NAMED
        if canvas.has_legend_below:
            room = min(room, _NAMED_PER_INCH * canvas.figure.get_figwidth())
        count = top or (len(ordered) if len(ordered) <= room else FEW_NAMED)
        return cls(canvas, entries, ordered[:count])

    def draw(self, ax: Axes, lines: Mapping[str, Line], **style: Any) -> dict[str, Line2D]:
        """Draws one panel's lines, and returns those that are named."""
        canvas, drawn = self.canvas, {}
        for key, (x, y, band) in lines.items():
            if key in self.named:
                label, position = self.entries[key]
                drawn[key] = canvas.line(ax, x, y, label, position, text_form=key, **style)
                if band is not None:
                    opacity = 0.18 if len(self.named) <= _FEW_BANDS else 0.07
                    ax.fill_between(x, *band, color=drawn[key].get_color(), alpha=opacity, lw=0)
        unnamed = [(line.x, line.y) for key, line in lines.items() if key not in drawn]
        canvas.unnamed_lines(ax, unnamed)
        return drawn


def ranks_by_scores(scores: Mapping[str, Sequence[float]]) -> dict[str, int]:
    """Ranks from 0, the greatest score first. Each later score breaks the ties of those before."""
    plain = {key: np.nan_to_num(each, nan=-np.inf).tolist() for key, each in scores.items()}
    return {key: at for at, key in enumerate(sorted(plain, key=plain.__getitem__, reverse=True))}
