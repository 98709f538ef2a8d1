"""Visits every value that a user's code reaches, and digests each under its name."""

import copyreg
import dataclasses
import enum
import hashlib
import importlib
import importlib.util
import io
import marshal
import os
import random
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
from typing import Any, NamedTuple

import numpy as np

from ssga_fast.user_code import jitted, source
from ssga_fast.user_code.libraries import installed_sources, is_library, version

#: A walk that meets more objects than this gives up. An array or a list of numbers counts as one.
MOST_OBJECTS = 5 * 10**6
GENERATORS = random.Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator
_ATOMS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes})
_LOCKS = type(threading.Lock()), type(threading.RLock())
#: Code that uses one of these can reach anything.
_DYNAMIC = {"eval", "exec", "globals", "__import__"}


class Part:
    """The digest of what one name leads to."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.objects = 0
        #: What else the digest depends on, such as the version of a library whose object it holds.
        self.context: set[tuple[str, str]] = set()
        #: Whether it holds something that cannot be looked into.
        self.is_opaque = False
        #: Whether a difference in it proves nothing, as in a cache.
        self.is_incidental = False


class _Named(NamedTuple):
    """A value that is digested in the part of this name, and not in that of its holder."""

    name: str
    value: Any
    is_incidental: bool = False


class Walk:
    """Follows closures, globals, defaults, objects, helpers and the user's own modules.

    Args:
        values: Where to start, by the names of their parts.
        noisy: Whether to leave out the state of random generators.
        limit: The most objects to visit.

    Attributes:
        parts: By name.
        project: The folder of the first function met. Paths inside it count from there.
        generators: The random generators met, without Python's and NumPy's global ones.
        jitted: The numba functions met.
        imported: The user's own modules that functions import as they run, by name.
        logs: The objects that the code only writes to, such as counters, loggers and files.
        uncopyable: Locks, and objects that cannot be pickled.
    """

    def __init__(
        self, values: Mapping[str, Any], noisy: bool = False, limit: int = MOST_OBJECTS
    ) -> None:
        self._noisy, self._limit = noisy, limit
        self.parts: dict[str, Part] = defaultdict(Part)
        self.generators: list[Any] = []
        self.jitted: list[Any] = []
        self.imported: dict[str, ModuleType] = {}
        self.uncopyable: list[Any] = []
        self._written: list[Any] = []
        self.project: str | None = None
        #: Where each object was first met. Holding the object keeps its id from being used again.
        self._seen: dict[int, tuple[str, object]] = {}
        waiting = list(values.items())[::-1]
        while waiting and len(self._seen) < limit:
            self._name, value = waiting.pop()
            self._part = self.parts[self._name]
            for held in reversed(self._visit(source.resolved(value))):
                if type(held) is _Named:
                    self.parts[held.name].is_incidental |= held.is_incidental
                    waiting.append((held.name, held.value))
                else:
                    waiting.append((self._name, held))
        for name, _ in waiting:
            self.parts[name].is_opaque = True
        self.logs = [value for value in self._written if id(value) not in self._seen]

    def _visit(self, value: Any) -> list[Any]:
        """Digests one value, and returns the values that it holds."""
        part, kind = self._part, type(value)
        if kind in _ATOMS or (kind in (list, tuple) and set(map(type, value)) <= _ATOMS):
            if kind is list:
                self._seen.setdefault(id(value), ("", value))
            # Later versions of marshal's format show which equal values are one object.
            part.hash.update(marshal.dumps(self._without_project(value), 2))
            return []
        if _is_log(value):
            self._written.append(value)
            return []
        if (name := _library_name(value)) is not None:
            if not isinstance(value, type | ModuleType):
                # A library may move a function to another of its modules.
                part.context.add(version(name[0]))
            return [".".join(name), installed_sources(name[0])]
        if kind is not tuple:
            if id(value) in self._seen:
                part.hash.update(self._seen[id(value)][0].encode())
                return []
            part.objects += 1
            self._seen[id(value)] = f"@{self._name} {part.objects};", value
        try:
            contents = list(self._contents(value))
        except Exception:
            # Any object can fail in its own way to say what it holds.
            contents, part.is_opaque = [], True
            self.uncopyable.append(value)
        part.hash.update(b"#%d;" % sum(type(held) is not _Named for held in contents))
        return contents

    def _without_project(self, flat: Any) -> Any:
        if type(flat) in (list, tuple) and str in map(type, flat):
            return type(flat)(map(self._without_project, flat))
        if type(flat) is not str or os.sep not in flat:
            return flat
        project = self.project or str(Path.cwd())
        if project in flat:
            flat = re.sub(re.escape(project) + r"(?![\w.-])", "<project>", flat)
        if os.path.isabs(flat):  # noqa: PTH117
            # It may be `Path(__file__).parent.parent`, which moves with the project.
            self._part.context.add(("folder", project))
        return flat

    def _contents(self, value: Any) -> Iterable[Any]:
        """What decides how a value behaves."""
        kind = type(value)
        if kind in (list, tuple):
            return kind.__name__, *value
        if kind in (dict, MappingProxyType):
            # A dict that was filled from a set has another order under another hash seed.
            keys = sorted(value) if set(map(type, value)) == {str} else list(value)
            order = _Named(
                "the order of a dict", list(value) if keys != list(value) else None, True
            )
            return "dict", keys, [value[key] for key in keys], order
        if isinstance(value, set | frozenset):
            return kind.__name__, self._in_order(value), getattr(value, "__dict__", None)
        if kind in (np.ndarray, np.memmap):
            return "array", str(value.dtype), value.shape, _elements(value)
        if kind is CodeType:
            self._part.context.add(("code", sys.implementation.cache_tag))
            parameters = value.co_varnames[: value.co_argcount + value.co_kwonlyargcount]
            tables = value.co_names, value.co_freevars, value.co_consts, value.co_exceptiontable
            return value.co_code, parameters, *tables
        if kind is FunctionType:
            return self._function(value)
        if kind in (MethodType, BuiltinFunctionType):
            return getattr(value, "__func__", value.__name__), value.__self__
        if isinstance(value, type):
            return _class(value)
        if isinstance(value, ModuleType):
            return _module(value)
        if jitted.is_jitted(value):
            self.jitted.append(value)
            return value.py_func, jitted.options(value), str(jitted.declared(value))
        return self._object(value)

    def _in_order(self, members: Iterable[Any]) -> list[Any]:
        """A set's own order differs between processes."""

        def digests(member: Any) -> list[bytes]:
            return [part.hash.digest() for part in Walk({"": member}, limit=100).parts.values()]

        if set(map(type, members)) <= _ATOMS:
            return sorted(members, key=ascii)
        return sorted(members, key=digests) if self._limit == MOST_OBJECTS else []

    def _function(self, fn: FunctionType) -> Iterator[Any]:
        if is_library(module := fn.__globals__.get("__name__")):
            # A library's wrapper or closure may hold the user's function, or data.
            self._part.context.add(version(module or ""))
            yield from (fn.__code__.co_name, getattr(fn, "__wrapped__", None) or source.closure(fn))
            return
        if self.project is None:
            file = Path(fn.__globals__.get("__file__") or "notebook").absolute()
            self.project = str(file.parent)
        known = source.source_of(fn)
        if known.outline:
            self._part.context.add(("code", "source"))
        yield from (known.outline or fn.__code__, fn.__defaults__, fn.__kwdefaults__, vars(fn))
        yield from self._variables(fn)
        codes = list(source.nested(fn.__code__))
        names = {name for code in codes for name in code.co_names}
        if names & {"environ", "getenv"}:
            texts = {text for code in codes for text in code.co_consts if type(text) is str}
            yield from (_Named(f"${n}", os.environ[n]) for n in sorted(texts & os.environ.keys()))
        if "import_module" in names or any(use.name in _DYNAMIC for use in known.uses):
            self._part.is_opaque = True
        for relative in known.imports:
            # A name that is taken from a module need not be a module.
            with suppress(ImportError):
                name = importlib.util.resolve_name(relative, fn.__globals__.get("__package__"))
                if not is_library(name):
                    self.imported[name] = importlib.import_module(name)
                    yield _Named(name, self.imported[name])

    def _variables(self, fn: FunctionType) -> Iterator[_Named]:
        """The globals and closure variables that can affect what a function returns."""
        uses = list(source.used_values(fn))
        memoised = {(use.name, use.attributes) for use, _ in uses if use.role == "memoise"}
        for use, start in uses:
            *modules, value = source.through_modules(start, use.attributes)
            name = ".".join([use.name, *use.attributes[: len(modules)]])
            is_log = type(value) in (list, set) and len(use.attributes) == len(modules) + 1
            if use.role in ("write", "memoise") or (use.role == "add" and is_log):
                self._written.append(value)
            elif modules and is_library(modules[-1].__name__) and type(value) not in _DATA:
                # The outline has the attribute's name, which is all that counts of a library.
                yield _Named(use.name, modules[0])
            elif value is not os.environ and use.name != "__name__":
                is_cache = isinstance(value, dict) and (use.name, use.attributes[: len(modules)])
                yield _Named(name, value, is_incidental=is_cache in memoised)

    def _object(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        package = kind.__module__.partition(".")[0]
        if isinstance(value, _LOCKS):
            self.uncopyable.append(value)
            return ["lock"]
        if isinstance(value, GENERATORS):
            # The global generators are seeded anew in each process.
            global_ones = [
                getattr(draw, "__self__", 0) for draw in (random.random, np.random.random)
            ]
            if value not in global_ones:
                self.generators.append(value)
            if self._noisy or value in global_ones:
                return [kind.__name__]
        if isinstance(value, PurePath):
            return "path", os.path.normpath(value)
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return kind.__name__, value.__func__
        if isinstance(value, enum.Enum):
            return kind, value.name
        if package == "pandas" and kind.__name__ == "DataFrame":
            return value.columns, value.index, [_column(column) for _, column in value.items()]
        if package == "pandas" and kind.__name__ in ("Series", "Index", "RangeIndex"):
            return value.name, _column(value), getattr(value, "index", None)
        if package == "ioh" and hasattr(value, "meta_data"):
            # One of ioh's own problems has a class of its own. Others wrap a function unseen.
            self._part.is_opaque |= kind.__name__.endswith("SingleObjective")
            return kind, repr(value.meta_data)
        if package == "numba" and kind.__name__ in ("List", "Dict"):
            return [dict(value) if kind.__name__ == "Dict" else list(value)]
        if is_library(package) and "__wrapped__" in getattr(value, "__dict__", ()):
            return kind, value.__wrapped__
        if is_library(package):
            self._part.context.add(version(package))
        return _pickled_state(value)


#: The kinds of a library's attributes that are settings, as `sys.argv` is, and not code.
_DATA = _ATOMS | {list, tuple}


def _is_log(value: Any) -> bool:
    is_output = isinstance(value, io.IOBase) and (value.closed or not value.readable())
    return is_output or type(value).__module__.partition(".")[0] in ("logging", "tqdm")


def _library_name(value: Any) -> tuple[str, str] | None:
    """The module and name of a library's module, class or function, without private folders."""
    module: Any
    if isinstance(value, ModuleType):
        module, name = value.__name__, ""
    elif isinstance(value, type):
        module, name = value.__module__, value.__qualname__
    elif isinstance(value, FunctionType | BuiltinFunctionType):
        # A wrapper borrows the `__module__` of what it wraps, but not its globals.
        module = getattr(value, "__globals__", {}).get("__name__", value.__module__)
        name = value.__qualname__
        holds_values = getattr(value, "__closure__", None) and (
            getattr(sys.modules.get(module), name, None) is not value
        )
        if holds_values or (module is None and type(value) is BuiltinFunctionType):
            return None
    else:
        return None
    if not is_library(module):
        return None
    package, *folders = module.split(".")
    return ".".join([package, *(each for each in folders if not each.startswith("_"))]), name


def _elements(array: Any) -> object:
    if array.dtype.hasobject:
        return array.tolist()
    return hashlib.sha256(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data).digest()


def _column(column: Any) -> object:
    # How pandas lays out its blocks depends on a table's history.
    return getattr(column.dtype, "categories", None), column.to_numpy()


def _is_written_by_user(name: str, value: Any) -> bool:
    """Whether an entry of a class or a module is the user's. Python's own differ by version."""
    inner = getattr(value, "__func__", value)
    if isinstance(inner, FunctionType):
        is_generated = inner.__code__.co_qualname.startswith("__create_fn__")
        is_generated |= str(inner.__globals__.get("__name__")).startswith("namedtuple_")
        is_borrowed = is_library(inner.__module__) and name.startswith("_")
        is_annotation = name.startswith("__annotate")
        return not (is_generated or is_borrowed or is_annotation)
    is_special = name.startswith("_") and name.endswith("_") and not callable(value)
    return not (is_special or name in ("_abc_impl", "__loader__", "__new__", "__class_getitem__"))


def _class(cls: type) -> Iterator[Any]:
    yield from (cls.__name__, cls.__bases__)
    entries = dict(vars(cls))
    if issubclass(cls, enum.Enum):
        entries = {name: entry for name, entry in entries.items() if not re.match("_[^_]", name)}
        entries |= {name: member.value for name, member in cls.__members__.items()}
    if dataclasses.is_dataclass(cls):
        # Its methods are generated from these.
        entries.pop("__repr__", None)
        for field in dataclasses.fields(cls):
            defaults = field.default, field.default_factory
            yield field.name, [each for each in defaults if each is not dataclasses.MISSING]
    for name, entry in sorted(entries.items()):
        is_slot = type(entry).__name__ in ("member_descriptor", "_tuplegetter")
        if _is_written_by_user(name, entry) and not is_slot:
            yield from (name, _Named(f"{cls.__name__}.{name}", entry))


def _module(module: ModuleType) -> Iterator[Any]:
    file = getattr(module, "__file__", None) or ""
    if file.endswith((".so", ".pyd")):
        yield Path(file).read_bytes()
        return
    for name, entry in sorted(vars(module).items()):
        if not name.startswith("__") and name.isidentifier():
            yield _Named(f"{module.__name__}.{name}", entry)


def _pickled_state(value: Any) -> Iterator[Any]:
    """What pickle would keep of an object."""
    kind: Any = type(value)
    reducer = copyreg.dispatch_table.get(kind)
    reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        yield from (reduced, sys.modules.get(getattr(value, "__module__", "")))
        return
    padded: list[Any] = [*reduced, None, None, None]
    make, arguments, state, items, pairs = padded[:5]
    yield from (kind, arguments, list(items or ()), list(pairs or ()))
    if is_library(kind.__module__):
        if isinstance(state, dict):
            state = {
                name: entry
                for name, entry in state.items()
                if not isinstance(getattr(kind, name, None), cached_property)
                and not name.endswith("_version")
            }
        yield from (make, state or None if isinstance(state, dict) else state)
        return
    # What a user's class leaves out of its pickles can still decide a result.
    attributes = getattr(value, "__dict__", {})
    yield None if kind.__getstate__ is object.__getstate__ and type(state) is dict else state
    for name, entry in sorted(attributes.items()):
        yield from (name, _Named(f"{kind.__name__}.{name}", entry))
