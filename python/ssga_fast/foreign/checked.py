"""Builds a jitted function again, and its helpers, so that every index is checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType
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
        self._twins: dict[int, Any] = {}
        #: Whether any of the originals starts threads of its own.
        self.is_parallel = False

    def copy(self, value: Any, attributes: tuple[str, ...] = ()) -> Any:
        """`value`, with a checked copy for each jitted function in it or at these attributes."""
        if jitted.is_native(value):
            return self._function(value.py_func, jitted.options(value), jitted.declared(value))
        if isinstance(value, FunctionType) and _is_jitable(value):
            return self._function(value, {}, None)
        if isinstance(value, FunctionType) and jitted.reached_by(value):
            # A copy would set globals of its own.
            return value if bytecode.sets_globals(value) else self._function(value, None, None)
        if isinstance(value, partial) and jitted.reached_by(value):
            return partial(self.copy(value.func), *value.args, **value.keywords)
        if isinstance(value, MethodType) and jitted.reached_by(value):
            return MethodType(self.copy(value.__func__), self.copy(value.__self__))
        if jitted.is_users_object(value) and jitted.reached_by(value):
            return self._object(value)
        if type(value) is tuple and any(map(callable, value)):
            return tuple(map(self.copy, value))
        if isinstance(value, ModuleType) and attributes and hasattr(value, attributes[0]):
            original = getattr(value, attributes[0])
            if (copy := self.copy(original, attributes[1:])) is not original:
                module = ModuleType(value.__name__)
                vars(module).update(vars(value) | {attributes[0]: copy})
                return module
        return value

    def fresh_copy(self, fn: Any) -> Any:
        """A copy whose plain functions see their globals as they now are. No helper is rebuilt."""
        self._copies = {k: copy for k, copy in self._copies.items() if jitted.is_jitted(copy)}
        self._twins.clear()
        return self.copy(fn)

    def _object(self, owner: Any) -> Any:
        """A twin that shares the object's attributes, in a subclass that has the copies."""
        if id(owner) in self._twins:
            return self._twins[id(owner)]
        try:
            # What the owner holds open is not the twin's to close.
            subclass = type(type(owner).__name__, (type(owner),), {"__del__": lambda _: None})
            twin: Any = object.__new__(subclass)
            object.__setattr__(twin, "__dict__", vars(owner))
        except TypeError:
            # Its data is in slots or in a native base, so its methods call each other unchecked.
            return owner
        self._twins[id(owner)] = twin
        for name, fn in jitted.functions_of(owner).items():
            is_method = name not in vars(owner) and isinstance(fn, MethodType)
            original = fn.__func__ if is_method else fn
            if (copy := self.copy(original)) is not original:
                setattr(subclass, name, copy if is_method else _overriding(name, original, copy))
        return twin

    def _function(self, fn: FunctionType, options: dict[str, Any] | None, signatures: Any) -> Any:
        """A twin that calls the copies of its helpers. Without `options` it is not jitted."""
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
        copy: Any = twin
        if options is not None:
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


def _overriding(name: str, original: Any, copy: Any) -> property:
    """An attribute that reads as `copy`, until something else is assigned to it."""

    def get(twin: Any) -> Any:
        held = vars(twin).get(name, original)
        return copy if held is original else held

    return property(get, lambda twin, value: vars(twin).update({name: value}))


def _may_hold_code(value: object) -> bool:
    return callable(value) or isinstance(value, tuple | ModuleType) or jitted.is_users_object(value)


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
