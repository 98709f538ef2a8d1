"""`ssga-fast compare`."""

from typing import Annotated

from typer import Option

from ssga_fast.cli import options
from ssga_fast.cli.algorithms import AlgorithmOptions
from ssga_fast.cli.budget import BudgetOptions
from ssga_fast.cli.options import Form
from ssga_fast.cli.problems import ProblemOptions
from ssga_fast.execution import arguments


def compare(
    problems: ProblemOptions,
    algorithms: AlgorithmOptions,
    budget: BudgetOptions,
    replicates: options.Replicates = 1000,
    seed: options.Seed = None,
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
    plan = arguments.searches(
        algorithms.values(),
        problems.values(),
        **budget.keywords(),
        replicates=replicates,
        seed=seed,
        diversity=diversity,
        improvements=improvements,
    )
    pooled = options.pooling(over, plan)
    from ssga_fast.cli import output

    results = output.execute(plan, out, scheduler, threads=threads)
    output.searches(results, format, plot, metric, pooled)
