"""Text on a figure: renamed as the user asks, escaped, and wrapped to the room that it has.

`Names` and `escaped` turn plain text into matplotlib's markup. The other functions take markup.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ssga_fast.documents import latex, names
from ssga_fast.documents.text import plain_lines

Labels = Mapping[Any, str] | None

POINTS_PER_INCH = 72
#: On a screen, hinting can make text this much wider than its outlines.
_HINTING = 1.08

#: The least piece of markup: a formula, a TeX command, an escaped sign, or a character.
_SYMBOL = re.compile(r"\$[^$]+\$|\\[a-zA-Z]+\{[^{}]*\}|\\[$&%#_{}]|.")
#: The symbols after which a line may break. Each set is used only for a piece that the sets before
#: it leave too wide for a line. `None` breaks after every symbol.
_BREAKS = (frozenset(" ,:/"), frozenset("=("), frozenset(["-", "_", r"\_", "."]), None)
#: The first so many sets break between words, and the others inside a word.
_BETWEEN_WORDS = 2


def escaped(text: str) -> str:
    """Plain text as markup that shows it as it is."""
    lines = plain_lines(text).split("\n")
    if mpl.rcParams["text.usetex"]:
        return "\n".join(map(latex.escape, lines))
    return "\n".join(lines).replace("$", r"\$" if mpl.rcParams["text.parse_math"] else "$")


class Names:
    """Gives the markup for one of our own names, or for the one that `labels=` has in its place."""

    def __init__(self, labels: Labels, escape: bool = True) -> None:
        self._markup = {
            escaped(ours): escaped(theirs) if escape else theirs
            for ours, theirs in names.names_of(labels).items()
        }

    def __call__(self, label: object, text_form: str | None = None) -> str:
        """The name given for the text form or the whole label, or else for each of its parts."""
        if text_form is not None and escaped(text_form) in self._markup:
            return self._markup[escaped(text_form)]
        return names.renamed(escaped(str(label)), self._markup)


def fitted(text: str, inches: float, size: float) -> str:
    """The text in lines that fit this room at this font size."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _pieces(_SYMBOL.findall(paragraph), inches, size, len(_BREAKS)):
            if line and width((line + piece).rstrip(), size) > inches:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return "\n".join(lines)


def widest_word(text: str, size: float) -> float:
    """The fewest inches in which `fitted` breaks no word of the text."""
    words = _pieces(_SYMBOL.findall(text), 0, size, _BETWEEN_WORDS)
    return max((width(word.rstrip(), size) for word in words), default=0)


def _pieces(
    symbols: list[str], inches: float, size: float, levels: int, level: int = 0
) -> Iterator[str]:
    """Splits the symbols where `_BREAKS[level]` allows, and further where a piece is too wide."""
    breaks, start = _BREAKS[level], 0
    for stop, (symbol, following) in enumerate(zip(symbols, [*symbols[1:], ""], strict=False), 1):
        in_number = symbol in ",." and following.isdigit()
        may_break = breaks is None or (symbol in breaks and not in_number)
        if not following or (may_break and following != " "):
            piece = "".join(symbols[start:stop])
            if level + 1 < levels and width(piece.rstrip(), size) > inches:
                yield from _pieces(symbols[start:stop], inches, size, levels, level + 1)
            else:
                yield piece
            start = stop


def width(text: str, size: float) -> float:
    """The inches that the text's longest line needs."""
    font = FontProperties(size=size)
    lines = (_SYMBOL.findall(line) for line in text.split("\n"))
    points = max(sum(_advance(symbol, font) for symbol in line) for line in lines)
    return _HINTING * points / POINTS_PER_INCH


def height(text: str, size: float) -> float:
    """The inches that the text's lines need."""
    return 1.25 * size * len(text.splitlines()) / POINTS_PER_INCH


@lru_cache(maxsize=4096)
def _advance(symbol: str, font: FontProperties) -> float:
    """The points across that a symbol takes. A formula is guessed from what it holds."""
    shown = re.sub(r"\\[a-zA-Z]+", "x", symbol).translate(dict.fromkeys(b"\\${}^_")) or "x"

    def points(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])

    # Alone, a letter would be measured without the space on either side of it.
    return points(f"|{shown}|") - points("||")
