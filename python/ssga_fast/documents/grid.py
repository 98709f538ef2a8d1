"""A table as people read it, before it has the markup of any format."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ssga_fast.documents.numbers import Cell, number
from ssga_fast.labels import plural

if TYPE_CHECKING:
    import pandas as pd

#: A terminal, a notebook or a page shows this many rows of a table. The other formats have all.
MOST_ROWS = 100
#: Any letter but the e of an exponent.
_LETTER = re.compile(r"[^\W\de]")


class Grid:
    """Named columns of entries, each of which is text, a number or a `Cell`.

    Args:
        columns: A DataFrame, a mapping, or a list of names with their entries.
        heading: A line to show above the table.
        keys: How many of the first columns name a row. A terminal repeats them when it cuts a
            wide table into parts.
        length: The rows of the whole table, if `columns` holds only the first of them.
    """

    def __init__(
        self,
        columns: "pd.DataFrame | Mapping[str, Iterable[Any]] | list[tuple[str, list[Any]]]",
        heading: str = "",
        keys: int = 1,
        length: int | None = None,
    ) -> None:
        named: list[tuple[Any, Any]] = columns if isinstance(columns, list) else [*columns.items()]
        self.header = [str(name) for name, _ in named]
        self._columns = [list(entries) for _, entries in named]
        self.heading, self.keys = heading, keys
        self.length = length or max(map(len, self._columns), default=0)

    def rows(self, most: int | None = None) -> list[list[Cell]]:
        """The cells of the first `most` rows, or of all."""
        columns = (column[:most] for column in self._columns)
        return [[_cell(entry) for entry in row] for row in zip(*columns, strict=True)]

    @cached_property
    def left(self) -> list[bool]:
        """For each column, whether it holds words, which align left. Numbers align right."""
        return [any(map(_is_words, column)) for column in self._columns]

    @property
    def rest(self) -> list[str]:
        """The line that counts the rows past `MOST_ROWS`, if there are any."""
        return rest(self.length, "row")


def rest(count: int, noun: str, shown: int = MOST_ROWS) -> list[str]:
    """The line that counts what is not shown, if anything is not."""
    return [f"... and {plural(count - shown, f'more {noun}')}"] if count > shown else []


def _cell(entry: Any) -> Cell:
    if isinstance(entry, Cell):
        return entry
    # Any text may be a user's, even if it looks like a number.
    return Cell(number(entry), is_number=not isinstance(entry, str))


def _is_words(entry: Any) -> bool:
    return isinstance(entry, str) and _LETTER.search(entry.replace("inf", "")) is not None
