"""The algorithms of a plot: their names, their styles, and which of them are named."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ssga_fast.analysis.contests import Contest, algorithms_of
from ssga_fast.analysis.criteria import title
from ssga_fast.analysis.samples import Sample, named
from ssga_fast.analysis.standings import Standings, default_metric
from ssga_fast.analysis.statistics import Floats
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.options import Top

#: Unless `top` says otherwise, all are named up to this many, and past it only the best few.
MOST_NAMED, FEW_NAMED = 40, 8
#: On a narrow figure the legend has room for fewer: this many for each inch across.
_NAMED_PER_INCH = 5
#: Past this many lines, their bands are paler.
_FEW_BANDS = 12


class Entrant(NamedTuple):
    label: str
    #: Its place in the study, which gives its style.
    position: int


class Line(NamedTuple):
    x: Floats
    y: Floats
    #: The lower and upper edges of its 95% band.
    band: tuple[Floats, Floats] | None = None


def entrants_of(contests: Iterable[Contest], among: Sequence[str]) -> dict[str, Entrant]:
    """The algorithms, by their text forms."""
    algorithms = algorithms_of(contests)
    positions = {name: at for at, name in enumerate(dict.fromkeys([*among, *algorithms]))}
    labels = zip(algorithms, named(algorithms), strict=True)
    return {algorithm: Entrant(label, positions[algorithm]) for algorithm, label in labels}


def shown_metric(samples: Sequence[Sample], metric: str | None) -> str:
    """The metric that was asked for, or else the one that decides the ranking."""
    if metric is not None:
        return metric
    # Where every run finds the optimum, all tie in fitness and time breaks the ties.
    if all(s.has_goal and not s.description.observed and s.solved.all() for s in samples):
        return "evaluations"
    return (
        default_metric(samples) if all(s.has_goal for s in samples) else samples[0].fitness_metric
    )


def title_of(metric: str, sample: Sample) -> str:
    return "mean evaluations" if metric == "evaluations" and not sample.has_goal else title(metric)


@dataclass
class Roster:
    """The entrants in the order of their merit over all panels, and those that are named."""

    canvas: Canvas
    entrants: Mapping[str, Entrant]
    #: The keys of those that are named, the best first.
    named: list[str]

    @classmethod
    def by_rank(
        cls,
        canvas: Canvas,
        entrants: Mapping[str, Entrant],
        ranks: Iterable[Mapping[str, float]],
        top: Top,
    ) -> "Roster":
        """Orders the entrants by their mean rank in the panels that they are in."""
        if isinstance(top, list):
            return cls(canvas, entrants, [key for key in top if key in entrants])
        each: dict[str, list[float]] = defaultdict(list)
        for panel in ranks:
            for key, rank in panel.items():
                each[key].append(rank)
        ordered = sorted(each, key=lambda key: sum(each[key]) / len(each[key]))
        room = _NAMED_PER_INCH * canvas.figure.get_figwidth() if canvas.lists_below else MOST_NAMED
        count = top or (len(ordered) if len(ordered) <= min(room, MOST_NAMED) else FEW_NAMED)
        return cls(canvas, entrants, ordered[:count])

    def draw(self, ax: Axes, lines: Mapping[str, Line], **style: Any) -> dict[str, Line2D]:
        """Draws the named in their styles, with any bands, and the rest faint."""
        canvas, drawn = self.canvas, {}
        for key, (x, y, band) in lines.items():
            if key in self.named:
                label, position = self.entrants[key]
                drawn[key] = canvas.line(ax, x, y, label, position, text_form=key, **style)
                if band is not None:
                    opacity = 0.18 if len(self.named) <= _FEW_BANDS else 0.07
                    ax.fill_between(x, *band, color=drawn[key].get_color(), alpha=opacity, lw=0)
        canvas.unnamed_lines(ax, [line[:2] for key, line in lines.items() if key not in drawn])
        canvas.rank_legend([drawn[key] for key in self.named if key in drawn])
        return drawn


def ranks_by(merits: Mapping[str, Sequence[float]]) -> dict[str, int]:
    """Ranks from 0, by merits of which more is better, and each breaks the ties of the last."""
    plain = {key: np.nan_to_num(merit, nan=-np.inf).tolist() for key, merit in merits.items()}
    return {key: at for at, key in enumerate(sorted(plain, key=plain.__getitem__, reverse=True))}


def ranks_in(contest: Contest, metric: str | None = None) -> dict[str, int]:
    """The ranks that the ranking gives."""
    ranks = Standings(contest.samples.values(), metric).ranks
    return dict(zip(contest.samples, ranks.tolist(), strict=True))
