"""Turns what a fitness function returns into floats, or says why it cannot."""

import math
from collections.abc import Mapping, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check

#: A float holds every integer up to this one.
_EXACT = 2**53


def _unwrapped(value: Any) -> Any:
    """The number in DEAP's `(x,)`, or in an array of one."""
    if isinstance(value, tuple | list) and len(value) == 1:
        value = value[0]
    return value.item() if type(value) is np.ndarray and value.size == 1 else value


def _real(value: Any) -> float | None:
    if isinstance(value, str | bytes | complex | np.complexfloating | np.ndarray):
        return None
    try:
        return float(value)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError, RuntimeError):
        return None


def _is_rounded(value: Any, real: float) -> bool:
    return isinstance(value, Integral) and int(value) != real


def as_float(returned: Any) -> float:
    """The fitness, or NaN for a value that `objection` explains."""
    value = _unwrapped(returned)
    real = _real(value)
    return math.nan if real is None or _is_rounded(value, real) else real


def objection(returned: Any, minimize: bool) -> tuple[type[Exception], str]:
    """The error that fits a value which is no fitness, and the advice to give."""
    value = _unwrapped(returned)
    if (real := _real(value)) is None:
        return TypeError, "it must return a real number"
    if _is_rounded(value, real):
        return (
            ValueError,
            "a float cannot hold that integer; return float(...) if it may be rounded",
        )
    return ValueError, f"return {'inf' if minimize else '-inf'} for an infeasible one"


def rows_of(returned: Any, count: int) -> Any:
    """What a vectorized function returned, with an item for each row; else `None`."""
    if hasattr(returned, "__array__") and not isinstance(returned, np.ndarray):
        returned = np.asarray(returned)
    if isinstance(returned, np.matrix):
        returned = returned.A
    if isinstance(returned, np.ndarray):
        return returned.reshape(count) if returned.shape in ((count,), (count, 1)) else None
    is_sequence = hasattr(returned, "__len__") and not isinstance(returned, Mapping | Set | str)
    return list(returned) if is_sequence and len(returned) == count else None


def as_floats(rows: Any) -> NDArray[np.float64]:
    """`as_float` of each row."""
    # A subclass, such as a masked array, may mean something else than its numbers.
    if type(rows) is np.ndarray and rows.dtype.kind in "biuf":
        floats = rows.astype(np.float64)
        if rows.dtype.kind not in "iu" or rows.itemsize < 8 or np.abs(floats).max() < _EXACT:
            return floats
    return np.array([*map(as_float, rows)])


def describe(returned: Any) -> str:
    if isinstance(returned, np.ndarray) and returned.size > 4:
        return f"an array of shape {list(returned.shape)}"
    if isinstance(returned, int) and returned.bit_length() > 256:
        return f"an integer of {returned.bit_length():,} bits"
    return check.quote(returned)
