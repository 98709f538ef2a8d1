"""Users' text, such as the name of a file or a function, made safe to show to a person."""

import re
import sys
import warnings
from collections.abc import Iterable, Sequence

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """A user's text without what could rewrite a terminal, reorder a line or fail to encode."""
    return _CONTROLS.sub("?", text)


def plain_lines(text: str) -> str:
    """`plain` for text of several lines, which keeps its line breaks."""
    return "\n".join(map(plain, text.split("\n")))


def printable(text: str) -> str:
    """A user's text as one line that standard output can encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return plain(text).encode(encoding, "backslashreplace").decode(encoding)


def few(names: Sequence[str]) -> str:
    """The first three names of a list and a count of the rest, for use in a sentence."""
    rest = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return "; ".join(names[:3]) + rest


def warn(notes: Iterable[str]) -> None:
    """Gives each note as a warning, for a method whose bare table or value has no place for it.

    The warning points at the caller of the method that calls this.
    """
    for note in notes:
        warnings.warn(printable(note), stacklevel=3)
