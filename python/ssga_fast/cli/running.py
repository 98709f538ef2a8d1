"""Runs a plan for a command."""

import importlib
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer

from ssga_fast import api
from ssga_fast.cli import console
from ssga_fast.cli.failures import INTERRUPTED
from ssga_fast.cli.options import cluster
from ssga_fast.documents.text import plain_lines
from ssga_fast.execution.plan import Plan
from ssga_fast.genomes import as_text
from ssga_fast.results import Interrupted, Results

#: What printing the results needs. It takes a quarter of a second, so it loads during the work.
_LIBRARIES = ("pandas", "scipy.special")


def execute(plan: Plan, out: Path | None, scheduler: str | None, **options: Any) -> Any:
    try:
        with cluster(scheduler) as client:
            return api.execute(plan, out=out, executor=client, meanwhile=_load_a_library, **options)
    except Interrupted as interrupted:
        results = interrupted.results
        total = len(plan.configurations) * len(plan.replicates)
        kept = f"; they are in {out}, and the same command resumes" if out else ""
        done = f"{total - results.missing:,} of {total:,} replicates"
        print(plain_lines(f"ssga-fast: interrupted after {done}{kept}"), file=sys.stderr)
        # There is no one best where there are several problems or landscapes, or no runs.
        with suppress(ValueError):
            if isinstance(results, Results):
                print(f"Best genome so far: {as_text(results.best_genome)}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def _load_a_library() -> None:
    """Imports one library, so that the workers get new jobs before the next one loads."""
    if library := next((name for name in _LIBRARIES if name not in sys.modules), None):
        # A library that is left half imported could not save the results.
        with console.interrupts_deferred():
            importlib.import_module(library)
