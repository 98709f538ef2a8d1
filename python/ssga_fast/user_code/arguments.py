"""Hands a user's extra arguments to native code, so that other values need no new build."""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_PLAIN = (
    types.Number
    | types.Boolean
    | types.NoneType
    | types.Array
    | types.UnicodeType
    | types.Dispatcher
)


def are_shareable(kind: Any) -> bool:
    """Whether threads can share values of this numba type. A list or an object may be changed."""
    if isinstance(kind, types.BaseTuple):
        return all(map(are_shareable, kind))
    return isinstance(kind, _PLAIN)


def read_only(value: Any) -> Any:
    """`value`, with a view that cannot be written to for each array in it."""
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    elif isinstance(value, tuple):
        parts = [*map(read_only, value)]
        return getattr(type(value), "_make", tuple)(parts)
    return value


class Packed:
    """A tuple of shareable values, laid out at `address` as native code holds it."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self._values, context = values, cpu_target.target_context
        size = context.get_abi_sizeof(context.get_value_type(numba.typeof(values)))
        self._memory = np.zeros(size // 8 + 1, np.uint64)
        self.address: int = self._memory.ctypes.data
        if values:
            _pack(values, self.address)


def _borrowed(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Python owns the memory, so no thread has to count references to it."""
    if isinstance(kind, types.BaseTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        parts = [_borrowed(context, builder, *member) for member in members]
        return context.make_tuple(builder, kind, parts)
    if isinstance(kind, types.Array | types.UnicodeType):
        fields = context.make_helper(builder, kind, value)
        fields.meminfo = fields.meminfo.type(None)
        return fields._getvalue()
    return value


@intrinsic  # type: ignore[untyped-decorator]
def _store(_: Any, values: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        value = _borrowed(context, builder, values, given[0])
        builder.store(value, builder.inttoptr(given[1], value.type.as_pointer()))
        return context.get_dummy_value()

    return types.none(values, address), generate


@numba.njit  # type: ignore[untyped-decorator]
def _pack(values: Any, address: int) -> None:
    _store(values, address)


def unpacker(kind: Any) -> Any:
    """A native function from the address of a `Packed` tuple of this type to the tuple."""

    @intrinsic  # type: ignore[untyped-decorator]
    def unpack(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
            pointer = builder.inttoptr(given[0], context.get_value_type(kind).as_pointer())
            return _borrowed(context, builder, kind, builder.load(pointer))

        return kind(address), generate

    return unpack
