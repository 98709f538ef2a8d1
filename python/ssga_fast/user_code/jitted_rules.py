"""Builds a numba operator or measure so that it checks every index, and can be stopped."""

import inspect
import re
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from ssga_fast.user_code import rules
from ssga_fast.user_code.arguments import Packed, are_shareable, unpacker
from ssga_fast.user_code.checked import copies_for, return_type
from ssga_fast.user_code.entries import DONE, FAILED, is_number
from ssga_fast.user_code.polling import Abandonable
from ssga_fast.user_code.rules import Population, ReplacementStep, SelectionStep, VariationStep

#: The engine's `View` and `Answer`, in `bindings/src/rule`.
_SIZES = "size", "bits", "draws", "state_size", "member_state_size"
_ADDRESSES = "genomes", "fitness", "births", "younger", "random", "child"
_ADDRESSES += "state", "member_state", "child_state"  # type: ignore[assignment]
_COUNTS = "oldest", "parent", "other_parent", "evaluations"
_VIEW = np.dtype(
    [(name, np.int64) for name in (*_SIZES, *_ADDRESSES, *_COUNTS)]
    + [("progress", np.float64), ("child_fitness", np.float64)],
    align=True,
)
_ANSWER = np.dtype([("slot", np.int64), ("measure", np.float64)], align=True)


def _field_types(step_type: Any) -> dict[str, Any]:
    def array(dtype: Any, dimensions: int = 1, writeable: bool = False) -> Any:
        return types.Array(dtype, dimensions, "C", readonly=not writeable)

    return {
        "genomes": array(types.boolean, 2),
        "fitness": array(types.float64),
        "births": array(types.int64),
        "younger": array(types.int64),
        "random": array(types.float64),
        "child": array(types.boolean, writeable=step_type is VariationStep),
        "state": array(types.float64, writeable=True),
        "member_state": array(types.float64, 2, writeable=True),
        "child_state": array(types.float64, writeable=True),
        "oldest": types.int64,
        "parents": types.UniTuple(types.int64, 2),
        "evaluations": types.int64,
        "progress": types.float64,
        "child_fitness": types.float64,
    }


def use_checked_build(rule: rules.Rule, fn: Any, parameters: dict[str, Any]) -> None:
    """Makes `rule` call the checked build of `fn`, natively if it can."""
    copies = copies_for(fn, pipeline_class=Abandonable)
    checked = copies.copy(fn)
    bound = inspect.signature(checked.py_func).bind(None, **parameters)
    bound.apply_defaults()
    values = (*bound.args[1:], *bound.kwargs.values())
    rule.call = lambda step: checked(step, *values)
    fields = _field_types(rule.step_type)
    step = types.NamedTuple([fields[name] for name in rule.step_type._fields], rule.step_type)
    try:
        kinds = numba.typeof(values)
        returns = return_type(checked, (step, *kinds))
    except Exception as error:
        # numba's complaints have no common base.
        failure = TypeError(f"numba cannot compile {rule.title}: {error}")
        if re.search(r"Step\(.*\)\.\w+ = ", str(error)):
            failure.add_note(rules.IN_PLACE)
        raise failure from None
    if copies.uses_random() and rule.family != "measure":
        raise rules.UnrepeatableError.of(rule.title, "uses numba's own random generator")
    answer = getattr(returns, "type", returns)  # It may also return None on some path.
    if rule.step_type is VariationStep:
        # Only Python can see whether an array that it returns is the child itself.
        is_fit, is_native = True, returns == types.none
    elif rule.step_type is Population:
        is_fit, is_native = is_number(returns), not isinstance(answer, types.BaseTuple)
    else:
        is_fit = is_native = isinstance(answer, types.Integer)
    if not is_fit:
        raise TypeError(f"{rule.title} must {rule.duty}, not {returns}")
    if is_native and are_shareable(kinds) and not (copies.uncheckable or copies.is_parallel):
        entry, packed = _entry(checked, rule.step_type, kinds, answer), Packed(values)
        rule.native, rule.owners = (entry.address, packed.address), (entry, packed)


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), generate


@lru_cache(maxsize=64)
def _entry(checked: Any, step_type: Any, parameters: Any, answer_type: Any) -> Any:
    """The engine's `NativeRule`. `parameters` and `answer_type` are numba's types."""
    unpack, carray = unpacker(parameters), numba.carray
    measures, selects = step_type is Population, step_type is SelectionStep
    varies, is_unsigned = step_type is VariationStep, answer_type == types.uint64

    # numba drops each branch that these constants rule out.
    def entry(view_at: Any, packed: int, answer_at: Any) -> int:
        view, answer = carray(view_at, 1, _VIEW)[0], carray(answer_at, 1, _ANSWER)[0]
        size, row = view["size"], view["member_state_size"]
        genomes = carray(_pointer(view["genomes"]), (size, view["bits"]), types.boolean)
        fitness = carray(_pointer(view["fitness"]), size, types.float64)
        births = carray(_pointer(view["births"]), size, types.int64)
        younger = carray(_pointer(view["younger"]), size, types.int64)
        random = carray(_pointer(view["random"]), view["draws"], types.float64)
        child = carray(_pointer(view["child"]), view["bits"], types.boolean)
        state = carray(_pointer(view["state"]), view["state_size"], types.float64)
        member_state = carray(_pointer(view["member_state"]), (size, row), types.float64)
        child_state = carray(_pointer(view["child_state"]), row, types.float64)
        first = genomes, fitness, births, younger, random, view["oldest"]
        last = view["evaluations"], view["progress"], state, member_state
        parents = view["parent"], view["other_parent"]
        step: Any
        if measures:
            step = Population(genomes, fitness, births)
        elif selects:
            step = SelectionStep(*first, *last)
        elif varies:
            step = VariationStep(*first, child, parents, child_state, *last)
        else:
            step = ReplacementStep(
                *first, child, view["child_fitness"], parents, child_state, *last
            )
        given = step, *unpack(packed)
        try:
            returned = checked(*given)
        except Exception:
            return FAILED
        if measures:
            answer["measure"] = returned
        elif not varies:
            answer["slot"] = returned
            # The largest unsigned integer is not -1.
            if is_unsigned and answer["slot"] < 0:
                return FAILED
        return DONE

    arrays = {name: kind for name, kind in _field_types(step_type).items() if name in _ADDRESSES}
    signature = "int32(voidptr, uintp, voidptr)"
    return numba.cfunc(signature, locals=arrays | {"returned": answer_type})(entry)
