"""Users' text on its way to a person. This imports quickly, since results need it at once."""

import re
import sys
import warnings
from collections.abc import Iterable

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """A user's text without what could rewrite a terminal, reorder a line or fail to encode."""
    return _CONTROLS.sub("?", text)


def plain_lines(text: str) -> str:
    """The same for text of several lines."""
    return "\n".join(map(plain, text.split("\n")))


def printable(text: str) -> str:
    """A user's text as one line that standard output can take."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return plain(text).encode(encoding, "backslashreplace").decode(encoding)


def warn(notes: Iterable[str]) -> None:
    """Tells the caller of a method what a bare table or value has no place for."""
    for note in notes:
        warnings.warn(printable(note), stacklevel=3)
