"""Tables as text and HTML for people, and as CSV for spreadsheets."""

import html
import itertools
import math
import re
import shutil
import statistics
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ssga_fast import check
from ssga_fast.analysis.text import plain, printable
from ssga_fast.labels import plural

DASH = "-"
#: People are shown this many rows of a table. CSV has them all.
MOST_ROWS = 100


def fitness(value: float) -> str:
    """A single fitness. A whole number keeps every digit, since the last may be what is lacking."""
    return f"{value:,.0f}" if abs(value) <= 2**53 and value == int(value) else f"{value:,.7g}"


def names_of(labels: Mapping[Any, str] | None) -> dict[str, str]:
    """A `labels` argument as text. Its keys may be values."""
    labels = {} if labels is None else labels
    if not isinstance(labels, Mapping) or not all(isinstance(v, str) for v in labels.values()):
        example = '{"worst": "Replace worst"}'
        raise TypeError(f"labels must map names to text, as {example}, not {check.quote(labels)}")
    return {str(key): name for key, name in labels.items()}


def renamed(label: str, names: Mapping[str, str]) -> str:
    """A label under the user's names, each of which stands for a whole label or a part of one."""
    if label in names:
        return names[label]
    return ", ".join(names.get(part, part) for part in label.split(", "))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def number(value: Any, decimals: int | None = None) -> str:
    if isinstance(value, str):
        return value
    if math.isnan(value) if isinstance(value, float) else pd.isna(value):
        return DASH
    if abs(value) > 2**53 or (decimals or 0) > 9:
        return f"{value:.6g}"
    if decimals is not None:
        return f"{value:,.{decimals}f}"
    return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"


def decimals_for(low: Iterable[float], high: Iterable[float]) -> int:
    """Enough decimals to show two digits of a typical interval's width."""
    ends = [(float(start), float(end)) for start, end in zip(low, high, strict=True)]
    widths = [end - start for start, end in ends if 0 < end - start < math.inf]
    sizes = [abs(start) for start, _ in ends if math.isfinite(start)]
    scale = statistics.median(widths) if widths else max(sizes, default=0) / 100
    return max(0, 1 - math.floor(math.log10(scale))) if 0 < scale < math.inf else 3


def with_interval(
    value: pd.Series, low: pd.Series, high: pd.Series, decimals: int | None = None
) -> list[str]:
    """Each value, with its interval in brackets."""
    decimals = decimals_for(low, high) if decimals is None else decimals
    texts = ([number(cell, decimals) for cell in row] for row in zip(value, low, high, strict=True))
    return [v if v == DASH or lo == hi == DASH else f"{v} [{lo}, {hi}]" for v, lo, hi in texts]


def success_columns(table: pd.DataFrame) -> dict[str, list[str]]:
    """A summary's success rate and expected evaluations, each with its interval."""
    solved = table.success_rate, table.success_low, table.success_high
    times = table.expected_evaluations, table.expected_low, table.expected_high
    return {
        "solved [95%]": with_interval(*solved, decimals=3),
        "expected evaluations [95%]": with_interval(*times, decimals=0),
    }


def is_text(column: pd.Series) -> bool:
    """Whether a column of a shown table holds words, which align left."""
    cells = "\n".join(map(number, column.tolist()))
    return bool(re.search("[A-Za-z]{2}|=", cells.replace("inf", "")))


def to_text(table: pd.DataFrame, keys: int = 0) -> str:
    """With `keys`, a table too wide for the terminal is cut, and each part repeats that many."""
    columns = []
    for name, column in table.head(MOST_ROWS).items():
        cells = [printable(number(cell)) for cell in (name, *column.tolist())]
        align = str.ljust if is_text(column) else str.rjust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    room = shutil.get_terminal_size().columns if keys and sys.stdout.isatty() else math.inf
    parts = [columns[: keys + 1]]
    for cells in columns[keys + 1 :]:
        if sum(len(each[0]) + 2 for each in parts[-1]) + len(cells[0]) > room:
            parts.append(columns[:keys])
        parts[-1].append(cells)
    texts = [
        "\n".join("  ".join(row).rstrip() for row in zip(*part, strict=True)) for part in parts
    ]
    return "\n\n".join(texts + rest(len(table), "row"))


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a spreadsheet's formula."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell

    safe = table.rename(columns=inert)
    for at, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(at, [inert(cell) for cell in column])
    return safe.to_csv(index=False, lineterminator="\n")


def to_html(table: pd.DataFrame, bold: pd.DataFrame | None = None) -> str:
    """The table for a notebook. `bold` is true for the cells to set in bold."""

    def row(tag: str, cells: Iterable[Any], marks: Iterable[bool]) -> str:
        texts = (html.escape(plain(number(cell))) for cell in cells)
        marked = (f"<b>{text}</b>" if on else text for text, on in zip(texts, marks, strict=False))
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in marked) + "</tr>"

    never = itertools.repeat(False)
    marks = itertools.repeat(never) if bold is None else bold.itertuples(index=False)
    rows = zip(table.head(MOST_ROWS).itertuples(index=False), marks, strict=False)
    body = "".join(row("td", *each) for each in rows)
    # These classes keep a notebook from reading text between dollar signs as mathematics.
    # A wide table scrolls, and does not break its intervals over lines.
    start = '<table class="tex2jax_ignore mathjax_ignore" style="white-space: nowrap">'
    head = row("th", table.columns, never)
    return f"{start}<thead>{head}</thead><tbody>{body}</tbody></table>" + paragraphs(
        rest(len(table), "row")
    )


def paragraphs(texts: Iterable[str]) -> str:
    """Each text as a paragraph of HTML."""
    start = '<p class="tex2jax_ignore mathjax_ignore">'
    return "".join(f"{start}{html.escape(plain(text))}</p>" for text in texts)


def rest(count: int, noun: str, shown: int = MOST_ROWS) -> list[str]:
    """The line for what is not shown, if anything is not."""
    return [f"... and {plural(count - shown, f'more {noun}')}"] if count > shown else []
