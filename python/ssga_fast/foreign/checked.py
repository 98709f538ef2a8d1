"""Builds a jitted function again, and its helpers, so that every index is checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from ssga_fast.foreign import bytecode, jitted

_CHECKED = {"boundscheck": True, "parallel": False, "inline": "never", "nopython": True}


class CheckedCopies:
    """Copies jitted functions. The originals, and the modules that hold them, stay as they are.

    Args:
        declared: Whether the copies keep the signatures that the originals were given.
        options: More arguments for `numba.jit`.
    """

    def __init__(self, declared: bool, **options: Any) -> None:
        self._declared, self._options = declared, options
        self._copies: dict[FunctionType, Any] = {}
        self._unfinished: dict[FunctionType, FunctionType] = {}
        #: Whether any of the originals starts threads of its own.
        self.is_parallel = False

    def copy(self, value: Any, attributes: tuple[str, ...] = ()) -> Any:
        """`value`, with a checked copy for each jitted function in it or at these attributes."""
        if jitted.is_native(value):
            return self._function(value.py_func, jitted.options(value), jitted.declared(value))
        if isinstance(value, FunctionType) and _is_jitable(value):
            return self._function(value, {}, None)
        if type(value) is tuple and any(map(callable, value)):
            return tuple(map(self.copy, value))
        if isinstance(value, ModuleType) and attributes and hasattr(value, attributes[0]):
            original = getattr(value, attributes[0])
            if (copy := self.copy(original, attributes[1:])) is not original:
                module = ModuleType(value.__name__)
                vars(module).update(vars(value) | {attributes[0]: copy})
                return module
        return value

    def _function(self, fn: FunctionType, options: dict[str, Any], signatures: Any) -> Any:
        """A jitted twin that calls the copies of its helpers."""
        if fn in self._unfinished:
            vars(self._unfinished[fn])["is_recursive"] = True
        if fn in self._copies:
            return self._copies[fn]
        names = {use.name: use.value for use in bytecode.uses(fn)}
        cells = dict(zip(fn.__code__.co_freevars, fn.__closure__ or (), strict=True))
        replaced = {name: CellType() for name in cells if _may_hold_code(names.get(name))}
        scope, closure = dict(fn.__globals__), tuple((cells | replaced).values())
        twin = FunctionType(fn.__code__, scope, fn.__name__, self.copy(fn.__defaults__), closure)
        twin.__kwdefaults__, twin.__module__ = fn.__kwdefaults__, fn.__module__
        self.is_parallel |= bool(options.get("parallel"))
        copy = numba.jit(**options | _CHECKED | self._options)(twin)
        # It is noted before its helpers are copied, since they may call it back.
        self._copies[fn] = self._copies[twin] = copy
        self._unfinished[fn] = twin
        for use in bytecode.uses(fn):
            names[use.name] = self.copy(names[use.name], use.attributes)
        del self._unfinished[fn]
        scope |= {name: value for name, value in names.items() if name not in cells}
        for name, cell in replaced.items():
            cell.cell_contents = names[name]
        if signatures and self._declared:
            for signature in signatures:
                copy.compile(signature)
            copy.disable_compile()
        return copy


def _may_hold_code(value: object) -> bool:
    return callable(value) or isinstance(value, tuple | ModuleType)


def _is_jitable(fn: FunctionType) -> bool:
    """Whether a plain function was marked with `numba.extending.register_jitable`."""
    try:
        templates = getattr(cpu_target.typing_context.resolve_value_type(fn), "templates", ())
    except ValueError:
        return False
    makers = (getattr(template, "_overload_func", None) for template in templates)
    return any(getattr(make, "__name__", "") == "ov_wrap" for make in makers)


@contextmanager
def checking_bounds() -> Iterator[None]:
    """What is compiled inside checks its indices too, such as the body of an `@overload`."""
    with global_compiler_lock:
        cpu_target.typing_context.refresh()
        before, config.BOUNDSCHECK = config.BOUNDSCHECK, 1
        try:
            yield
        finally:
            config.BOUNDSCHECK = before
