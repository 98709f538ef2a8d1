"""Budgets that grow with the length of the genome."""

import math
import re
from typing import NamedTuple, Self

from ssga_fast import check, limits

_NUMBER = r"(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_FORMULA = re.compile(rf"(?:(?P<factor>{_NUMBER})\*?)?n(?:(?:\^|\*\*)(?P<power>{_NUMBER}))?")


class PowerLaw(NamedTuple):
    """A budget of c*n^a evaluations."""

    factor: float
    power: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _FORMULA.fullmatch("".join(text.split())):
            return cls(float(match["factor"] or 1), float(match["power"] or 1))
        raise ValueError(
            "evaluations must be a whole number, or a formula c*n^a such as '50*n^2', "
            f"not {check.quote(text)}"
        )

    def __str__(self) -> str:
        """One spelling for each formula, since a folder compares them as text."""
        factor, power = (repr(number).removesuffix(".0") for number in self)
        return f"{factor}*" * (factor != "1") + "n" + f"^{power}" * (power != "1")

    def at(self, n: int) -> int:
        """The budget for genomes of `n` bits, rounded half up."""
        try:
            budget = self.factor * math.pow(n, self.power)
        except OverflowError:
            budget = math.inf
        if not 0.5 <= budget <= limits.EVALUATIONS:
            raise ValueError(
                f"evaluations={str(self)!r} is {budget:g} for n={n:,}; "
                f"a budget must be from 1 to {limits.EVALUATIONS:,}"
            )
        return math.floor(budget + 0.5)
