"""Text and tables as Markdown."""

import re
from collections.abc import Callable

from ssga_fast.documents.grid import Grid
from ssga_fast.documents.numbers import Cell
from ssga_fast.documents.text import plain

#: Not every reader of Markdown takes a backslash before these signs.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "~": "&#126;"})


def escape(text: str) -> str:
    """Markdown that prints a user's text as it is."""
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", plain(text)).translate(_ENTITIES)


def table(grid: Grid, words: Callable[[str], str] = escape) -> str:
    """The heading and a pipe table. `words` marks up the text that is no number."""

    def entry(cell: Cell) -> str:
        text = cell.text if cell.is_number else words(cell.text)
        return f"{f'**{text}**' if cell.bold else text} {cell.detail}".rstrip()

    rule = ["---" if is_left else "---:" for is_left in grid.left]
    rows = [map(words, grid.header), rule, *(map(entry, row) for row in grid.rows())]
    lines = [words(grid.heading), ""] if grid.heading else []
    return "\n".join(lines + [f"| {' | '.join(row)} |" for row in rows])
