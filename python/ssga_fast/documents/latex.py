"""Text and tables as LaTeX, which needs the package booktabs."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from ssga_fast.documents.grid import Grid
from ssga_fast.documents.numbers import DASH, Cell
from ssga_fast.documents.text import plain

_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "∞": r"$\infty$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "≠": r"$\neq$",
    "−": "$-$",
    "±": r"$\pm$",
}
#: pdfLaTeX knows Greek letters only as mathematics, and only those that do not look Latin.
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
for _name in _GREEK.split():
    _case = "SMALL" if _name.islower() else "CAPITAL"
    _letter = unicodedata.lookup(f"GREEK {_case} LETTER {_name.upper().replace('MBD', 'MD')}")
    _SIGNS[_letter] = f"$\\{_name}$"
_TRANSLATION = str.maketrans(_SIGNS)


def escape(text: str) -> str:
    """LaTeX that prints a user's text as it is."""
    escaped = unicodedata.normalize("NFC", plain(text)).translate(_TRANSLATION)
    # TeX would join two hyphens into a dash, and take a row's [ or * as part of the line break.
    return re.sub(r"(?<=-)(?=-)|^(?=\s*[\[*])", "{}", escaped)


def tabular(grid: Grid, words: Callable[[str], str] = escape, beneath: Sequence[str] = ()) -> str:
    """A table under its heading.

    Args:
        grid: The table.
        words: Marks up the text that is no number.
        beneath: Notes to print under the last rule. They wrap at the width of a paper's column.
    """

    def entry(cell: Cell) -> str:
        text = _number(cell.text) if cell.is_number else words(cell.text)
        if cell.bold:
            text = rf"\textbf{{\boldmath {text}}}" if "$" in text else rf"\textbf{{{text}}}"
        return rf"{text} {{\scriptsize {_number(cell.detail)}}}" if cell.detail else text

    def across(alignment: str, text: str) -> str:
        return rf"\multicolumn{{{len(grid.header)}}}{{{alignment}}}{{{text}}} \\"

    alignment = "".join("l" if is_left else "r" for is_left in grid.left)
    lines = [rf"\begin{{tabular}}{{{alignment}}}"]
    if grid.heading:
        lines.append(across("l", words(grid.heading)))
    lines += [r"\toprule", " & ".join(map(words, grid.header)) + r" \\", r"\midrule"]
    lines += [" & ".join(map(entry, row)) + r" \\" for row in grid.rows()]
    lines.append(r"\bottomrule")
    lines += [across("p{7.5cm}", rf"\scriptsize {words(note)}") for note in beneath]
    return "\n".join([*lines, r"\end{tabular}"])


def _number(text: str) -> str:
    """Numbers as this package writes them, with true minus signs and infinities."""
    if text == DASH:
        return "--"
    signs = re.sub(r"(?:-|<|±|\binf\b)+", r"$\g<0>$", text)
    return re.sub(r"\binf\b", r"\\infty", signs).replace("±", r"\pm").replace("%", r"\%")
