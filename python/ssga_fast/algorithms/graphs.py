"""The graphs that link the cells of a cellular population, or islands.

Nodes count from 0. A node is never its own neighbour, nor another's neighbour twice.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

from ssga_fast import check, limits
from ssga_fast.algorithms.edges import Edges, read_edges
from ssga_fast.values import Value, text


class Topology(Value):
    """What all graphs share. A cell draws from its neighbours, and an island sends to them."""

    family = "graph"
    _instead_of_subclassing = "to bring a graph of your own, use Graph(edges)"
    #: The number of nodes.
    size: int

    @property
    def links(self) -> int:
        """The neighbours of all nodes together, or a bound on that."""
        raise NotImplementedError

    @classmethod
    def parse(cls, given: object) -> Self:
        """The graph that `given` is, or is the text form, the pairs or the matrix of.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Ring.parse("ring:size=8")
            Ring(size=8)
        """
        if cls is Topology and not isinstance(given, Value | str) and hasattr(given, "__iter__"):
            return cast(Self, Graph(given))
        return super().parse(given)

    def _refuse_too_large(self) -> None:
        limits.refuse_above(limits.POPULATION, self.size, f"nodes in {self}")
        limits.refuse_above(limits.LINKS, self.links, f"links in {self}")


def _count(name: str, given: object) -> int:
    return check.integer(name, given, 1, limits.POPULATION)


@dataclass(frozen=True, repr=False)
class Ring(Topology):
    """Nodes in a circle. A node's neighbours are those up to `radius` away.

    Args:
        size: The number of nodes.
        radius: How far a node reaches.
        directed: Whether its neighbours are only the nodes that follow it.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Ring(8, directed=True))
        ring:size=8,directed=true
    """

    kind = "ring"
    size: int
    radius: int = 1
    directed: bool = False

    def __post_init__(self) -> None:
        self._set(
            size=_count("a ring's size", self.size),
            radius=_count("radius", self.radius),
            directed=check.flag("directed", self.directed),
        )
        self._refuse_too_large()

    @property
    def links(self) -> int:
        reach = self.radius if self.directed else 2 * self.radius
        return self.size * min(reach, self.size - 1)


@dataclass(frozen=True, repr=False)
class Torus(Topology):
    """A grid that wraps round, with its nodes row by row.

    A node's neighbours are those up to `radius` steps away. With a radius of 1 these are the four
    of von Neumann's neighbourhood, or with `diagonals` the eight of Moore's.

    Args:
        rows: The grid's height.
        columns: The grid's width.
        radius: How many steps a node reaches.
        diagonals: Whether a step may be diagonal.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Torus(10, 20).size
        200
    """

    kind = "torus"
    rows: int
    columns: int
    radius: int = 1
    diagonals: bool = False

    def __post_init__(self) -> None:
        self._set(
            rows=_count("a torus's rows", self.rows),
            columns=_count("a torus's columns", self.columns),
            radius=_count("radius", self.radius),
            diagonals=check.flag("diagonals", self.diagonals),
        )
        self._set(size=self.rows * self.columns)
        self._refuse_too_large()

    @property
    def derived(self) -> dict[str, Any]:
        """`size`, which every graph has as a column."""
        return {"size": self.size}

    @property
    def links(self) -> int:
        span = 2 * self.radius + 1
        square = min(span, self.rows) * min(span, self.columns) - 1
        diamond = 2 * self.radius * (self.radius + 1)
        return self.size * (square if self.diagonals else min(square, diamond))


@dataclass(frozen=True, repr=False)
class Complete(Topology):
    """Every node is a neighbour of every other.

    Args:
        size: The number of nodes.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Complete(4))
        complete:size=4
    """

    kind = "complete"
    size: int

    def __post_init__(self) -> None:
        # Its links are never listed, so they have no limit.
        self._set(size=_count("a complete graph's size", self.size))

    @property
    def links(self) -> int:
        return self.size * (self.size - 1)


@dataclass(frozen=True, repr=False)
class Star(Topology):
    """Node 0 is linked with every other node, and those have no other neighbours.

    Args:
        size: The number of nodes, the centre included.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Star(5))
        star:size=5
    """

    kind = "star"
    size: int

    def __post_init__(self) -> None:
        self._set(size=_count("a star's size", self.size))

    @property
    def links(self) -> int:
        return 2 * (self.size - 1)


@dataclass(frozen=True, repr=False, init=False)
class Graph(Topology):
    """Any graph. An edge (u, v) makes v a neighbour of u, and u one of v unless it is directed.

    Loops, repeats, weights and the order of the edges make no difference.

    Args:
        edges: Pairs of node numbers; a square adjacency matrix, dense or SciPy sparse, where any
            entry but 0 is an edge; a networkx graph; or text such as `"0-1/1-2"`. A networkx graph
            whose nodes are not 0 to n - 1 has them numbered in its own order. A 2 x 2 table is a
            matrix if it holds only 0 and 1.
        size: The number of nodes, for pairs that leave the last nodes without an edge.
        directed: By default a networkx graph says, a matrix is directed unless it is symmetric,
            and pairs are not directed.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Graph([(1, 0), (1, 2)], size=4))
        graph:edges=0-1/1-2,size=4
    """

    kind = "graph"
    _verbatim = ("edges",)
    edges: Edges
    size: int
    directed: bool

    def __init__(self, edges: Any, size: int | None = None, directed: bool | None = None) -> None:
        links, nodes, is_directed = read_edges(
            edges,
            None if text.is_none(size) else _count("a graph's size", size),
            None if text.is_none(directed) else check.flag("directed", directed),
        )
        self._set(edges=links, size=nodes, directed=is_directed)

    @property
    def chosen(self) -> dict[str, Any]:
        """The edges, and what they do not imply."""
        chosen: dict[str, Any] = {"edges": self.edges}
        if self.size != self.edges.nodes:
            chosen["size"] = self.size
        if self.directed:
            chosen["directed"] = True
        return chosen

    @cached_property
    def identity(self) -> dict[str, Any]:
        """A digest stands for the edges."""
        return {"kind": self.kind, **self.parameters, "edges": self.edges.sha256}

    @property
    def links(self) -> int:
        return len(self.edges.pairs) if self.directed else 2 * len(self.edges.pairs)
