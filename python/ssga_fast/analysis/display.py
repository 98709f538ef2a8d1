"""Tables as text for people, and as CSV for spreadsheets."""

import math
import re
import shutil
import sys
from typing import Any

import pandas as pd

from ssga_fast.labels import plural

DASH = "-"
#: People are shown this many rows of a table. CSV has them all.
MOST_ROWS = 100


def number(value: Any, decimals: int | None = None) -> str:
    if pd.isna(value):
        return DASH
    if isinstance(value, str):
        return value
    if abs(value) >= 1e15 or (decimals or 0) > 9:
        return f"{value:.6g}"
    if decimals is not None:
        return f"{value:,.{decimals}f}"
    return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"


def decimals_for(low: pd.Series, high: pd.Series) -> int:
    """Enough decimals to show two digits of a typical interval's width."""
    widths = (high - low).astype(float)
    width = widths[(widths > 0) & (widths < math.inf)].median()
    scale = width if width > 0 else float(low.abs().max()) / 100
    return max(0, 1 - math.floor(math.log10(scale))) if 0 < scale < math.inf else 3


def with_interval(
    value: pd.Series, low: pd.Series, high: pd.Series, decimals: int | None = None
) -> list[str]:
    """Each value, with its interval in brackets."""
    decimals = decimals_for(low, high) if decimals is None else decimals
    texts = ([number(cell, decimals) for cell in row] for row in zip(value, low, high, strict=True))
    return [v if v == DASH or lo == hi == DASH else f"{v} [{lo}, {hi}]" for v, lo, hi in texts]


def is_text(column: pd.Series) -> bool:
    """Whether a column of a shown table holds words, which align left."""
    return any(re.search("[A-Za-z]{2}", number(cell).replace("inf", "")) for cell in column)


def to_text(table: pd.DataFrame, keys: int = 0) -> str:
    """With `keys`, a table too wide for the terminal is cut, and each part repeats that many."""
    columns = []
    for name, column in table.head(MOST_ROWS).items():
        # Control characters in a user's text could rewrite the terminal.
        cells = [re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", number(cell)) for cell in (name, *column)]
        align = str.ljust if is_text(column) else str.rjust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    room = shutil.get_terminal_size().columns if keys and sys.stdout.isatty() else math.inf
    parts = [columns[: keys + 1]]
    for cells in columns[keys + 1 :]:
        if sum(len(each[0]) + 2 for each in parts[-1]) + len(cells[0]) > room:
            parts.append(columns[:keys])
        parts[-1].append(cells)
    texts = [
        "\n".join("  ".join(row).rstrip() for row in zip(*part, strict=True)) for part in parts
    ]
    if len(table) > MOST_ROWS:
        texts.append(f"... and {plural(len(table) - MOST_ROWS, 'more row')}")
    return "\n\n".join(texts)


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a spreadsheet's formula."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell

    texts = [name for name, column in table.items() if not pd.api.types.is_numeric_dtype(column)]
    safe = table.assign(**{str(name): table[name].astype(object).map(inert) for name in texts})
    return safe.to_csv(index=False, lineterminator="\n")
