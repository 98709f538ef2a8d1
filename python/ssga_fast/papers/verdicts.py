"""Three-valued logic on estimates: a claim holds, fails, or is undecided by the data."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

#: `None` is undecided.
Verdict = bool | None

WORDS = {True: "holds", False: "fails", None: "undecided"}


class Estimate(NamedTuple):
    """A positive quantity and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Self:
        return cls(value, value, value)

    def over(self, other: "Estimate") -> "Estimate":
        # A few runs can leave an interval that reaches zero or infinity.
        with np.errstate(all="ignore"):
            return Estimate(*np.divide(self, (other.value, other.high, other.low)).tolist())

    def below(self, other: "Estimate") -> Verdict:
        return True if self.high < other.low else False if self.low >= other.high else None

    def between(self, low: float, high: float) -> Verdict:
        if low <= self.low and self.high <= high:
            return True
        return False if self.high < low or self.low > high else None

    def near(self, other: "Estimate", tolerance: float) -> Verdict:
        return self.over(other).between(1 - tolerance, 1 + tolerance)


def every(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def some(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return True if True in found else None if None in found else False
