"""The ways to mutate a child."""

import re
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any, Self

from ssga_fast import check, limits
from ssga_fast.operators.base import Operator
from ssga_fast.values import text

#: Past it, a strength of 2 is already too rare to be drawn.
LARGEST_BETA = 100

_PER_LENGTH = re.compile(r"\s*(?P<flips>[-+\d.e]+)\s*/\s*n\s*")


class Mutation(Operator):
    """Flips some of a child's bits. A bare rate below 1, or `c/n`, stands for `BitFlip`."""

    family = "mutation"
    _other_forms = ("a rate such as 0.01 or 2/n", "module:function", "none")
    _instead_of_subclassing = "to bring a mutation of your own, use CustomMutation(fn)"

    @classmethod
    def _parse_built_in(cls, given: object) -> Self:
        rate: Any = text.read_value(given) if isinstance(given, str) else given
        if isinstance(rate, str) and _PER_LENGTH.fullmatch(rate):
            given = BitFlip(rate)
        elif isinstance(rate, Real) and not isinstance(rate, bool):
            # People write 1 for one flip in a genome far more often than for a rate of 1.
            if not 0 <= float(rate) < 1:
                raise ValueError(
                    f"a bare mutation rate must be from 0 to below 1, not {check.quote(rate)}; "
                    "for two flips in a genome write 2/n (on average) or flip-exactly:bits=2"
                )
            given = BitFlip(float(rate))
        return super()._parse_built_in(given)


@dataclass(frozen=True, repr=False)
class BitFlip(Mutation):
    """Flips each bit independently.

    Args:
        rate: The probability for each bit. Text such as `"2/n"` scales with each problem's
            length, and `None` means `"1/n"`.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.BitFlip("2/n").probability(100)
        0.02
    """

    kind = "bit-flip"
    rate: float | str | None = None

    def __post_init__(self) -> None:
        if text.is_none(self.rate):
            self._set(rate=None)
        elif isinstance(self.rate, str):
            flips = repr(_expected_flips(self.rate)).removesuffix(".0")
            self._set(rate=None if flips == "1" else f"{flips}/n")
        else:
            self._set(rate=check.real("rate", self.rate, 0, 1))

    def probability(self, n: int) -> float:
        """The probability of a flip for each bit, in a genome of `n` bits.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.BitFlip().probability(50)
            0.02
        """
        return flip_probability(self.rate, n)


def flip_probability(rate: float | str | None, n: int) -> float:
    """What a `BitFlip`'s rate comes to on a genome of `n` bits."""
    rate = "1/n" if rate is None else rate
    return _expected_flips(rate) / n if isinstance(rate, str) else rate


@lru_cache(maxsize=256)
def _expected_flips(rate: str) -> float:
    if not (match := _PER_LENGTH.fullmatch(rate)):
        raise TypeError(
            f"rate must be a number from 0 to 1, or c/n as in '2/n', not {check.quote(rate)}"
        )
    return check.real("c in a rate of c/n", text.read_value(match["flips"]), 0, limits.BITS)


@dataclass(frozen=True, repr=False)
class HeavyTailed(Mutation):
    """The mutation of the "fast GA" of Doerr and others, which now and then flips many bits.

    Each child draws a strength a from 1 to max(1, n div 2) with weight a^-beta, and then flips
    each bit with probability a/n.

    Args:
        beta: The exponent, above 0. The smaller it is, the heavier the tail.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(mutation="heavy-tailed:beta=2").mutation
        HeavyTailed(beta=2.0)
    """

    kind = "heavy-tailed"
    beta: float = 1.5

    def __post_init__(self) -> None:
        self._set(beta=check.above("beta", self.beta, 0, LARGEST_BETA))


@dataclass(frozen=True, repr=False)
class FlipExactly(Mutation):
    """Flips a fixed number of distinct bits, chosen at random.

    Args:
        bits: How many. It may not pass the problem's length.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.FlipExactly(2))
        flip-exactly:bits=2
    """

    kind = "flip-exactly"
    bits: int = 1

    def __post_init__(self) -> None:
        self._set(bits=check.integer("bits", self.bits, 1, limits.BITS))
