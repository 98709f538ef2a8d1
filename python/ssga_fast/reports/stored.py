"""The page for any stored results."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ssga_fast import limits
from ssga_fast.analysis import display, tables
from ssga_fast.analysis.display import MOST_ROWS
from ssga_fast.labels import plural
from ssga_fast.plots import canvas, finals
from ssga_fast.records import Record
from ssga_fast.reports import takeovers
from ssga_fast.reports.page import Page
from ssga_fast.results import Results, TakeoverResults
from ssga_fast.results.search import Over

#: The page shows this many problems. Its CSV file has them all.
MOST_PROBLEMS = 24


def page_of(results: Results | TakeoverResults, title: str, over: Over = None) -> Page:
    page = Page(title)
    page.text(results._headline())
    if results.missing:
        page.text(
            f"These results are incomplete: they lack {plural(results.missing, 'replicate')}.",
            warning=True,
        )
    if results._records:
        if isinstance(results, Results):
            _searches(page, results, over)
        else:
            _takeovers(page, results)
        page.heading("Parameters")
        page.table(_parameters(results._records))
    return page


def _parameters(records: list[Record]) -> pd.DataFrame:
    rows = []
    for name in tables.parameter_names(records):
        values = list(dict.fromkeys(r.parameters[name] for r in records if name in r.parameters))
        texts = [str(v) if isinstance(v, int | str) else display.number(v) for v in values[:12]]
        more = [f"and {len(values) - 12:,} more"] * (len(values) > 12)
        if name not in ("algorithm", "problem", "takeover"):
            rows.append((name, "; ".join(texts + more)))
    return pd.DataFrame(rows, columns=["parameter", "values"])


def _table(page: Page, table: pd.DataFrame) -> None:
    page.table(table.head(MOST_ROWS))
    if len(table) > MOST_ROWS:
        page.text(f"summary.csv has the other {len(table) - MOST_ROWS:,} rows.")


def _takeovers(page: Page, results: TakeoverResults) -> None:
    few = len(results.takeovers) <= MOST_ROWS
    small = max(takeover.population for takeover in results.takeovers) <= limits.GROWTH_POPULATION
    beside = takeovers.Beside(results, ["exact"] if few and small else [])
    table = beside.table()
    page.heading("Takeover")
    page.text("Times are in steps. Brackets hold 95% intervals.")
    _table(page, takeovers.shown(table))
    page.csv("summary", table)
    which = f" of the first {canvas.STYLES}" * (len(results.takeovers) > canvas.STYLES)
    page.figure("takeover", beside.figure(), f"Takeover and growth curves{which}.")


def _searches(page: Page, results: Results, over: Over) -> None:
    ranking = results._ranking(over=over)
    groups = ranking.samples
    page.text(" ".join(ranking.notes))
    page.csv("summary", ranking.table)
    for number, (problem, table) in enumerate(ranking.shown.items(), 1):
        if number > MOST_PROBLEMS:
            page.text(f"summary.csv has the other {len(groups) - MOST_PROBLEMS:,} problems.")
            break
        page.heading(problem)
        _table(page, table)
        samples = list(groups[problem].values())
        part = results._subset([record for sample in samples for record in sample.records])
        for name, caption, options in _plots(part, finals.spans_a_grid(samples)):
            figure, labels = Figure(), [] if name == "heatmap" else list(table.algorithm)
            part.plot(canvas.panels(1, labels, figure)[0], over=over, **options)
            page.figure(f"problem-{number}-{name}", figure, caption)


def _plots(results: Results, on_a_grid: bool) -> Iterator[tuple[str, str, dict[str, Any]]]:
    yield "curve", "The mean of the best fitness so far, with 95% bands.", {}
    yield "distribution", "The best fitness that each run found.", {"kind": "distribution"}
    if on_a_grid:
        yield "heatmap", "The mean best fitness by the two swept parameters.", {"kind": "heatmap"}
    if all(record.has(diversity=True) for record in results._records):
        yield "diversity", "The mean diversity, with 95% bands.", {"metric": "diversity"}
    if all(record.has(improvements=True) for record in results._records):
        yield "fixed-target", "The cost of each fitness.", {"kind": "fixed-target"}
        yield "ecdf", "The share of evenly spaced targets that runs reached.", {"kind": "ecdf"}
