"""The birth-death chain on the number of copies.

Given takeover it is again such a chain, and the time is a sum of independent passages from each
count to the next. Their moments and generating functions obey one-step recurrences, so the cost
is linear in N however slow the takeover is.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ssga_fast.algorithms import Takeover
from ssga_fast.models.inversion import Complexes, Inversion
from ssga_fast.models.rates import Floats, up_and_down
from ssga_fast.models.walk import Walk

#: So many steps are walked, which keeps small cases exact to the last bit.
WALKED = 512


class CountChain:
    def __init__(self, takeover: Takeover) -> None:
        self._size, self._copies = takeover.population, takeover.copies
        self._up, self._down = up_and_down(takeover)
        up, down = self._up[1:-1], self._down[1:-1]
        # The gambler's ruin formula: the probability of takeover from each count, 0 to N.
        ruin = np.cumsum(np.concatenate([[0, 1], np.cumprod(down / up)]))
        chance = ruin / ruin[-1]
        self.probability = float(chance[self._copies])
        # The rates given takeover, for the counts 1 to N - 1.
        self._rise, self._fall = up * chance[2:] / chance[1:-1], down * chance[:-2] / chance[1:-1]

        means, variances = np.empty_like(up), np.empty_like(up)
        mean = variance = 0.0
        for at, (rise, fall) in enumerate(zip(self._rise.flat, self._fall.flat, strict=True)):
            # Each fall on the way costs the passage before this one, and then this one again.
            before, mean = mean, (1 + fall * mean) / rise
            spread = rise * (mean - 1) ** 2 + (1 - rise - fall) + fall * (before + 1) ** 2
            variance = (fall * variance + spread) / rise
            means[at], variances[at] = mean, variance
        means, variances = means[self._copies - 1 :], variances[self._copies - 1 :]
        self.mean, self.std = float(means.sum()), math.sqrt(max(0, variances.sum()))

        # Takeover before this step is impossible, or by Maurer's bound rarer than e^-72.
        spread = math.sqrt(max(0, (variances + (means - 1) ** 2).sum()))
        self._earliest = max(len(means), math.floor(self.mean - 12 * spread))
        anchor = max(1, self.mean + 4 * self.std - self._earliest)
        self._late_cdf = Inversion(self._cdf_transform, anchor)

    def matrix(self) -> Any:
        from scipy.sparse import diags_array

        diagonals: Any = [self._down[1:], 1 - self._up - self._down, self._up[:-1]]
        matrix = diags_array(diagonals, offsets=[-1, 0, 1], format="csr")
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def _walk(self) -> Walk:
        counts = np.arange(self._size + 1)
        return Walk(self.matrix(), (counts == self._copies) * 1.0, counts / self._size)

    def cdf(self, steps: Floats) -> Floats:
        """Given takeover."""
        # No chain within the limits lasts 10^30 steps.
        values = (steps > 1e30).astype(float)
        late = (steps >= self._earliest) & (steps <= 1e30)
        if self._earliest <= WALKED and self._size <= 10**4:
            self._walk.until(WALKED)
            walked = np.array(self._walk.taken_over[: WALKED + 1]) / self.probability
            values = np.maximum(values, walked[steps.clip(0, WALKED).astype(int)])
            late &= steps > WALKED
        inverted = self._late_cdf(steps[late] - self._earliest)
        # Where the curve is flat, rounding must not make it wobble.
        inverted = np.where(np.minimum(inverted, 1 - inverted) < 1e-9, inverted.round(), inverted)
        values[late] = np.maximum(values[late], inverted)
        return values.clip(0, 1)

    def _cdf_transform(self, log_z: Complexes) -> Complexes:
        # A passage's generating function is 1 / (1 + e). Nothing cancels in e, even as z nears 1.
        s = np.expm1(-log_z)
        log_g, product, miss = -self._earliest * log_z, np.ones_like(s), np.zeros_like(s)
        for count, (rise, fall) in enumerate(zip(self._rise.flat, self._fall.flat, strict=True), 1):
            e = s * (1 / rise)
            if fall:
                e += miss * (fall / rise)
            passage = e + 1
            miss = e / passage
            if count >= self._copies:
                product *= passage
                if count % 16 == 0:
                    log_g -= np.log(product)
                    product.fill(1)
        return np.exp(log_g) / product / -np.expm1(log_z)

    def share(self, steps: Floats) -> Floats:
        # Later than this, the curve has no corner too sharp to invert.
        walked = max(WALKED, 3 * self._size)
        early = steps <= walked
        self._walk.until(int(steps[early].max(initial=0)))
        values = np.empty_like(steps)
        values[early] = np.array(self._walk.share)[steps[early].astype(int)]
        values[~early] = Inversion(self._share_transform, walked)(steps[~early])
        return values.clip(0, 1)

    def _share_transform(self, log_z: Complexes) -> Complexes:
        from scipy.linalg import solve_banded

        # Solves (I - zP) f = i/N, divided through by z.
        up, down, shares = self._up, self._down, np.arange(self._size + 1) / self._size
        bands = np.array([-np.roll(up, 1), up + down, -np.roll(down, -1)], complex)
        values = []
        for s in np.expm1(-log_z):
            bands[1] = up + down + s
            values.append((1 + s) * solve_banded((1, 1), bands, shares)[self._copies])
        return np.array(values)
