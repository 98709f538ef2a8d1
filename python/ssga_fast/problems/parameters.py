"""The integer, real and categorical parameters of a `Space`, and their Gray codes."""

import math
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from urllib.parse import quote, unquote

import numpy as np

from ssga_fast import check
from ssga_fast.values import Value
from ssga_fast.values.text import is_none, read_value

#: With more bits, neighbouring codes of a real parameter would be the same float.
REAL_BITS = 52
LARGEST_INTEGER = 2**63 - 1


class Parameter(Value, ABC):
    """An ordered list of values, of which a few bits of a genome pick one."""

    family = "parameter"

    @property
    @abstractmethod
    def _count(self) -> int:
        """How many values there are."""

    @abstractmethod
    def _value(self, index: int) -> Any: ...

    @abstractmethod
    def _index(self, name: str, value: Any) -> int: ...

    @cached_property
    def _width(self) -> int:
        return (self._count - 1).bit_length()

    def _decode(self, digits: str) -> int:
        """The index that these Gray-coded digits pick. Spare codes are spread evenly."""
        code, shift = int(digits or "0", 2), 1
        while shift < self._width:
            code ^= code >> shift
            shift *= 2
        return (code * self._count) >> self._width

    def _encode(self, index: int) -> str:
        """The first Gray code that picks this index."""
        code = -(-(index << self._width) // self._count)
        return format(code ^ (code >> 1), f"0{self._width}b") if self._width else ""


@dataclass(frozen=True, repr=False)
class Integer(Parameter):
    """A whole number in a `Space`. Its text form is `integer:low=1,high=99`.

    Args:
        low: The least value.
        high: The greatest value, which is included.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Space(depth=sg.Integer(1, 8)).decode("100")
        {'depth': 8}
    """

    kind = "integer"
    low: int
    high: int

    def __post_init__(self) -> None:
        low = check.integer("low", self.low, -LARGEST_INTEGER, LARGEST_INTEGER)
        self._set(low=low, high=check.integer("high", self.high, low, LARGEST_INTEGER))

    @property
    def _count(self) -> int:
        return self.high - self.low + 1

    def _value(self, index: int) -> int:
        return self.low + index

    def _index(self, name: str, value: Any) -> int:
        return check.integer(name, value, self.low, self.high) - self.low


@dataclass(frozen=True, repr=False)
class Real(Parameter):
    """A real number in a `Space`. Its text form is `real:low=0.001,high=1,log=true`.

    Args:
        low: The least value.
        high: The greatest value, which is included.
        log: Whether the values are evenly spaced in their logarithm. It needs `low` above 0.
        bits: The parameter takes 2^bits values. From 1 to 52.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Space(share=sg.Real(0, 3, bits=2)).decode("11")
        {'share': 2.0}
    """

    kind = "real"
    low: float
    high: float
    log: bool = False
    bits: int = 16

    def __post_init__(self) -> None:
        self._set(
            low=check.real("low", self.low),
            high=check.real("high", self.high),
            log=check.flag("log", self.log),
            bits=check.integer("bits", self.bits, 1, REAL_BITS),
        )
        if self.low >= self.high:
            raise ValueError(f"high must be above low={self.low:g}, not {self.high:g}")
        if self.log and self.low <= 0:
            raise ValueError(f"log=True needs low above 0, not {self.low:g}")

    @property
    def _count(self) -> int:
        return 1 << self.bits

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.log else value

    def _value(self, index: int) -> float:
        share = index / (self._count - 1)
        if share in (0, 1):
            return self.high if share else self.low
        scaled = (1 - share) * self._scaled(self.low) + share * self._scaled(self.high)
        return min(max(math.exp(scaled) if self.log else scaled, self.low), self.high)

    def _index(self, name: str, value: Any) -> int:
        value = check.real(name, value, self.low, self.high)
        # Halved, so that no difference overflows.
        low, high, at = (self._scaled(each) / 2 for each in (self.low, self.high, value))
        return round((at - low) / (high - low) * (self._count - 1))


class Options(tuple[Any, ...]):
    """A choice's options. The text form joins them with `/`, and escapes text as a URL does."""

    __slots__ = ()

    @classmethod
    def parse(cls, given: object) -> Self:
        if isinstance(given, str) and "/" in given:
            return cls(map(cls._read, given.removesuffix("/").split("/")))
        # A set's order can differ between processes, which would decode one genome in two ways.
        if isinstance(given, str | Set | Mapping) or not isinstance(given, Iterable):
            raise TypeError(f"options must be a list, or text as a/b/c, not {check.quote(given)}")
        return cls(given.tolist() if isinstance(given, np.ndarray) else given)

    def __str__(self) -> str:
        return "/".join(map(self._write, self)) + "/" * (len(self) == 1)

    @staticmethod
    def _read(text: str) -> object:
        value = read_value(text)
        return (None if is_none(value) else unquote(value)) if isinstance(value, str) else value

    @classmethod
    def _write(cls, option: object) -> str:
        if not isinstance(option, str):
            # An address would differ in the process that resumes a run.
            name = re.sub(r" at 0x[0-9a-fA-F]+", "", str(getattr(option, "__name__", option)))
            return quote(name, safe="+")
        text = quote(option, safe="")
        # Text such as "1" or "none" must not be read back as anything else.
        return text if cls._read(text) == option else f"%{ord(text[0]):02X}{text[1:]}"


@dataclass(frozen=True, repr=False, init=False)
class Choice(Parameter):
    """One of a list of options in a `Space`. Its text form is `choice:options=gini/entropy`.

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
    def _count(self) -> int:
        return len(self.options)

    def _value(self, index: int) -> Any:
        return self.options[index]

    def _index(self, name: str, value: Any) -> int:
        # By identity first, since True equals 1.
        for same in (operator.is_, operator.eq):
            for index, option in enumerate(self.options):
                if same(option, value):
                    return index
        raise check.unknown(name, value, [str(option) for option in self.options])
