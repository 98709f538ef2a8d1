"""`ssga-fast reproduce`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ssga_fast import check, limits
from ssga_fast.cli import options, running
from ssga_fast.cli.options import TableFormat, whole
from ssga_fast.execution import arguments


def reproduce(
    paper: Annotated[str, Argument(help="smith-vavak or second-chance.", metavar="PAPER")],
    out: Annotated[
        Path,
        Option(
            help="The folder for the report and its runs.", metavar="DIR", callback=options.expanded
        ),
    ],
    replicates: Annotated[
        int | None,
        whole("Runs of each cell.", "100000 or 1000"),
    ] = None,
    seed: Annotated[int, whole("Fixes the results.", metavar="N")] = 1,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    format: options.Format = TableFormat.table,
) -> None:
    """Run a paper's whole study, and judge its claims."""
    check.choice("paper", paper, ("smith-vavak", "second-chance"))
    if replicates is not None:
        check.integer("replicates", replicates, 2, limits.ROWS)
    from ssga_fast.cli import output

    runs = out / f"runs-seed-{seed}"

    def run(name: str, algorithms: Any, problems: Any, generations: int, diversity: bool) -> Any:
        plan = arguments.searches(
            algorithms,
            problems,
            generations=generations,
            diversity=diversity,
            replicates=replicates or 1000,
            seed=seed,
        )
        return running.execute(plan, runs / name, scheduler, threads=threads)

    def simulate(takeovers: Any, count: int) -> Any:
        plan = arguments.simulations(takeovers, replicates=count, seed=seed)
        return running.execute(plan, runs / "takeovers", scheduler, threads=threads)

    if paper == "second-chance":
        from ssga_fast.papers import second_chance

        study = second_chance.Study(run)
        page, verdicts = second_chance.page_of(study, partial(simulate, count=4000))
    else:
        from ssga_fast.papers import smith_vavak

        results = simulate(smith_vavak.TAKEOVERS, replicates or 100_000)
        page, verdicts = smith_vavak.page_of(results)
    output.verdicts(verdicts, format, page.write(out))
