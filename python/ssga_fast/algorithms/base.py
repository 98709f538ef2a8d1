"""What the genetic algorithms have in common, and what they ask of a problem."""

from dataclasses import dataclass
from typing import Literal, TypeVar

from ssga_fast import check, limits
from ssga_fast.algorithms.initial import Genomes
from ssga_fast.operators import (
    Asynchronous,
    BitFlip,
    Crossover,
    FlipExactly,
    Hypermutation,
    Immigrants,
    Mutation,
    Replacement,
    Roulette,
    SecondChance,
    Selection,
)
from ssga_fast.operators.base import Operator
from ssga_fast.problems import Problem
from ssga_fast.values import Value, text

V = TypeVar("V", bound=Value)
Reevaluation = Literal["never", "always", "change"]

#: The most children that one step or generation may breed.
MOST_OFFSPRING = limits.POPULATION

#: The family of values that each of an algorithm's slots takes.
SLOTS: dict[str, type[Operator]] = {
    family.family: family
    for family in (
        Selection,
        Crossover,
        Mutation,
        Replacement,
        SecondChance,
        Hypermutation,
        Immigrants,
        Asynchronous,
    )
}


def optional(family: type[V], given: object) -> V | None:
    """The value that `given` stands for, or `None` for `None` and the word for it."""
    return None if text.is_none(given) else family.parse(given)


@dataclass(frozen=True, repr=False, init=False)
class Algorithm(Value):
    """What every genetic algorithm has."""

    family = "algorithm"
    _instead_of_subclassing = (
        "to bring a strategy of your own, give it CustomReplacement(fn), CustomSelection(fn), "
        "CustomCrossover(fn) or CustomMutation(fn)"
    )

    #: N, the number of members.
    population: int

    @property
    def children(self) -> int:
        """The children in a generation."""
        return self.population

    def check_on(
        self, problem: Problem, *, target: object = None, evaluations: int | None = None
    ) -> None:
        """Refuses a run that makes no sense, before any work. `run` and `optimize` call this.

        Args:
            problem: What the algorithm is to run on.
            target: The run's target, if it has one.
            evaluations: The run's budget, if it is given in evaluations.

        Raises:
            ValueError: It names the setting, and what would work.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.SteadyState(mutation="flip-exactly:bits=9").check_on(sg.OneMax(8))
            Traceback (most recent call last):
            ValueError: flip-exactly:bits=9 needs 9 bits or more, but onemax:n=8 has 8
        """
        self._check_problem(problem)
        if target is not None:
            _check_target(problem)
        if evaluations is not None:
            self._check_budget(evaluations)

    def _check_problem(self, problem: Problem) -> None:
        raise NotImplementedError

    def _check_budget(self, evaluations: int) -> None:
        """The engine refuses a budget below the first population. A subclass may ask for more."""


@dataclass(frozen=True, repr=False, init=False)
class OnePopulation(Algorithm):
    """An algorithm that breeds one population: any but `Islands`, which wraps one of these."""

    _later = (
        *("offspring", "unique", "sampling", "density", "hypermutation", "immigrants"),
        *("reevaluate", "asynchronous"),
    )
    _verbatim = ("initial",)

    selection: Selection
    crossover: Crossover | None
    mutation: Mutation | None
    second_chance: SecondChance | None
    initial: Genomes | None
    density: float
    hypermutation: Hypermutation | None
    immigrants: Immigrants | None
    reevaluate: Reevaluation

    def _set_shared(
        self,
        population: object,
        selection: object,
        crossover: object,
        mutation: object,
        initial: object,
        density: object,
        second_chance: object = None,
        hypermutation: object = None,
        immigrants: object = None,
        reevaluate: object = "never",
    ) -> None:
        """Checks and keeps the arguments that the constructors share."""
        self._set(
            population=check.integer("population", population, 1, limits.POPULATION),
            selection=Selection.parse(selection),
            crossover=optional(Crossover, crossover),
            mutation=optional(Mutation, mutation),
            second_chance=optional(SecondChance, second_chance),
            initial=None if text.is_none(initial) else Genomes.parse("initial", initial),
            density=check.real("density", density, 0, 1),
            hypermutation=optional(Hypermutation, hypermutation),
            immigrants=optional(Immigrants, immigrants),
            reevaluate=check.choice("reevaluate", reevaluate, ("never", "always", "change")),
        )
        if self.initial and len(self.initial) > self.population:
            raise ValueError(
                f"initial has {len(self.initial)} genomes; the population holds {self.population}"
            )
        for name, rule in (("second chance", self.second_chance), ("immigrants", self.immigrants)):
            if rule and not 1 <= (count := rule.replacements(self.population)) < self.population:
                raise ValueError(
                    f"{name} with fraction={rule.fraction} replaces {count} of {self.population} "
                    "members; it must replace at least one and leave at least one"
                )

    def _check_problem(self, problem: Problem) -> None:
        self._check_length(problem)
        check_selection_on(self.selection, problem)
        self._check_responses(problem)

    def _check_length(self, problem: Problem) -> None:
        if self.initial and (bits := len(self.initial[0])) != problem.n:
            raise ValueError(f"initial genomes have {bits} bits, but {problem} takes {problem.n}")
        mutation = self.mutation
        if isinstance(mutation, FlipExactly) and mutation.bits > problem.n:
            raise ValueError(
                f"{mutation} needs {mutation.bits} bits or more, but {problem} has {problem.n}"
            )
        if isinstance(mutation, BitFlip) and mutation.probability(problem.n) > 1:
            raise ValueError(f"{mutation} is a rate above 1 on {problem}, where n={problem.n}")

    def _check_responses(self, problem: Problem) -> None:
        if problem.every is not None:
            return
        if self.hypermutation:
            raise ValueError(
                f"hypermutation follows a change, but {problem} never changes; "
                "leave it out, or use Changing(problem, every)"
            )
        if self.reevaluate == "change" or (self.reevaluate == "always" and not problem.noisy):
            advice = "use reevaluate=always" if problem.noisy else "it is for Changing and Noisy"
            raise ValueError(
                f"reevaluate={self.reevaluate} can do nothing on {problem}, which never changes; "
                f"{advice}"
            )

    def _check_budget(self, evaluations: int) -> None:
        """A plain algorithm may stop at its first population, as a random search."""
        needed = self.population + self._first_children
        if evaluations >= needed:
            return
        if settings := [name for name in self.chosen if name in _ACT_AFTER_THE_START]:
            raise ValueError(
                f"evaluations={evaluations:,} leaves no evaluations for children, so {settings[0]} "
                f"can do nothing; {self} needs {needed:,} or more"
            )

    @property
    def _first_children(self) -> int:
        """The fewest children that a run can breed, if it breeds any."""
        return 1


_ACT_AFTER_THE_START = ("offspring", "hypermutation", "immigrants", "reevaluate")


def _check_target(problem: Problem) -> None:
    if problem.every is not None:
        raise ValueError(
            f"{problem} changes, so it takes no target; compare runs by their offline performance"
        )
    if problem.landscape.noisy:
        raise ValueError(
            f"a target is reached by true fitness, which is unknown for the noisy function "
            f"{problem.landscape}; leave the target out"
        )


def check_selection_on(selection: Selection | None, problem: Problem) -> None:
    """Refuses a selection that cannot weigh the problem's fitness."""
    is_unscaled = isinstance(selection, Roulette) and selection.scaling == "none"
    if is_unscaled and (problem.minimize or problem.can_be_negative):
        cause = "is minimised" if problem.minimize else "can score below 0"
        raise ValueError(
            f"roulette without scaling weighs members by their fitness, but {problem} {cause}; "
            "use roulette:scaling=window or roulette:scaling=sigma"
        )
