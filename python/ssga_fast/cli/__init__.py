"""The `ssga-fast` command."""

import sys

import typer

from ssga_fast.cli import console, failures
from ssga_fast.cli.app import app


def main() -> None:
    """Runs the command in `sys.argv`, and exits with its status."""
    with console.for_a_command():
        try:
            _run(sys.argv[1:])
        except BaseException as error:
            sys.exit(failures.explain(error))
    sys.exit(0)


def _run(words: list[str]) -> None:
    # Calling `app` itself would swallow an EOFError or a BrokenPipeError of the user's own.
    command = typer.main.get_command(app)
    try:
        with command.make_context("ssga-fast", words) as context:
            command.invoke(context)
    finally:
        print(end="", flush=True)
