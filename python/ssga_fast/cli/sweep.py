"""`ssga-fast sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ssga_fast.cli import options, running
from ssga_fast.cli.output_options import RankingOptions, SearchOutputOptions
from ssga_fast.documents import Document
from ssga_fast.study import read_study


def sweep(
    study: Annotated[
        Path, Argument(help="A study file.", metavar="STUDY.toml", callback=options.expanded)
    ],
    ranking: RankingOptions,
    outputs: SearchOutputOptions,
    out: options.Out = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the work.")] = False,
    shard: Annotated[str, Option(help="Do part I of N, counting from 1.", metavar="I/N")] = "1/1",
    threads: options.Threads = None,
    vouch: options.Vouch = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Run or resume a study."""
    part, plan = options.shard(shard), read_study(study)
    ranking.check(plan)
    outputs.check(plan, ranking)
    if not (dry_run or out):
        raise ValueError("sweep needs --out DIR, the folder for its results, or --dry-run")
    if dry_run:
        _print_counts("This is a dry run.", plan.work(part), outputs.format)
        return
    results = running.execute(plan, out, scheduler, threads=threads, vouch=vouch, shard=part)
    from ssga_fast.cli import output

    if part[1] > 1:
        missing = {"replicates missing": results.missing}
        _print_counts(f"Shard {part[0]}/{part[1]} is done.", missing, outputs.format)
    elif plan.settings.is_takeover:
        output.simulations(results, outputs, [])
    else:
        output.searches(results, ranking, outputs)


def _print_counts(title: str, counts: dict[str, int], form: options.TableFormat) -> None:
    if form is options.TableFormat.table:
        # Loading pandas would take most of a dry run's time.
        print(title, "", *(f"{name}: {count:,}" for name, count in counts.items()), sep="\n")
        return
    import pandas as pd

    from ssga_fast.cli import output

    output.show(form, Document(title), pd.DataFrame([counts]))
