"""Looks into numba's functions, without importing numba."""

import sys
import weakref
from collections.abc import Iterable
from types import FunctionType
from typing import Any

import numpy as np

from ssga_fast.user_code import source

#: numba copies a global array of up to this size into the code. It points to a larger one.
_COPIED_BYTES = 10**6
#: For each build that a user's function has, the constants that it was first seen with.
_compiled_with: weakref.WeakKeyDictionary[Any, dict[str, Any]] = weakref.WeakKeyDictionary()


def is_jitted(value: object) -> bool:
    numba = sys.modules.get("numba")
    return numba is not None and bool(numba.extending.is_jitted(value))


def is_nopython(value: object) -> bool:
    """Whether it is jitted, and needs no Python objects."""
    if not is_jitted(value):
        return False
    chosen = options(value)
    return not chosen.get("forceobj") and chosen.get("nopython") is not False


def options(fn: Any) -> dict[str, Any]:
    """The arguments of `numba.jit` that would build `fn` again."""
    chosen = sorted((fn.targetoptions | {"locals": dict(fn.locals)}).items())
    return {name: value for name, value in chosen if value is not None}


def declared(fn: Any) -> list[Any] | None:
    """The signatures that `fn` was given, if it takes no others."""
    return None if fn._can_compile else [build.signature for build in fn.overloads.values()]


def constants(fn: FunctionType) -> dict[str, Any]:
    """A snapshot of the globals and closure variables that numba would now compile into `fn`."""
    found = {}
    for use, start in source.used_values(fn):
        *modules, value = source.through_modules(start, use.attributes)
        found[".".join([use.name, *use.attributes[: len(modules)]])] = _snapshot(value)
    return found


def _snapshot(value: Any) -> Any:
    if isinstance(value, tuple):
        return [*map(_snapshot, value)]
    if isinstance(value, np.ndarray):
        is_copied = value.nbytes <= _COPIED_BYTES and value.flags.forc
        return value.dtype, value.shape, value.tobytes() if is_copied else value.ctypes.data
    if isinstance(value, int | float | complex | str | bytes | np.generic):
        return repr(value)
    return value if is_jitted(value) else None


def refuse_stale(functions: Iterable[Any]) -> None:
    """Raises if one of these jitted functions was compiled with a value that has since changed."""
    from numba.core import ir

    for fn in functions:
        now = constants(fn.py_func) if fn.overloads else {}
        for build in fn.overloads.values():
            if build.library not in _compiled_with:
                blocks = getattr(build.type_annotation, "blocks", {}).values()
                loaded = (each.value for block in blocks for each in block.find_insts(ir.Assign))
                _compiled_with[build.library] = now | {
                    each.name: _snapshot(each.value)
                    for each in loaded
                    if isinstance(each, ir.Global | ir.FreeVar) and each.name in now
                }
            if name := changed_constant(_compiled_with[build.library], now):
                raise ValueError(
                    f"{name} has changed since numba compiled {fn.__name__}, and compiled code "
                    f"keeps the value that a global had; call {fn.__name__}.recompile(), or pass "
                    "such values in args="
                )


def changed_constant(before: dict[str, Any], now: dict[str, Any]) -> str | None:
    return next((name for name in now if now[name] != before.get(name, now[name])), None)
