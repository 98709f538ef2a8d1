"""The problems whose terms are pairs of bits: QUBO and max-cut."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core, check, limits
from ssga_fast.problems.data_problem import Arrays, DataProblem
from ssga_fast.problems.weights import as_numbers, first_unusable


class Quadratic(DataProblem):
    """Its arrays are the pairs of bits, end to end, and a weight for each pair."""

    @cached_property
    def can_be_negative(self) -> bool:
        """Whether any weight is below zero."""
        return bool(self._arrays[1].min() < 0)


class QUBO(Quadratic):
    """Quadratic unconstrained binary optimisation: the fitness of the bits x is x'Qx.

    Args:
        Q: A square matrix, dense or SciPy sparse. It need not be symmetric: a triangular Q scores
            x'Qx like any other.
        minimize: Whether less is fitter.
        name: What results call it.
        optimum: The best possible fitness, if you know it, for `target="optimum"`.

    Examples:
        >>> import ssga_fast as sg
        >>> problem = sg.QUBO([[-3, 5], [0, -4]])
        >>> problem.evaluate(["00", "01", "10", "11"]).tolist()
        [0.0, -4.0, -3.0, -2.0]
    """

    def __init__(
        self,
        Q: Any,
        minimize: bool = True,
        *,
        name: str | None = None,
        optimum: float | None = None,
    ) -> None:
        format = "qubo-min" if check.flag("minimize", minimize) else "qubo-max"
        matrix = _square_matrix("Q", Q)
        # The engine counts an entry off the diagonal twice, for itself and its mirror image.
        arrays = _upper_triangle((matrix + matrix.T) / 2, with_diagonal=True)
        self._fill(format, matrix.shape[0], arrays, name, optimum)

    def _compile(self) -> _core.Problem:
        pairs, entries = self._arrays
        return _core.Problem.qubo(pairs, entries, self.minimize)


class MaxCut(Quadratic):
    """The weight of the edges whose ends differ, which is maximised. Each node has a bit.

    Args:
        graph: An undirected networkx graph, whose edges weigh their `weight` or 1; a symmetric
            adjacency matrix, dense or SciPy sparse; or rows of `(u, v)` or `(u, v, weight)`, with
            nodes counted from 0. Every row counts, so list an edge once. A 2 x 2 or 3 x 3 array is
            a matrix if its diagonal is zero, or if as rows it would link a node with itself.
        name: What results call it.
        optimum: The best possible fitness, if you know it, for `target="optimum"`.

    Examples:
        >>> import ssga_fast as sg
        >>> path = sg.MaxCut([(0, 1, 5), (1, 2, 3)])
        >>> path.evaluate(["000", "001", "010"]).tolist()
        [0.0, 3.0, 8.0]
    """

    _nodes: Sequence[Hashable] | None = None

    def __init__(
        self, graph: Any, *, name: str | None = None, optimum: float | None = None
    ) -> None:
        if is_networkx_graph(graph):
            nodes, graph = _nodes_and_adjacency(graph)
            self._set(_nodes=nodes)
            n, arrays = _edges_of_matrix(graph)
        elif _is_sparse(graph):
            n, arrays = _edges_of_matrix(graph)
        else:
            is_lazy = isinstance(graph, Iterable) and not hasattr(graph, "shape")
            table = as_numbers("graph", list(graph) if is_lazy else graph)
            n, arrays = _edges_of_rows(table) if _has_rows(table) else _edges_of_matrix(table)
        self._fill("max-cut", n, arrays, name, optimum)

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The node of each bit.

        The nodes of a networkx graph are in the graph's order, unless they are the numbers 0 to
        n - 1, which keep their places. Those of a file count from 1.
        """
        first = 0 if self.path is None else 1
        return self._nodes or range(first, first + self.n)

    def _compile(self) -> _core.Problem:
        return _core.Problem.max_cut(*self._arrays)


def is_networkx_graph(given: object) -> bool:
    """Whether it acts as one. The package does not import networkx."""
    return all(hasattr(given, member) for member in ("is_directed", "nodes", "edges"))


def _is_sparse(given: object) -> bool:
    return hasattr(given, "tocsr")


def _square_matrix(what: str, given: Any) -> Any:
    """A SciPy CSR array of finite floats."""
    from scipy.sparse import coo_array

    matrix = given if _is_sparse(given) else as_numbers(what, given)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{what} must be a square matrix, not of shape {matrix.shape}")
    check.integer(f"the number of rows in {what}", matrix.shape[0], 1, limits.BITS)
    entries: Any = coo_array(matrix)
    values = as_numbers(what, entries.data)
    if (at := first_unusable(values)) is not None:
        place = f"{what}[{entries.row[at]}, {entries.col[at]}]"
        raise ValueError(f"{place} must be a finite number, not {_spelt(values[at])}")
    floats: Any = values, (entries.row, entries.col)
    return coo_array(floats, shape=matrix.shape).tocsr()


def _upper_triangle(matrix: Any, with_diagonal: bool) -> Arrays:
    """The places and values of a CSR array's entries, in the order of the rows."""
    matrix.sort_indices()
    entries = matrix.tocoo()
    kept = (entries.col >= entries.row + (0 if with_diagonal else 1)) & (entries.data != 0)
    if not kept.any():
        # The engine needs a term, and this one adds nothing.
        return np.zeros(2, np.uint32), np.zeros(1)
    pairs = np.column_stack([entries.row[kept], entries.col[kept]])
    return pairs.astype(np.uint32).ravel(), entries.data[kept]


def _nodes_and_adjacency(graph: Any) -> tuple[tuple[Hashable, ...], Any]:
    from scipy.sparse import coo_array

    if graph.is_directed():
        raise ValueError("graph must be undirected; graph.to_undirected() makes it so")
    nodes = tuple(graph.nodes)
    if set(nodes) == set(range(len(nodes))):
        nodes = tuple(range(len(nodes)))
    bit_of = {node: bit for bit, node in enumerate(nodes)}
    # One flat list is several times quicker to build and to convert than a tuple for each edge.
    items = list(chain.from_iterable(graph.edges(data="weight", default=1)))
    ones, others = items[0::3], items[1::3]
    weights = as_numbers("the graph's weights", items[2::3])
    if (at := first_unusable(weights)) is not None:
        raise ValueError(
            f"the weight of the edge {check.quote((ones[at], others[at]))} must be a finite "
            f"number, not {_spelt(weights[at])}"
        )
    ends = [np.fromiter(map(bit_of.__getitem__, each), np.int64) for each in (ones, others)]
    entries: Any = weights, (np.minimum(*ends), np.maximum(*ends))
    triangle = coo_array(entries, shape=(len(nodes), len(nodes))).tocsr()
    return nodes, triangle + triangle.T


def _edges_of_matrix(given: Any) -> tuple[int, Arrays]:
    matrix = _square_matrix("graph", given)
    rows, columns = (matrix != matrix.T).nonzero()
    if len(rows):
        row, column = rows[0], columns[0]
        raise ValueError(
            f"an adjacency matrix must be symmetric, but graph[{row}, {column}] is "
            f"{matrix[row, column]} and graph[{column}, {row}] is {matrix[column, row]}; "
            "if it holds one triangle, give graph + graph.T"
        )
    return matrix.shape[0], _upper_triangle(matrix, with_diagonal=False)


def _has_rows(table: NDArray[np.float64]) -> bool:
    """Whether the table lists edges. If not, it is meant as an adjacency matrix."""
    if table.ndim != 2 or table.shape[1] not in (2, 3):
        return False
    if table.shape[0] != table.shape[1]:
        return True
    has_loop = (table[:, 0] == table[:, 1]).any()
    return bool(table.diagonal().any() and not has_loop)


def _edges_of_rows(rows: NDArray[np.float64]) -> tuple[int, Arrays]:
    if not len(rows):
        raise ValueError("graph has no edge")
    ends = rows[:, :2]
    weights = rows[:, 2].copy() if rows.shape[1] == 3 else np.ones(len(rows))
    is_node = (ends >= 0) & (ends < limits.BITS) & (ends == np.floor(ends))
    if not is_node.all():
        row, column = np.argwhere(~is_node)[0]
        raise ValueError(
            f"the rows of graph are read as edges, but row {row} has the node "
            f"{_spelt(ends[row, column])}; nodes are integers from 0 to {limits.BITS - 1:,}"
        )
    if (at := first_unusable(weights)) is not None:
        raise ValueError(
            f"the weight in row {at} of graph must be a finite number, not {_spelt(weights[at])}"
        )
    return int(ends.max()) + 1, (ends.astype(np.uint32).ravel(), weights)


def _spelt(number: float) -> str:
    return "NaN" if np.isnan(number) else f"{number:g}"
