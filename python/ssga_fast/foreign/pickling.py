"""Pickles a user's code for workers that have none of the user's files."""

import importlib
import io
import pickle
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any

from ssga_fast.foreign import bytecode, jitted
from ssga_fast.foreign.fingerprints import Walk
from ssga_fast.foreign.libraries import is_library

#: Tells this process, and its forks, from those that lack its modules.
_PROCESS = uuid.uuid4().hex
#: cloudpickle has one list of modules to send by value, for all threads.
_registry = threading.Lock()
#: The jitted functions that this worker was last sent, so that it compiles each once.
_received: dict[str, Any] = {}
_RECEIVED_LIMIT = 256


def dumps(value: object) -> bytes:
    """Pickles `value` with the code of the user's own modules. `pickle.loads` reads it."""
    # Pickling a function shows which modules it imports as it runs, and those may import more.
    imported: dict[str, ModuleType] = {}
    while True:
        sent = dict(imported)
        try:
            with _own_modules_by_value():
                pickled = _dumps(_WithModules(value, sent) if sent else value, imported)
        except (pickle.PicklingError, TypeError):
            # A module that holds a lock or a connection can still be imported by the workers.
            return _dumps(value, {})
        if sent == imported:
            return pickled


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    import cloudpickle

    with _registry:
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


def _dumps(value: object, imported: dict[str, ModuleType]) -> bytes:
    """Adds to `imported` the user's modules that are imported inside functions."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, each: Any) -> Any:
            # numba's own way finds modules by name, and knows nothing of `recompile()`.
            if jitted.is_jitted(each) and not is_library(each.py_func.__module__):
                digest = Walk([each], as_compiled=False).digest + str(each._uuid)
                return _jit, (digest, each.py_func, jitted.declared(each), jitted.options(each))
            if isinstance(each, FunctionType) and not is_library(each.__module__):
                for name in bytecode.imports(each):
                    if not is_library(name):
                        with suppress(ImportError):
                            imported[name] = importlib.import_module(name)
            return super().reducer_override(each)

    file = io.BytesIO()
    Pickler(file).dump(value)
    return file.getvalue()


class _WithModules:
    """A value whose functions import these modules as they run."""

    def __init__(self, value: object, modules: dict[str, ModuleType]) -> None:
        self._arguments = value, modules, _PROCESS

    def __reduce__(self) -> tuple[Any, ...]:
        return _install, self._arguments


def _install(value: object, modules: dict[str, ModuleType], sender: str) -> object:
    if sender != _PROCESS:
        sys.modules.update(modules)
    return value


def _jit(digest: str, fn: FunctionType, signatures: Any, options: dict[str, Any]) -> Any:
    import numba

    if fn.__module__ not in sys.modules:
        # Else numba gives a recursive function two names, and cannot link it.
        fn.__module__ = None  # type: ignore[assignment]
    if len(_received) >= _RECEIVED_LIMIT:
        _received.clear()
    if digest not in _received:
        _received[digest] = numba.jit(signatures, **options)(fn)
    return _received[digest]
