"""The cellular genetic algorithm."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from ssga_fast import check
from ssga_fast.algorithms.base import OnePopulation
from ssga_fast.algorithms.graphs import Topology
from ssga_fast.operators import (
    BitFlip,
    Crossover,
    Mutation,
    OnePointCrossover,
    Selection,
    Tournament,
)

Update = Literal["synchronous", "line-sweep", "fixed-sweep", "new-sweep", "uniform"]


@dataclass(frozen=True, repr=False, init=False)
class Cellular(OnePopulation):
    """A member lives in each node of a graph, and breeds only with its neighbours.

    To update a cell, two parents are selected from the cell and its neighbours, as if those were
    the whole population. Their child is crossed, mutated and evaluated as in a steady-state step,
    and takes the cell. A generation is N updates, where N is the number of nodes.

    | `update` | A generation |
    |---|---|
    | `"synchronous"` | All cells breed from the old population, and change together |
    | `"line-sweep"` | Each cell in node order, changing at once, as in the next three |
    | `"fixed-sweep"` | Each cell in a random order, which is drawn once for the run |
    | `"new-sweep"` | Each cell in a random order, which is drawn for each generation |
    | `"uniform"` | N cells, drawn with replacement |

    Args:
        graph: A `Ring`, `Torus`, `Complete`, `Star` or `Graph`, or its text form.
        selection: Any built-in selection. A whole number is a tournament's size.
        crossover: Recombines the parents. With `None`, a child copies its first parent.
        mutation: Flips bits of the child. A number below 1, or `"c/n"`, is a rate for each bit,
            and `None` turns mutation off.
        update: The order in which cells are updated.
        unless_worse: Whether to drop a child that is less fit than the member in its cell.
        initial: Genomes that take the last cells of the random first population.
        density: The probability of a one in the first population.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Cellular(sg.Torus(10, 10), update="line-sweep"))
        cellular:graph=(torus:rows=10,columns=10),update=line-sweep
    """

    kind = "cellular"
    graph: Topology
    update: Update
    unless_worse: bool

    def __init__(
        self,
        graph: Topology | str,
        selection: Selection | str | int = Tournament(),
        crossover: Crossover | str | None = OnePointCrossover(),
        mutation: Mutation | str | float | None = BitFlip(),
        update: Update = "synchronous",
        unless_worse: bool = True,
        *,
        initial: ArrayLike | None = None,
        density: float = 0.5,
    ) -> None:
        self._set(
            graph=Topology.parse(graph),
            update=check.choice("update", update, get_args(Update)),
            unless_worse=check.flag("unless_worse", unless_worse),
        )
        self._set_shared(self.graph.size, selection, crossover, mutation, initial, density)
        if self.selection.kind == "custom":
            raise ValueError(
                f"Cellular takes only a built-in selection, since the custom {self.selection} "
                "would see the whole population and not a cell's neighbours"
            )

    @property
    def derived(self) -> dict[str, Any]:
        """`population`, which is the number of nodes."""
        return {"population": self.population}
