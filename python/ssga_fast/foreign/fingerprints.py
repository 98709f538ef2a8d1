"""A digest of a user's code and of every value that it reaches."""

import copyreg
import hashlib
import importlib
import io
import marshal
import os
import random
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from ssga_fast.foreign import bytecode, jitted
from ssga_fast.foreign.libraries import is_library, version

#: A walk that meets more objects than this gives up. Arrays and lists of numbers count as one.
OBJECTS = 5 * 10**6
#: It ends a digest that stays the same through some changes of what the code returns.
_DOUBT = "?"
_ATOMS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes})
#: A function that uses one of these names reads something that no walk can see.
_READERS = ("read", "load", "genfromtxt", "fromfile", "check_output", "Popen", "urlopen")
_WRITERS = {"write", "writer", "print", "dump"}
#: One that uses these may read a file, or only write to it.
_OPENERS = {"open", "connect", "File", "memmap"}
#: Only so many items of a list are kept as texts that may name a file.
_TEXTS_OF_A_LIST = 1000
#: What Python itself keeps in a class or a module.
_BOOKKEEPING = {
    *("__annotations__", "__builtins__", "__cached__", "__dataclass_fields__", "__dict__"),
    *("__dataclass_params__", "__doc__", "__file__", "__firstlineno__", "__loader__"),
    *("__module__", "__orig_bases__", "__parameters__", "__path__", "__slotnames__", "__spec__"),
    *("__warningregistry__", "__weakref__", "_abc_impl"),
}
_LOCKS = type(threading.Lock()), type(threading.RLock())
#: For each build of a jitted function, the digests of the values that numba froze into it.
_frozen: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()


def fingerprint(fn: object, *values: object, **options: bool) -> str | None:
    """A digest of `fn`, of `values` and of all that they reach, or `None` if that is unknown.

    It follows closures, globals, defaults, bound objects, helpers and the user's own modules, and
    takes library code by name and version. It is the same in every process, and ignores comments,
    line numbers and the paths of source files. `options` are those of `Walk`.
    """
    walk = Walk([fn, *values], **options)
    return walk.digest if walk.is_complete else None


def best_fingerprint(*values: object, **options: bool) -> str:
    """The digest of as much as can be known, marked if that may not be all."""
    walk = Walk(values, **options)
    return walk.digest + _DOUBT * (walk.reads_outside or not walk.is_complete)


def is_conclusive(digest: str) -> bool:
    """Whether code that still has this `best_fingerprint` is sure to be unchanged."""
    return not digest.endswith(_DOUBT)


class Walk:
    """Visits everything that some values reach, depth first, and digests it.

    Args:
        noisy: Whether to leave out the state of random generators.
        as_compiled: Whether jitted functions run as numba last built them, and not as written.
        limit: The most objects to visit.

    Attributes:
        reads_outside: Whether the code seems to read something that no walk can see.
        opens_files: Whether it may read a file. `texts` and `source_folders` may then name it.
    """

    def __init__(
        self,
        values: Iterable[object],
        noisy: bool = False,
        as_compiled: bool = True,
        limit: int = OBJECTS,
    ) -> None:
        self._noisy, self._as_compiled, self._limit = noisy, as_compiled, limit
        self.is_complete, self.reads_outside, self.opens_files = True, False, False
        self.texts: dict[str, None] = {}
        self.source_folders: set[Path] = set()
        self._hash = hashlib.sha256()
        # Holding each object keeps its id from being used again.
        seen: dict[int, tuple[int, object]] = {}
        waiting: list[Any] = [list(values)]
        while waiting and len(seen) < limit:
            value = waiting.pop()
            if type(value) in _ATOMS or _is_flat(value):
                # Later versions of the format show which equal values are one object.
                self._hash.update(marshal.dumps(value, 2))
                self._keep_texts(value)
            elif id(value) in seen and type(value) is not tuple:
                self._hash.update(b"@%d;" % seen[id(value)][0])
            else:
                seen[id(value)] = len(seen), value
                try:
                    parts = [*self._parts(value)]
                except Exception:
                    # Any object can fail in its own way to say what it holds.
                    parts, self.is_complete = [type(value).__qualname__], False
                self._hash.update(b"#%d;" % len(parts))
                waiting += reversed(parts)
        self.is_complete &= not waiting
        self.digest = self._hash.hexdigest()[:32]

    def _keep_texts(self, flat: Any) -> None:
        atoms = flat[:_TEXTS_OF_A_LIST] if type(flat) in (list, tuple) else [flat]
        self.texts.update((atom, None) for atom in atoms if type(atom) is str)

    def _parts(self, value: Any) -> Iterable[Any]:
        """What decides how a value behaves."""
        kind = type(value)
        if kind in (list, tuple):
            return kind.__name__, *value
        if kind in (dict, MappingProxyType):
            return "dict", [*value], [*value.values()]
        if isinstance(value, set | frozenset):
            return kind, self._in_order(value), getattr(value, "__dict__", None)
        if kind in (np.ndarray, np.memmap):
            return "array", str(value.dtype), value.shape, _contents(value)
        if kind is CodeType:
            return bytecode.operations(value)
        if kind is FunctionType:
            return self._function(value)
        if kind is MethodType:
            return value.__func__, value.__self__
        if kind is BuiltinFunctionType:
            self.opens_files |= value.__name__.startswith(_READERS)
            return value.__qualname__, value.__self__, sys.modules.get(value.__module__)
        if isinstance(value, type):
            return _class(value)
        if isinstance(value, ModuleType):
            return _module(value)
        if jitted.is_jitted(value):
            return self._jitted(value)
        return self._object(value)

    def _in_order(self, members: Iterable[Any]) -> list[Any]:
        """A set's own order differs between processes."""
        if set(map(type, members)) <= _ATOMS:
            return sorted(members, key=repr)
        if self._limit < OBJECTS:
            return []
        return sorted(members, key=lambda member: Walk([member], limit=100).digest)

    def _function(self, fn: FunctionType) -> Iterator[Any]:
        module = fn.__globals__.get("__name__")
        if is_library(module):
            self.opens_files |= fn.__name__.startswith(_READERS)
            yield _named(module, fn.__code__.co_qualname)
            # A decorator's wrapper holds the user's function.
            wrapped = getattr(fn, "__wrapped__", None)
            if wrapped is None or not is_library(getattr(wrapped, "__module__", None)):
                yield from (wrapped, bytecode.closure(fn))
            return
        yield from (fn.__code__, fn.__defaults__, fn.__kwdefaults__, vars(fn))
        codes = [*bytecode.nested(fn.__code__)]
        names = {name for code in codes for name in code.co_names}
        texts = {text for code in codes for text in code.co_consts if isinstance(text, str)}
        reads = any(name.startswith(_READERS) for name in names)
        self.reads_outside |= reads or ("open" in names and names.isdisjoint(_WRITERS))
        self.opens_files |= reads or not names.isdisjoint(_OPENERS)
        if "__file__" in names:
            self.source_folders.add(Path(fn.__code__.co_filename).parent)
        if names & {"environ", "getenv"}:
            yield sorted(item for item in os.environ.items() if item[0] in texts)
            self.reads_outside = True
        if names & {"eval", "exec", "globals", "__import__", "import_module"}:
            self.is_complete = False
        for use in bytecode.uses(fn):
            # A script's path depends on the folder that it was started from.
            is_script = use.name == "__file__" and isinstance(use.value, str)
            yield use.name, os.path.normpath(use.value) if is_script else _used(use)
        for name in bytecode.imports(fn):
            if is_library(name):
                yield _named(name)
            else:
                # A name that is taken from a module need not be a module.
                with suppress(ImportError):
                    yield importlib.import_module(name)

    def _jitted(self, fn: Any) -> Iterable[Any]:
        if self._as_compiled and fn.stats.cache_path:
            # A build from numba's disk cache may be older than its helpers and its globals.
            self.reads_outside = True
        elif self._as_compiled:
            for build in fn.overloads.values():
                self._check_frozen(fn, build)
        return fn.py_func, repr(jitted.options(fn)), repr(jitted.declared(fn))

    def _check_frozen(self, fn: Any, build: Any) -> None:
        """numba freezes globals as it compiles, so a build can differ from what its source says."""

        def digests(values: dict[str, Any]) -> dict[str, str]:
            return {name: Walk([v], as_compiled=False).digest for name, v in values.items()}

        frozen = jitted.frozen_values(build)
        if build.library not in _frozen:
            _frozen[build.library] = digests(frozen)
        scope = fn.py_func.__globals__ | bytecode.closure(fn.py_func)
        now = digests({name: scope[name] for name in frozen if name in scope})
        if not now.items() <= _frozen[build.library].items():
            self._hash.update(str(_frozen[build.library]).encode())
            self.is_complete = False

    def _object(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        package = kind.__module__.partition(".")[0]
        is_output = isinstance(value, io.IOBase) and not value.readable()
        if is_output or isinstance(value, _LOCKS) or package in ("logging", "tqdm"):
            return ["no effect on the result"]
        if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
            # Python's and NumPy's shared generators are seeded anew in each process.
            shared = [getattr(draw, "__self__", None) for draw in (random.random, np.random.random)]
            if self._noisy or value in shared:
                return [kind]
        if isinstance(value, PurePath):
            self._keep_texts(str(value))
            value = kind(os.path.normpath(value)) if ".." in value.parts else value
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return kind, value.__func__
        if package == "pandas" and kind.__name__ == "DataFrame":
            return value.columns, value.index, [_column(column) for _, column in value.items()]
        if package == "pandas" and kind.__name__ in ("Series", "Index"):
            return value.name, _column(value), getattr(value, "index", None)
        if package == "ioh" and hasattr(value, "meta_data"):
            # One of ioh's own problems has a class of its own. Others wrap a function unseen.
            self.is_complete &= not kind.__name__.endswith("SingleObjective")
            return kind, repr(value.meta_data)
        if package == "numba" and kind.__name__ in ("List", "Dict"):
            return [dict(value) if kind.__name__ == "Dict" else list(value)]
        if is_library(package) and "__wrapped__" in getattr(value, "__dict__", ()):
            return kind, value.__wrapped__
        return _reduced(value)


def _is_flat(value: object) -> bool:
    return type(value) in (list, tuple) and set(map(type, value)) <= _ATOMS  # type: ignore[call-overload]


def _contents(array: Any) -> object:
    if array.dtype.hasobject:
        return array.tolist()
    return hashlib.sha256(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data).digest()


def _column(column: Any) -> object:
    # How pandas lays out its blocks depends on a table's history.
    categories = getattr(column.dtype, "categories", None)
    return str(column.dtype), categories, column.to_numpy()


def _named(module: str | None, name: str = "") -> tuple[str, ...]:
    module = module or "builtins"
    return module, name, version(module.partition(".")[0])


def _own_entries(owner: object) -> dict[str, Any]:
    return {name: value for name, value in sorted(vars(owner).items()) if name not in _BOOKKEEPING}


def _class(cls: type) -> Iterable[Any]:
    if is_library(cls.__module__):
        return _named(cls.__module__, cls.__qualname__)
    return cls.__name__, cls.__bases__, _own_entries(cls)


def _module(module: ModuleType) -> Iterable[Any]:
    if is_library(module.__name__):
        return _named(module.__name__)
    file = getattr(module, "__file__", None) or ""
    if file.endswith((".so", ".pyd")):
        return [Path(file).read_bytes()]
    return [_own_entries(module)]


def _used(use: bytecode.Use) -> object:
    """Of a module, only the part that is named."""
    value = use.value
    for attribute in use.attributes:
        if not isinstance(value, ModuleType) or not hasattr(value, attribute):
            break
        module, value = value.__name__, getattr(value, attribute)
        is_data = type(value) in _ATOMS or _is_flat(value)
        if is_library(module) and not is_data and not isinstance(value, ModuleType):
            return _named(module, attribute)
    return None if value is os.environ else value


def _reduced(value: Any) -> Iterable[Any]:
    """What pickle would keep of an object."""
    kind: Any = type(value)
    reducer = copyreg.dispatch_table.get(kind)
    reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return reduced, sys.modules.get(getattr(value, "__module__", ""))
    padded: list[Any] = [*reduced, None, None, None]
    make, arguments, state, items, pairs = padded[:5]
    if isinstance(state, dict) and is_library(kind.__module__):
        cached = [name for name in state if isinstance(getattr(kind, name, 0), cached_property)]
        state = {name: entry for name, entry in state.items() if name not in cached} or None
    elif kind.__getstate__ is not object.__getstate__ and not is_library(kind.__module__):
        # What a user's class leaves out of its pickles can still decide a result.
        state = state, getattr(value, "__dict__", None)
    return kind, make, arguments, state, [*(items or ())], [*(pairs or ())]
