"""`ssga-fast race` and `ssga-fast smallest-population`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from ssga_fast import racing
from ssga_fast.cli import options
from ssga_fast.cli.algorithms import AlgorithmOptions
from ssga_fast.cli.budget import BudgetOptions
from ssga_fast.cli.failures import INTERRUPTED
from ssga_fast.cli.options import TableFormat, only, whole
from ssga_fast.cli.problems import ProblemOptions
from ssga_fast.documents.text import plain_lines


def race(
    problems: ProblemOptions,
    algorithms: AlgorithmOptions,
    budget: BudgetOptions,
    replicates: Annotated[int, whole("Runs of each survivor in the final.")] = 200,
    finalists: Annotated[int, whole("A field this small loses only the clearly beaten.")] = 10,
    metric: options.Metric = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    out: options.Out = None,
    vouch: options.Vouch = False,
    scheduler: options.Scheduler = None,
    format: options.Format = TableFormat.table,
) -> None:
    """Find the best of many algorithms, dropping losers early.

    An option that ends in ... may repeat, to form an axis.
    """
    posed, rule = problems.values(), budget.keywords()
    entrants = algorithms.values(posed)
    with _resumable(out, scheduler, seed=seed, threads=threads, vouch=vouch) as resources:
        raced = racing.race(
            entrants,
            posed,
            metric=metric,
            replicates=replicates,
            finalists=finalists,
            **rule,
            **resources,
        )
    from ssga_fast.cli import output
    from ssga_fast.results.ranking import Ranking

    output.show(format, raced.document(), Ranking(raced.results.dataset, metric).table)


def smallest_population(
    problems: ProblemOptions,
    algorithms: AlgorithmOptions,
    budget: BudgetOptions,
    success: Annotated[
        float, Option(help="The share of runs that must reach the target.", metavar="SHARE")
    ] = 0.98,
    replicates: Annotated[int, whole("Runs that a size needs to pass.")] = 500,
    largest: Annotated[int | None, whole("The greatest size to try.", "the budget", "N")] = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    out: options.Out = None,
    vouch: options.Vouch = False,
    scheduler: options.Scheduler = None,
    format: options.Format = TableFormat.table,
) -> None:
    """Find the least population that solves a problem reliably.

    The target is the optimum, unless --target gives another.
    """
    if algorithms.population:
        raise ValueError("--population is what this command finds; --largest bounds it")
    algorithm = only("algorithm", algorithms.values(replacement=["worst"]))
    problem, rule = only("problem", problems.values(default=None)), budget.keywords()
    with _resumable(out, scheduler, seed=seed, threads=threads, vouch=vouch) as resources:
        sized = racing.smallest_population(
            algorithm, problem, success, replicates=replicates, largest=largest, **rule, **resources
        )
    from ssga_fast.cli import output

    output.show(format, sized.document(), sized.table)


@contextmanager
def _resumable(out: Path | None, scheduler: str | None, **others: Any) -> Iterator[dict[str, Any]]:
    """Gives the arguments that say where the work runs, and reports Ctrl-C in one line."""
    try:
        with options.cluster(scheduler) as client:
            yield {"out": out, "executor": client, **others}
    except KeyboardInterrupt:
        kept = f"; the runs are in {out}, and the same command resumes" if out else ""
        print(plain_lines(f"ssga-fast: interrupted{kept}"), file=sys.stderr)
        raise Exit(INTERRUPTED) from None
