"""A command's standard streams, warnings and signals. Each is put back when the command ends."""

import errno
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, TextIO

from ssga_fast.cli import failures

#: Writing to a pipe whose reader has gone gives EPIPE, or on Windows EINVAL.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)


@contextmanager
def for_a_command() -> Iterator[None]:
    """Makes output unable to end a command, and lets SIGTERM save as Ctrl-C does."""
    with ExitStack() as stack:
        for stream, redirect in (sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr):
            if stream is not None:
                tolerant: Any = _TolerantStream(stream)
                stack.enter_context(redirect(tolerant))
        stack.enter_context(warnings.catch_warnings())
        warnings.showwarning = _show_warning
        stack.enter_context(_handling(signal.SIGTERM, signal.default_int_handler))
        yield


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Holds back Ctrl-C and SIGTERM until the block has ended."""
    received: list[int] = []

    def remember(number: int, _frame: FrameType | None) -> None:
        received.append(number)

    with _handling(signal.SIGINT, remember), _handling(signal.SIGTERM, remember):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handling(number: int, handler: Callable[[int, FrameType | None], Any]) -> Iterator[None]:
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(failures.line("warning", str(message)), file=sys.stderr)


class _TolerantStream:
    """A stream that escapes what it cannot encode, and drops what nobody reads any more.

    A reader such as `head` may close the pipe early. The command then still saves its figure and
    its results, and ends with the status that it would have had.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        with self._closed_pipe_ignored():
            self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def flush(self) -> None:
        with self._closed_pipe_ignored():
            self._stream.flush()

    @contextmanager
    def _closed_pipe_ignored(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _CLOSED_PIPE:
                raise
            # Python flushes what is still buffered when it exits, which would fail again.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
