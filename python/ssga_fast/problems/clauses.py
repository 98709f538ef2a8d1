"""MAX-SAT, with and without weights."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import _core, check, limits
from ssga_fast.problems.data_problem import Arrays, DataProblem
from ssga_fast.problems.weights import as_numbers


class MaxSAT(DataProblem):
    """A formula in conjunctive normal form.

    Without weights, the fitness is the number of satisfied clauses, which is maximised. With
    weights it is the weight of the false clauses, which is minimised, as for a WCNF file.

    Args:
        clauses: Lists of literals, as in DIMACS but with no closing 0. The literal 3 holds if the
            third bit is set, and -3 if it is not.
        weights: One for each clause, none below 0. `math.inf` makes a clause hard: it then weighs
            one more than all the others together.
        n: The number of bits. By default, the greatest variable.
        name: What results call it.
        optimum: The best possible fitness, if you know it, for `target="optimum"`.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.MaxSAT([[1, -2], [2]]).evaluate(["00", "01", "11"]).tolist()
        [1.0, 1.0, 2.0]
        >>> sg.MaxSAT([[1, -2], [2]], weights=[5, 3]).evaluate(["00", "01", "11"]).tolist()
        [3.0, 5.0, 0.0]
    """

    def __init__(
        self,
        clauses: Iterable[Iterable[int]],
        weights: ArrayLike | None = None,
        *,
        n: int | None = None,
        name: str | None = None,
        optimum: float | None = None,
    ) -> None:
        most = limits.BITS if n is None else check.integer("n", n, 1, limits.BITS)
        literals, lengths = _literals_and_lengths(clauses, most)
        n = int(literals.max()) // 2 + 1 if n is None else most
        if weights is None:
            self._fill("max-sat", n, (literals, lengths), name, optimum)
        else:
            arrays = _sorted_by_length(literals, lengths, _clause_weights(weights, len(lengths)))
            self._fill("weighted-max-sat", n, arrays, name, optimum)

    def _compile(self) -> _core.Problem:
        if self.format == "max-sat":
            return _core.Problem.max_sat(*self._arrays)
        return _core.Problem.weighted_max_sat(*self._arrays)


def _literals_and_lengths(given: Any, most: int) -> Arrays:
    """The engine's literals, end to end, and the length of each clause.

    Such a literal is twice its variable, counted from 0, plus one if it is negated.
    """
    try:
        rows = given.tolist() if isinstance(given, np.ndarray) else given
        clauses = [list(clause) for clause in rows]
    except TypeError:
        raise TypeError(
            f"clauses must be lists of literals, such as [[1, -2], [2]], not {check.quote(given)}"
        ) from None
    lengths = np.array([len(clause) for clause in clauses], np.uint32)
    signed = as_numbers("clauses", list(chain.from_iterable(clauses)))
    if signed.ndim != 1 or not len(signed):
        raise ValueError(f"clauses must be lists of literals, not {check.quote(given)}")
    variables = np.abs(signed)
    is_literal = (variables >= 1) & (variables <= most) & (signed == np.floor(signed))
    if not is_literal.all():
        at = int(np.argmin(is_literal))
        raise ValueError(
            f"clauses[{np.searchsorted(np.cumsum(lengths), at, 'right')}] has {signed[at]:.15g}, "
            f"but a literal is an integer from 1 to {most:,} or its negative"
        )
    return (2 * (variables - 1) + (signed < 0)).astype(np.uint32), lengths


def _clause_weights(given: ArrayLike, count: int) -> NDArray[np.float64]:
    """The weights, where a hard clause outweighs all the soft ones together."""
    weights = as_numbers("weights", given)
    if weights.shape != (count,):
        raise ValueError(
            f"weights must have a number for each of the {count:,} clauses, "
            f"not the shape {weights.shape}"
        )
    if not (weights >= 0).all():
        at = int(np.argmin(weights >= 0))
        raise ValueError(f"weights[{at}] must be at least 0, not {weights[at]:g}")
    is_hard = np.isinf(weights)
    soft = math.fsum(np.minimum(weights[~is_hard], 2**53))
    if soft >= 2**53:
        raise ValueError("the soft weights must add up to less than 2^53, for an exact fitness")
    return np.where(is_hard, soft + 1, weights)


def _sorted_by_length(
    literals: NDArray[Any], lengths: NDArray[Any], weights: NDArray[np.float64]
) -> Arrays:
    """The clauses in the order that a WCNF file's are given: those of one length together."""
    order = np.argsort(lengths, kind="stable")
    order_of_literals = np.argsort(np.repeat(lengths, lengths), kind="stable")
    return literals[order_of_literals], lengths[order], weights[order]
