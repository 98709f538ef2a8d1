"""Reads the edges of a `Graph` from pairs, a matrix, a networkx graph or text."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check, limits
from ssga_fast.values import text

#: A label writes out up to this many edges, and has a digest of more.
_WRITTEN_EDGES = 16
#: A store keeps up to this many edges, so that the graph can be built again from it.
_STORED_EDGES = 2**19
_TEXT_EDGE = re.compile(r"\s*([0-9]{1,15})\s*-\s*([0-9]{1,15})\s*")


class Edges:
    """Sorted, distinct pairs of distinct nodes."""

    def __init__(self, pairs: NDArray[np.int64]) -> None:
        self.pairs = pairs.astype("<u4")
        self.pairs.flags.writeable = False
        self.sha256 = hashlib.sha256(self.pairs.tobytes()).hexdigest()
        #: The fewest nodes that a graph with these edges has.
        self.nodes = int(pairs.max(initial=-1)) + 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edges) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    @property
    def full_text(self) -> str | None:
        """Text that `Graph` reads, or `None` where that would be too long to keep."""
        if len(self.pairs) > _STORED_EDGES:
            return None
        return "/".join(f"{u}-{v}" for u, v in self.pairs.tolist()) or "none"

    def __str__(self) -> str:
        return str(self.full_text) if len(self.pairs) <= _WRITTEN_EDGES else f"#{self.sha256[:12]}"

    def __repr__(self) -> str:
        return repr(str(self))


def read_edges(given: Any, size: int | None, directed: bool | None) -> tuple[Edges, int, bool]:
    """The edges, the number of nodes, and whether the graph is directed."""
    if hasattr(given, "is_directed"):
        pairs, nodes = _from_networkx(given), len(given)
        directed = given.is_directed() if directed is None else directed
    elif (table := _as_table(given)).shape[1] == 2 and not _is_matrix(table, size):
        pairs = _from_pairs(table, size)
        nodes = size or int(pairs.max(initial=-1)) + 1
    else:
        pairs, nodes = _from_matrix(table), table.shape[0]
        if directed is None:
            directed = not np.array_equal(_distinct(pairs), _distinct(pairs[:, ::-1]))
    if nodes == 0:
        raise ValueError("the graph is empty; for nodes without any edge, give size")
    if size not in (None, nodes):
        raise ValueError(f"the graph has {nodes:,} nodes, so size={size:,} is wrong; leave it out")
    limits.refuse_above(limits.POPULATION, nodes, "nodes in a graph")
    pairs = _distinct(pairs if directed else np.sort(pairs, axis=1))
    limits.refuse_above(limits.EDGES, len(pairs), "edges in a graph")
    return Edges(pairs), nodes, bool(directed)


def _distinct(pairs: NDArray[np.int64]) -> NDArray[np.int64]:
    """The pairs in order, without loops and repeats."""
    first, second = pairs[pairs[:, 0] != pairs[:, 1]].T
    return np.column_stack(np.divmod(np.unique(first << 32 | second), 2**32))


def _from_networkx(graph: Any) -> NDArray[np.int64]:
    limits.refuse_above(limits.EDGES, graph.number_of_edges(), "edges in a graph")
    nodes = range(len(graph)) if set(graph) == set(range(len(graph))) else graph
    number = {node: index for index, node in enumerate(nodes)}
    pairs = np.array([(number[u], number[v]) for u, v in graph.edges()], np.int64).reshape(-1, 2)
    return pairs if graph.is_directed() else np.concatenate([pairs, pairs[:, ::-1]])


def _as_table(given: Any) -> Any:
    """A 2-D array of numbers, or a SciPy sparse matrix."""
    if hasattr(given, "tocoo"):
        return given.tocoo()
    if isinstance(given, Edges):
        return given.pairs
    if text.is_none(given):
        given = []
    elif isinstance(given, str):
        given = [_text_edge(edge) for edge in given.split("/")]
    elif isinstance(given, Iterable) and not (
        hasattr(given, "__array__") or isinstance(given, dict)
    ):
        given = list(given)
    try:
        table = np.asarray(given)
    except ValueError:
        table = np.asarray(None)
    if table.size == 0:
        return np.empty((0, 2), np.int64)
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        raise TypeError(
            "edges must be pairs of node numbers, an adjacency matrix or a networkx graph, "
            f"not {check.quote(given)}"
        )
    return table


def _text_edge(edge: str) -> tuple[int, int]:
    if match := _TEXT_EDGE.fullmatch(edge):
        return int(match[1]), int(match[2])
    raise ValueError(f"as text, edges are written like 0-1/1-2, which {check.quote(edge)} is not")


def _is_matrix(table: Any, size: int | None) -> bool:
    """Whether a table of two columns is an adjacency matrix, and not a list of pairs."""
    if hasattr(table, "tocoo"):
        return True
    return table.shape == (2, 2) and size in (None, 2) and bool(np.isin(table, (0, 1)).all())


def _from_pairs(table: NDArray[Any], size: int | None) -> NDArray[np.int64]:
    last = (size or limits.POPULATION) - 1
    is_node = (table >= 0) & (table <= last) & (table == np.floor(table.astype(float)))
    if not is_node.all():
        edge = tuple(table[np.flatnonzero(~is_node.all(axis=1))[0]].tolist())
        raise ValueError(f"the edge {edge} is not between nodes, which go from 0 to {last:,}")
    return table.astype(np.int64)


def _from_matrix(matrix: Any) -> NDArray[np.int64]:
    rows, columns = matrix.shape
    if rows != columns:
        raise ValueError(
            f"edges must be pairs or a square adjacency matrix, not a table "
            f"of {rows:,} x {columns:,}"
        )
    limits.refuse_above(limits.POPULATION, rows, "nodes in a graph")
    if np.isnan(matrix.data if hasattr(matrix, "tocoo") else matrix).any():
        raise ValueError("the adjacency matrix has a NaN; write 0 where there is no edge")
    return np.column_stack(matrix.nonzero()).astype(np.int64)
