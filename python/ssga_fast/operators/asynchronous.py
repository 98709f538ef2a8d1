"""Evaluations that overlap in time, on a simulated clock."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

from ssga_fast import check, limits
from ssga_fast.operators.base import Operator
from ssga_fast.values import text

#: With these, the clock and the sums of its squares stay finite.
LARGEST_SPREAD = 10
LARGEST_SLOWDOWN = 1e12


@dataclass(frozen=True, repr=False)
class Asynchronous(Operator):
    """Simulates workers that each evaluate one child at a time, and never wait for each other.

    An evaluation takes exp(`spread` x z) x `slowdown`^u, where z is standard normal and u is the
    child's share of ones. The child that ends first is inserted, and its worker gets a child that
    is bred from the population as it then is. `runs` gains the column `time`.

    Args:
        workers: The children that are evaluated at once. With 1, a run is the plain algorithm's.
        spread: The standard deviation of the logarithm of an evaluation's time.
        slowdown: How many times as long all ones take as all zeros.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.SteadyState(asynchronous=sg.Asynchronous(32, spread=0.5)))
        steady-state:asynchronous=(asynchronous:workers=32,spread=0.5)
    """

    kind = "asynchronous"
    family = "asynchronous"
    _other_forms = ("a number of workers", "none")
    workers: int
    spread: float = 1.0
    slowdown: float = 1.0

    def __post_init__(self) -> None:
        self._set(
            workers=check.integer("workers", self.workers, 1, limits.SIMULATED_WORKERS),
            spread=check.real("spread", self.spread, 0, LARGEST_SPREAD),
            slowdown=check.real("slowdown", self.slowdown, 1 / LARGEST_SLOWDOWN, LARGEST_SLOWDOWN),
        )

    @classmethod
    def _parse_built_in(cls, given: object) -> Self:
        workers: Any = text.read_value(given) if isinstance(given, str) else given
        if isinstance(workers, bool):
            raise TypeError(
                "an algorithm's asynchronous= simulates workers, and takes Asynchronous(workers) "
                "or None; for real workers, give asynchronous=True to optimize or Search"
            )
        return super()._parse_built_in(cls(workers) if isinstance(workers, Real) else given)  # type: ignore[arg-type]
