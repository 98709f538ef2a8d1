"""The options of a `Choice`: their text form, their copies, and finding one among them."""

import copy
import operator
import pickle
import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote, unquote

import numpy as np

from ssga_fast import check
from ssga_fast.values.text import is_none, read_value


class Options(tuple[Any, ...]):
    """A choice's options. The text form joins them with `/`, and escapes text as a URL does."""

    __slots__ = ()

    @classmethod
    def parse(cls, given: object) -> Self:
        if isinstance(given, str) and "/" in given:
            return cls(map(_read, given.removesuffix("/").split("/")))
        # A set's order can differ between processes, which would decode one genome in two ways.
        if isinstance(given, str | Set | Mapping) or not isinstance(given, Iterable):
            raise TypeError(f"options must be a list, or text as a/b/c, not {check.quote(given)}")
        return cls(given.tolist() if isinstance(given, np.ndarray) else given)

    def __str__(self) -> str:
        return "/".join(map(option_text, self)) + "/" * (len(self) == 1)

    def find(self, value: object) -> int | None:
        """The index of the option that `value` is, or is a copy of, or else that it equals.

        The order of those tests is what tells `True`, `1` and `1.0` apart.
        """
        if isinstance(value, np.generic) and not any(option is value for option in self):
            value = value.item()
        for is_match in operator.is_, _is_copy, _is_equal:
            for index, option in enumerate(self):
                with suppress(Exception):  # Some objects cannot be pickled, or compared.
                    if is_match(option, value):
                        return index
        return None


def is_plain(option: object) -> bool:
    """Whether the option is text, a number or `None`, so that its text form says all about it."""
    return option is None or type(option) in (str, int, float, bool)


def private_copy(option: Any) -> Any:
    """A copy that a fitness function may change. What cannot be copied is shared."""
    # A bare object has no state, and is only of use as itself.
    if is_plain(option) or type(option) is object:
        return option
    try:
        return copy.deepcopy(option)
    except Exception:  # Each library refuses with an exception of its own choice.
        return option


def option_text(option: Any) -> str:
    """One option as the text form writes it."""
    if isinstance(option, str):
        text = quote(option, safe="")
        # Text such as "1" or "none" must not be read back as anything else.
        return text if _read(text) == option else f"%{ord(text[0]):02X}{text[1:]}"
    if type(option) in (set, frozenset) and option:
        members = "{" + ", ".join(sorted(map(repr, option))) + "}"
        option = members if type(option) is set else f"frozenset({members})"
    # An address would differ in the process that resumes a run.
    name = re.sub(r" at 0x[0-9a-fA-F]+", "", str(getattr(option, "__name__", option)))
    return quote(name, safe="+")


def _read(text: str) -> object:
    value = read_value(text)
    return (None if is_none(value) else unquote(value)) if isinstance(value, str) else value


def _is_copy(option: object, value: object) -> bool:
    return type(option) is type(value) and pickle.dumps(option) == pickle.dumps(value)


def _is_equal(option: Any, value: Any) -> bool:
    if isinstance(option, np.ndarray) or isinstance(value, np.ndarray):
        return np.array_equal(option, value)
    return bool(option == value)
