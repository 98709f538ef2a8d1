"""Looks into numba's functions, without importing numba."""

import gc
import sys
from collections import deque
from collections.abc import Iterable
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from ssga_fast.foreign import bytecode
from ssga_fast.foreign.libraries import is_library

#: The search for jitted helpers passes over longer containers, which are data, and ends in time.
MOST_ITEMS, MOST_OBJECTS = 200, 5000


def is_jitted(value: object) -> bool:
    numba = sys.modules.get("numba")
    return numba is not None and bool(numba.extending.is_jitted(value))


def is_native(value: object) -> bool:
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


def frozen_values(build: Any) -> dict[str, Any]:
    """The globals and closure variables of one build."""
    from numba.core import ir

    blocks = getattr(build.type_annotation, "blocks", {})
    assigned = (each.value for block in blocks.values() for each in block.find_insts(ir.Assign))
    return {each.name: each.value for each in assigned if isinstance(each, ir.Global | ir.FreeVar)}


def revision(fn: Any) -> tuple[Any, ...]:
    """It changes when `fn.recompile()` is called."""
    return tuple(build.library for build in fn.overloads.values())


def reached_by(fn: Any) -> list[Any]:
    """`fn` if it is native; or else the native functions that it leads to, the nearest first."""
    found: list[Any] = []
    # Holding each object keeps its id from being used again.
    seen: dict[int, object] = {}
    waiting = deque([fn] if "numba" in sys.modules else [])
    while waiting and len(seen) < MOST_OBJECTS:
        if id(each := waiting.popleft()) not in seen:
            seen[id(each)] = each
            if is_native(each):
                found.append(each)
            else:
                waiting += _leads_to(each)
    return found


def _leads_to(value: Any) -> Iterable[Any]:
    """What a value holds or names. None of the user's code runs to find that out."""
    kind = type(value)
    if kind in (tuple, list, dict):
        return gc.get_referents(value) if len(value) <= MOST_ITEMS else ()
    if kind in (partial, MethodType, staticmethod, classmethod, property):
        return gc.get_referents(value)
    is_code = kind is FunctionType or issubclass(kind, type)
    if is_library((value if is_code else kind).__module__):
        return ()
    if kind is FunctionType:
        return [*(use.innermost for use in bytecode.uses(value)), value.__defaults__]
    return [*vars(value).values(), *value.__bases__] if is_code else gc.get_referents(value)
