"""`ssga-fast reproduce`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ssga_fast import check, limits
from ssga_fast.cli import options, running
from ssga_fast.cli.options import Form, whole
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
    format: options.Format = Form.table,
) -> None:
    """Run a paper's whole study, and judge its claims."""
    check.choice("paper", paper, ("smith-vavak", "second-chance"))
    if replicates is not None:
        check.integer("replicates", replicates, 2, limits.ROWS)
    from ssga_fast.cli import output
    from ssga_fast.papers import second_chance, smith_vavak

    runs = out / f"runs-seed-{seed}"

    def run(name: str, algorithms: Any, problems: Any, generations: int) -> Any:
        common: dict[str, Any] = {"replicates": replicates or 1000, "seed": seed}
        diversity = generations == second_chance.GENERATIONS
        plan = arguments.searches(
            algorithms, problems, generations=generations, diversity=diversity, **common
        )
        return running.execute(plan, runs / name, scheduler, threads=threads)

    if paper == "second-chance":
        page, verdicts = second_chance.page_of(second_chance.Study(run))
    else:
        plan = arguments.simulations(
            smith_vavak.TAKEOVERS, replicates=replicates or 100_000, seed=seed
        )
        results = running.execute(plan, runs / "takeovers", scheduler, threads=threads)
        page, verdicts = smith_vavak.page_of(results)
    output.verdicts(verdicts, format, page.write(out))
