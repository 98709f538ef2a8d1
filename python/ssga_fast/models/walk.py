"""Steps a chain's distribution forward."""

from typing import Any

import numpy as np

from ssga_fast.models.rates import Floats


class Walk:
    """The first state is loss, and the last is takeover. `shares` gives each state's i/N."""

    def __init__(self, matrix: Any, start: Floats, shares: Floats) -> None:
        self._backward, self._now, self._shares = matrix.T.tocsr(), start, shares
        self.taken_over = [0.0]
        self.share = [self._expected_share()]

    def _expected_share(self) -> float:
        # Unlike `@`, this starts no BLAS threads.
        return float(np.einsum("i,i", self._now, self._shares))

    def step(self) -> None:
        self._now = self._backward @ self._now
        if len(self.share) % 8 == 0:
            # Subnormal numbers are slow.
            self._now[self._now < 1e-200] = 0
        self.taken_over.append(float(self._now[-1]))
        self.share.append(self._expected_share())

    def until(self, step: int) -> None:
        while len(self.share) <= step:
            self.step()

    def undecided(self) -> float:
        """The probability that the run has not ended."""
        return float(self._now[1:-1].sum())
