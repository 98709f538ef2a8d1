"""The integer, real and categorical parameters of a `Space`."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ssga_fast import check
from ssga_fast.problems import portable_math
from ssga_fast.problems.options import Options
from ssga_fast.values import Value

#: With more bits, neighbouring codes of a real parameter would be the same float.
REAL_BITS = 52
DEFAULT_REAL_BITS = 16
LARGEST_INTEGER = 2**63 - 1
#: Above this, a float's logarithm is too coarse to reach every integer.
LARGEST_LOG_INTEGER = 10**12


class Parameter(Value, ABC):
    """An ordered list of values, of which a few bits of a genome pick one."""

    family = "parameter"

    @property
    @abstractmethod
    def count(self) -> int:
        """The length of the list. A value that is in it several times is picked more often."""

    @property
    def has_repeats(self) -> bool:
        """Whether the list gives some values several places on purpose."""
        return False

    @abstractmethod
    def value_at(self, index: int) -> Any:
        """The value at this place in the list.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Integer(10, 50, step=10).value_at(2)
            30
        """

    @abstractmethod
    def index_of(self, value: Any, name: str = "value") -> int:
        """The first place of this value in the list. An error calls the parameter `name`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Choice(["gini", "entropy"]).index_of("entropy")
            1
        """


@dataclass(frozen=True, repr=False)
class Integer(Parameter):
    """A whole number in a `Space`. Its text form is `integer:low=1,high=99`.

    Args:
        low: The least value.
        high: The greatest value. It is included, if the steps reach it exactly.
        log: Whether 1 to 9 gets as many codes as 10 to 99. Every value still has one. It needs
            `low` of 1 or more, and `high` of at most 10^12.
        step: The distance between neighbouring values. It cannot be combined with `log`.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Space(depth=sg.Integer(1, 8)).decode("100")
        {'depth': 8}
    """

    kind = "integer"
    _later = ("log", "step")
    low: int
    high: int
    log: bool = False
    step: int = 1

    def __post_init__(self) -> None:
        low = check.integer("low", self.low, -LARGEST_INTEGER, LARGEST_INTEGER)
        self._set(
            low=low,
            high=check.integer("high", self.high, low, LARGEST_INTEGER),
            log=check.flag("log", self.log),
            step=check.integer("step", self.step, 1, LARGEST_INTEGER),
        )
        if self.log and self.step != 1:
            raise ValueError("give either log=True or step")
        if self.log and not 1 <= self.low <= self.high <= LARGEST_LOG_INTEGER:
            raise ValueError(f"log=True needs values from 1 to 10^12, not {low} to {self.high}")

    @property
    def count(self) -> int:
        if not self.has_repeats:
            return (self.high - self.low) // self.step + 1
        # The highest value has the narrowest share of the logarithmic scale, and needs a place.
        span = portable_math.log((self.high + 1) / self.low)
        return 1 << math.ceil((self.high + 1) * span).bit_length()

    @property
    def has_repeats(self) -> bool:
        # A range this narrow is all but even on a logarithmic scale.
        return self.log and self.high - self.low > self.low // 100

    def value_at(self, index: int) -> int:
        if not self.has_repeats:
            return self.low + index * self.step
        span = portable_math.log((self.high + 1) / self.low)
        return min(int(self.low * portable_math.exp(span * (index + 0.5) / self.count)), self.high)

    def index_of(self, value: Any, name: str = "value") -> int:
        value = check.integer(name, value, self.low, self.high)
        if self.has_repeats:
            return bisect_left(range(self.count), value, key=self.value_at)
        index, remainder = divmod(value - self.low, self.step)
        if remainder:
            raise ValueError(f"{name} goes from {self.low} in steps of {self.step}, not to {value}")
        return int(index)


@dataclass(frozen=True, repr=False)
class Real(Parameter):
    """A real number in a `Space`. Its text form is `real:low=0.001,high=1,log=true`.

    Args:
        low: The least value.
        high: The greatest value. It is included, unless a `step` does not reach it exactly.
        log: Whether the values are evenly spaced in their logarithm. It needs `low` above 0.
        bits: The parameter takes 2^bits values. From 1 to 52.
        step: The distance between neighbouring values, in place of `bits` and `log`. Steps are
            added as decimals, so three steps of 0.1 give 0.3.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Space(share=sg.Real(0, 3, bits=2)).decode("11")
        {'share': 2.0}
    """

    kind = "real"
    _later = ("step",)
    low: float
    high: float
    log: bool = False
    bits: int = DEFAULT_REAL_BITS
    step: float | None = None

    def __post_init__(self) -> None:
        self._set(
            low=check.real("low", self.low),
            high=check.real("high", self.high),
            log=check.flag("log", self.log),
            bits=check.integer("bits", self.bits, 1, REAL_BITS),
            step=None if self.step is None else check.real("step", self.step),
        )
        if self.low >= self.high:
            raise ValueError(f"high must be above low={self.low:g}, not {self.high:g}")
        if self.log and self.low <= 0:
            raise ValueError(f"log=True needs low above 0, not {self.low:g}")
        if self.step is None:
            return
        if self.log or self.bits != DEFAULT_REAL_BITS:
            raise ValueError("step fixes the values by itself; drop log and bits")
        if self.step <= 0 or not 2 <= self.count <= 1 << REAL_BITS:
            raise ValueError(f"step must give from 2 to 2^52 values, and {self.step:g} does not")

    @property
    def count(self) -> int:
        if self.step is None:
            return 1 << self.bits
        return (_as_written(self.high) - _as_written(self.low)) // _as_written(self.step) + 1

    def value_at(self, index: int) -> float:
        if self.step is not None:
            return float(_as_written(self.low) + index * _as_written(self.step))
        share = index / (self.count - 1)
        if share in (0, 1):
            return self.high if share else self.low
        scaled = (1 - share) * self._scaled(self.low) + share * self._scaled(self.high)
        return min(max(portable_math.exp(scaled) if self.log else scaled, self.low), self.high)

    def index_of(self, value: Any, name: str = "value") -> int:
        value = check.real(name, value, self.low, self.high)
        if self.step is not None:
            steps = (_as_written(value) - _as_written(self.low)) / _as_written(self.step)
            return min(round(steps), self.count - 1)
        # Halved, so that no difference overflows.
        low, high, at = (self._scaled(each) / 2 for each in (self.low, self.high, value))
        return round((at - low) / (high - low) * (self.count - 1))

    def _scaled(self, value: float) -> float:
        return portable_math.log(value) if self.log else value


@lru_cache(maxsize=2**12)
def _as_written(number: float) -> Fraction:
    """The decimal that prints as this float, such as exactly one tenth for 0.1."""
    return Fraction(repr(number))


@dataclass(frozen=True, repr=False, init=False)
class Choice(Parameter):
    """One of a list of options in a `Space`. Its text form is `choice:options=gini/entropy`.

    Each call of the fitness gets its own copy of the option, so it may change a list or fit an
    estimator.

    Args:
        options: Any objects. Neighbours in the list are one bit apart, so put like beside like.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Space(kernel=sg.Choice(["linear", "rbf"])).decode("1")
        {'kernel': 'rbf'}
    """

    kind = "choice"
    options: Options

    def __init__(self, options: Iterable[Any]) -> None:
        self._set(options=Options.parse(options))
        if not self.options:
            raise ValueError("options is empty")

    def __hash__(self) -> int:
        # An option may be a list, or anything else that has no hash.
        return len(self.options)

    @property
    def count(self) -> int:
        return len(self.options)

    def value_at(self, index: int) -> Any:
        return self.options[index]

    def index_of(self, value: Any, name: str = "value") -> int:
        if (index := self.options.find(value)) is None:
            raise check.unknown(name, value, [str(option) for option in self.options])
        return index
