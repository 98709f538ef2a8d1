"""A user's fitness function, in the form that the engine calls."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.foreign import jitted
from ssga_fast.foreign.plain import repaired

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
        """It changes when numba compiles the function or the repair anew."""
        inner = map(jitted.inside_partial, (self.fn, self.repair))
        return tuple(jitted.revision(each) for each in inner if jitted.is_native(each))
