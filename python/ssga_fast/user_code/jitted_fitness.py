"""Gives a fitness the checked build of its jitted function and repair, natively where it can."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
import numpy as np
from numba import types

from ssga_fast.user_code import entries, jitted
from ssga_fast.user_code.arguments import Packed, are_shareable, read_only
from ssga_fast.user_code.checked import Copies, copies_for, return_type
from ssga_fast.user_code.fitness import Fitness

#: numba's fallback threading layer aborts the process if two threads enter it at once.
_one_at_a_time = threading.RLock()


class Build:
    """The checked copy of a fitness function or of a repair, which may also be plain Python.

    Attributes:
        fn: What to call.
        args: Its further arguments, as read-only arrays if it compiles so.
        returns: The numba type of its result, or `None` if only Python can call it.
        obstacle: Why threads cannot run it side by side, or `None` if they can.
    """

    def __init__(self, title: str, fn: Any, given: tuple[Any, ...] | None, args: Any) -> None:
        """`given` are examples of its first arguments, unless it is called with keywords."""
        self.fn, self.args, self.returns = fn, args, None
        self.obstacle: str | None = f"{title} is no numba function"
        self.copies = Copies()
        if not jitted.is_nopython(inner := fn.func if type(fn) is partial else fn):
            return
        self.copies = copies = copies_for(inner)
        self.fn, self.args = copies.copy(fn), copies.copy(args)
        jitted.refuse_stale(copies.originals)
        if given is None:
            self.obstacle = "it takes a Space, whose values are made in Python"
        elif inner is not fn:
            self.obstacle = "it is a functools.partial; pass those values in args="
        else:
            self.obstacle = self._compile(title, fn, given)
        if copies.is_parallel:
            self.fn, self.obstacle = _in_turn(self.fn), "it starts threads of its own"
        elif copies.uncheckable:
            self.obstacle = (
                f"the indices in {copies.uncheckable} cannot be checked; if you are sure of "
                "them, write njit(boundscheck=False)"
            )

    def _compile(self, title: str, original: Any, given: tuple[Any, ...]) -> str | None:
        """Returns the obstacle. If it compiles for read-only arrays, it cannot write to them."""
        frozen = read_only(self.args)
        # numba's complaints have no common base.
        with suppress(Exception):
            self.returns = return_type(self.fn, _types(*given, *frozen))
            self.args = frozen
        only_reads = self.returns is not None
        if not only_reads:
            try:
                self.returns = return_type(self.fn, _types(*given, *self.args))
            except Exception as error:
                raise _refusal(title, original, given, self.args, error) from error
            # A declared signature refuses read-only arrays, whatever the code does with them.
            if any(map(jitted.declared, self.copies.originals)):
                with suppress(Exception):
                    undeclared = copies_for(original, declared=False).copy(original)
                    only_reads = bool(return_type(undeclared, _types(*given, *frozen)))
        if only_reads and are_shareable(numba.typeof(self.args)):
            return None
        return "its args hold an object, a list, or an array that it writes to"


def use_checked_builds(fitness: Fitness) -> None:
    """Replaces the function and the repair of `fitness`, and sets its entry points if it can."""
    genome = np.zeros(fitness.bits, fitness.dtype)
    given = (genome[None] if fitness.vectorized else genome, *[0] * fitness.changing)
    score = Build(fitness.title, fitness.fn, None if fitness.decode else given, fitness.args)
    if score.returns and not (fitness.vectorized or entries.is_number(score.returns)):
        raise TypeError(
            f"{fitness.title} must take a 1-D {fitness.dtype} array and "
            f"return a real number, not {score.returns}"
        )
    repair = Build(fitness.repair_title, fitness.repair, (genome,), fitness.repair_args)
    was_jitted = score.fn is not fitness.fn
    fitness.fn, fitness.args, fitness.copies = score.fn, score.args, (score.copies, repair.copies)
    fitness.repair, fitness.repair_args = repair.fn, repair.args
    fitness.checks_indices = was_jitted
    if fitness.vectorized or not was_jitted:
        return
    fitness.obstacle = score.obstacle or (repair.obstacle if repair.fn else None)
    returns_genome = isinstance(repair.returns, types.Array) and repair.returns.ndim == 1
    if fitness.obstacle is None and (repair.fn is None or returns_genome):
        packed, repair_packed = Packed(score.args), Packed(repair.args)
        entry = entries.fitness_entry(
            score.fn, score.returns, fitness.dtype, fitness.changing, numba.typeof(score.args)
        )
        repair_entry = repair.fn and entries.repair_entry(
            repair.fn, fitness.dtype, numba.typeof(repair.args)
        )
        fitness.native = entry.address, packed.address
        if repair_entry:
            fitness.native_repair = repair_entry.address, repair_packed.address
        fitness.owners = entry, packed, repair_entry, repair_packed


def _types(*values: Any) -> tuple[Any, ...]:
    return tuple(map(numba.typeof, values))


def _refusal(title: str, fn: Any, given: tuple[Any, ...], args: Any, error: Exception) -> TypeError:
    genome = given[0]
    wanted = f"a {genome.ndim}-D {genome.dtype} array"
    if len(given) > 1:
        wanted += ", the epoch"
    if args:
        wanted += f" and {len(args)} args"
    message = f"{title} must take {wanted}, and numba cannot compile it so"
    for signature in jitted.declared(fn) or ():
        dtype = getattr(signature.args[0], "dtype", None) if signature.args else None
        if dtype not in (None, numba.typeof(genome).dtype):
            return TypeError(f"{message}; for its signature, write dtype=np.{dtype} in Function")
    if re.search(r"matmul|\bv?dot\b|'@'", str(error)):
        message += (
            "; in numba, @ and np.dot need floats of one type on both sides, so write "
            "dtype=float in Function, and make the other array one of floats"
        )
    return TypeError(message)


def _in_turn(fn: Callable[..., Any]) -> Callable[..., Any]:
    def call(*given: Any, **keywords: Any) -> Any:
        with _one_at_a_time:
            return fn(*given, **keywords)

    return call
