"""Makes a numba fitness safe to run: numba checks no index, and assumes one thread."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target

from ssga_fast.foreign import entries, jitted
from ssga_fast.foreign.arguments import Packed, are_shareable, read_only
from ssga_fast.foreign.callables import carrying, repaired
from ssga_fast.foreign.checked import CheckedCopies, checking_bounds
from ssga_fast.foreign.fitness import Bits, Fitness
from ssga_fast.foreign.redirecting import Redirection

#: Before its first run, a function is tried on this many genomes, or for this long.
TRIALS = 128
TRIAL_SECONDS = 0.1
#: numba's fallback threading layer aborts the process if two threads enter it at once.
_one_at_a_time = threading.RLock()


class Build(NamedTuple):
    """What compiling a function showed."""

    #: A copy that checks every index.
    checked: Any
    is_parallel: bool
    #: Whether it is sure not to write to its extra arguments.
    only_reads: bool = False
    #: The numba type of its result. A plain function has none.
    returns: Any = None


def secure(fitness: Fitness) -> None:
    """Adds the checks to a fitness whose function or repair is jitted, and makes it native."""
    genome = np.zeros(fitness.bits, fitness.dtype)
    given = (genome[None] if fitness.vectorized else genome, *[0] * fitness.changing)
    score = _build(fitness.title, fitness.fn, given, fitness.args)
    repair = _build(fitness.repair_title, fitness.repair, (genome,), ())
    if score and score.returns and not (fitness.vectorized or entries.is_number(score.returns)):
        raise TypeError(
            f"{fitness.title} must take a 1-D {fitness.dtype} array and "
            f"return a real number, not {score.returns}"
        )
    fitness.audit = partial(_audit, fitness, score, repair)
    _try_out(fitness, score, repair)
    if any(build and build.is_parallel for build in (score, repair)):
        fitness.score = _in_turn(fitness.score)
        fitness.mend = fitness.mend and _in_turn(fitness.mend)
    elif score and _can_be_native(fitness, score, repair):
        _make_native(fitness, score)


def _build(culprit: str, fn: Any, given: tuple[Any, ...], args: tuple[Any, ...]) -> Build | None:
    """Compiles `fn(*given, *args)`, if `fn` is jitted or has jitted helpers."""
    if not jitted.is_native(fn):
        helpers = jitted.reached_by(fn)
        return _with_checked_helpers(fn, helpers) if helpers else None
    try:
        kinds = tuple(map(numba.typeof, (*given, *args)))
        signature = cpu_target.typing_context.resolve_function_type(numba.typeof(fn), kinds, {})
    except Exception as error:
        # numba's complaints have no common base.
        raise _refusal(culprit, fn, given, args) from error
    if signature is None:
        raise _refusal(culprit, fn, given, args)
    frozen = tuple(map(numba.typeof, (*given, *read_only(args))))
    return _checked(fn, jitted.revision(fn), kinds, frozen)._replace(returns=signature.return_type)


def _with_checked_helpers(fn: Any, helpers: list[Any]) -> Build:
    """For a plain function that calls jitted ones."""
    copies = CheckedCopies(declared=True)
    checked = partial(Redirection(copies, helpers).call, fn)
    return Build(_in_turn(checked), copies.is_parallel)


def _refusal(culprit: str, fn: Any, given: tuple[Any, ...], args: tuple[Any, ...]) -> TypeError:
    genome = given[0]
    wanted = f"a {genome.ndim}-D {genome.dtype} array"
    wanted += ", the epoch" * (len(given) > 1) + f" and {len(args)} args" * bool(args)
    message = f"{culprit} must take {wanted}, and numba cannot compile it so"
    for signature in jitted.declared(fn) or ():
        dtype = getattr(signature.args[0], "dtype", None) if signature.args else None
        if dtype not in (None, numba.typeof(genome).dtype):
            return TypeError(f"{message}; for its signature, write dtype=np.{dtype} in Function")
    return TypeError(message)


@lru_cache(maxsize=64)
def _checked(fn: Any, _revision: object, kinds: Any, frozen: Any) -> Build:
    """`frozen` is `kinds` with read-only extra arguments. If it compiles so, it only reads them."""

    def compiled(wanted: Any) -> Build:
        # A declared signature would refuse read-only arrays.
        copies = CheckedCopies(declared=wanted == kinds)
        with checking_bounds():
            copy = copies.copy(fn)
            copy.get_call_template(wanted, {})
        return Build(copy, copies.is_parallel, wanted == frozen)

    try:
        return compiled(frozen)
    except NumbaError:
        return compiled(kinds)


def _can_be_native(fitness: Fitness, score: Build, repair: Build | None) -> bool:
    """Threads must not share what the function may change, such as a scratch array in `args`."""
    if fitness.vectorized or not score.only_reads or not are_shareable(numba.typeof(fitness.args)):
        return False
    returns = repair and repair.returns
    return fitness.repair is None or (isinstance(returns, types.Array) and returns.ndim == 1)


def _make_native(fitness: Fitness, score: Build) -> None:
    fn, repair, dtype = fitness.fn, fitness.repair, fitness.dtype
    packed, kinds = Packed(fitness.args), numba.typeof(fitness.args)
    entry = entries.fitness_entry(
        fn, jitted.revision(fn), score.returns, dtype, fitness.changing, kinds
    )
    mend = repair and entries.repair_entry(repair, jitted.revision(repair), dtype)
    fitness.native = entry.address, packed.address, mend.address if mend else 0
    fitness.owners = entry, packed, mend


def _in_turn(fn: Callable[..., Any]) -> Callable[..., Any]:
    def call(*given: Any) -> Any:
        with _one_at_a_time:
            return fn(*given)

    return call


def _trial_genomes(n: int) -> Iterator[Bits]:
    """From all zeros to all ones, the extremes first."""
    generator = np.random.default_rng(0)
    for density in 1, 0, 0.5, *generator.random(TRIALS - 3):
        yield generator.random(n) < density


def _try_out(fitness: Fitness, score: Build | None, repair: Build | None) -> None:
    # Plain code may be slow, or count its calls, so it is only audited on what a run has met.
    if not (score and score.returns) or (fitness.repair and not (repair and repair.returns)):
        return
    deadline = None
    for genome in _trial_genomes(fitness.bits):
        if repair:
            culprit = fitness.repair_title
            mend = partial(repaired, repair.checked, genome, fitness.dtype)
            if (genome := _in_bounds(culprit, mend, genome)) is None:
                continue
        _audit(fitness, score, None, genome[None], [0])
        # The first call may have had to compile.
        deadline = deadline or time.monotonic() + TRIAL_SECONDS
        if time.monotonic() > deadline:
            return


def _audit(
    fitness: Fitness, score: Build | None, repair: Build | None, genomes: Bits, epochs: list[int]
) -> None:
    """Raises if the code reads past an array on one of these genomes."""
    if repair:
        for genome in genomes:
            mend = partial(repair.checked, genome.astype(fitness.dtype))
            _in_bounds(fitness.repair_title, mend, genome)
    if score:
        args = read_only(fitness.args) if score.only_reads else fitness.args
        checked, culprit = (
            fitness.adapted(score.checked, args),
            fitness.title,
        )
        copies = genomes[:, None].copy() if fitness.vectorized else genomes.copy()
        for at, bits in enumerate(copies):
            given = (bits, epochs[at]) if fitness.changing else (bits,)
            _in_bounds(culprit, partial(checked, *given), genomes[at])


def _in_bounds(culprit: str, call: Callable[[], Any], genome: Bits) -> Any:
    try:
        return call()
    except IndexError:
        error = ValueError(f"{culprit} reads past an array; is n={len(genome)} right?")
        raise carrying(error, genome.copy()) from None
    except Exception:
        # The run reports any other, if it meets it.
        return None
