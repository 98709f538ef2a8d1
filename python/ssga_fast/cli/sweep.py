"""`ssga-fast sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ssga_fast.cli import options
from ssga_fast.cli.options import Form
from ssga_fast.execution.configuration import Search
from ssga_fast.study import read_study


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
