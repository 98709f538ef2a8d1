"""Recovers a smooth sequence from its generating function, with a few hundred Fourier terms.

The function is sampled on a circle inside the unit one, which damps what wraps around, and the
series is tapered, which confines the error from the sequence's sudden start. One set of samples
serves an octave of steps, to about 10^-10.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.models.rates import Floats

Complexes = NDArray[np.inexact[Any]]

TERMS = 448
#: What wraps around is smaller by e to this power.
DAMPING = 28.0
_TAPER = np.array([math.erfc((k - TERMS + 75) / (10 * math.sqrt(2))) / 2 for k in range(TERMS)])


class Inversion:
    """`transform` maps log z to the sum of f(t) z^t. One of the octaves ends at `anchor`."""

    def __init__(self, transform: Callable[[Complexes], Complexes], anchor: float) -> None:
        self._transform, self._anchor = transform, anchor
        self._octaves: dict[int, tuple[float, Complexes]] = {}

    def __call__(self, steps: Floats) -> Floats:
        short = steps <= TERMS // 2 - 1
        octaves = np.ceil(np.log2(np.where(short, 1, steps) / self._anchor)).astype(int)
        values = np.empty_like(steps)
        for octave in np.unique(octaves).tolist():
            period, terms = self._octaves.get(octave) or self._sample(octave)
            turns = steps[octaves == octave] / period
            series = np.polynomial.polynomial.polyval(np.exp(-2j * np.pi * turns), terms)
            values[octaves == octave] = np.exp(DAMPING * turns) * series.real
        return values

    def _sample(self, octave: int) -> tuple[float, Complexes]:
        # The shortest period has every frequency there is, so it needs no taper.
        shortest = 2 * TERMS - 1
        period = max(shortest, math.ceil(4 * self._anchor * 2.0**octave))
        weights = 2 * (_TAPER if period > shortest else np.ones(TERMS))
        weights[0] = 1
        log_z = (2j * np.pi * np.arange(TERMS) - DAMPING) / float(period)
        self._octaves[octave] = float(period), self._transform(log_z) * weights / float(period)
        return self._octaves[octave]
