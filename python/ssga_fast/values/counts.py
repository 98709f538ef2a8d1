"""The one rule that turns a fraction into a count."""

import math
from fractions import Fraction


def fraction_count(fraction: float, total: int, *, least: int = 1) -> int:
    """`fraction` of `total`, rounded half up, and at least `least`."""
    # In floats, 0.7 * 45 falls just short of 31.5.
    meant = Fraction(fraction).limit_denominator(10**12)
    return max(least, math.floor(meant * total + Fraction(1, 2)))
