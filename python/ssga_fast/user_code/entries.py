"""The C functions through which the engine calls a jitted fitness or repair, without the GIL."""

from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba import types

from ssga_fast.user_code.arguments import unpacker

#: What an entry point returns. An exception in one would only be printed.
DONE, FAILED = 0, 1


def is_number(kind: Any) -> bool:
    return isinstance(_number_in(kind), types.Integer | types.Float | types.Boolean)


def _number_in(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple) and len(kind) == 1:
        kind = kind[0]
    return kind.type if isinstance(kind, types.Optional) else kind


def _reader(dtype: np.dtype[Any]) -> Any:
    """A native function from the engine's byte for each bit to an array of this type."""
    kind, is_byte = dtype.type, dtype.itemsize == 1

    def read(bits: Any, n: int) -> Any:
        if is_byte:
            return numba.carray(bits, n, kind)
        return numba.carray(bits, n, np.uint8).astype(kind)

    return numba.njit(inline="always")(read)


@lru_cache(maxsize=64)
def fitness_entry(fn: Any, returns: Any, dtype: np.dtype[Any], changing: bool, args: Any) -> Any:
    """The engine's `NativeFitness`. `args` is the numba type of the extra arguments."""
    read, unpack, number = _reader(dtype), unpacker(args), _number_in(returns)
    in_tuple = isinstance(returns, types.BaseTuple)
    may_round = number in (types.int64, types.uint64)
    ceiling = 2.0**63 if number == types.int64 else 2.0**64

    # numba drops each branch that these constants rule out.
    def entry(bits: Any, n: int, epoch: int, packed: int, fitness: Any) -> int:
        genome, extra = read(bits, n), unpack(packed)
        given = (genome, epoch, *extra) if changing else (genome, *extra)
        try:
            returned = fn(*given)
            value = returned[0] if in_tuple else returned
        except Exception:
            return FAILED
        fitness[0] = value
        if may_round and (fitness[0] >= ceiling or number(fitness[0]) != value):
            return FAILED
        return DONE

    signature = "int32(voidptr, intp, int64, uintp, CPointer(float64))"
    return numba.cfunc(signature, locals={"value": number})(entry)


@lru_cache(maxsize=64)
def repair_entry(repair: Any, dtype: np.dtype[Any], args: Any) -> Any:
    """The engine's `NativeRepair`."""
    read, unpack = _reader(dtype), unpacker(args)

    def entry(bits: Any, n: int, packed: int) -> int:
        given = (read(bits, n), *unpack(packed))
        try:
            # It may be a view of the bytes that it is about to overwrite.
            genome = repair(*given).copy()
        except Exception:
            return FAILED
        if len(genome) != n:
            return FAILED
        kept = numba.carray(bits, n, np.uint8)
        for at in range(n):
            if genome[at] != 0 and genome[at] != 1:
                return FAILED
            kept[at] = genome[at] != 0
        return DONE

    return numba.cfunc("int32(voidptr, intp, uintp)")(entry)
