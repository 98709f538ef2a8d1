"""A user's fitness function, in the form that the engine calls."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.user_code import scores
from ssga_fast.user_code.callables import blame, carrying, name_of, repaired, shown

Bits = NDArray[np.bool_]


@dataclass
class Fitness:
    """A function and how to call it. `bindings/src/function` reads the attributes.

    Attributes:
        decode: For a function of named parameters, gives those of a genome.
        native: The addresses of the native fitness and of its packed arguments. Without them, the
            engine calls `score` and `repair_genome` with the GIL.
        native_repair: Likewise.
        obstacle: Why a jitted function of one genome is not native.
        checks_indices: Whether `fn` is jitted, so that an `IndexError` is from its checks.
        copies: The checked copies of the function and of the repair, if either is jitted.
        owners: What keeps the addresses valid.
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
    repair: Callable[..., Any] | None
    repair_args: tuple[Any, ...]
    decode: Callable[[Bits], dict[str, Any]] | None
    native: tuple[int, int] | None = None
    native_repair: tuple[int, int] | None = None
    obstacle: str | None = None
    checks_indices: bool = False
    copies: tuple[Any, ...] = ()
    owners: tuple[Any, ...] = ()

    @property
    def is_outdated(self) -> bool:
        """Whether a global has changed that its jitted code was compiled with."""
        return any(copies.is_outdated for copies in self.copies)

    @property
    def score(self) -> Callable[..., Any]:
        """Takes a bool genome or batch, and then the epoch if the fitness is `changing`."""
        fn, args, dtype, decode = self.fn, self.args, self.dtype, self.decode
        if decode:
            return lambda bits, *epoch: fn(*epoch, *args, **decode(bits))
        if dtype != np.bool_:
            return lambda bits, *epoch: fn(bits.astype(dtype), *epoch, *args)
        return (lambda *given: fn(*given, *args)) if args else fn

    @property
    def repair_genome(self) -> Callable[[Bits], Bits] | None:
        """Takes a bool genome, and returns the repaired one."""
        if self.repair is None:
            return None
        return partial(repaired, self.repair, dtype=self.dtype, args=self.repair_args)

    @property
    def title(self) -> str:
        return f"fitness function {self.name!r}"

    @property
    def repair_title(self) -> str:
        return f"repair {name_of(self.repair)!r}"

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
        if isinstance(error, IndexError) and self.checks_indices:
            return self._past_an_array(self.title, np.atleast_2d(given)[0])
        return error if isinstance(error, KeyboardInterrupt) else blame(error, self.title, given)

    def _past_an_array(self, culprit: str, genome: Bits) -> Exception:
        message = f"{culprit} reads past an array; is n={self.bits} right?"
        return carrying(ValueError(message), genome)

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
        given = (genome.copy(), epoch) if self.changing else (genome.copy(),)
        try:
            returned = self.score(*given)
        except IndexError:
            return self._past_an_array(self.title, genome)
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
        assert self.repair_genome is not None
        try:
            self.repair_genome(genome)
        except IndexError:
            return self._past_an_array(self.repair_title, genome)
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
