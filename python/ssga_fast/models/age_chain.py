"""The exact chain for the strategies that go by age, over all 2^N patterns of classes."""

from typing import Any

import numpy as np

from ssga_fast.algorithms import Takeover
from ssga_fast.models import rates
from ssga_fast.models.walk import Walk, WalkedChain
from ssga_fast.operators import Conservative, ReplaceOldest, Tournament

LARGEST_POPULATION = 20


class AgeChain(WalkedChain):
    """Bit a of a state is set if the member of age a is a copy. A step shifts the child in."""

    def __init__(self, takeover: Takeover) -> None:
        self._takeover = takeover
        self._conservative = isinstance(takeover.replacement, Conservative)
        self._elitist = takeover.replacement == ReplaceOldest(elitist=True)
        self._states = np.arange(2**takeover.population, dtype=np.int32)
        self._copies = np.bitwise_count(self._states)

    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        takeover, states, size = self._takeover, self._states, self._takeover.population
        if self._conservative:
            by_oldest = np.array([rates.p_select_conservative(takeover, old) for old in (0, 1)])
            child = by_oldest[states >> (size - 1), self._copies]
        else:
            child = rates.p_select(takeover)[self._copies]
        aged = (states << 1) % len(states)
        if self._elitist:
            # A sole copy that is the oldest becomes the youngest, before the child comes.
            aged[1 << (size - 1)] = 0b10
        chances, targets = np.column_stack([1 - child, child]), np.column_stack([aged, aged + 1])
        rows = np.arange(0, chances.size + 1, 2, dtype=np.int32)
        matrix = csr_array((chances.ravel(), targets.ravel(), rows), shape=(len(states),) * 2)
        matrix.eliminate_zeros()
        return matrix

    def _begin(self) -> Walk:
        copies = self._takeover.copies
        youngest = self._takeover.start == "youngest"
        start = self._states == 2**copies - 1 if youngest else self._copies == copies
        return Walk(self.matrix(), start / start.sum(), self._copies / self._takeover.population)

    @property
    def probability(self) -> float:
        selection = self._takeover.selection
        has_upsets = isinstance(selection, Tournament) and selection.p < 1
        never_lost = self._elitist or (self._conservative and not has_upsets)
        return 1.0 if never_lost else super().probability
