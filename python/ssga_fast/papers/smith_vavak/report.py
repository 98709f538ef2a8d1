"""The page that sets our run beside the paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ssga_fast.documents import Grid
from ssga_fast.documents.numbers import DASH, number
from ssga_fast.papers.smith_vavak import claims, sampling
from ssga_fast.papers.smith_vavak.study import BY_AGE, Curve, Study, modelled
from ssga_fast.plots import styles, takeover
from ssga_fast.plots.canvas import Canvas
from ssga_fast.reports.figures import of_takeovers, our_style
from ssga_fast.reports.page import Page
from ssga_fast.results import TakeoverResults


def page_of(results: TakeoverResults) -> tuple[Page, pd.DataFrame]:
    """The page, and its table of verdicts."""
    study, page = Study(results), Page("Smith and Vavak's replacement strategies, reproduced")
    page.text(
        'J. Smith and F. Vavak, "Replacement Strategies in Steady State Genetic Algorithms: Static '
        'Environments". One member of the best class competes under selection alone, with binary '
        "tournaments. We follow the paper's definitions, also where its printed figures do not."
    )
    page.text(results.dataset.headline)

    page.heading("Table 1: steps to a 50% and a 99% probability of takeover")
    table = study.table_1()
    page.csv("table-1", table)
    page.text("Each cell is printed → ours (difference). A dash is a level that is never reached.")
    for landmark, cells in table.groupby("landmark"):
        page.heading(f"{str(landmark)[1:]}%", level=3)
        page.table(Grid(_wide(cells)))
    page.bullets(
        "A difference of 2 in a model's row suggests that the paper counts from another step.",
        "The printed row for the conservative model follows from equation 15, which is "
        "replace-oldest's, in place of equation 19. Ours uses equation 19.",
        "The printed simulations are of 1,000 runs each.",
    )

    page.heading("Figures")
    simulated = study.simulated
    approximation: dict[str, Curve] = {
        "oldest, linear model": modelled("oldest"),
        "oldest, youngest start (v.1)": simulated("oldest"),
        "oldest, random start (v.2)": simulated("oldest", start="random"),
        "oldest-elitist": simulated("oldest-elitist"),
        "conservative, linear model": modelled("conservative"),
        "conservative": simulated("conservative"),
    }
    caption = (
        "Figure 1. Simulations (solid) against the linear approximation (dashed), for N = 100."
    )
    _figure(page, "figure-1", approximation, caption)
    strategies: dict[str, Curve] = {
        f"worst, s = {s}": modelled("worst", selection=f"tournament:p={s}") for s in (1, 0.6, 0.5)
    }
    for name in ("kill-tournament", "oldest", "conservative", "random-elitist", "random"):
        strategies[name] = study.best_known(name)
    caption = (
        "Figure 2. The strategies for N = 100, where the fitter wins a tournament with probability "
        "s. Oldest and conservative are simulated, and the rest exact."
    )
    _figure(page, "figure-2", strategies, caption)

    page.heading("The model that the paper left open")
    page.text(
        "Oldest and conservative go by age, which a count of copies does not hold. The paper "
        "approximates them linearly, and finds that this overstates oldest's chance of takeover. "
        "The branching model follows the first few copies as a branching process instead."
    )
    by_age = results.select(population=500, replacement=BY_AGE, start="youngest")
    compared = by_age.beside_models(["branching", "linear"])
    caption = "The strategies that go by age at N = 500, from a youngest start, and both models."
    page.figure("branching", of_takeovers(by_age, compared.models), caption)
    page.table(compared.grid)

    page.heading("Does conservative replacement sample more, and keep its best?")
    page.text(sampling.SETTING)
    runs = sampling.runs_of(by_age["oldest"].replicates, results.dataset.origin.settings.seed)
    page.table(sampling.grid_of(runs))
    page.csv("sampling", runs)

    page.heading("The claims of section 5")
    page.text(claims.RULES)
    verdicts = claims.verdicts(study, sampling.claims(runs))
    page.table(Grid(verdicts), has_verdicts=True)
    page.csv("claims", verdicts)

    page.heading("Every simulation beside its model")
    beside = results.beside_models(["exact", "branching", "linear"])
    page.table(beside.grid)
    page.csv("takeovers", beside.table)
    return page, verdicts


def _wide(table: pd.DataFrame) -> pd.DataFrame:
    def cell(row: Any) -> str:
        printed, ours = number(row.printed, 0), number(row.ours, 0)
        difference = "" if pd.isna(row.difference) else f" ({row.difference:+})"
        return ours if printed == ours == DASH else f"{printed} → {ours}{difference}"

    rows: dict[tuple[Any, Any], dict[str, Any]] = {}
    for row in table.itertuples():
        names = {"replacement": row.replacement, "source": row.source}
        rows.setdefault((row.replacement, row.source), names)[f"N = {row.population}"] = cell(row)
    return pd.DataFrame(rows.values())


def _figure(page: Page, name: str, curves: Mapping[str, Curve], caption: str) -> None:
    figure, steps = Figure(), np.arange(2001)
    with our_style():
        canvas = Canvas.on(figure)
        (ax,), end = canvas.axes, takeover.last_step(curves.values(), "takeover")
        for position, (label, curve) in enumerate(curves.items()):
            is_approximate = getattr(curve, "method", "exact") != "exact"
            dashes = styles.DASHED if is_approximate else "solid"
            points = takeover.points(curve, "takeover", end)
            canvas.line(ax, *points, label, position, linestyle=dashes)
        takeover.set_axes(canvas, ax, "takeover")
        canvas.finish()
    page.figure(name, figure, caption)
    page.csv(name, pd.DataFrame({"step": steps} | {k: c.cdf(steps) for k, c in curves.items()}))
