"""`ssga-fast optimize`."""

import sys
from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ssga_fast import optimizing
from ssga_fast.algorithms import SteadyState
from ssga_fast.cli import options
from ssga_fast.cli.algorithms import AlgorithmOptions
from ssga_fast.cli.failures import INTERRUPTED
from ssga_fast.cli.options import TableFormat, only, whole
from ssga_fast.cli.problems import ProblemOptions
from ssga_fast.documents import Grid, numbers
from ssga_fast.documents.text import plain_lines
from ssga_fast.optimizing.api import DEFAULT_ALGORITHM
from ssga_fast.results import Interrupted
from ssga_fast.values import Value

ALGORITHM_DEFAULTS = {
    name: getattr(DEFAULT_ALGORITHM, name)
    for name in ("population", "selection", "crossover", "replacement", "unique")
}


def optimize(
    problems: ProblemOptions,
    algorithms: AlgorithmOptions,
    named: Annotated[
        str | None, Argument(help="The same as --problem.", metavar="[PROBLEM]")
    ] = None,
    calls: Annotated[int | None, whole("Stop at this many calls, stored ones included.")] = None,
    seconds: Annotated[float | None, Option(help="Stop after this long.", metavar="TIME")] = None,
    stagnation: Annotated[int | None, whole("Stop after so many calls without a gain.")] = None,
    target: Annotated[
        str | None, Option(help="Stop at this fitness, or at 'optimum'.", metavar="FITNESS")
    ] = None,
    batch: Annotated[
        int | None, whole("Genomes to breed at once.", "as stored, or workers")
    ] = None,
    workers: Annotated[int | None, whole("Processes that make the calls.", "none")] = None,
    asynchronous: Annotated[
        bool, Option("--asynchronous", help="Give a worker its next genome once it is free.")
    ] = False,
    timeout: Annotated[
        float | None, Option(help="End a call after this many seconds.", metavar="TIME")
    ] = None,
    on_error: Annotated[
        str, Option(help="raise, or worst to score a failed call so.", metavar="WHAT")
    ] = "raise",
    retry: Annotated[bool, Option("--retry", help="Call the stored failures again.")] = False,
    vouch: options.Vouch = False,
    top: Annotated[int, whole("List this many of the best genomes.")] = 1,
    seed: options.Seed = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    format: options.Format = TableFormat.table,
    plot: options.Plot = None,
) -> None:
    """Run one algorithm once, and print the best genome.

    It remembers every score, and with --out the same command goes on where it stood. It needs
    one of --calls, --seconds, --stagnation and --target. With --algorithm, the algorithm's
    defaults are those of its class, and not those below.
    """
    if named is not None:
        problems = replace(problems, problem=[named, *(problems.problem or [])])
    problem = only("problem", problems.values(default=None))
    algorithm = only("algorithm", algorithms.values([problem], **_defaults(algorithms)))
    limits: dict[str, Any] = {"calls": calls, "seconds": seconds, "stagnation": stagnation}
    limits["target"] = options.number_or_word(target)
    if all(limit is None for limit in limits.values()):
        raise ValueError("give a limit: --calls, --seconds, --stagnation or --target")
    if top < 1:
        raise ValueError(f"--top must be 1 or more, not {top}")
    try:
        with options.cluster(scheduler) as client:
            found = optimizing.optimize(
                problem,
                algorithm,
                **limits,
                batch=batch,
                workers=workers,
                executor=client,
                asynchronous=asynchronous,
                timeout=timeout,
                retry=retry,
                on_error=on_error,  # type: ignore[arg-type]
                seed=seed,
                out=out,
                vouch=vouch,
            )
    except Interrupted as interrupted:
        kept = f"\nThe calls are in {out}, and the same command goes on." if out else ""
        print(plain_lines(f"ssga-fast: {interrupted.results}{kept}"), file=sys.stderr)
        raise Exit(INTERRUPTED) from None
    _report(found, top, format)
    if found.best_genome is None:
        raise Exit(1)
    if plot:
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        found.plot(figure.add_subplot())
        figure.savefig(plot, dpi=150)


def _defaults(algorithms: AlgorithmOptions) -> dict[str, list[Any]]:
    """A text form means what it does in Python. Without one, options alter `optimize`'s default."""
    if algorithms.algorithm:
        return {"population": [SteadyState().population], "replacement": ["worst"]}
    return {name: [str(v) if isinstance(v, Value) else v] for name, v in ALGORITHM_DEFAULTS.items()}


def _report(found: optimizing.Found, top: int, form: TableFormat) -> None:
    from ssga_fast.cli import output

    table, document = found.top(top), found.document()
    if form is TableFormat.table and top > 1 and len(table):
        # As text, no digit is rounded off, and an option of None is not taken for a missing one.
        shown = table.map(str).assign(fitness=table.fitness.map(numbers.fitness))
        document = replace(document, body=[*document.body, Grid(shown, keys=0)])
    output.show(form, document, table)
