"""The user's own fitness function."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import MethodType
from typing import Any

import numpy as np

from ssga_fast import _core, check, limits
from ssga_fast.problems.base import Problem


@dataclass(frozen=True, repr=False, eq=False)
class Function(Problem):
    """A fitness of your own, for genomes of `n` bits. It must depend on the genome alone.

    `fn` gets a bool array and returns a number. With `vectorized=True` it gets a 2-D batch and
    returns a number for each row. A `numba.njit` function runs natively on all cores; any other
    runs on the calling thread. `name` labels the problem, and is the function's own by default.
    """

    kind = "function"
    fn: Callable[[Any], Any]
    n: int
    minimize: bool = False
    vectorized: bool = False
    name: str | None = None

    def __post_init__(self) -> None:
        if not callable(self.fn):
            raise TypeError(f"fn must be callable, not {check.quote(self.fn)}")
        name = _name_of(self.fn) if self.name is None else self.name
        if not isinstance(name, str) or not name:
            raise TypeError(f"name must be some text, not {check.quote(name)}")
        self._set(
            n=check.integer("n", self.n, 1, limits.BITS),
            minimize=check.flag("minimize", self.minimize),
            vectorized=check.flag("vectorized", self.vectorized),
            name=name,
        )
        if ioh := getattr(self.fn, "meta_data", None):
            own = ioh.n_variables, ioh.optimization_type.name == "MIN"
            if own != (self.n, self.minimize):
                raise ValueError(f"the ioh problem {name} needs n={own[0]}, minimize={own[1]}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Function) or self._columns != other._columns:
            return False
        # A callable's own `==` may be loose, or compare arrays. A bound method is new each time.
        return self.fn is other.fn or (isinstance(self.fn, MethodType) and self.fn == other.fn)

    def __hash__(self) -> int:
        return hash((self.name, self.n))

    @cached_property
    def label(self) -> str:
        return str(self.name)

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return {name: value for name, value in self.parameters.items() if name != "fn"}

    @cached_property
    def _description(self) -> dict[str, Any]:
        # How it is called changes no result, so a stored study may switch.
        return {"kind": self.kind, "name": self.name, "n": self.n, "minimize": self.minimize}

    @property
    def native(self) -> bool:
        """Whether it runs without the GIL."""
        numba = sys.modules.get("numba")
        return numba is not None and numba.extending.is_jitted(self.fn) and not self.vectorized

    def _compile(self) -> _core.Problem:
        fn = _native(self.fn, self.n) if self.native else self.fn
        address = fn.address if self.native else None  # type: ignore[union-attr]
        return _core.Problem.function(
            fn, self.label, self.n, self.minimize, self.vectorized, address
        )

    @property
    def _nanoseconds(self) -> None:
        return None


def _name_of(fn: Any) -> str:
    if ioh := getattr(fn, "meta_data", None):
        return str(ioh.name)
    fn = getattr(fn, "func", fn)  # A functools.partial.
    return str(getattr(fn, "__name__", type(fn).__name__))


@lru_cache(maxsize=64)
def _native(fn: Any, length: int) -> Any:
    """A C entry point for a jitted function."""
    import numba

    # An exception in a cfunc is only printed, so this returns a status instead.
    def entry(bits: Any, n: int, fitness: Any) -> int:
        try:
            fitness[0] = fn(numba.carray(bits, n, np.bool_))
        except Exception:
            return 1
        return 0

    wanted = f"{_name_of(fn)!r} must take a 1-D bool array and return a real number"
    try:
        # numba would quietly cast an array or a complex number, so the type is checked first.
        (signature,) = numba.njit("(boolean[::1],)")(lambda bits: fn(bits)).nopython_signatures
    except numba.core.errors.NumbaError as error:
        raise TypeError(f"fitness function {wanted}, and numba cannot compile it so") from error
    returned, types = signature.return_type, numba.types
    inner = returned.type if isinstance(returned, types.Optional) else returned
    if not isinstance(inner, types.Integer | types.Float | types.Boolean):
        raise TypeError(f"fitness function {wanted}, not {returned}")
    # numba checks no index, so too long a genome would be scored from whatever lies past an array.
    try:
        numba.njit(boundscheck=True)(fn.py_func)(np.ones(length, bool))
    except IndexError:
        raise ValueError(
            f"fitness function {_name_of(fn)!r} reads past an array; is n={length} right?"
        ) from None
    except Exception:
        pass  # The run reports any other, if it meets it.
    return numba.cfunc("int32(voidptr, intp, CPointer(float64))")(entry)
