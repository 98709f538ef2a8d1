"""Looks into numba's functions, without importing numba."""

import sys
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from ssga_fast.foreign import bytecode
from ssga_fast.foreign.libraries import is_library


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


def inside_partial(fn: Any) -> Any:
    return fn.func if isinstance(fn, partial) else fn


def is_users_object(value: object) -> bool:
    """Whether it is an instance of one of the user's own classes."""
    return not is_library(type(value).__module__) and not isinstance(value, type)


def as_function(fn: Any) -> Any:
    """A callable object's `__call__`, which can be copied and hashed where the object cannot."""
    return fn.__call__ if is_users_object(fn) else fn


def functions_of(owner: object) -> dict[str, Any]:
    """By name, the methods of a user's object and the functions that it holds."""
    classes = [cls for cls in type(owner).__mro__ if not is_library(cls.__module__)]
    return {
        name: getattr(owner, name)
        for scope in (owner, *classes)
        for name, value in getattr(scope, "__dict__", {}).items()
        if isinstance(value, FunctionType | staticmethod) or is_jitted(value)
    }


def reached_by(fn: Any) -> list[Any]:
    """`fn` if it is native; or else the native functions that it reaches by names and methods."""
    found: list[Any] = []
    # Holding each object keeps its id from being used again.
    seen: dict[int, object] = {}
    waiting = [fn] if "numba" in sys.modules else []
    while waiting:
        if is_native(each := inside_partial(waiting.pop())):
            found.append(each)
        elif isinstance(each, MethodType):
            waiting += each.__func__, each.__self__
        elif id(each) not in seen:
            seen[id(each)] = each
            if isinstance(each, FunctionType) and not is_library(each.__module__):
                waiting += (use.innermost for use in bytecode.uses(each))
            elif is_users_object(each):
                waiting += functions_of(each).values()
    return found
