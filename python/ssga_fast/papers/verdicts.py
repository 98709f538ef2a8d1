"""Three-valued logic on estimates: a claim holds, fails, or is undecided by the data."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from ssga_fast.analysis.statistics import Estimate

#: `None` is undecided.
Verdict = bool | None

WORDS = {True: "holds", False: "fails", None: "undecided"}


class Quantity(Estimate):
    """A positive estimate, with the comparisons that claims are made of."""

    @classmethod
    def exactly(cls, value: float) -> Self:
        return cls(value, value, value)

    def over(self, other: "Quantity") -> "Quantity":
        # A few runs can leave an interval that reaches zero or infinity.
        with np.errstate(all="ignore"):
            return Quantity(*np.divide(self, (other.value, other.high, other.low)).tolist())

    def below(self, other: "Quantity") -> Verdict:
        return True if self.high < other.low else False if self.low >= other.high else None

    def between(self, low: float, high: float) -> Verdict:
        if low <= self.low and self.high <= high:
            return True
        return False if self.high < low or self.low > high else None

    def near(self, other: "Quantity", tolerance: float) -> Verdict:
        return self.over(other).between(1 - tolerance, 1 + tolerance)


def every(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def some(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return True if True in found else None if None in found else False
