"""What the tables that go into a paper have in common."""

from collections.abc import Mapping
from typing import Any

from ssga_fast import check
from ssga_fast.documents import Printable
from ssga_fast.documents.names import names_of


class Exportable(Printable):
    """A result with LaTeX and Markdown forms. Unless `escape`, the names in `labels` are markup."""

    def __init__(self, labels: Mapping[Any, str] | None = None, escape: bool = True) -> None:
        self._verbatim = [] if check.flag("escape", escape) else list(names_of(labels).values())

    def to_latex(self, caption: str | None = None, label: str | None = None) -> str:
        r"""The table as LaTeX, which needs the package booktabs.

        Without arguments it is a `tabular`. Any note without which it could mislead is printed
        beneath it, and the others are comments above it.

        Args:
            caption: LaTeX for a caption, which the notes follow. It makes the table a float.
            label: The name for `\ref`. It also makes a float.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3)
            >>> print(results.table().to_latex(caption="Best fitness.").splitlines()[0])
            \begin{table*}
        """
        return self.document().to_latex(caption, label, self._verbatim)

    def to_markdown(self) -> str:
        """The table as Markdown, followed by its notes.

        Examples:
            >>> import ssga_fast as sg
            >>> results = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3)
            >>> results.table().to_markdown().splitlines()[0]
            '| algorithm | onemax:n=8 |'
        """
        return self.document().to_markdown(self._verbatim)

    def __repr__(self) -> str:
        return str(self)
