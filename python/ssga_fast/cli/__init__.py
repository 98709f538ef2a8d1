"""The `ssga-fast` command."""

import io
import signal
import sys
import warnings
from types import FrameType

import typer

from ssga_fast.cli import failures
from ssga_fast.cli.app import app


def main() -> None:
    """Runs the command in `sys.argv`, and exits with its status."""
    # A batch system ends a job with SIGTERM, which must save as Ctrl-C does.
    signal.signal(signal.SIGTERM, _interrupt)
    warnings.formatwarning = lambda message, *_, **__: failures.line("warning", str(message)) + "\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console cannot encode must not cost the results.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:])
    except BaseException as error:
        sys.exit(failures.explain(error))
    sys.exit(0)


def _run(words: list[str]) -> None:
    # Calling `app` itself would swallow an EOFError or a BrokenPipeError of the user's own.
    command = typer.main.get_command(app)
    with command.make_context("ssga-fast", words) as context:
        command.invoke(context)
    print(end="", flush=True)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt
