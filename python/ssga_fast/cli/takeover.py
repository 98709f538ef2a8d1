"""`ssga-fast takeover`."""

from typing import Annotated

from typer import Option

from ssga_fast.algorithms import Takeover
from ssga_fast.cli import options
from ssga_fast.cli.options import Form, axis, whole
from ssga_fast.execution import arguments
from ssga_fast.operators import REPLACEMENTS
from ssga_fast.values import grid


def takeover(
    population: options.Populations = None,
    replacement: options.Replacements = None,
    selection: options.Selections = None,
    copies: Annotated[
        list[int] | None, whole("Members that start as the best.", "1", "N...")
    ] = None,
    start: Annotated[list[str] | None, axis("Their ages: youngest or random.", "youngest")] = None,
    linear: Annotated[bool, Option("--linear", help="Add the paper's approximation.")] = False,
    replicates: options.Replicates = 10_000,
    seed: options.Seed = None,
    threads: options.Threads = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    format: options.Format = Form.table,
    plot: options.Plot = None,
) -> None:
    """Simulate takeover by a best member, beside its model.

    An option that ends in ... may repeat, to form an axis.
    """
    axes = options.given(
        population=population or [500],
        replacement=replacement or list(REPLACEMENTS),
        selection=selection,
        copies=copies,
        start=start,
    )
    plan = arguments.simulations(grid(Takeover, **axes), replicates=replicates, seed=seed)
    from ssga_fast.cli import output

    results = output.execute(plan, out, scheduler, threads=threads)
    output.simulations(results, format, plot, ["exact", "linear"] if linear else ["exact"])
