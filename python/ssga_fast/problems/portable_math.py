"""A logarithm and an exponential that give the same bits on every platform.

Those of the C library differ in the last bit between systems. These use only `decimal`, whose
results are correctly rounded, and the four basic operations on floats.
"""

import math
from decimal import Context, Decimal
from functools import lru_cache

_DECIMALS = Context(prec=36, Emin=-9999, Emax=9999, traps=[])
#: `exp` keeps the exponentials of the multiples of 1 / `_STEPS`.
_STEPS = 1024


@lru_cache(maxsize=2**16)
def log(x: float) -> float:
    """The natural logarithm of a positive number."""
    return float(_DECIMALS.ln(Decimal.from_float(x)))


def exp(x: float) -> float:
    """e to the power of `x`. For about 9,999 arguments in 10,000 it is the nearest float."""
    step = math.floor(x * _STEPS)
    high, low = _exp_of_step(step)
    rest = x - step / _STEPS
    # The series of exp(rest) - 1. Its next term is below 2^-69.
    growth = rest + rest * rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest / 120)))
    return high + (low + high * growth)


@lru_cache(maxsize=2**16)
def _exp_of_step(step: int) -> tuple[float, float]:
    """exp(`step` / `_STEPS`) as the nearest float, and what that float lacks."""
    exact = _DECIMALS.exp(Decimal.from_float(step / _STEPS))
    high = float(exact)
    return high, float(_DECIMALS.subtract(exact, Decimal.from_float(high)))
