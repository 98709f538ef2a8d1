"""Builds a numba rule so that it checks every index, and can be stopped."""

import inspect
from functools import lru_cache
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from ssga_fast.user_code.arguments import Packed, are_shareable, unpacker
from ssga_fast.user_code.checked import copies_for, return_type
from ssga_fast.user_code.entries import DONE, FAILED
from ssga_fast.user_code.polling import Abandonable
from ssga_fast.user_code.rules import ReplacementStep, Rule, SelectionStep


def _read_only(dtype: Any, dimensions: int = 1) -> Any:
    return types.Array(dtype, dimensions, "C", readonly=True)


_FIELDS = {
    "genomes": _read_only(types.boolean, 2),
    "fitness": _read_only(types.float64),
    "births": _read_only(types.int64),
    "younger": _read_only(types.int64),
    "random": _read_only(types.float64),
    "oldest": types.int64,
    "child": _read_only(types.boolean),
    "child_fitness": types.float64,
    "parents": types.UniTuple(types.int64, 2),
}


def use_checked_build(rule: Rule, fn: Any, parameters: dict[str, Any]) -> None:
    """Makes `rule` call the checked build of `fn`, natively if it can."""
    copies = copies_for(fn, pipeline_class=Abandonable)
    checked = copies.copy(fn)
    bound = inspect.signature(checked.py_func).bind(None, **parameters)
    bound.apply_defaults()
    values = (*bound.args[1:], *bound.kwargs.values())
    rule.choose = lambda step: checked(step, *values)
    step = types.NamedTuple([_FIELDS[name] for name in rule.step_type._fields], rule.step_type)
    try:
        kinds = numba.typeof(values)
        returns = return_type(checked, (step, *kinds))
    except Exception as error:
        # numba's complaints have no common base.
        raise TypeError(f"numba cannot compile {rule.title}: {error}") from None
    if not isinstance(slot := getattr(returns, "type", returns), types.Integer):
        raise TypeError(f"{rule.title} must return a slot as an integer, not {returns}")
    if are_shareable(kinds) and not copies.uncheckable:
        entry, packed = _entry(checked, rule.replaces, kinds, slot), Packed(values)
        rule.native, rule.owners = (entry.address, packed.address), (entry, packed)


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), generate


@lru_cache(maxsize=64)
def _entry(checked: Any, replaces: bool, parameters: Any, slot_type: Any) -> Any:
    """The engine's `NativeRule`. `view` holds the words of its `View`, in order."""
    unpack, carray = unpacker(parameters), numba.carray
    is_unsigned = not slot_type.signed

    def entry(view: Any, child_score: float, packed: int, chosen: Any) -> int:
        size, bits, draws = view[0], view[1], view[2]
        genomes = carray(_pointer(view[3]), (size, bits), types.boolean)
        fitness = carray(_pointer(view[4]), size, types.float64)
        births = carray(_pointer(view[5]), size, types.int64)
        younger = carray(_pointer(view[6]), size, types.int64)
        random = carray(_pointer(view[7]), draws, types.float64)
        child = carray(_pointer(view[8]), bits, types.boolean)
        oldest, parents = view[9], (view[10], view[11])
        shared = genomes, fitness, births, younger, random, oldest
        if replaces:
            step = ReplacementStep(*shared, child, child_score, parents)
        else:
            step = SelectionStep(*shared)  # type: ignore[assignment]
        given = step, *unpack(packed)
        try:
            slot = checked(*given)
        except Exception:
            return FAILED
        chosen[0] = slot
        # The largest unsigned integer is not -1.
        return FAILED if is_unsigned and chosen[0] < 0 else DONE

    arrays = {name: kind for name, kind in _FIELDS.items() if isinstance(kind, types.Array)}
    signature = "int32(CPointer(int64), float64, uintp, CPointer(int64))"
    return numba.cfunc(signature, locals=arrays | {"slot": slot_type})(entry)
