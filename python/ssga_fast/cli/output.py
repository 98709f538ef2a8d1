"""Runs a plan for a command, and prints what came of it."""

import json
import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import typer
from matplotlib.figure import Figure

from ssga_fast.analysis import display
from ssga_fast.cli.options import Form, cluster
from ssga_fast.execution.plan import Plan
from ssga_fast.genomes import as_text
from ssga_fast.plots import canvas, search
from ssga_fast.reports import takeovers
from ssga_fast.results import Interrupted, Results, TakeoverResults
from ssga_fast.results.search import Over


def execute(plan: Plan, out: Path | None, scheduler: str | None, **options: Any) -> Any:
    try:
        with cluster(scheduler) as client:
            return plan.execute(out=out, executor=client, **options)
    except Interrupted as interrupted:
        results = interrupted.results
        total = len(plan.configurations) * len(plan.replicates)
        kept = f"; they are in {out}, and the same command resumes" if out else ""
        done = f"{total - results.missing:,} of {total:,} replicates"
        print(f"ssga-fast: interrupted after {done}{kept}", file=sys.stderr)
        # There is no one best where there are several problems or landscapes, or no runs.
        with suppress(ValueError):
            if isinstance(results, Results):
                print(f"Best genome so far: {as_text(results.best_genome)}", file=sys.stderr)
        raise typer.Exit(130) from None


def emit(
    form: Form, table: pd.DataFrame, title: str, sections: list[str], notes: Sequence[str] = ()
) -> None:
    """Prints the table for a program, or else the sections for a person."""
    if form is Form.table:
        print("\n\n".join([title, *sections, "\n".join(notes)]).rstrip())
        return
    print(title, *notes, sep="\n", file=sys.stderr)
    if form is Form.csv:
        print(display.to_csv(table), end="")
    else:
        rows = table.to_dict("records")
        print(json.dumps([{k: _json(cell) for k, cell in row.items()} for row in rows], indent=1))


def _json(cell: Any) -> Any:
    """JSON has no NaN or infinity."""
    return None if pd.isna(cell) else str(cell) if cell in (math.inf, -math.inf) else cell


def searches(
    results: Results, form: Form, plot: Path | None, metric: str | None, over: Over
) -> None:
    ranking = results._ranking(metric, over)
    emit(form, ranking.table, results._headline(), ranking.sections(), ranking.notes)
    if plot:
        figure, count = Figure(), min(len(ranking.shown), search.MOST_PANELS)
        results.plot(canvas.panels(count, list(ranking.table.label.unique()), figure), over=over)
        figure.savefig(plot, dpi=150)


def simulations(results: TakeoverResults, form: Form, plot: Path | None, models: list[str]) -> None:
    beside = takeovers.Beside(results, models)
    table = beside.table()
    note = "Times are in steps, with 95% intervals. A dash is a level never reached."
    emit(form, table, results._headline(), [display.to_text(takeovers.shown(table), 2)], [note])
    if plot:
        beside.figure().savefig(plot, dpi=150)


def counts(work: dict[str, int], form: Form, note: str = "This is a dry run.") -> None:
    lines = (f"{name}: {count:,}" for name, count in work.items())
    emit(form, pd.DataFrame([work]), note, ["\n".join(lines)])


def verdicts(table: pd.DataFrame, form: Form, page: Path) -> None:
    brief = table.drop(columns=["section", "evidence"], errors="ignore")
    claim_last = brief[[*brief.columns[1:], "claim"]]
    emit(form, table, f"The report is {page}", [display.to_text(claim_last)])
