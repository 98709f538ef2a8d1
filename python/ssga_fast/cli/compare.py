"""`ssga-fast compare`."""

from typing import Annotated

from typer import Option

from ssga_fast.cli import options, running
from ssga_fast.cli.algorithms import AlgorithmOptions
from ssga_fast.cli.budget import BudgetOptions
from ssga_fast.cli.output_options import RankingOptions, SearchOutputOptions
from ssga_fast.cli.problems import ProblemOptions
from ssga_fast.execution import arguments


def compare(
    problems: ProblemOptions,
    algorithms: AlgorithmOptions,
    budget: BudgetOptions,
    ranking: RankingOptions,
    outputs: SearchOutputOptions,
    replicates: options.Replicates = 1000,
    seed: options.Seed = None,
    measure: Annotated[
        list[str] | None,
        options.axis("Trace diversity, distinct, fixed, fitness_sd or module:function."),
    ] = None,
    diversity: Annotated[
        bool, Option("--diversity", help="Short for --measure diversity.")
    ] = False,
    improvements: Annotated[bool, Option("--improvements", help="Record each new best.")] = False,
    threads: options.Threads = None,
    out: options.Out = None,
    vouch: options.Vouch = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Rank strategies on a problem, by default the paper's eight on nk:n=64,k=6.

    An option that ends in ... may repeat, to form an axis.
    """
    each_problem = problems.values()
    plan = arguments.searches(
        algorithms.values(each_problem),
        each_problem,
        **budget.keywords(),
        replicates=replicates,
        seed=seed,
        measures=measure or (),
        diversity=diversity,
        improvements=improvements or outputs.needs_improvements,
    )
    ranking.check(plan)
    outputs.check(plan, ranking)
    results = running.execute(plan, out, scheduler, threads=threads, vouch=vouch)
    from ssga_fast.cli import output

    output.searches(results, ranking, outputs)
