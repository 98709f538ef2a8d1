"""The `ssga-fast` command."""

import signal
import sys
import traceback
import warnings
from pathlib import Path
from types import FrameType

from ssga_fast.cli.commands import app
from ssga_fast.work import scheduler


def main() -> None:
    # A batch system ends a job with SIGTERM, which must save as Ctrl-C does.
    signal.signal(signal.SIGTERM, _interrupt)
    warnings.formatwarning = lambda message, *_, **__: f"ssga-fast: warning: {message}\n"
    try:
        sys.exit(app(prog_name="ssga-fast", standalone_mode=False))
    except Exception as error:
        # The parser's errors know how to name the option.
        parser_message = getattr(error, "format_message", None)
        mistake = isinstance(error, ValueError | TypeError | OSError | MemoryError | RuntimeError)
        if not parser_message and (not mistake or _from_a_fitness(error)):
            raise
        message = parser_message() if parser_message else _describe(error)
        print("ssga-fast: error:", *message.split(), file=sys.stderr)
        sys.exit(2)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _from_a_fitness(error: Exception) -> bool:
    """Whether the scheduler passed it on from the user's code, whose traceback they need."""
    files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    ours = [file for file in files if file.is_relative_to(Path(__file__).parent.parent)]
    return ours[-1] == Path(scheduler.__file__) and files[-1] != ours[-1]


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
