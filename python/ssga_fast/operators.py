"""Selection, variation, replacement and reinsertion. Every draw is uniform, with replacement."""

import math
from dataclasses import dataclass
from fractions import Fraction

from ssga_fast import check, limits
from ssga_fast.values import Value


def _tournament(size: object, p: object) -> dict[str, float]:
    size, p = check.integer("size", size, 1, limits.TOURNAMENT), check.real("p", p, 0.5, 1)
    if p != 1 and size != 2:
        raise ValueError(f"p={p} needs size=2; a tournament of size {size} needs p=1")
    return {"size": size, "p": p}


@dataclass(frozen=True, repr=False)
class Tournament(Value):
    """The fittest of `size` entrants wins, and the first drawn wins a tie.

    Of two entrants, the fitter wins with probability `p`. Size 1 is uniform selection.
    """

    kind = "tournament"
    family = "selection"
    size: int = 2
    p: float = 1.0

    def __post_init__(self) -> None:
        self._set(**_tournament(self.size, self.p))


@dataclass(frozen=True, repr=False)
class Crossover(Value):
    """Happens with `probability`. Otherwise the children copy their parents."""

    family = "crossover"
    probability: float = 0.95

    def __post_init__(self) -> None:
        self._set(probability=check.real("probability", self.probability, 0, 1))


class OnePointCrossover(Crossover):
    """Swaps the tails after one cut inside the genome."""

    kind = "one-point"


class TwoPointCrossover(Crossover):
    """Swaps the span between two distinct cuts inside the genome."""

    kind = "two-point"


class UniformCrossover(Crossover):
    """Takes each bit from either parent alike."""

    kind = "uniform"


@dataclass(frozen=True, repr=False)
class BitFlip(Value):
    """Flips each bit independently with probability `rate`. `None` means 1/n."""

    kind = "bit-flip"
    family = "mutation"
    rate: float | None = None

    def __post_init__(self) -> None:
        if self.rate is not None:
            self._set(rate=check.real("rate", self.rate, 0, 1))


class Replacement(Value):
    """Chooses the member that a steady-state child displaces.

    Under an elitist strategy, the sole holder of the best fitness is never the victim.
    """

    family = "replacement"
    elitist: bool = False

    def __post_init__(self) -> None:
        self._set(elitist=check.flag("elitist", self.elitist))


@dataclass(frozen=True, repr=False)
class ReplaceWorst(Replacement):
    """Replaces the least fit member, the oldest among equals.

    `unless_worse` drops a child that is worse than that member: the (mu+1) rule.
    """

    kind = "worst"
    unless_worse: bool = False

    def __post_init__(self) -> None:
        self._set(unless_worse=check.flag("unless_worse", self.unless_worse))


@dataclass(frozen=True, repr=False)
class ReplaceRandom(Replacement):
    """Replaces any member alike."""

    kind = "random"
    elitist: bool = False


@dataclass(frozen=True, repr=False)
class ReplaceOldest(Replacement):
    """First in, first out. A protected elite becomes the youngest, and the next oldest goes."""

    kind = "oldest"
    elitist: bool = False


@dataclass(frozen=True, repr=False)
class KillTournament(Replacement):
    """Replaces the least fit of `size` entrants: the mirror image of `Tournament`."""

    kind = "kill-tournament"
    size: int = 2
    p: float = 1.0
    elitist: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(**_tournament(self.size, self.p))


@dataclass(frozen=True, repr=False)
class Conservative(Replacement):
    """Replaces the oldest member, who is also the first entrant of both parent tournaments."""

    kind = "conservative"


REPLACEMENTS = (
    "worst",
    "random",
    "random-elitist",
    "oldest",
    "oldest-elitist",
    "kill-tournament",
    "kill-tournament-elitist",
    "conservative",
)


@dataclass(frozen=True, repr=False)
class SecondChance(Value):
    """Every `every` generations, the worst `fraction` give way to members from that long ago.

    These are the refresh rate k and replacement pressure p_r of Castelli, Manzoni and Vanneschi.
    `sequential` is their "steady state" mode, where a donor can be the victim of a later one.
    """

    kind = "second-chance"
    family = "second_chance"
    every: int = 2
    fraction: float = 0.75
    sequential: bool = False

    def __post_init__(self) -> None:
        self._set(
            every=check.integer("every", self.every, 1, limits.EVALUATIONS),
            fraction=check.real("fraction", self.fraction, 0, 1),
            sequential=check.flag("sequential", self.sequential),
        )
        if self.fraction in (0, 1):
            raise ValueError(f"fraction must lie strictly between 0 and 1, not {self.fraction}")

    def replacements(self, population: int) -> int:
        """`fraction` of the population, rounded half up."""
        # In floats, 0.7 * 45 falls just short of 31.5.
        meant = Fraction(self.fraction).limit_denominator(10**12)
        return math.floor(meant * population + Fraction(1, 2))
