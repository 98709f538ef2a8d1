"""`ssga-fast report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ssga_fast.api import load
from ssga_fast.cli import options


def report(
    directory: Annotated[
        Path, Argument(help="Stored results.", metavar="DIR", callback=options.expanded)
    ],
    out: Annotated[
        Path | None, Option(help="Write here instead.", metavar="DIR", callback=options.expanded)
    ] = None,
    metric: options.Metric = None,
    over: options.Over = None,
) -> None:
    """Make an HTML page from stored results, complete or not."""
    results = load(directory)
    from ssga_fast.reports import stored

    page = stored.page_of(results, directory.resolve().name, "instance" if over else None, metric)
    print(page.write(out or directory))
