"""The `ssga-fast` command."""

import signal
import sys
import traceback
import warnings
from pathlib import Path
from types import FrameType, TracebackType

from ssga_fast.cli.app import app
from ssga_fast.execution import scheduler

_MISTAKES = (ValueError, TypeError, OSError, MemoryError, RuntimeError)


def main() -> None:
    # A batch system ends a job with SIGTERM, which must save as Ctrl-C does.
    signal.signal(signal.SIGTERM, _interrupt)
    warnings.formatwarning = lambda message, *_, **__: f"ssga-fast: warning: {message}\n"
    try:
        sys.exit(app(prog_name="ssga-fast", standalone_mode=False))
    except Exception as error:
        if frames := _fitness_frames(error):
            print("ssga-fast: the fitness function failed:", file=sys.stderr)
            traceback.print_exception(type(error), error, frames)
            sys.exit(1)
        # The parser's errors know how to name the option.
        parser_message = getattr(error, "format_message", None)
        if not (parser_message or isinstance(error, _MISTAKES)):
            raise
        message = parser_message() if parser_message else _describe(error)
        print("ssga-fast: error:", *message.split(), file=sys.stderr)
        sys.exit(2)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _fitness_frames(error: Exception) -> TracebackType | None:
    """The user's part of the traceback, if the scheduler passed the error on from their code."""
    frames, theirs = error.__traceback__, None
    while frames:
        file = Path(frames.tb_frame.f_code.co_filename)
        frames = frames.tb_next
        if file.is_relative_to(Path(__file__).parent.parent):
            theirs = frames if file == Path(scheduler.__file__) else None
    return theirs


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
