"""What an algorithm can do beside breeding, to keep its diversity or to follow a change."""

from dataclasses import dataclass

from ssga_fast import check, limits
from ssga_fast.operators.base import Operator
from ssga_fast.values import fraction_count

#: The most generations of hypermutation. Times the largest population, it is a valid budget.
LONGEST_HYPERMUTATION = 10**8


def _proper_fraction(given: object) -> float:
    fraction = check.real("fraction", given, 0, 1)
    if fraction in (0, 1):
        raise ValueError(f"fraction must lie strictly between 0 and 1, not {fraction}")
    return fraction


@dataclass(frozen=True, repr=False)
class SecondChance(Operator):
    """Now and then, the worst members give way to members of an earlier population.

    The algorithm's own selection picks each donor. A donor keeps the fitness that it had, so it
    costs no evaluation, and it takes its victim's slot and age.

    Args:
        every: The generations between refreshes, and so the age of the donors' population. It is
            the refresh rate k of Castelli, Manzoni and Vanneschi.
        fraction: The share of the population that is replaced, their replacement pressure p_r.
        sequential: Their "steady state" mode, where a donor can be the victim of a later one.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SecondChance(every=5, fraction=0.5).replacements(population=25)
        13
    """

    kind = "second-chance"
    family = "second_chance"
    _other_forms = ("none",)
    every: int = 2
    fraction: float = 0.75
    sequential: bool = False

    def __post_init__(self) -> None:
        self._set(
            every=check.integer("every", self.every, 1, limits.EVALUATIONS),
            fraction=_proper_fraction(self.fraction),
            sequential=check.flag("sequential", self.sequential),
        )

    def replacements(self, population: int) -> int:
        """`fraction` of the population, rounded half up.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.SecondChance().replacements(100)
            75
        """
        return fraction_count(self.fraction, population, least=0)


@dataclass(frozen=True, repr=False)
class Hypermutation(Operator):
    """After each change of the problem, children are mutated at a high rate for a while.

    The first `generations` x N children that are evaluated in each epoch but the first get
    `BitFlip(rate)` in place of the usual mutation.

    Args:
        rate: The probability of a flip for each bit.
        generations: How long it lasts, in units of N children.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(hypermutation="hypermutation:rate=0.1").hypermutation
        Hypermutation(rate=0.1)
    """

    kind = "hypermutation"
    family = "hypermutation"
    _other_forms = ("none",)
    rate: float = 0.2
    generations: int = 1

    def __post_init__(self) -> None:
        self._set(
            rate=check.real("rate", self.rate, 0, 1),
            generations=check.integer("generations", self.generations, 1, LONGEST_HYPERMUTATION),
        )


@dataclass(frozen=True, repr=False)
class Immigrants(Operator):
    """After each generation, the worst members give way to mutated copies of the fittest.

    Among equals, the oldest counts as the worst and as the fittest. Each immigrant costs an
    evaluation, and takes its victim's slot and age.

    Args:
        fraction: The share of the population that is replaced. The count is rounded half up, is at
            least 1, and must be below N.
        rate: The probability of a flip for each bit of a copy. 0.5 gives random immigrants, and
            0.01 elitism-based ones.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Immigrants(fraction=0.1, rate=0.01).replacements(population=50)
        5
    """

    kind = "immigrants"
    family = "immigrants"
    _other_forms = ("none",)
    fraction: float = 0.2
    rate: float = 0.5

    def __post_init__(self) -> None:
        self._set(
            fraction=_proper_fraction(self.fraction), rate=check.real("rate", self.rate, 0, 1)
        )

    def replacements(self, population: int) -> int:
        """`fraction` of the population, rounded half up, and at least 1.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Immigrants(fraction=0.01).replacements(10)
            1
        """
        return fraction_count(self.fraction, population)
