"""What ends a replicate."""

import decimal
import math
import re
from typing import Any, NamedTuple, Self

from ssga_fast import check, limits

_NUMBER = r"(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_FORMULA = re.compile(rf"(?:(?P<factor>{_NUMBER})\*?)?n(?:(?:\^|\*\*)(?P<power>{_NUMBER}))?")


class Stopping(NamedTuple):
    """What ends a replicate. Its budget is in evaluations or in generations."""

    #: A number. In a rule for many problems it may be a formula such as `50*n^2`; see `at`.
    evaluations: Any = None
    generations: int | None = None
    target: float | str | None = None
    stagnation: int | None = None

    def at(self, n: int) -> Self:
        """The rule for genomes of `n` bits, with a number in place of any formula."""
        if isinstance(self.evaluations, str):
            return self._replace(evaluations=PowerLaw.parse(self.evaluations).at(n))
        return self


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
        formula = "n" if power == "1" else f"n^{power}"
        return formula if factor == "1" else f"{factor}*{formula}"

    def at(self, n: int) -> int:
        """The budget for genomes of `n` bits, rounded half up."""
        # The C library's `pow` differs between systems in its last bit. Decimals do not.
        context = decimal.Context(prec=40, rounding=decimal.ROUND_HALF_EVEN, traps=[])
        power = context.power(n, context.create_decimal_from_float(self.power))
        budget = self.factor * float(power)
        if not 0.5 <= budget <= limits.EVALUATIONS:
            raise ValueError(
                f"evaluations={str(self)!r} is {budget:g} for n={n:,}; "
                f"a budget must be from 1 to {limits.EVALUATIONS:,}"
            )
        return math.floor(budget + 0.5)
