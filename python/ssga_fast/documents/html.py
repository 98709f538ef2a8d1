"""Paragraphs and tables for a notebook."""

import html

from ssga_fast.documents.grid import MOST_ROWS, Grid
from ssga_fast.documents.numbers import Cell
from ssga_fast.documents.text import plain

#: These classes keep a notebook from reading text between dollar signs as mathematics.
_NO_MATHS = 'class="tex2jax_ignore mathjax_ignore"'


def escape(text: str) -> str:
    return html.escape(plain(text))


def paragraph(text: str) -> str:
    lines = "<br>".join(map(escape, text.split("\n")))
    return f"<p {_NO_MATHS}>{lines}</p>"


def table(grid: Grid) -> str:
    """The heading and the first rows. A wide table scrolls, and breaks no interval over lines."""
    head = "".join(f"<th>{escape(name)}</th>" for name in grid.header)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in grid.rows(MOST_ROWS))
    parts = [paragraph(plain(grid.heading))] if grid.heading else []
    parts.append(f'<table {_NO_MATHS} style="white-space: nowrap">')
    parts.append(f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
    return "".join([*parts, *map(paragraph, grid.rest)])


def _cell(cell: Cell) -> str:
    text = escape(str(cell))
    return f"<td><b>{text}</b></td>" if cell.bold else f"<td>{text}</td>"
