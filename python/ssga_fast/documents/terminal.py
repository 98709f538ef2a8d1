"""Tables for a terminal."""

import math
import shutil
import sys

from ssga_fast.documents.grid import MOST_ROWS, Grid
from ssga_fast.documents.text import printable

_GAP = "  "


def table(grid: Grid) -> str:
    """The heading, and the first rows in aligned columns. A star marks a bold cell."""
    rows = grid.rows(MOST_ROWS)
    texts = [grid.header, *([f"*{cell}" if cell.bold else str(cell) for cell in r] for r in rows)]
    columns = []
    for column, is_left in zip(zip(*texts, strict=True), grid.left, strict=True):
        cells = [printable(text) for text in column]
        width = max(map(len, cells))
        columns.append([cell.ljust(width) if is_left else cell.rjust(width) for cell in cells])
    parts = (
        "\n".join(_GAP.join(row).rstrip() for row in zip(*part, strict=True))
        for part in _cut_to_width(columns, grid.keys)
    )
    lines = [printable(grid.heading)] if grid.heading else []
    lines += ["\n\n".join(parts), *grid.rest]
    if any(cell.bold for row in rows for cell in row):
        lines.append("A star stands for bold.")
    return "\n".join(lines)


def _cut_to_width(columns: list[list[str]], keys: int) -> list[list[list[str]]]:
    """Groups of columns that each fit the terminal, and each start with the first `keys`."""
    room = shutil.get_terminal_size().columns if keys and sys.stdout.isatty() else math.inf
    parts = [columns[: keys + 1]]
    for column in columns[keys + 1 :]:
        if sum(len(each[0]) + len(_GAP) for each in parts[-1]) + len(column[0]) > room:
            parts.append(columns[:keys])
        parts[-1].append(column)
    return parts
