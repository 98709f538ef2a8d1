"""Prints what came of a command, and saves its figure."""

import json
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ssga_fast.cli.failures import with_options
from ssga_fast.cli.options import TableFormat
from ssga_fast.cli.output_options import OutputOptions, RankingOptions, SearchOutputOptions
from ssga_fast.documents import Document, Grid, spreadsheet
from ssga_fast.documents.text import plain_lines
from ssga_fast.results import Results, TakeoverResults
from ssga_fast.results.ranking import Ranking


def show(form: TableFormat, document: Document, table: pd.DataFrame) -> None:
    """Prints the document for a person. In any other form, its words go to standard error.

    `table` has the document's numbers unrounded, for CSV and JSON.
    """
    document = replace(
        document,
        notes=list(map(with_options, document.notes)),
        warnings=list(map(with_options, document.warnings)),
    )
    if form is TableFormat.table:
        print(document.to_text())
        return
    words = [block for block in document.body if isinstance(block, str)]
    print(replace(document, body=words).to_text(), file=sys.stderr)
    grids = [block for block in document.body if isinstance(block, Grid)]
    marked_up = Document(body=grids or [Grid(table)], warnings=document.warnings)
    if form is TableFormat.csv:
        print(plain_lines(spreadsheet.to_csv(table)), end="")
    elif form is TableFormat.json:
        rows = table.to_dict("records")
        print(json.dumps([{k: _json(cell) for k, cell in row.items()} for row in rows], indent=1))
    else:
        print(
            marked_up.to_latex() if form is TableFormat.latex else marked_up.to_markdown(), end=""
        )


def _json(cell: Any) -> Any:
    """A cell for JSON, which has no NaN and no infinity."""
    if pd.isna(cell):
        return None
    return str(cell) if cell in (math.inf, -math.inf) else cell


def searches(results: Results, ranked: RankingOptions, outputs: SearchOutputOptions) -> None:
    _print_ranking(results, ranked, outputs.format)
    if outputs.plot:
        from ssga_fast.reports import figures

        figure = figures.of_ranking(results.dataset, *outputs.request(ranked), **outputs.appearance)
        figures.save(figure, outputs.plot)


def _print_ranking(results: Results, ranked: RankingOptions, form: TableFormat) -> None:
    metric, over, by = ranked.metric, ranked.pooled, ranked.by
    headline = results.dataset.headline
    if ranked.ranks:
        test: Any = ranked.test
        ranks = results.ranks(metric, over=over, by=by, test=test, baseline=ranked.baseline)
        show(form, replace(ranks.document(), headline=headline), ranks.table)
    elif form in (TableFormat.latex, TableFormat.markdown):
        table = results.table(metric, over=over, by=by)
        print(plain_lines(headline), file=sys.stderr)
        print(table.to_latex() if form is TableFormat.latex else table.to_markdown(), end="")
    else:
        ranking = Ranking(results.dataset, metric, over, by)
        show(form, ranking.document(), ranking.table)


def simulations(results: TakeoverResults, outputs: OutputOptions, methods: list[str]) -> None:
    """Prints the takeovers, each beside its model by any of these methods that has one."""
    table = results.beside_models(methods)
    show(outputs.format, table.document(), table.table)
    if outputs.plot:
        from ssga_fast.reports import figures

        figures.save(
            figures.of_takeovers(results, table.models, **outputs.appearance), outputs.plot
        )


def verdicts(table: pd.DataFrame, form: TableFormat, page: Path) -> None:
    """Prints a paper's claims. A terminal gets only the verdicts, and the long claim last."""
    shown = table
    if form is TableFormat.table:
        brief = table.drop(columns=["section", "evidence"], errors="ignore")
        shown = brief[[*brief.columns[1:], "claim"]]
    show(form, Document(f"The report is {page}", [Grid(shown, keys=0)]), table)
