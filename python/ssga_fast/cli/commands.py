"""The commands. What prints is imported late, so that `--help` and mistakes are quick."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ssga_fast import _core, check, limits
from ssga_fast.algorithms import SteadyState, Takeover
from ssga_fast.api import load
from ssga_fast.cli import options
from ssga_fast.cli.options import Form, axis, whole
from ssga_fast.execution import arguments
from ssga_fast.execution.configuration import Search
from ssga_fast.operators import REPLACEMENTS
from ssga_fast.study import read_study
from ssga_fast.values import grid

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Show the version.")] = False,
) -> None:
    """Study and choose selection and replacement in genetic algorithms."""
    if version or context.invoked_subcommand is None:
        versions = f"ssga-fast {_core.VERSION}, stream version {_core.STREAM_VERSION}"
        print(versions if version else context.get_help())
        raise typer.Exit


@app.command()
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


@app.command()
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


@app.command()
def sweep(
    study: Annotated[Path, Argument(help="A study file.", metavar="STUDY.toml")],
    out: options.Out = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the work.")] = False,
    shard: Annotated[str, Option(help="Do part I of N, counting from 1.", metavar="I/N")] = "1/1",
    metric: options.Metric = None,
    over: options.Over = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    format: options.Format = Form.table,
    plot: options.Plot = None,
) -> None:
    """Run or resume a study."""
    part, plan = options.shard(shard), read_study(study)
    pooled = options.pooling(over, plan)
    if not (dry_run or out):
        raise ValueError("sweep needs --out DIR, the folder for its results, or --dry-run")
    from ssga_fast.cli import output

    if dry_run:
        counts = [len(plan.share(at, part)) for at in range(len(plan.configurations))]
        work = {"configurations": len(counts), "replicates": sum(counts)}
        if not plan.settings.is_takeover:
            each = zip(plan.configurations, counts, strict=True)
            work["evaluations"] = sum(
                c.budget * count for c, count in each if isinstance(c, Search)
            )
        output.counts(work, format)
        return
    results = output.execute(plan, out, scheduler, threads=threads, shard=part)
    if part[1] > 1:
        output.counts({"replicates missing": results.missing}, format, f"Shard {shard} is done.")
    elif plan.settings.is_takeover:
        output.simulations(results, format, plot, [])
    else:
        output.searches(results, format, plot, metric, pooled)


@app.command()
def report(
    directory: Annotated[Path, Argument(help="Stored results.", metavar="DIR")],
    out: Annotated[Path | None, Option(help="Write here instead.", metavar="DIR")] = None,
    over: options.Over = None,
) -> None:
    """Make an HTML page from stored results, complete or not."""
    results = load(directory)
    from ssga_fast.reports import stored

    page = stored.page_of(results, directory.resolve().name, "instance" if over else None)
    print(page.write(out or directory))


@app.command()
def reproduce(
    paper: Annotated[str, Argument(help="smith-vavak or second-chance.", metavar="PAPER")],
    out: Annotated[Path, Option(help="The folder for the report and its runs.", metavar="DIR")],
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
        return output.execute(plan, runs / name, scheduler, threads=threads)

    if paper == "second-chance":
        page, verdicts = second_chance.page_of(second_chance.Study(run))
    else:
        plan = arguments.simulations(
            smith_vavak.TAKEOVERS, replicates=replicates or 100_000, seed=seed
        )
        results = output.execute(plan, runs / "takeovers", scheduler, threads=threads)
        page, verdicts = smith_vavak.page_of(results)
    output.verdicts(verdicts, format, page.write(out))
