"""Prints what came of a command."""

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ssga_fast.analysis import display, markup
from ssga_fast.analysis.text import plain_lines
from ssga_fast.cli.failures import with_options
from ssga_fast.cli.options import Form
from ssga_fast.cli.views import OutputOptions, RankingOptions, SearchOutputOptions
from ssga_fast.results import Results, TakeoverResults, takeover_table


def emit(
    form: Form,
    table: pd.DataFrame,
    title: str,
    sections: list[str],
    notes: Sequence[str] = (),
    shown: pd.DataFrame | None = None,
) -> None:
    """Prints the sections for a person, or else the table, with the rest on standard error.

    `shown` is the table as people read it, for LaTeX and Markdown.
    """
    notes = [with_options(note) for note in notes]
    if form is Form.table:
        print(plain_lines("\n\n".join([title, *sections, "\n".join(notes)]).rstrip()))
        return
    print(plain_lines("\n".join([title, *notes])), file=sys.stderr)
    if form is Form.csv:
        print(plain_lines(display.to_csv(table)), end="")
    elif form is Form.json:
        rows = table.to_dict("records")
        print(json.dumps([{k: _json(cell) for k, cell in row.items()} for row in rows], indent=1))
    else:
        print(_marked_up(table if shown is None else shown, form))


def _marked_up(table: pd.DataFrame, form: Form) -> str:
    is_latex = form is Form.latex
    escape = markup.latex if is_latex else markup.markdown
    rows: list[Any] = [table.columns, *table.itertuples(index=False)]
    cells = [[escape(display.number(cell)) for cell in row] for row in rows]
    left = [display.is_text(column) for _, column in table.items()]
    return markup.tabular(cells, left) if is_latex else markup.pipe_table(cells, left)


def _json(cell: Any) -> Any:
    """JSON has no NaN or infinity."""
    return None if pd.isna(cell) else str(cell) if cell in (math.inf, -math.inf) else cell


def searches(results: Results, ranked: RankingOptions, view: SearchOutputOptions) -> None:
    _print_ranking(results, ranked, view.format)
    if view.plot:
        from ssga_fast.reports import figures

        kind = view.kind or ("ranks" if ranked.ranks and not view.x else None)
        request = view.inches_or_name, kind, view.x, view.y, ranked.by
        figures.save(
            figures.of_searches(results, ranked.metric, ranked.pooled, *request), view.plot
        )


def _print_ranking(results: Results, ranked: RankingOptions, form: Form) -> None:
    metric, over, by = ranked.metric, ranked.pooled, ranked.by
    if ranked.ranks:
        ranks = results.ranks(metric, over=over, by=by)
        shown = pd.concat(part.shown.assign(**part.within) for part in ranks.parts)
        notes = [] if form is Form.table else ranks.notes
        emit(form, ranks.table, results._headline(), [str(ranks)], notes, shown)
    elif form in (Form.latex, Form.markdown):
        table = results.table(metric, over=over, by=by)
        print(plain_lines(results._headline()), file=sys.stderr)
        print(table.to_latex() if form is Form.latex else table.to_markdown(), end="")
    else:
        ranking = results._ranking(metric, over, by)
        emit(form, ranking.table, results._headline(), ranking.sections(), ranking.notes)


def simulations(results: TakeoverResults, view: OutputOptions, methods: list[str]) -> None:
    table = results._table(methods)
    shown, notes = takeover_table.shown(table), results._caveats + results._notes()
    emit(view.format, table, results._headline(), [display.to_text(shown, 2)], notes, shown)
    if view.plot:
        from ssga_fast.reports import figures

        figures.save(figures.of_takeovers(results, methods, view.inches_or_name), view.plot)


def verdicts(table: pd.DataFrame, form: Form, page: Path) -> None:
    brief = table.drop(columns=["section", "evidence"], errors="ignore")
    claim_last = brief[[*brief.columns[1:], "claim"]]
    emit(form, table, f"The report is {page}", [display.to_text(claim_last)])
