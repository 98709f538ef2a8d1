"""A user's text as LaTeX and Markdown that print it as it is."""

import re
import unicodedata
from collections.abc import Sequence

from ssga_fast.analysis.display import DASH
from ssga_fast.analysis.text import plain

_LATEX = {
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
}
#: pdfLaTeX knows Greek letters only as mathematics, and only those that do not look Latin.
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
for _name in _GREEK.split():
    _case = "SMALL" if _name.islower() else "CAPITAL"
    _letter = unicodedata.lookup(f"GREEK {_case} LETTER {_name.upper().replace('MBD', 'MD')}")
    _LATEX[_letter] = f"$\\{_name}$"


def latex(text: str) -> str:
    escaped = unicodedata.normalize("NFC", plain(text)).translate(str.maketrans(_LATEX))
    # TeX would join two hyphens into a dash, and take a row's [ or * as part of the line break.
    return re.sub(r"(?<=-)(?=-)|^(?=\s*[\[*])", "{}", escaped)


def latex_numbers(text: str) -> str:
    """Numbers as `display` writes them, with true minus signs and infinities."""
    if text == DASH:
        return "--"
    signs = re.sub("(?:-|<|inf)+", r"$\g<0>$", text)
    return signs.replace("inf", r"\infty").replace("%", r"\%")


def markdown(text: str) -> str:
    # Not every reader of Markdown takes a backslash before the signs that become entities.
    escaped = re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", plain(text))
    entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "~": "&#126;"}
    return escaped.translate(str.maketrans(entities))


def tabular(rows: Sequence[Sequence[str]], left: Sequence[bool], notes: Sequence[str] = ()) -> str:
    """A booktabs table of LaTeX cells, the header first. `left` marks the columns of words."""
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    alignment = "".join("l" if is_left else "r" for is_left in left)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
    below = (rf"\multicolumn{{{len(left)}}}{{l}}{{\scriptsize {latex(note)}}} \\" for note in notes)
    return "\n".join([*lines, r"\bottomrule", *below, r"\end{tabular}"])


def pipe_table(rows: Sequence[Sequence[str]], left: Sequence[bool]) -> str:
    """The same of Markdown cells."""
    head, *body = rows
    rule = ["---" if is_left else "---:" for is_left in left]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
