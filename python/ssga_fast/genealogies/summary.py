"""The numbers that sum up a genealogy."""

import math

import numpy as np
from numpy.typing import NDArray

from ssga_fast.genealogies.individuals import NONE, Individuals


def summarise(individuals: Individuals, evaluations: int, minimize: bool) -> dict[str, float]:
    """The entries of `Genealogy.summary`, for a run that spent these evaluations."""
    left = (individuals.slot != NONE) & (individuals.died != NONE)
    lifetimes = (individuals.died - individuals.born)[left]
    parents = individuals.parent[individuals.have_origin("child")]
    offspring = np.bincount(parents, minlength=len(individuals))[left]
    ancestor = individuals.common_ancestor()
    best = _best_by_evaluation(individuals, evaluations, minimize)
    return {
        "sampled": _distinct(individuals.genome),
        "best_lost": int(np.count_nonzero(best[1:] < best[:-1])),
        "lifetime": float(lifetimes.mean()) if left.any() else math.nan,
        "offspring_variance": float(offspring.var()) if left.any() else math.nan,
        "founders": len(np.unique(individuals.founders[individuals.survivors])),
        "common_ancestor": (
            math.nan if ancestor is None else evaluations - int(individuals.born[ancestor])
        ),
    }


def _distinct(genomes: NDArray[np.uint8]) -> int:
    as_bytes = np.ascontiguousarray(genomes).view(f"V{genomes.shape[1]}")
    return len(set(as_bytes.ravel().tolist()))


def _best_by_evaluation(
    individuals: Individuals, evaluations: int, minimize: bool
) -> NDArray[np.float64]:
    """The population's best fitness after 0, 1, 2, ... evaluations, negated if less is fitter.

    This is a sparse table, built downwards. A life of between w and 2w evaluations is covered by
    two windows of width w, one from each end. `best[t]` holds the best of those that live through
    the window that starts at t, and each window hands that to its two halves as w is halved.
    """
    gains = -individuals.fitness if minimize else individuals.fitness
    starts = individuals.born
    stops = np.where(individuals.died == NONE, evaluations + 1, individuals.died)
    lengths = stops - starts
    best = np.full(evaluations + 1, -np.inf)
    for level in reversed(range(int(lengths.max()).bit_length())):
        width = 1 << level
        best[width:] = np.maximum(best[width:], best[:-width])
        rows = np.flatnonzero(lengths >> level == 1)
        np.maximum.at(best, starts[rows], gains[rows])
        np.maximum.at(best, stops[rows] - width, gains[rows])
    return best
