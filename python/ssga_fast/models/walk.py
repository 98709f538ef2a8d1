"""Steps a chain's distribution forward."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from ssga_fast.models.rates import Floats


class Walk:
    """The first state is loss, and the last is takeover. `shares` gives each state's i/N."""

    def __init__(self, matrix: Any, start: Floats, shares: Floats) -> None:
        self._backward, self._now, self._shares = matrix.T.tocsr(), start, shares
        #: The probability in a unit of each state between the ends.
        self._masses: Floats | float = 1.0
        self.taken_over = [0.0]
        self.share = [self._expected_share()]

    def _expected_share(self) -> float:
        # Unlike `@`, this starts no BLAS threads.
        return float(np.einsum("i,i", self._now, self._shares))

    def step(self) -> None:
        self._now = self._backward @ self._now
        if len(self.share) % 8 == 0:
            # Subnormal numbers are slow.
            self._now[np.abs(self._now) < 1e-200] = 0
        self.taken_over.append(float(self._now[-1]))
        self.share.append(self._expected_share())

    def until(self, step: int) -> None:
        while len(self.share) <= step:
            self.step()

    def undecided(self) -> float:
        """The probability that the run has not ended."""
        return float((self._masses * self._now[1:-1]).sum())

    def keep_slow_modes(self, modes: int) -> None:
        """Goes on in a space of so many dimensions, which is enough once the fast modes have died.

        The space is that of Arnoldi's iteration on the inverse of I - Q, where Q is the chain
        between its ends. The inverse magnifies each mode by how long it lasts.
        """
        from scipy.linalg import block_diag
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import splu

        inner, now = self._backward[1:-1, 1:-1], self._now[1:-1]
        solver = splu((eye_array(len(now)) - inner).tocsc(), permc_spec="NATURAL")
        basis = now[:, None] / np.linalg.norm(now)
        for _ in range(modes - 1):
            basis = np.linalg.qr(np.column_stack([basis, solver.solve(basis[:, -1])])).Q
        self._masses = basis.sum(axis=0)
        basis = block_diag([1.0], basis, [1.0])
        self._backward = basis.T @ (self._backward @ basis)
        self._now, self._shares = self._now @ basis, self._shares @ basis


class WalkedChain(ABC):
    """A chain that is walked until all but 10^-15 of its runs have ended."""

    #: The steps of the takeover that one move of the chain stands for.
    _steps_per_move = 1

    @abstractmethod
    def matrix(self) -> Any: ...

    @abstractmethod
    def _begin(self) -> Walk: ...

    @cached_property
    def _walk(self) -> Walk:
        walk = self._begin()
        while walk.undecided() > 1e-15:
            walk.until(len(walk.share) + 7)
        return walk

    @cached_property
    def _cdf(self) -> Floats:
        # Where the curve is flat, rounding must not make it wobble.
        rising = np.maximum.accumulate(np.array(self._walk.taken_over, np.float64))
        return rising / float(rising[-1])

    @property
    def probability(self) -> float:
        return min(1.0, self._walk.taken_over[-1])

    @property
    def mean(self) -> float:
        return self._steps_per_move * float((1 - self._cdf).sum())

    @property
    def std(self) -> float:
        deviations = self._steps_per_move * np.arange(len(self._cdf)) - self.mean
        return math.sqrt((np.diff(self._cdf, prepend=0) * deviations**2).sum())

    def cdf(self, steps: Floats) -> Floats:
        """Given takeover."""
        return np.asarray(self._cdf[self._moves(steps)])

    def share(self, steps: Floats) -> Floats:
        return np.asarray(np.clip(self._walk.share, 0, 1)[self._moves(steps)])

    def _moves(self, steps: Floats) -> Any:
        return np.floor(steps / self._steps_per_move).clip(0, len(self._cdf) - 1).astype(int)
