"""Tables as CSV."""

import re
from typing import Any

import pandas as pd


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a spreadsheet's formula."""
    safe = table.rename(columns=_inert)
    for at, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(at, [_inert(cell) for cell in column])
    return safe.to_csv(index=False, lineterminator="\n")


def _inert(cell: Any) -> Any:
    """A spreadsheet takes whatever follows an apostrophe as text."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell
