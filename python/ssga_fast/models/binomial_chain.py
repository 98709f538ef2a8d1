"""The chain of generational takeover: Wright and Fisher's, under any selection."""

from typing import Any

import numpy as np

from ssga_fast.algorithms import Takeover
from ssga_fast.models import rates
from ssga_fast.models.rates import Floats
from ssga_fast.models.walk import Walk, WalkedChain

LARGEST_POPULATION = 5000
#: Near neutral drift a takeover lasts thousands of generations. After these, slow modes suffice.
WALKED = 256
SLOW_MODES = 80


def binomial_rows(draws: int, chances: Floats) -> Any:
    """A sparse matrix with the binomial distribution for each chance, less tails below 10^-20."""
    from scipy.sparse import csr_array
    from scipy.stats import binom

    # Bernstein's inequality gives the reach.
    means = draws * chances
    reach = 10 * np.sqrt(means * (1 - chances)) + 32
    first, last = ((means + side * reach).clip(0, draws).astype(int) for side in (-1, 1))
    widths = last + 1 - first
    counts = np.concatenate([np.arange(*ends) for ends in zip(first, last + 1, strict=True)])
    values = np.asarray(binom.pmf(counts, draws, np.repeat(chances, widths)), np.float64)
    rows: Any = values, counts, np.append(0, widths.cumsum())
    matrix: Any = csr_array(rows, shape=(len(chances), draws + 1))
    matrix.eliminate_zeros()
    return matrix


class BinomialChain(WalkedChain):
    """A state is a count of copies. A move draws all N members anew, and counts as N steps."""

    def __init__(self, takeover: Takeover) -> None:
        self._takeover = takeover
        self._steps_per_move = takeover.population

    def matrix(self) -> Any:
        return binomial_rows(self._takeover.population, rates.p_select(self._takeover))

    def _begin(self) -> Walk:
        population = self._takeover.population
        start = 1.0 * (np.arange(population + 1) == self._takeover.copies)
        walk = Walk(self.matrix(), start, rates.shares(population))
        while walk.undecided() > 1e-15 and len(walk.share) <= WALKED:
            walk.step()
        if walk.undecided() > 1e-15 and population > 4 * SLOW_MODES:
            walk.keep_slow_modes(SLOW_MODES)
        return walk
