"""The generational genetic algorithm."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from ssga_fast import check
from ssga_fast.algorithms.base import MOST_OFFSPRING, OnePopulation, Reevaluation
from ssga_fast.operators import (
    BitFlip,
    Crossover,
    Hypermutation,
    Immigrants,
    Mutation,
    OnePointCrossover,
    SecondChance,
    Selection,
    Tournament,
)
from ssga_fast.values import text

Sampling = Literal["independent", "universal"]


@dataclass(frozen=True, repr=False, init=False)
class Generational(OnePopulation):
    """Each generation keeps the `elites` best unchanged, and breeds the rest in pairs.

    After each generation come second chance, immigrants, re-evaluation and recording, in that
    order. Every operator may be given as a value or as its text form.

    Args:
        population: N, the number of members.
        selection: Picks each parent. A whole number is a tournament's size.
        crossover: Recombines each pair of parents. With `None`, the children copy them.
        mutation: Flips bits of each child. A number below 1, or `"c/n"`, is a rate for each bit,
            and `None` turns mutation off.
        elites: How many of the fittest members survive, from 0 to N - 1.
        second_chance: Brings back members of an earlier population.
        initial: Genomes that take the last slots of the random first population.
        offspring: The children of a generation, of which the fittest N - `elites` survive: this
            is (mu,lambda). `None` breeds just that many.
        sampling: `"independent"` draws each parent anew. `"universal"` is Baker's stochastic
            universal sampling, which gives each member its expected number of turns, to within 1.
        density: The probability of a one in the first population.
        hypermutation: Raises the mutation rate after each change of the problem.
        immigrants: Replaces the worst members after each generation.
        reevaluate: When to evaluate all members again, at the cost of N evaluations: `"never"`,
            `"always"` after a generation, or after one in which the problem made a `"change"`.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Generational(15, selection=1, elites=0, offspring=100))
        generational:population=15,selection=tournament:size=1,elites=0,offspring=100
    """

    kind = "generational"
    elites: int
    offspring: int | None
    sampling: Sampling

    def __init__(
        self,
        population: int = 100,
        selection: Selection | str | int = Tournament(),
        crossover: Crossover | str | None = OnePointCrossover(),
        mutation: Mutation | str | float | None = BitFlip(),
        elites: int = 1,
        second_chance: SecondChance | str | None = None,
        initial: ArrayLike | None = None,
        *,
        offspring: int | None = None,
        sampling: Sampling = "independent",
        density: float = 0.5,
        hypermutation: Hypermutation | str | None = None,
        immigrants: Immigrants | str | None = None,
        reevaluate: Reevaluation = "never",
    ) -> None:
        events = second_chance, hypermutation, immigrants, reevaluate
        self._set_shared(population, selection, crossover, mutation, initial, density, *events)
        name = f"elites in a population of {self.population:,}"
        self._set(
            elites=check.integer(name, elites, 0, self.population - 1),
            sampling=check.choice("sampling", sampling, ("independent", "universal")),
            offspring=None,
        )
        if not text.is_none(offspring):
            places = self.population - self.elites
            name = f"offspring for {places:,} places (population - elites)"
            self._set(offspring=check.integer(name, offspring, places, MOST_OFFSPRING))
        if self.sampling == "universal" and self.selection.kind == "custom":
            raise ValueError(
                "sampling=universal needs each member's probability, "
                f"which the custom selection {self.selection} does not give"
            )

    @property
    def children(self) -> int:
        return self.offspring or self.population - self.elites

    @property
    def _first_children(self) -> int:
        return self.children

    @property
    def derived(self) -> dict[str, Any]:
        """`offspring` is a number in every row, as it is for a steady-state algorithm."""
        return {} if self.offspring else {"offspring": self.children}
