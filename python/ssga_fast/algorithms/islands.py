"""The island model: several populations that exchange members."""

from dataclasses import dataclass
from typing import Any

from ssga_fast import check, limits
from ssga_fast.algorithms.base import Algorithm, check_selection_on, optional
from ssga_fast.algorithms.generational import Generational
from ssga_fast.algorithms.graphs import Topology
from ssga_fast.algorithms.steady_state import SteadyState, checked_replacement
from ssga_fast.operators import Conservative, Replacement, Selection
from ssga_fast.problems import Problem


@dataclass(frozen=True, repr=False, init=False)
class Islands(Algorithm):
    """Each node of a graph runs its own population, and now and then sends migrants.

    The islands take each generation in turn. The budget, the target, the trace and the measures
    are those of all islands together, and `population` is their total.

    After every `every` generations each island picks its migrants, and a copy of each goes to each
    of its neighbours. All are picked before any arrives. A migrant enters as a steady-state child
    would, but keeps its fitness and costs no evaluation.

    Args:
        algorithm: The `SteadyState` or `Generational` that each island runs, or its text form.
        graph: A `Ring`, `Torus`, `Complete`, `Star` or `Graph`, or its text form.
        every: The generations between migrations.
        migrants: How many members an island picks, up to its population.
        selection: A built-in selection that draws each migrant. `None` picks the fittest, and the
            youngest first among equals.
        replacement: Picks the member that a migrant displaces. It may be any built-in one that
            needs no parents, except conservative.

    Examples:
        >>> import ssga_fast as sg
        >>> islands = sg.Islands(sg.SteadyState(25), sg.Ring(4), every=5)
        >>> print(islands)
        islands:algorithm=steady-state:population=25,graph=ring:size=4,every=5
        >>> islands.population
        100
    """

    kind = "islands"
    algorithm: SteadyState | Generational
    graph: Topology
    every: int
    migrants: int
    selection: Selection | None
    replacement: Replacement

    def __init__(
        self,
        algorithm: SteadyState | Generational | str,
        graph: Topology | str,
        every: int = 10,
        migrants: int = 1,
        selection: Selection | str | int | None = None,
        replacement: Replacement | str = "worst",
    ) -> None:
        island, graph = _island(algorithm), Topology.parse(graph)
        limits.refuse_above(limits.ISLANDS, graph.size, f"islands in {graph}")
        limits.refuse_above(limits.LINKS, graph.links, f"links in {graph}")
        population = graph.size * island.population
        limits.refuse_above(limits.POPULATION, population, "members on all islands together")
        name = f"migrants from an island of {island.population:,}"
        self._set(
            population=population,
            algorithm=island,
            graph=graph,
            every=check.integer("every", every, 1, limits.EVALUATIONS),
            migrants=check.integer(name, migrants, 1, island.population),
            selection=optional(Selection, selection),
            replacement=_replacement(replacement, island.population),
        )
        if self.selection and self.selection.kind == "custom":
            raise ValueError(
                f"migrants are picked only by a built-in selection, not by {self.selection}; "
                "the islands' own algorithm may have a custom one"
            )

    @property
    def derived(self) -> dict[str, Any]:
        """`population`, which is that of all islands together."""
        return {"population": self.population}

    @property
    def children(self) -> int:
        return self.graph.size * self.algorithm.children

    def _check_problem(self, problem: Problem) -> None:
        if problem.every is not None:
            raise ValueError(
                f"Islands cannot run on {problem}, which changes, since the islands take each "
                "generation in turn and would meet a change at different points"
            )
        self.algorithm.check_on(problem)
        check_selection_on(self.selection, problem)


def _island(given: object) -> SteadyState | Generational:
    algorithm = Algorithm.parse(given)
    if not isinstance(algorithm, SteadyState | Generational):
        raise ValueError(f"an island runs a SteadyState or a Generational, not {algorithm}")
    if isinstance(algorithm, SteadyState):
        if algorithm.asynchronous:
            raise ValueError("an island cannot be asynchronous, since islands share no clock")
        if algorithm.population % algorithm.offspring:
            raise ValueError(
                f"islands take each generation in turn, so offspring={algorithm.offspring:,} must "
                f"divide the island's population of {algorithm.population:,}"
            )
    return algorithm


def _replacement(given: object, population: int) -> Replacement:
    replacement = checked_replacement(given, population)
    if replacement.kind == "custom":
        raise ValueError(
            f"migrants enter only by a built-in replacement, not by {replacement}; "
            "the islands' own algorithm may have a custom one"
        )
    if replacement.needs_parents or isinstance(replacement, Conservative):
        raise ValueError(
            f"migrants cannot enter by {replacement}, since a migrant has no parents on its new "
            "island; use worst, random, oldest or another that needs none"
        )
    return replacement
