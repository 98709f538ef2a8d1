"""Users' text on a figure: renamed, wrapped to the room that it has, and never read as markup."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ssga_fast.analysis import display, markup
from ssga_fast.analysis.text import plain

Labels = Mapping[Any, str] | None

POINTS_PER_INCH = 72
#: On a screen, hinting can make text this much wider than its outlines.
_HINTING = 1.08
#: A line may break after a space or a text form's punctuation, but not within a number.
_WORD = re.compile(r"(?:[^ ,:/-]|,(?=\d)|(?<![a-z])-)*[,:/-]? *")


class Names:
    """What `labels=` asks to be shown in place of our own names."""

    def __init__(self, labels: Labels) -> None:
        self._given = display.names_of(labels)

    def __call__(self, label: object, text_form: str | None = None) -> str:
        """The name given for the text form or the whole label, or else for each of its parts."""
        if text_form in self._given:
            return self._given[text_form]
        return display.renamed(str(label), self._given)


def fitted(text: str, inches: float, size: float) -> str:
    """The text as matplotlib must be given it, in lines that fit this room at this font size."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in _WORD.findall(plain(paragraph)):
            for piece in [word] if width(word.rstrip(), size) <= inches else word:
                if line and width((line + piece).rstrip(), size) > inches:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
        lines.append(line.rstrip())
    return "\n".join(map(_literal, lines))


def width(text: str, size: float) -> float:
    """The inches that the text's longest line needs."""
    font = FontProperties(size=size)
    points = max(sum(_advance(letter, font) for letter in line) for line in text.split("\n"))
    return _HINTING * points / POINTS_PER_INCH


def height(text: str, size: float) -> float:
    """The inches that the text's lines need."""
    return 1.25 * size * len(text.splitlines()) / POINTS_PER_INCH


@lru_cache(maxsize=4096)
def _advance(letter: str, font: FontProperties) -> float:
    def points(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])

    # Alone, a letter is measured without the space on either side of it.
    return points(f"|{letter}|") - points("||")


def _literal(text: str) -> str:
    if mpl.rcParams["text.usetex"]:
        return markup.latex(text)
    return text.replace("$", r"\$") if mpl.rcParams["text.parse_math"] else text
