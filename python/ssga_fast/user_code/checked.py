"""The one numba build that the engine runs: a copy of a function and of its helpers.

The copy checks every index, unless the user wrote `boundscheck=False`. The user's own functions,
and numba itself, stay as they are.
"""

from functools import partial
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core.registry import cpu_target
from numba.experimental.jitclass.base import JitClassType

from ssga_fast.user_code import jitted, source
from ssga_fast.user_code.libraries import is_library
from ssga_fast.user_code.walk import GENERATORS

#: An error in a parallel loop would be lost, and inlined code follows the options of its caller.
_CHECKED = {"boundscheck": True, "parallel": False, "inline": "never"}
_MOST_KEPT = 64
#: The copies of recently used functions, so that each is compiled once.
_kept: dict[Any, "Copies"] = {}


def copies_for(fn: Any, **options: Any) -> "Copies":
    """The copies that were made for `fn` before, or new ones if a constant in them has changed."""
    key = fn, *options.items()
    if key not in _kept or _kept[key].is_outdated:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        _kept[key] = Copies(**options)
    return _kept[key]


class Copies:
    """Copies jitted functions, with the values that their globals now have.

    Args:
        declared: Whether the copies keep the signatures that the originals were given.
        options: More arguments for `numba.jit`.

    Attributes:
        originals: The jitted functions that were copied.
        uncheckable: The name of something that they use whose indices cannot be checked.
        is_parallel: Whether a copy starts threads of its own.
    """

    def __init__(self, declared: bool = True, **options: Any) -> None:
        self._declared, self._options = declared, options
        self._copies: dict[tuple[FunctionType, bool], Any] = {}
        self._unfinished: list[Any] = []
        self._constants: list[tuple[FunctionType, dict[str, Any]]] = []
        self.originals: list[Any] = []
        self.uncheckable: str | None = None
        self.is_parallel = False

    @property
    def is_outdated(self) -> bool:
        """Whether a global or a closure's variable differs from what a copy was compiled with."""
        return any(
            jitted.changed_constant(old, jitted.constants(fn)) for fn, old in self._constants
        )

    def uses_random(self) -> bool:
        """Whether what has been compiled calls a function of `random` or of `np.random`."""
        builds = (build for copy in self._copies.values() for build in copy.overloads.values())
        kinds = (kind for build in builds for kind in build.type_annotation.typemap.values())
        # Each of those functions is a method of a global generator.
        called = (getattr(kind, "typing_key", None) for kind in kinds)
        return any(isinstance(getattr(fn, "__self__", None), GENERATORS) for fn in called)

    def copy(self, value: Any, attributes: tuple[str, ...] = (), checks: bool = True) -> Any:
        """`value`, with a copy for each jitted function in it or at these attributes of it.

        A function that does not say whether to check its indices follows `checks`.
        """
        if jitted.is_nopython(value):
            return self._function(value, jitted.options(value), jitted.declared(value), checks)
        if isinstance(value, FunctionType) and _is_jitable(value):
            return self._function(value, {}, None, checks)
        if type(value) is partial and jitted.is_nopython(value.func):
            return partial(self.copy(value.func), *self.copy(value.args), **value.keywords)
        if type(value) is tuple and any(map(callable, value)):
            return tuple(self.copy(each, (), checks) for each in value)
        if isinstance(value, ModuleType) and attributes and hasattr(value, attributes[0]):
            original = getattr(value, attributes[0])
            if (copy := self.copy(original, attributes[1:], checks)) is not original:
                module = ModuleType(value.__name__)
                vars(module).update(vars(value) | {attributes[0]: copy})
                return module
        elif checks and self._unfinished and _hides_indices(value):
            self.uncheckable = value.__name__
        return value

    def _function(
        self, original: Any, options: dict[str, Any], signatures: Any, checks: bool
    ) -> Any:
        """A jitted twin that calls the copies of its helpers."""
        fn, checks = getattr(original, "py_func", original), options.get("boundscheck", checks)
        if (copy := self._copies.get((fn, checks))) is not None:
            if copy in self._unfinished:
                copy.py_func.is_recursive = True
            return copy
        self._constants.append((fn, jitted.constants(fn)))
        if jitted.is_jitted(original):
            self.originals.append(original)
        scope, cells = dict(fn.__globals__), {name: CellType() for name in fn.__code__.co_freevars}
        defaults = self.copy(fn.__defaults__, (), checks)
        twin = FunctionType(fn.__code__, scope, fn.__name__, defaults, tuple(cells.values()))
        twin.__kwdefaults__, twin.__module__ = fn.__kwdefaults__, fn.__module__
        options = options | (_CHECKED if checks else {}) | {"nopython": True} | self._options
        self.is_parallel |= bool(options.get("parallel"))
        copy = numba.jit(**options)(twin)
        # It is noted before its helpers are copied, since they may call it back.
        self._copies[fn, checks] = self._copies[twin, checks] = copy
        self._unfinished.append(copy)
        values: dict[str, Any] = {}
        for use, value in source.used_values(fn):
            values[use.name] = self.copy(values.get(use.name, value), use.attributes, checks)
        self._unfinished.pop()
        scope |= {name: value for name, value in values.items() if name not in cells}
        for name, value in source.closure(fn).items():
            cells[name].cell_contents = values.get(name, value)
        if signatures and self._declared:
            for signature in signatures:
                copy.compile(signature)
            copy.disable_compile()
        return copy


def _hides_indices(value: Any) -> bool:
    """Whether this is code of the user's that has no copy: a `jitclass`, `@overload` or ufunc."""
    is_code = callable(value) and (isinstance(value, JitClassType) or not isinstance(value, type))
    return (
        is_code
        and hasattr(value, "__name__")
        and not is_library(getattr(value, "__module__", "numpy"))
    )


def _is_jitable(fn: FunctionType) -> bool:
    """Whether a plain function of the user's was marked with `register_jitable`."""
    cpu_target.typing_context.refresh()
    try:
        templates = getattr(cpu_target.typing_context.resolve_value_type(fn), "templates", ())
    except ValueError:
        return False
    makers = (getattr(template, "_overload_func", None) for template in templates)
    return any(getattr(make, "__name__", "") == "ov_wrap" for make in makers)


def return_type(fn: Any, kinds: tuple[Any, ...]) -> Any:
    """Compiles a jitted function for arguments of these numba types, and gives its result's."""
    signature = cpu_target.typing_context.resolve_function_type(numba.typeof(fn), kinds, {})
    if signature is None:
        raise TypeError("its signature does not fit")
    return signature.return_type
