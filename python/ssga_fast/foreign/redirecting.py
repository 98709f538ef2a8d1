"""Runs plain Python code as it is, while its calls of jitted functions go to their checked copies.

Copying the Python code instead would give it other globals and other objects than the user's.
"""

import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

from numba.core.registry import CPUDispatcher

from ssga_fast.foreign import jitted
from ssga_fast.foreign.checked import CheckedCopies, checking_bounds
from ssga_fast.foreign.libraries import is_library

_call_unredirected = CPUDispatcher.__call__
_current: ContextVar["Redirection | None"] = ContextVar("redirection", default=None)
#: The calls under way in all threads. numba's class is changed only while there is one.
_under_way: set[object] = set()
_lock = threading.Lock()


class Redirection:
    """Sends calls of these `helpers`, and of any other jitted function of the user's, to copies."""

    def __init__(self, copies: CheckedCopies, helpers: Iterable[Any]) -> None:
        self._copies = copies
        with checking_bounds():
            self._targets = {helper: copies.copy(helper) for helper in helpers}

    def call(self, fn: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        outer, ticket = _current.get(), object()
        try:
            with _lock:
                _under_way.add(ticket)
                CPUDispatcher.__call__ = _call_redirected
            _current.set(self)
            return fn(*args, **keywords)
        finally:
            _current.set(outer)
            with _lock:
                _under_way.discard(ticket)
                if not _under_way and "__call__" in vars(CPUDispatcher):
                    del CPUDispatcher.__call__

    def target(self, value: Any) -> Any:
        if type(value) is not CPUDispatcher:
            return value
        if value not in self._targets:
            is_users = jitted.is_native(value) and not is_library(value.py_func.__module__)
            self._targets[value] = self._copies.copy(value) if is_users else value
        return self._targets[value]


def _call_redirected(fn: Any, /, *args: Any, **keywords: Any) -> Any:
    if redirection := _current.get():
        # A jitted function may be an argument too.
        fn, args = redirection.target(fn), tuple(map(redirection.target, args))
    return _call_unredirected(fn, *args, **keywords)
