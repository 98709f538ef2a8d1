"""The page for any stored results."""

from collections.abc import Sequence

import pandas as pd

from ssga_fast import limits
from ssga_fast.analysis import display, tables
from ssga_fast.analysis.display import MOST_ROWS
from ssga_fast.records import Record
from ssga_fast.reports import figures, searches
from ssga_fast.reports.page import Page
from ssga_fast.results import Results, TakeoverResults, takeover_table

#: The page lists this many values of a parameter.
_MOST_VALUES = 12


def page_of(
    results: Results | TakeoverResults,
    title: str,
    over: str | None = None,
    metric: str | None = None,
) -> Page:
    """The page. `over` and `metric` are those of the ranking, where the results are searches."""
    page = Page(title)
    page.text(results._headline())
    for caveat in results._caveats:
        page.text(caveat, warning=True)
    if results._finished:
        if isinstance(results, Results):
            searches.write(page, results, metric, over)
        else:
            _takeovers(page, results)
        page.heading("What was run")
        page.table(_parameters(results._finished))
    return page


def _parameters(records: Sequence[Record]) -> pd.DataFrame:
    rows = []
    for name in tables.parameter_names(records):
        if name not in records[0].description.schema.labels:
            values = [
                v for v in dict.fromkeys(r.parameters.get(name) for r in records) if v is not None
            ]
            shown = values[:_MOST_VALUES]
            texts = [str(v) if isinstance(v, int | str) else display.number(v) for v in shown]
            more = [f"and {len(values) - len(shown):,} more"] * (len(values) > len(shown))
            rows.append((name, "; ".join(texts + more)))
    return pd.DataFrame(rows, columns=["parameter", "values"])


def _takeovers(page: Page, results: TakeoverResults) -> None:
    largest = max(record.parameters["population"] for record in results._records)
    # Models take a moment each, and longer for a large population.
    quick = len(results.labels) <= MOST_ROWS and largest <= limits.GROWTH_POPULATION
    methods = ["exact"] if quick else []
    table = results._table(methods)
    page.heading("How soon does the best take over?")
    page.figure("takeover", figures.of_takeovers(results, methods), "Takeover and growth curves.")
    page.table(takeover_table.shown(table), rest_in="summary.csv")
    page.text(" ".join(results._notes()))
    page.csv("summary", table)
