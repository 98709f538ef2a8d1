"""The steady-state genetic algorithm."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from ssga_fast import check
from ssga_fast.algorithms.base import MOST_OFFSPRING, OnePopulation, Reevaluation, optional
from ssga_fast.operators import (
    Asynchronous,
    BitFlip,
    Conservative,
    Crossover,
    Hypermutation,
    Immigrants,
    Mutation,
    OnePointCrossover,
    Replacement,
    SecondChance,
    Selection,
    Tournament,
)


def checked_replacement(
    given: object, population: int, selection: Selection | None = None
) -> Replacement:
    """A replacement that can work with this population and selection."""
    replacement = Replacement.parse(given)
    if replacement.elitist and population < 2:
        raise ValueError(f"{replacement} needs a population of 2 or more, not {population}")
    if isinstance(replacement, Conservative) and selection == Tournament(size=1):
        raise ValueError("conservative needs a tournament of size 2 or more, not 1")
    return replacement


@dataclass(frozen=True, repr=False, init=False)
class SteadyState(OnePopulation):
    """Each step breeds a child, which at once replaces a member. A generation is N children.

    A step selects two parents, crosses them, mutates the child that has the first parent's head,
    evaluates it, and lets `replacement` choose the victim. After each generation come second
    chance, immigrants, re-evaluation and recording, in that order.

    Every operator may be given as a value or as its text form.

    Args:
        population: N, the number of members.
        selection: Picks each parent. A whole number is a tournament's size.
        crossover: Recombines the parents. With `None`, a child copies its first parent.
        mutation: Flips bits of the child. A number below 1, or `"c/n"`, is a rate for each bit,
            and `None` turns mutation off.
        replacement: Picks the victim.
        second_chance: Brings back members of an earlier population.
        initial: Genomes that take the last slots of the random first population.
        offspring: The generation gap. A step breeds this many children from the population as it
            stood, evaluates them, and inserts them one at a time. With
            `replacement="worst:unless_worse=true"` this is (mu+lambda).
        unique: Whether to drop a child that equals a member. It still counts as an evaluation.
        density: The probability of a one in the first population.
        hypermutation: Raises the mutation rate after each change of the problem.
        immigrants: Replaces the worst members after each generation.
        reevaluate: When to evaluate all members again, at the cost of N evaluations: `"never"`,
            `"always"` after a generation, or after one in which the problem made a `"change"`.
        asynchronous: Simulates workers that evaluate several children at once. A whole number is
            that many workers. `offspring` must then be 1.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.SteadyState(500, mutation="2/n", replacement="oldest"))
        steady-state:population=500,mutation=bit-flip:rate=2/n,replacement=oldest
    """

    kind = "steady-state"
    replacement: Replacement
    offspring: int
    unique: bool
    asynchronous: Asynchronous | None

    def __init__(
        self,
        population: int = 100,
        selection: Selection | str | int = Tournament(),
        crossover: Crossover | str | None = OnePointCrossover(),
        mutation: Mutation | str | float | None = BitFlip(),
        replacement: Replacement | str = "worst",
        second_chance: SecondChance | str | None = None,
        initial: ArrayLike | None = None,
        *,
        offspring: int = 1,
        unique: bool = False,
        density: float = 0.5,
        hypermutation: Hypermutation | str | None = None,
        immigrants: Immigrants | str | None = None,
        reevaluate: Reevaluation = "never",
        asynchronous: Asynchronous | str | int | None = None,
    ) -> None:
        events = second_chance, hypermutation, immigrants, reevaluate
        self._set_shared(population, selection, crossover, mutation, initial, density, *events)
        self._set(
            replacement=checked_replacement(replacement, self.population, self.selection),
            offspring=check.integer("offspring", offspring, 1, MOST_OFFSPRING),
            unique=check.flag("unique", unique),
            asynchronous=optional(Asynchronous, asynchronous),
        )
        self._check_offspring()
        if self.asynchronous:
            self._check_workers(self.asynchronous.workers)

    def _check_workers(self, workers: int) -> None:
        if self.offspring != 1:
            raise ValueError(
                "an asynchronous algorithm breeds one child for each worker that is free, "
                f"so offspring must be 1, not {self.offspring:,}"
            )
        if isinstance(self.replacement, Conservative) and workers > self.population:
            raise ValueError(
                "conservative gives each child in flight its own oldest member, so "
                f"workers={workers:,} may not pass the population of {self.population:,}"
            )

    def _check_offspring(self) -> None:
        if isinstance(self.replacement, Conservative) and self.offspring > self.population:
            raise ValueError(
                f"conservative gives each child of a step its own oldest member, so "
                f"offspring={self.offspring:,} may not pass the population of {self.population:,}"
            )
        events = {
            "second_chance": self.second_chance,
            "immigrants": self.immigrants,
            "reevaluate": self.reevaluate != "never",
        }
        for name, event in events.items():
            if event and self.population % self.offspring:
                raise ValueError(
                    f"{name} acts between generations, so offspring={self.offspring:,} must "
                    f"divide the population of {self.population:,}"
                )
