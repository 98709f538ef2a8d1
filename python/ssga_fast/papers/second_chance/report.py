"""The page that sets our run beside the paper."""

import itertools
import re

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ssga_fast.analysis import significance
from ssga_fast.documents import Grid
from ssga_fast.operators import SecondChance
from ssga_fast.papers.second_chance import claims, plain_pressure
from ssga_fast.papers.second_chance.study import (
    BASELINES,
    MODES,
    PRESSURES,
    PROBLEMS,
    RATES,
    SIZES,
    Case,
    Method,
    Study,
)
from ssga_fast.plots import cells
from ssga_fast.plots.canvas import Canvas, Title
from ssga_fast.plots.curves import line_of
from ssga_fast.plots.lines import LegendEntry, LinePainter
from ssga_fast.reports.figures import our_style
from ssga_fast.reports.page import Page

ASSUMPTIONS = (
    "“Best fitness” is the best of the current population. We also give the best ever evaluated.",
    "A refresh follows each generation that k divides, before it is recorded. Generation 100 "
    "therefore follows a refresh for every k but 15, so we also give generation 99.",
    "Donors come from the population of k generations before, as it stood after its own refresh. "
    "They are not evaluated again. The worst go first, and the earliest slot among equals.",
    "Second chance is added to the standard GA. The elitist GA keeps one member.",
    "The mutation rate of 0.05 is for each bit. Tournament entrants are drawn with replacement.",
    "The paper gives no trap parameters. We use one trap over the whole genome, and traps of 4 "
    "bits, each with a = z = block − 1 and b = block.",
    "It names three of its five values of K (2, 6 and 10), and we add 4 and 8. Neighbours are "
    "random. Each replicate has a new landscape, which all the methods share.",
)
#: The size and the mode of each row of a figure.
_ROWS = list(itertools.product(SIZES, MODES))


def page_of(study: Study, simulate: plain_pressure.Simulator) -> tuple[Page, pd.DataFrame]:
    """The page, and its table of verdicts."""
    page = Page("The second-chance GA, reproduced")
    page.text(
        "M. Castelli, L. Manzoni and L. Vanneschi, “The Effect of Selection from Old Populations "
        "in Genetic Algorithms”, GECCO 2011. Every k generations, the worst members give way to "
        "ones selected from k generations before; the pressure is the share that is replaced. The "
        "paper prints no numbers, so only its orderings can be tested."
    )
    page.text("For each of 32 and 64 bits: " + study.results[0].dataset.headline)
    page.heading("What we had to assume")
    page.bullets(*ASSUMPTIONS)

    page.heading("The claims")
    page.text(claims.RULES)
    page.text("The first two columns are for the current population, and the third for the run.")
    comparisons = claims.comparisons(study)
    needed = significance.fewest_pairs(int(comparisons.groupby(["claim", "measure"]).size().max()))
    if comparisons.pairs.max() < needed:
        page.text(
            f"With fewer than {needed} replicates, some claims cannot be decided.", warning=True
        )
    verdicts = claims.verdicts(comparisons)
    page.table(Grid(verdicts), has_verdicts=True)
    for n in SIZES:
        page.heading(f"The same comparisons, at {n} bits only", level=3)
        page.table(Grid(claims.verdicts(comparisons[comparisons.n == n])), has_verdicts=True)
    page.csv("claims", verdicts.map(str))
    page.csv("comparisons", comparisons)
    metrics = ("final_best", "best")
    summaries = (
        r.summary(metric).assign(metric=metric) for r in study.results for metric in metrics
    )
    page.csv("summary", pd.concat(summaries))

    page.heading("How much of it is plain selection pressure?")
    matches = plain_pressure.matches(study, simulate)
    page.bullets(*plain_pressure.findings(matches))
    page.text(plain_pressure.METHOD)
    page.table(plain_pressure.grid_of(matches))
    page.csv("pressure", matches)

    for problem in PROBLEMS:
        name = re.sub(r"\W+", "-", problem.lower())
        page.heading(problem)
        caption = f"{problem}: the average best fitness of the current population, with 95% bands."
        page.figure(f"{name}-curves", _curves(study, problem, "current_best"), caption)
        caption = f"{problem}: the average best fitness at generation 100, by pressure and k."
        page.figure(f"{name}-heatmap", _heatmaps(study, problem), caption)
    page.heading("Diversity")
    problem = "NK, K = 6"
    page.figure(
        "diversity", _curves(study, problem, "diversity"), f"{problem}: the mean diversity."
    )
    return page, verdicts.map(str)


def _title(n: int, sequential: bool) -> str:
    return f"{n} bits, sequential" if sequential else f"{n} bits"


def _curves(study: Study, problem: str, measure: str) -> Figure:
    """A row for each size and mode, and a column for each pressure."""
    panels = list(itertools.product(_ROWS, PRESSURES))
    titles = [Title(f"{_title(*row)}, pressure {pressure}") for row, pressure in panels]
    with our_style():
        canvas = Canvas.on(Figure(), titles, columns=len(PRESSURES))
        for ax, ((n, mode), pressure) in zip(canvas.axes, panels, strict=True):
            chances = {f"k = {k}": SecondChance(k, pressure, mode) for k in RATES}
            methods: dict[str, Method] = {**chances, **{name: name for name in BASELINES}}
            samples = {label: study.sample(Case(n, problem, m)) for label, m in methods.items()}
            entries = {label: LegendEntry(label, at) for at, label in enumerate(methods)}
            lines = {label: line_of(s, measure, "generation") for label, s in samples.items()}
            LinePainter(canvas, entries, named=list(entries)).draw(ax, lines)
            canvas.name_axes(ax, "generation", measure.replace("_", " "))
        for row in np.reshape(np.array(canvas.axes), (len(_ROWS), -1)):
            values = np.array([line.get_ydata() for ax in row for line in ax.lines])
            # The first climb is the same for all, and would flatten the differences.
            shown = values[:, 6:] if measure == "current_best" else values
            for ax in row:
                ax.set_ylim(shown.min(), shown.max() + 0.05 * (np.ptp(shown) or 1))
                ax.label_outer()
        canvas.finish()
        canvas.fix_margins(left=5.5, between=1.5)
    return canvas.figure


def _heatmaps(study: Study, problem: str) -> Figure:
    def mean(n: int, method: Method) -> float:
        return study.sample(Case(n, problem, method)).estimate("final_best").value

    def title(n: int, mode: bool) -> Title:
        baselines = ", ".join(f"{name} {mean(n, name):.4g}" for name in BASELINES)
        return Title(f"{_title(n, mode)} ({baselines})")

    canvas = Canvas.on(Figure(), [title(*row) for row in _ROWS], columns=len(MODES))
    for ax, (n, mode) in zip(canvas.axes, _ROWS, strict=True):
        means = np.array([[mean(n, SecondChance(k, p, mode)) for k in RATES] for p in PRESSURES])
        scale = cells.Scale("", better=1)
        cells.paint(canvas, ax, means, scale, ("k", RATES), ("pressure", PRESSURES))
    canvas.finish()
    canvas.fix_margins(left=5.5, between=4)
    return canvas.figure
