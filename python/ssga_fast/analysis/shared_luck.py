"""Checks a finding over problems or instances against the luck of the random streams.

Tests over problems take them as independent. But replicate i draws the same random numbers on every
problem, so an algorithm that is lucky in it is a little lucky on all, and over many problems that
adds up to a false finding. Replicates are independent, so a finding must hold over them too.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ssga_fast.analysis import significance
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import LEVEL, Floats

#: Each problem's samples, with the algorithms in one order, and the metric that ranks them.
Problems = Sequence[tuple[Sequence[Sample], str]]


def confirmed(p_values: Floats, second_opinion: Floats) -> Floats:
    """The p-values, each significant one replaced by its second opinion if that is not."""
    return np.where((p_values <= LEVEL) & (second_opinion > LEVEL), second_opinion, p_values)


def over_replicates(problems: Problems, pairs: NDArray[Any], family: int | None = None) -> Floats:
    """Holm's p that the algorithms of each pair, a row of two indices, differ by more than luck.

    A pair's lead is summed over the problems, in the ranks of their runs. With a single replicate
    nothing can be checked, and the p is 0.
    """
    means, residuals, replicates = [], [], []
    for runs, shared in _ranked_runs(problems):
        count = len(shared)
        means.append(runs.mean(axis=1))
        residuals.append((runs - means[-1][:, None]) / np.sqrt(count * (count - 1)))
        replicates.append(shared)
    if not means:
        return np.zeros(len(pairs))
    streams = np.unique(np.concatenate(replicates))
    by_stream = np.zeros((len(means[0]), len(streams)))
    for each, shared in zip(residuals, replicates, strict=True):
        by_stream[:, streams.searchsorted(shared)] += each
    # Few replicates estimate the shared luck poorly. So the variance is never taken to be less than
    # it would be if the problems were independent.
    variance = np.maximum(_spread(by_stream, pairs), _spread(np.hstack(residuals), pairs))
    lead = np.abs(np.subtract(*np.sum(means, axis=0)[pairs.T]))
    t = lead / np.sqrt(np.maximum(variance, 1e-24))
    # That floor steadies the variance. In simulations, these degrees of freedom keep the level.
    return significance.holm(2 * special.stdtr(4 * (len(streams) - 1), -t), family)


def _ranked_runs(problems: Problems) -> Iterator[tuple[Floats, NDArray[Any]]]:
    """For each instance of each problem, its runs' ranks by algorithm, and their replicates."""
    for samples, metric in problems:
        instances = (
            [s.records[at] for at in s.units.argsort()] if s.pooled else s.records for s in samples
        )
        for records in zip(*instances, strict=True):
            each = [Sample([record], pooled=False) for record in records]
            shared = reduce(np.intersect1d, {s.units.tobytes(): s.units for s in each}.values())
            if len(shared) > 1:
                runs = [
                    s.better(metric) * s.values(metric)[s.units.searchsorted(shared)] for s in each
                ]
                ranks = significance.mean_ranks(np.reshape(runs, (1, -1)))
                yield ranks.reshape(len(each), -1) / ranks.size, shared


def _spread(rows: Floats, pairs: NDArray[Any]) -> Floats:
    """For each pair of rows, the sum of their squared differences."""
    firsts, at = np.unique(pairs[:, 0], return_inverse=True)
    squares, products = np.square(rows).sum(axis=1), rows[firsts] @ rows.T
    return squares[pairs].sum(axis=1) - 2 * products[at, pairs[:, 1]]  # type: ignore[no-any-return]
