"""The ways to pick a parent.

"Fitter" follows the problem's direction. Ranks go by fitness, and tied members share the total
probability of their ranks equally.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, Self

from ssga_fast import check
from ssga_fast.operators.base import Operator, checked_tournament
from ssga_fast.values import text

#: The text form of every selection that needs no parameter.
SELECTIONS = ("tournament", "linear-rank", "exponential-rank", "truncation", "roulette")


class Selection(Operator):
    """Picks a parent. A bare whole number stands for a tournament of that size."""

    family = "selection"
    _other_forms = ("a tournament's size", "module:function")
    _instead_of_subclassing = "to bring a selection of your own, use CustomSelection(fn)"

    @classmethod
    def _parse_built_in(cls, given: object) -> Self:
        size: Any = text.read_value(given) if isinstance(given, str) else given
        if isinstance(size, Real) and not isinstance(size, bool):
            given = Tournament(size)  # type: ignore[arg-type]
        return super()._parse_built_in(given)


@dataclass(frozen=True, repr=False)
class Tournament(Selection):
    """The fittest of some entrants, drawn with replacement. The first drawn wins a tie.

    Args:
        size: The number of entrants. Size 1 is uniform selection.
        p: With two entrants, the probability that the fitter wins, from 0.5 to 1.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(selection=4).selection
        Tournament(size=4)
    """

    kind = "tournament"
    size: int = 2
    p: float = 1.0

    def __post_init__(self) -> None:
        self._set(**checked_tournament(self.size, self.p))


@dataclass(frozen=True, repr=False)
class LinearRank(Selection):
    """Baker's ranking: rank i weighs 2 - s + 2(s - 1)(i - 1)/(N - 1), where i = 1 is the worst.

    Args:
        pressure: s, the times that the best member is picked in N draws, on average. From 1,
            which is uniform, to 2, where the worst is never picked.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.LinearRank(1.8))
        linear-rank:pressure=1.8
    """

    kind = "linear-rank"
    pressure: float = 1.5

    def __post_init__(self) -> None:
        self._set(pressure=check.real("pressure", self.pressure, 1, 2))


@dataclass(frozen=True, repr=False)
class ExponentialRank(Selection):
    """Rank r weighs base^r, where r = 0 is the best.

    Args:
        base: Above 0 and at most 1, which is uniform. The smaller it is, the greater the pressure.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.ExponentialRank(0.9))
        exponential-rank:base=0.9
    """

    kind = "exponential-rank"
    base: float = 0.975

    def __post_init__(self) -> None:
        self._set(base=check.above("base", self.base, 0, 1))


@dataclass(frozen=True, repr=False)
class Truncation(Selection):
    """Any of the best ranks alike, and none of the others.

    Args:
        fraction: The share of the ranks that may breed. Their count is rounded half up, and is at
            least 1.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Truncation(0.25))
        truncation:fraction=0.25
    """

    kind = "truncation"
    fraction: float = 0.5

    def __post_init__(self) -> None:
        self._set(fraction=check.above("fraction", self.fraction, 0, 1))


@dataclass(frozen=True, repr=False)
class Roulette(Selection):
    """Picks in proportion to fitness f, which is negated when minimising.

    A member at -inf weighs 0 and is left out of the scaling, and +inf is an error. If all weights
    are 0, the finite members are equally likely.

    Args:
        scaling: `"none"` weighs f itself, and refuses a minimised or negative fitness. `"window"`
            weighs f minus the least f. `"sigma"` weighs max(0, f - mean + 2 sd), where the
            standard deviation divides by N.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Roulette("window"))
        roulette:scaling=window
    """

    kind = "roulette"
    scaling: Literal["none", "window", "sigma"] = "none"

    def __post_init__(self) -> None:
        scaling = "none" if text.is_none(self.scaling) else self.scaling
        self._set(scaling=check.choice("scaling", scaling, ("none", "window", "sigma")))


@dataclass(frozen=True, repr=False)
class Boltzmann(Selection):
    """A member weighs exp(f / temperature), where f is its fitness, negated when minimising.

    No fitness is so large that it overflows. A member at -inf weighs 0, and +inf is an error.

    Args:
        temperature: The gain in fitness that makes a member e times as likely. It has no default,
            since none suits every scale of fitness.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Boltzmann(0.5))
        boltzmann:temperature=0.5
    """

    kind = "boltzmann"
    temperature: float

    def __post_init__(self) -> None:
        self._set(temperature=check.above("temperature", self.temperature, 0))
