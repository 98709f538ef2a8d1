"""Strict checks of single arguments. Each returns a plain Python value, or says what is allowed."""

import difflib
import math
import reprlib
from collections.abc import Collection

import numpy as np

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


def quote(value: object) -> str:
    """A value as an error message shows it: on one short line."""
    return " ".join(_short.repr(_plain(value)).splitlines())


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


def integer(name: str, value: object, low: int, high: int) -> int:
    """A whole number from `low` to `high`. It may be written as a float, such as 1e5."""
    value = _plain(value)
    # Past 2^53 a float stands for several integers.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is int and low <= value <= high:
        return value
    is_whole = type(value) is int or (isinstance(value, float) and value.is_integer())
    error = ValueError if is_whole else TypeError
    raise error(f"{name} must be an integer from {low:,} to {high:,}, not {quote(value)}")


def real(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    value = _plain(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if low <= value <= high and abs(value) < 1e308:
            return float(value) + 0.0
        error: type[Exception] = ValueError
    else:
        error = TypeError
    allowed = f"a number from {low:g} to {high:g}" if high < math.inf else "a finite number"
    raise error(f"{name} must be {allowed}, not {quote(value)}")


def exact(name: str, value: object) -> float:
    """A fitness, which is refused if it is a whole number that a float would round."""
    number = real(name, value)
    if isinstance(value, int | np.integer) and int(number) != int(value):
        raise ValueError(
            f"a float cannot hold {name}={int(value):,} exactly, so no fitness could be known to "
            "reach it; keep whole fitnesses within 2^53"
        )
    return number


def above(name: str, value: object, low: float, high: float = math.inf) -> float:
    """A number that is greater than `low`, and at most `high`."""
    try:
        if (number := real(name, value, low, high)) > low:
            return number
        error: type[Exception] = ValueError
    except (TypeError, ValueError) as refusal:
        error = type(refusal)
    most = f" and at most {high:g}" if high < math.inf else ""
    raise error(f"{name} must be a finite number above {low:g}{most}, not {quote(value)}")


def flag(name: str, value: object) -> bool:
    value = _plain(value)
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be true or false, not {quote(value)}")
    return value


def choice(name: str, value: object, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise unknown(name, value, options)
    return str(value)


def unknown(what: str, given: object, options: Collection[str]) -> ValueError:
    """The error for a name that is not one of `options`."""
    close = difflib.get_close_matches(str(given), options, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    shown = list(options)
    if len(shown) > 30:
        shown[30:] = ["..."]
    allowed = f"choose from {', '.join(shown)}" if options else "there are none"
    return ValueError(f"unknown {what} {quote(given)}{hint}; {allowed}")
