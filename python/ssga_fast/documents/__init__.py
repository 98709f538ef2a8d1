"""How a result is shown: as one `Document`, which renders as text, HTML, Markdown or LaTeX.

Nothing here imports pandas until it is given a DataFrame, since every result needs this package.
"""

from ssga_fast.documents.document import Document, Printable
from ssga_fast.documents.grid import MOST_ROWS, Grid
from ssga_fast.documents.numbers import Cell

__all__ = ["MOST_ROWS", "Cell", "Document", "Grid", "Printable"]
