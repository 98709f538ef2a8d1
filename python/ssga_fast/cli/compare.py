"""`ssga-fast compare`."""

from typing import Annotated

from typer import Option

from ssga_fast.algorithms import SteadyState
from ssga_fast.cli import options
from ssga_fast.cli.options import Form, axis, whole
from ssga_fast.execution import arguments
from ssga_fast.operators import REPLACEMENTS
from ssga_fast.values import grid


def compare(
    problem: Annotated[
        list[str] | None, axis("A text form, a problem file, or module:function.", "nk:n=64,k=6")
    ] = None,
    population: options.Populations = None,
    replacement: options.Replacements = None,
    selection: options.Selections = None,
    crossover: Annotated[list[str] | None, axis("Such as uniform or none.", "one-point")] = None,
    mutation: Annotated[list[str] | None, axis("Such as bit-flip:rate=0.05.", "1/n")] = None,
    second_chance: Annotated[list[str] | None, axis("Such as second-chance:every=5.")] = None,
    initial: Annotated[list[str] | None, axis("Genomes to start from, as 0110/1001.")] = None,
    evaluations: Annotated[int | None, whole("The budget of a run.", "50000")] = None,
    generations: Annotated[int | None, whole("The budget instead.")] = None,
    target: Annotated[
        str | None, Option(help="Stop at this fitness, or at 'optimum'.", metavar="FITNESS")
    ] = None,
    replicates: options.Replicates = 1000,
    seed: options.Seed = None,
    n: Annotated[
        int | None, whole("A function's genome length.", False, "BITS", "--n", "--length")
    ] = None,
    minimize: Annotated[bool, Option("--minimize", help="Minimise the function.")] = False,
    vectorized: Annotated[bool, Option("--vectorized", help="Give it 2-D batches.")] = False,
    diversity: Annotated[bool, Option("--diversity", help="Record diversity too.")] = False,
    improvements: Annotated[bool, Option("--improvements", help="Record each new best.")] = False,
    metric: options.Metric = None,
    over: options.Over = None,
    threads: options.Threads = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    format: options.Format = Form.table,
    plot: options.Plot = None,
) -> None:
    """Rank the replacement strategies on a problem.

    An option that ends in ... may repeat, to form an axis.
    """
    axes = options.given(
        population=population or [500],
        replacement=replacement or list(REPLACEMENTS),
        selection=selection,
        crossover=crossover,
        mutation=mutation,
        second_chance=second_chance,
        initial=initial,
    )
    plan = arguments.searches(
        grid(SteadyState, **axes),
        options.problems(problem or ["nk:n=64,k=6"], n, minimize, vectorized),
        evaluations=50_000 if evaluations is None and generations is None else evaluations,
        generations=generations,
        target=options.number_or_word(target),
        replicates=replicates,
        seed=seed,
        diversity=diversity,
        improvements=improvements,
    )
    pooled = options.pooling(over, plan)
    from ssga_fast.cli import output

    results = output.execute(plan, out, scheduler, threads=threads)
    output.searches(results, format, plot, metric, pooled)
