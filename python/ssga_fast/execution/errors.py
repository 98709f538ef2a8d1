"""Errors in the user's own code: their tracebacks, and their way back from other processes."""

import pickle
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from ssga_fast.user_code import raised_by_user

_PACKAGE = Path(__file__).parent.parent


def users_traceback(error: BaseException) -> str | None:
    """The user's part of the traceback, if their function or rule raised this."""
    if isinstance(error.__cause__, WorkerTraceback):
        return str(error.__cause__).strip()
    if not raised_by_user(error):
        return None
    frames, theirs = error.__traceback__, None
    while frames:
        file = Path(frames.tb_frame.f_code.co_filename)
        frames = frames.tb_next
        if file.is_relative_to(_PACKAGE):
            theirs = frames
    return theirs and "".join(traceback.format_exception(type(error), error, theirs)).strip()


class WorkerTraceback(Exception):
    """The cause of an error that the user's code raised in another process: its traceback there."""


class ErrorInTransit(NamedTuple):
    """An exception as bytes, since an executor on its way may be unable to load its class."""

    #: `None` if the exception cannot be pickled.
    pickled: bytes | None
    #: The exception's `repr`, for a receiver that cannot load it.
    summary: str
    traceback: str | None

    @classmethod
    def packed(cls, error: BaseException) -> Self:
        import cloudpickle

        text = users_traceback(error)
        # An exception pickles as a call of its class, which may take other arguments than it keeps.
        for form in error, _Uninitialised(error):
            with suppress(Exception):
                pickle.loads(pickled := cloudpickle.dumps(form))
                return cls(pickled, repr(error), text)
        return cls(None, repr(error), text)

    def unpacked(self) -> BaseException:
        error: BaseException = RuntimeError(self.summary)
        # The class may come from a library that only the worker has.
        with suppress(Exception):
            if self.pickled:
                error = pickle.loads(self.pickled)
        if self.traceback:
            error.__cause__ = WorkerTraceback("\n" + self.traceback)
        return error


class _Uninitialised:
    """Pickles as a copy of an exception that is made without calling its `__init__`."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return _new_error, (type(self._error), self._error.args), vars(self._error)


def _new_error(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    error = kind.__new__(kind)
    error.args = arguments
    return error
