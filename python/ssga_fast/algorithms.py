"""The two genetic algorithms, and takeover under selection alone."""

from dataclasses import dataclass
from typing import Literal, TypeVar

from numpy.typing import ArrayLike

from ssga_fast import check, limits
from ssga_fast.genomes import Genomes
from ssga_fast.operators import (
    BitFlip,
    Conservative,
    Crossover,
    OnePointCrossover,
    Replacement,
    SecondChance,
    Tournament,
)
from ssga_fast.values import Value

V = TypeVar("V", bound=Value)

#: The family of values that each of an algorithm's slots takes.
SLOTS: dict[str, type[Value]] = {
    family.family: family for family in (Tournament, Crossover, BitFlip, Replacement, SecondChance)
}


def _optional(family: type[V], given: object) -> V | None:
    off = given is None or (isinstance(given, str) and given.strip().lower() == "none")
    return None if off else family.parse(given)


def _replacement(given: object, population: int, selection: Tournament) -> Replacement:
    replacement = Replacement.parse(given)
    if replacement.elitist and population < 2:
        raise ValueError(f"{replacement} needs a population of 2 or more, not {population}")
    if isinstance(replacement, Conservative) and selection.size < 2:
        raise ValueError("conservative needs a tournament of size 2 or more, not 1")
    return replacement


@dataclass(frozen=True, repr=False, init=False)
class Algorithm(Value):
    """What both genetic algorithms have."""

    family = "algorithm"
    population: int
    selection: Tournament
    crossover: Crossover | None
    mutation: BitFlip | None
    second_chance: SecondChance | None
    initial: Genomes | None

    def _set_shared(
        self,
        population: object,
        selection: object,
        crossover: object,
        mutation: object,
        second_chance: object,
        initial: object,
    ) -> None:
        population = check.integer("population", population, 1, limits.POPULATION)
        self._set(
            population=population,
            selection=Tournament.parse(selection),
            crossover=_optional(Crossover, crossover),
            mutation=_optional(BitFlip, mutation),
            second_chance=_optional(SecondChance, second_chance),
            initial=None if initial is None else Genomes.parse("initial", initial),
        )
        if self.initial and len(self.initial) > population:
            raise ValueError(
                f"initial has {len(self.initial)} genomes; the population holds {population}"
            )
        rule = self.second_chance
        if rule and not 1 <= rule.replacements(population) < population:
            raise ValueError(
                f"second chance with fraction={rule.fraction} replaces "
                f"{rule.replacements(population)} of {population} members; "
                "it must replace at least one and leave at least one"
            )

    @property
    def children(self) -> int:
        """The evaluations in a generation."""
        return self.population


@dataclass(frozen=True, repr=False, init=False)
class SteadyState(Algorithm):
    """Each step breeds one child, which at once replaces a member. A generation is N steps.

    A step selects two parents, crosses them, mutates the child that has the first parent's head,
    evaluates it, and lets `replacement` choose the victim, even a fitter one. `None` turns off
    crossover or mutation. `initial` genomes take the last slots of the random first population.
    """

    kind = "steady-state"
    replacement: Replacement

    def __init__(
        self,
        population: int = 100,
        selection: Tournament | str = Tournament(),
        crossover: Crossover | str | None = OnePointCrossover(),
        mutation: BitFlip | str | None = BitFlip(),
        replacement: Replacement | str = "worst",
        second_chance: SecondChance | str | None = None,
        initial: ArrayLike | None = None,
    ) -> None:
        self._set_shared(population, selection, crossover, mutation, second_chance, initial)
        self._set(replacement=_replacement(replacement, self.population, self.selection))


@dataclass(frozen=True, repr=False, init=False)
class Generational(Algorithm):
    """Each generation keeps the `elites` best unchanged, and breeds the rest in pairs."""

    kind = "generational"
    elites: int

    def __init__(
        self,
        population: int = 100,
        selection: Tournament | str = Tournament(),
        crossover: Crossover | str | None = OnePointCrossover(),
        mutation: BitFlip | str | None = BitFlip(),
        elites: int = 1,
        second_chance: SecondChance | str | None = None,
        initial: ArrayLike | None = None,
    ) -> None:
        self._set_shared(population, selection, crossover, mutation, second_chance, initial)
        name = f"elites in a population of {self.population:,}"
        self._set(elites=check.integer(name, elites, 0, self.population - 1))

    @property
    def children(self) -> int:
        return self.population - self.elites


@dataclass(frozen=True, repr=False, init=False)
class Takeover(Value):
    """Selection alone: each step copies one tournament winner over one victim.

    `copies` members start in the best class, as the `"youngest"` or at `"random"` ages. A run ends
    when they fill the population or die out.
    """

    kind = "takeover"
    family = "takeover"
    population: int
    replacement: Replacement
    selection: Tournament
    copies: int
    start: str

    def __init__(
        self,
        population: int,
        replacement: Replacement | str = "worst",
        selection: Tournament | str = Tournament(),
        copies: int = 1,
        start: Literal["youngest", "random"] = "youngest",
    ) -> None:
        population = check.integer("population", population, 2, limits.POPULATION)
        selection = Tournament.parse(selection)
        self._set(
            population=population,
            replacement=_replacement(replacement, population, selection),
            selection=selection,
            copies=check.integer("copies", copies, 1, population - 1),
            start=check.choice("start", start, ("youngest", "random")),
        )
