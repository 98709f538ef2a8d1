"""The commands, in the order that `--help` lists them.

Each imports what prints only once its options are checked, so that `--help` and mistakes are quick.
"""

from typing import Annotated

import typer
from typer import Option

from ssga_fast import _core
from ssga_fast.cli.compare import compare
from ssga_fast.cli.groups import register
from ssga_fast.cli.optimize import ALGORITHM_DEFAULTS, optimize
from ssga_fast.cli.race import race, smallest_population
from ssga_fast.cli.report import report
from ssga_fast.cli.reproduce import reproduce
from ssga_fast.cli.sweep import sweep
from ssga_fast.cli.takeover import takeover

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


register(app, compare)
register(app, race)
register(app, smallest_population, replacement="worst", population=None, target="optimum")
register(app, optimize, **ALGORITHM_DEFAULTS)
for command in (takeover, sweep, report, reproduce):
    register(app, command)
