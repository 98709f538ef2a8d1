"""The page for any stored results."""

from collections.abc import Sequence

from ssga_fast import limits
from ssga_fast.analysis import frames
from ssga_fast.documents import MOST_ROWS, Grid
from ssga_fast.documents.numbers import number
from ssga_fast.records import Record
from ssga_fast.reports import figures, searches
from ssga_fast.reports.page import Page
from ssga_fast.results import Results, TakeoverResults

#: The page lists this many values of a parameter.
_MOST_VALUES = 12


def page_of(
    results: Results | TakeoverResults,
    title: str,
    over: str | None = None,
    metric: str | None = None,
) -> Page:
    """The page. `over` and `metric` are those of the ranking, where the results are searches."""
    page, dataset = Page(title), results.dataset
    page.text(dataset.headline)
    for caveat in dataset.caveats:
        page.text(caveat, warning=True)
    if dataset.finished:
        if isinstance(results, Results):
            searches.write(page, dataset, metric, over)
        else:
            _takeovers(page, results)
        page.heading("What was run")
        page.table(_parameters(dataset.finished))
    return page


def _parameters(records: Sequence[Record]) -> Grid:
    """Each parameter, with the values that it took."""
    labels = records[0].description.schema.labels
    names = [name for name in frames.parameter_names(records) if name not in labels]
    lists = []
    for name in names:
        taken = dict.fromkeys(record.parameters.get(name) for record in records)
        values = [value for value in taken if value is not None]
        texts = [str(v) if isinstance(v, int | str) else number(v) for v in values[:_MOST_VALUES]]
        if len(values) > _MOST_VALUES:
            texts.append(f"and {len(values) - _MOST_VALUES:,} more")
        lists.append("; ".join(texts))
    return Grid({"parameter": names, "values": lists})


def _takeovers(page: Page, results: TakeoverResults) -> None:
    largest = max(record.parameters["population"] for record in results.dataset.records)
    methods: list[str] = []
    # Each model takes a moment, and an exact one much longer for a large population.
    if len(results.labels) <= MOST_ROWS:
        methods = ["exact", "branching"] if largest <= limits.GROWTH_POPULATION else ["branching"]
    table = results.beside_models(methods)
    page.heading("How soon does the best take over?")
    figure = figures.of_takeovers(results, table.models)
    page.figure("takeover", figure, "Takeover and growth curves.")
    page.table(table.grid, rest_in="summary.csv")
    page.text(" ".join(table.document().notes))
    page.csv("summary", table.table)
