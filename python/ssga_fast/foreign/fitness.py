"""A user's fitness function, in the form that the engine calls."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ssga_fast.foreign import jitted, scores
from ssga_fast.foreign.callables import blame, carrying, name_of, repaired, shown

Bits = NDArray[np.bool_]


@dataclass
class Fitness:
    """A function and how to call it. `bindings/src/function` reads the attributes.

    Attributes:
        score: Takes a bool genome or batch, and then the epoch if the fitness is `changing`.
        mend: Takes a bool genome, and returns the repaired one.
        native: The addresses of the native fitness, of its packed arguments, and of the native
            repair or 0. Without them, the engine calls `score` and `mend` with the GIL.
        audit: Takes genomes and the epoch of each, and raises if the code reads past an array.
        owners: What keeps those addresses valid.
    """

    fn: Callable[..., Any]
    name: str
    bits: int
    minimize: bool
    vectorized: bool
    changing: bool
    noisy: bool
    args: tuple[Any, ...]
    dtype: np.dtype[Any]
    repair: Callable[[Any], Any] | None
    score: Callable[..., Any] = field(init=False)
    mend: Callable[[Bits], Bits] | None = field(init=False)
    native: tuple[int, int, int] | None = None
    audit: Callable[[Bits, list[int]], None] | None = None
    owners: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        self.score = self.adapted(self.fn, self.args)
        self.mend = None
        if self.repair is not None:
            self.mend = partial(repaired, self.repair, dtype=self.dtype)

    def adapted(self, fn: Callable[..., Any], args: tuple[Any, ...]) -> Callable[..., Any]:
        """`fn`, as a function of what the engine gives."""
        dtype = self.dtype
        if dtype != np.bool_:
            return lambda bits, *epoch: fn(bits.astype(dtype), *epoch, *args)
        return (lambda *given: fn(*given, *args)) if args else fn

    @property
    def revision(self) -> tuple[Any, ...]:
        """It changes when numba compiles any of the code anew. Without jitted code it is empty."""
        return tuple(
            map(jitted.revision, jitted.reached_by(self.fn) + jitted.reached_by(self.repair))
        )

    @property
    def title(self) -> str:
        return f"fitness function {self.name!r}"

    @property
    def repair_title(self) -> str:
        return f"repair {name_of(self.repair)!r}"

    def check_bounds(self, genomes: Bits, epoch: int) -> None:
        if self.audit:
            self.audit(genomes, [epoch] * len(genomes))

    as_float = staticmethod(scores.as_float)

    def as_floats(self, returned: Any, count: int) -> NDArray[np.float64]:
        if (rows := scores.rows_of(returned, count)) is None:
            raise TypeError(
                f"{self.title} returned {scores.describe(returned)} for {count} genomes; "
                "it must return one number for each"
            )
        return scores.as_floats(rows)

    # The engine makes its errors with the methods below.

    def raised(self, error: BaseException, given: Bits) -> BaseException:
        """For an exception from `score`."""
        return error if isinstance(error, KeyboardInterrupt) else blame(error, self.title, given)

    def refusal(self, returned: Any, genome: Bits) -> Exception:
        """For a value that is no fitness."""
        kind, advice = scores.objection(returned, self.minimize)
        returned = scores.describe(returned)
        message = f"{self.title} returned {returned} for genome {shown(genome)}; {advice}"
        return carrying(kind(message), genome)

    def row_refusal(self, returned: Any, count: int, row: int, genome: Bits) -> Exception:
        return self.refusal(scores.rows_of(returned, count)[row], genome)

    def native_failure(self, genome: Bits, epoch: int) -> Exception:
        """Native code only says that it failed, so it is called again from Python."""
        try:
            self.check_bounds(genome[None], epoch)
        except ValueError as error:
            return error
        try:
            returned = self.score(genome.copy(), *[epoch] * self.changing)
        except Exception as error:
            message = f"{self.title} raised an exception for genome {shown(genome)}: {error!r}"
            failure = carrying(blame(RuntimeError(message), self.title), genome)
            failure.__cause__ = error
            return failure
        if returned is not None and math.isnan(scores.as_float(returned)):
            return self.refusal(returned, genome)
        message = f"{self.title} failed to return a number for genome {shown(genome)}"
        return carrying(RuntimeError(message), genome)

    def native_repair_failure(self, genome: Bits, _epoch: int) -> Exception:
        try:
            repaired(cast(Any, self.repair), genome, self.dtype)
        except Exception as error:
            return error
        return carrying(RuntimeError(f"repair failed for genome {shown(genome)}"), genome)

    def inconsistency(self, genome: Bits, before: float, now: float) -> Exception:
        """For a genome that got two scores."""
        message = (
            f"{self.title} is not deterministic: genome {shown(genome)} scored {before}, and then "
            f"{now}; seed what is random in it, or pass noisy=True to Function"
        )
        return carrying(ValueError(message), genome)
