"""The one description of what a result shows, from which every format is made."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ssga_fast.documents import html, latex, markdown, terminal
from ssga_fast.documents.grid import Grid
from ssga_fast.documents.text import plain, printable


@dataclass(frozen=True)
class Document:
    """What a result shows. It holds plain text, which each format escapes in its own way.

    Attributes:
        headline: What the result is, in a sentence.
        body: Tables and paragraphs, in order. A paragraph may hold line breaks.
        notes: How to read the tables.
        warnings: What could mislead a reader who sees only the tables. Every format prints these.
    """

    headline: str = ""
    body: Sequence[str | Grid] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()

    def to_text(self) -> str:
        """The document for a terminal. Long tables are cut short."""

        def paragraph(text: str) -> str:
            return "\n".join(map(printable, text.split("\n")))

        return "\n\n".join(self._rendered(paragraph, terminal.table))

    def to_html(self) -> str:
        """The document for a notebook. Long tables are cut short."""
        return "".join(self._rendered(html.paragraph, html.table))

    def to_markdown(self, verbatim: Collection[str] = ()) -> str:
        """The document as Markdown. Names in `verbatim` are Markdown already."""
        words = _sparing(verbatim, markdown.escape)

        def paragraph(text: str) -> str:
            return "\n".join(map(words, text.split("\n")))

        blocks = self._rendered(paragraph, lambda grid: markdown.table(grid, words))
        return "\n\n".join(blocks) + "\n"

    def to_latex(
        self, caption: str | None = None, label: str | None = None, verbatim: Collection[str] = ()
    ) -> str:
        r"""The tables as LaTeX, which needs the package booktabs.

        By default each table is a `tabular`. The warnings are printed beneath the last, and all
        other text is in comments.

        Args:
            caption: LaTeX for a caption, which the other text follows. It makes one float.
            label: The name for `\ref`. It also makes a float.
            verbatim: Names that are LaTeX already.
        """
        words = _sparing(verbatim, latex.escape)
        grids = [block for block in self.body if isinstance(block, Grid)]
        paragraphs = [block for block in (self.headline, *self.body) if isinstance(block, str)]
        lines = [line for text in paragraphs for line in text.splitlines()]
        if caption is None and label is None:
            comments = [
                f"% {plain(text)}\n" for text in (*lines, *self.notes) if text not in self.warnings
            ]
            tables = [latex.tabular(grid, words) for grid in grids[:-1]]
            tables += [latex.tabular(grid, words, self.warnings) for grid in grids[-1:]]
            return "".join(comments) + "\n\n".join(tables or map(words, self.warnings)) + "\n"
        text = " ".join([caption or "", *map(words, [*lines, *self._footer])]).strip()
        start = [r"\begin{table*}", r"\centering", rf"\caption{{{text}}}"]
        if label is not None:
            start.append(rf"\label{{{label}}}")
        stacked = "\n\n\\medskip\n".join(latex.tabular(grid, words) for grid in grids)
        return "\n".join([*start, r"\smallskip", stacked, r"\end{table*}", ""])

    @property
    def _footer(self) -> list[str]:
        """The warnings and the notes, each once and on one line."""
        return [plain(text) for text in dict.fromkeys([*self.warnings, *self.notes])]

    def _rendered(self, paragraph: Callable[[str], str], table: Callable[[Grid], str]) -> list[str]:
        blocks = [self.headline, *self.body, "\n".join(self._footer)]
        return [table(b) if isinstance(b, Grid) else paragraph(b) for b in blocks if b != ""]


def _sparing(verbatim: Collection[str], escape: Callable[[str], str]) -> Callable[[str], str]:
    """`escape`, but for the names in `verbatim`, which it leaves alone wherever they stand."""
    names = sorted(filter(None, verbatim), key=len, reverse=True)
    if not names:
        return escape
    # Splitting at a group keeps each name, at an odd index.
    pattern = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, names))})(?![\w-])")
    return lambda text: "".join(
        piece if at % 2 else escape(piece) for at, piece in enumerate(pattern.split(text))
    )


class Printable(ABC):
    """A result that shows its `document` when it is printed, or ends a notebook's cell."""

    @abstractmethod
    def document(self) -> Document:
        """What printing shows, with `to_text`, `to_html`, `to_markdown` and `to_latex`.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3, seed=1)
            >>> results.document().to_markdown().splitlines()[0]
            '1 configuration x 3 replicates of 1 generation; seed 1, stream version ...'
        """

    def __str__(self) -> str:
        return self.document().to_text()

    def _repr_html_(self) -> str:
        return self.document().to_html()
