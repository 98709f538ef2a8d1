"""Copies a user's code for workers, which may have none of the user's files.

No two threads share a copy, and no two tasks of a noisy function share their noise.
"""

import io
import marshal
import os
import pickle
import random
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, Self

import numpy as np

from ssga_fast.user_code import jitted, source
from ssga_fast.user_code.fingerprints import identify
from ssga_fast.user_code.libraries import is_library
from ssga_fast.user_code.walk import Walk

#: How many copies a thread keeps between tasks, and how many jitted functions a process keeps.
MOST_COPIES, MOST_JITTED = 8, 256
#: It is the same in this process and its forks, which have the user's modules already.
_FAMILY = uuid.uuid4().hex
#: cloudpickle has one list of modules to send by value, for all threads.
_registry_lock = threading.Lock()
_this_thread = threading.local()
#: The jitted functions that this worker was sent, so that it compiles each once.
_jitted: dict[str, Any] = {}


class Parcel(NamedTuple):
    """A value on its way to workers."""

    token: str
    #: The pickled value, or `None` for a worker that should have it already.
    content: bytes | None
    #: The family and the id of the process that packed it.
    sender: tuple[str, int]
    #: For threads of this process: the objects that all copies share.
    shared: tuple[Any, ...] = ()

    def without_content(self) -> Self:
        return self._replace(content=None)


def pack(value: object, for_threads: bool = False) -> Parcel:
    """Packs a problem or an operator. For threads, what cannot be copied is shared."""
    token, sender = uuid.uuid4().hex, (_FAMILY, os.getpid())
    if for_threads:
        content, shared = _copy_for_threads(value)
        return Parcel(token, content, sender, shared)
    try:
        return Parcel(token, dumps(value), sender)
    except (pickle.PicklingError, TypeError) as error:
        advice = "open such things inside the function, or use executor=ThreadPoolExecutor()"
        raise TypeError(f"{value} cannot be sent to workers: {error}; {advice}") from error


def unpack(parcel: Parcel) -> Any:
    """This thread's own copy, ready for one task; or `None` if the parcel must be sent whole."""
    copies: dict[str, tuple[Any, Any]] = vars(_this_thread).setdefault("copies", {})
    if parcel.token not in copies:
        if parcel.content is None:
            return None
        unpickler = _Unpickler(io.BytesIO(parcel.content))
        unpickler.shared = parcel.shared
        value = unpickler.load()
        is_noisy = getattr(getattr(value, "landscape", None), "noisy", False)
        if len(copies) >= MOST_COPIES:
            del copies[next(iter(copies))]
        copies[parcel.token] = value, Walk({"": value}, noisy=True).generators if is_noisy else None
    value, generators = copies[parcel.token]
    if generators is not None:
        _reseed(generators)
        # Threads of the sender draw from its global generators in turn, and so independently.
        if parcel.sender != (_FAMILY, os.getpid()):
            random.seed()
            np.random.seed()  # noqa: NPY002
            if torch := sys.modules.get("torch"):
                torch.seed()
    return value


def _reseed(generators: list[Any]) -> None:
    for generator in generators:
        if isinstance(generator, random.Random):
            generator.seed()
        elif isinstance(generator, np.random.RandomState):
            kind = getattr(np.random, generator.get_state(legacy=False)["bit_generator"])
            generator.set_state(np.random.RandomState(kind()).get_state(legacy=False))
        else:
            # The state includes the sequence of seeds from which `spawn` makes new generators.
            bits = getattr(generator, "bit_generator", generator)
            bits.__setstate__(type(bits)().__getstate__())


def dumps(value: object) -> bytes:
    """Pickles `value` with the code of the user's own modules. `pickle.loads` reads it."""
    imported = Walk({"": value}).imported
    try:
        with _own_modules_by_value():
            return _dumps(_WithModules(value, imported) if imported else value)
    except (pickle.PicklingError, TypeError):
        # A module that holds a lock or a connection can still be imported by the workers.
        return _dumps(value)


def _copy_for_threads(value: object) -> tuple[bytes, tuple[Any, ...]]:
    """A pickle, and the objects that it refers to by their place in a tuple."""
    walk = Walk({"": value})
    kept = {id(each) for each in [*walk.logs, *walk.uncopyable]}
    shared: list[Any] = []

    def place_if_shared(each: Any) -> int | None:
        is_constant = isinstance(each, np.ndarray) and not each.flags.writeable
        # Unpickling would overwrite a class's methods here.
        is_constant |= isinstance(each, type) or jitted.is_jitted(each)
        # Code that holds a lock looks after its own globals.
        is_guarded = bool(walk.uncopyable) and isinstance(each, FunctionType | ModuleType)
        if not (is_constant or is_guarded or id(each) in kept):
            return None
        shared.append(each)
        return len(shared) - 1

    try:
        with _own_modules_by_value():
            return _dumps(value, place_if_shared), tuple(shared)
    except (pickle.PicklingError, TypeError):
        return _dumps(value, lambda _: 0), (value,)


class _Unpickler(pickle.Unpickler):
    shared: tuple[Any, ...]

    def persistent_load(self, place: int) -> Any:
        return self.shared[place]


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    import cloudpickle

    with _registry_lock:
        registered = cloudpickle.list_registry_pickle_by_value()
        own = [module for name, module in _own_modules().items() if name not in registered]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _own_modules() -> dict[str, ModuleType]:
    return {
        name: module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType
        and vars(module).get("__name__") == name != "__main__"
        and not str(vars(module).get("__file__")).endswith((".so", ".pyd"))
        and not is_library(name)
    }


def _dumps(value: object, place_if_shared: Any = None) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        if place_if_shared:
            persistent_id = staticmethod(place_if_shared)

        def reducer_override(self, each: Any) -> Any:
            if (imported := source.resolved(each)) is not each:
                return _itself, (imported,)
            # cloudpickle would drop the name of the code's file, which a traceback needs.
            if type(each) is CodeType:
                return marshal.loads, (marshal.dumps(each),)
            # numba's own way finds modules by name, and knows nothing of `recompile()`.
            if jitted.is_jitted(each) and not is_library(each.py_func.__module__):
                key = f"{id(each)} {identify(each).text}"
                return _jit, (key, each.py_func, jitted.declared(each), jitted.options(each))
            return super().reducer_override(each)

    file = io.BytesIO()
    Pickler(file).dump(value)
    return file.getvalue()


def _itself(value: object) -> object:
    return value


class _WithModules:
    """A value whose functions import these modules as they run."""

    def __init__(self, value: object, modules: dict[str, ModuleType]) -> None:
        self._arguments = value, modules, _FAMILY

    def __reduce__(self) -> tuple[Any, ...]:
        return _install, self._arguments


def _install(value: object, modules: dict[str, ModuleType], family: str) -> object:
    if family != _FAMILY:
        sys.modules.update(modules)
    return value


def _jit(key: str, fn: FunctionType, signatures: Any, options: dict[str, Any]) -> Any:
    import numba

    if fn.__module__ not in sys.modules:
        # Else numba gives a recursive function two names, and cannot link it.
        fn.__module__ = None  # type: ignore[assignment]
    if len(_jitted) >= MOST_JITTED:
        _jitted.clear()
    if key not in _jitted:
        _jitted[key] = numba.jit(signatures, **options)(fn)
    return _jitted[key]
