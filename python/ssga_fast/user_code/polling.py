"""A numba pipeline whose code can be abandoned: nothing else can stop a native loop."""

import ctypes
from typing import Any

import numba
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import LiteralUnroll

from ssga_fast import _core
from ssga_fast.user_code.rules import Abandoned

#: A function asks the engine whether to go on once in this many turns of its loops.
TURNS = 256
_GO_ON, _STOPPED, _TOO_DEEP = range(3)
_ask = ctypes.CFUNCTYPE(ctypes.c_int32)(_core.rule_poll_address())


@numba.njit  # type: ignore[untyped-decorator]
def _poll() -> None:
    answer = _ask()
    if answer == _STOPPED:
        raise Abandoned
    if answer == _TOO_DEEP:
        raise RecursionError("it calls itself too deeply")


@numba.njit  # type: ignore[untyped-decorator]
def _count_turn(turns: int) -> int:
    if turns % TURNS == TURNS - 1:
        _poll()
    return turns + 1


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertPolls(FunctionPass):  # type: ignore[misc]
    """Puts `turns = _count_turn(turns)` at the head of each loop, and `_poll()` in a recursion."""

    _name = "ssga_fast_insert_polls"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        first = blocks[min(blocks)]
        turns = first.scope.redefine("turns_taken", first.loc)
        start = [ir.Assign(ir.Const(0, first.loc), turns, first.loc)]
        if getattr(state.func_id.func, "is_recursive", False):
            start += _call(first, _poll, [], first.scope.redefine("$polled", first.loc))
        for head in compute_cfg_from_blocks(blocks).loops():
            blocks[head].body[:0] = _call(blocks[head], _count_turn, [turns], turns)
        first.body[-1:-1] = start
        state.func_ir._definitions = build_definitions(blocks)
        return True


def _call(block: Any, fn: Any, arguments: list[Any], result: Any) -> list[Any]:
    """The statements of `result = fn(*arguments)`."""
    place = block.loc
    callee = block.scope.redefine("$callee", place)
    return [
        ir.Assign(ir.Global(fn.__name__, fn, place), callee, place),
        ir.Assign(ir.Expr.call(callee, arguments, (), place), result, place),
    ]


class Abandonable(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_InsertPolls, LiteralUnroll)
        pipeline.finalize()
        return [pipeline]
