"""The exact chain for the strategies that go by age, over all 2^N patterns of classes."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ssga_fast.algorithms import Takeover
from ssga_fast.models import rates
from ssga_fast.models.rates import Floats
from ssga_fast.models.walk import Walk
from ssga_fast.operators import Conservative

LARGEST_POPULATION = 20


class AgeChain:
    """Bit a of a state is set if the member of age a is a copy. A step shifts the child in."""

    def __init__(self, takeover: Takeover) -> None:
        self._takeover = takeover
        self._states = np.arange(2**takeover.population, dtype=np.int32)
        self._copies = np.bitwise_count(self._states)

    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        takeover, states, size = self._takeover, self._states, self._takeover.population
        x, oldest = self._copies / size, states >> (size - 1)
        if isinstance(takeover.replacement, Conservative):
            child = rates.p_select_conservative(x, oldest.astype(float), takeover.selection)
        else:
            child = rates.p_select(x, takeover.selection)
        aged = (states << 1) % len(states)
        if takeover.replacement.elitist:
            # A sole copy that is the oldest becomes the youngest, before the child comes.
            aged[1 << (size - 1)] = 0b10
        chances, targets = np.column_stack([1 - child, child]), np.column_stack([aged, aged + 1])
        rows = np.arange(0, chances.size + 1, 2, dtype=np.int32)
        matrix = csr_array((chances.ravel(), targets.ravel(), rows), shape=(len(states),) * 2)
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def _walk(self) -> Walk:
        copies = self._takeover.copies
        youngest = self._takeover.start == "youngest"
        start = self._states == 2**copies - 1 if youngest else self._copies == copies
        walk = Walk(self.matrix(), start / start.sum(), self._copies / self._takeover.population)
        while walk.undecided() > 1e-15:
            walk.until(len(walk.share) + 7)
        return walk

    @cached_property
    def _cdf(self) -> Floats:
        return np.array(self._walk.taken_over, np.float64) / self._walk.taken_over[-1]

    @property
    def probability(self) -> float:
        takeover = self._takeover
        conservative = isinstance(takeover.replacement, Conservative) and takeover.selection.p == 1
        certain = conservative or takeover.replacement.elitist
        return 1.0 if certain else min(1.0, self._walk.taken_over[-1])

    @property
    def mean(self) -> float:
        return float((1 - self._cdf).sum())

    @property
    def std(self) -> float:
        deviations = np.arange(len(self._cdf)) - self.mean
        return math.sqrt((np.diff(self._cdf, prepend=0) * deviations**2).sum())

    def cdf(self, steps: Floats) -> Floats:
        """Given takeover."""
        return np.interp(steps, np.arange(len(self._cdf)), self._cdf)

    def share(self, steps: Floats) -> Floats:
        return np.interp(steps, np.arange(len(self._cdf)), self._walk.share)
