"""A rare class in a large population whose oldest member is replaced at each step.

Time is counted in generations, and a generation is cut into equal cells. A function of time is an
array with a value for each cell. docs/topics/branching.md derives the equations.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.models.rates import Floats

#: Real or complex values, one for each cell of time.
Values = NDArray[Any]

#: A solution is followed until it is this near its limit.
TOLERANCE = 1e-12
#: The transform of W is taken along this ray of the complex plane. Along the real axis its
#: inversion would magnify rounding, and along the imaginary axis it would oscillate without end.
RAY = np.exp(-1j * (np.pi / 2 - 0.2))


def solve_delay_equation(rule: Callable[[Any, Any], Any], history: Values, limit: float) -> Values:
    """Solves u(t) = rule(u(t - 1), the mean of u from t - 1 to t), by the midpoint method.

    `history` is the first generation of u. The solution includes it, and ends with the first
    generation whose mean is within `TOLERANCE` of `limit`.
    """
    cells, values = len(history), history.tolist()
    while True:
        # Summing anew in each generation keeps rounding from building up.
        mean = sum(values[-cells:]) / cells
        if abs(mean - limit) < TOLERANCE:
            return np.array(values)
        for old in values[-cells:]:
            halfway = mean + (rule(old, mean) - old) / (2 * cells)
            values.append(rule(old, halfway))
            mean += (values[-1] - old) / cells


@dataclass(frozen=True)
class BranchingProcess:
    """Each member lives for one generation, and has children at random times during it.

    Attributes:
        birth_rate: The mean number of those children, m.
        succession: The probability that the child which replaces a member is of its class too, s.
        cells: The cells in a generation.
    """

    birth_rate: float
    succession: float
    cells: int

    def _some_line_counts(self, successor: Any, children: Any) -> Any:
        """The probability that the line of a member's successor or of any other child counts.

        `successor` is the probability that a successor's line would count, and `children` is the
        integral of that probability over the member's life. What it means to count is up to the
        caller: to be alive at some time, for example.
        """
        some_child = -np.expm1(-self.birth_rate * children)
        return some_child + (1 - some_child) * self.succession * successor

    @cached_property
    def survival(self) -> float:
        """The probability q that a newborn's line never dies out."""
        if self.birth_rate + self.succession <= 1:
            return 0.0
        return _bisect(lambda q: self._some_line_counts(q, q) > q, 1.0)

    @cached_property
    def growth_rate(self) -> float:
        """The Malthusian parameter a: a line that survives grows as W e^(at)."""
        return _bisect(lambda rate: self._reproductive_value(1.0, rate) > 1, self.birth_rate + 1)

    def _reproductive_value(self, life: Any, rate: float) -> Any:
        """The offspring of a member with `life` left, each discounted at `rate` until its birth."""
        children = -self.birth_rate * np.expm1(-rate * life) / rate
        return children + self.succession * np.exp(-rate * life)

    @cached_property
    def alive(self) -> Floats:
        """The probability that a newborn's line is alive at each time."""
        return solve_delay_equation(self._some_line_counts, np.ones(self.cells), self.survival)

    def transform(self, scale: float) -> Values:
        """1 - E exp(-z W) for a newborn, whose W has the mean 1, at z = `arguments(scale, ...)`."""
        history = self.arguments(scale, self.cells)
        return solve_delay_equation(self._some_line_counts, history, self.survival)

    def arguments(self, scale: float, length: int) -> Values:
        """Points on `RAY` that grow as e^(at), and reach `scale` after one generation."""
        exponents = self.growth_rate * (np.arange(length) / self.cells - 1) + math.log(scale)
        # Beyond e^20, exp(-z) is 0 anyway.
        return np.asarray(RAY * np.exp(np.minimum(exponents, 20)))

    def at_random_age(self, newborn: Values, during_life: float) -> Values:
        """What `newborn`, which is `alive` or a `transform`, is for a member of uniform age.

        At times when the member itself still lives, the value is `during_life`.
        """
        integral = (np.cumsum(newborn) - newborn / 2) / self.cells
        total = np.zeros_like(newborn)
        for life in range(self.cells + 1):
            later = len(newborn) - life
            children = integral[life:] - integral[:later]
            weight = 0.5 if life in (0, self.cells) else 1.0  # The trapezoidal rule.
            total[:life] += weight * during_life
            total[life:] += weight * self._some_line_counts(newborn[:later], children)
        return total / self.cells

    def mean_at_random_age(self) -> float:
        """The mean of W for a member of uniform age, where a newborn's is 1."""
        lives = np.linspace(0, 1, self.cells + 1)
        return float(np.trapezoid(self._reproductive_value(lives, self.growth_rate), lives))


def _bisect(is_below: Callable[[float], bool], high: float) -> float:
    """The number between 0 and `high` at which `is_below` stops being true."""
    low = 0.0
    for _ in range(64):
        middle = (low + high) / 2
        low, high = (middle, high) if is_below(middle) else (low, middle)
    return high
