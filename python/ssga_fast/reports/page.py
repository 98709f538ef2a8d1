"""One self-contained HTML page, with its tables as CSV and its figures as PNG beside it."""

import base64
import io
import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ssga_fast import _core
from ssga_fast.documents import MOST_ROWS, Grid, spreadsheet
from ssga_fast.labels import plural

#: A page names the files that it came with, so that a later one replaces only those.
_MANIFEST = re.compile(rb'<meta name="ssga-fast-files" content="([^"]*)">')
_DPI = 110


class Page:
    """Gathers headings, text, tables and figures in order, until `write` is called."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._blocks: list[dict[str, Any]] = []
        self._files: dict[str, bytes] = {}

    def heading(self, text: str, level: int = 2) -> None:
        self._blocks.append({"kind": "heading", "text": text, "level": level})

    def text(self, text: str, warning: bool = False) -> None:
        self._blocks.append({"kind": "text", "text": text, "warning": warning})

    def bullets(self, *texts: str) -> None:
        self._blocks.append({"kind": "bullets", "texts": texts})

    def table(
        self,
        grid: Grid,
        *,
        first: int | None = None,
        folded: str = "",
        rest_in: str = "",
        has_verdicts: bool = False,
    ) -> None:
        """Adds a table.

        Args:
            grid: Its cells, as people read them.
            first: The rows to show until the reader asks for more.
            folded: A line to show in its place until the reader opens it.
            rest_in: The file that has the whole table, which lets the page cut a long one short.
            has_verdicts: Whether to colour the cells that say holds, fails or undecided.
        """
        rows = grid.rows(MOST_ROWS if rest_in else None)
        cut = grid.length - len(rows)
        self._blocks.append(
            {
                "kind": "table",
                "head": grid.header,
                "rows": rows,
                "left": grid.left,
                # It is not worth hiding a few rows.
                "first": first if first and len(rows) > 1.5 * first else len(rows),
                "folded": folded,
                "has_verdicts": has_verdicts,
                "rest": f"{rest_in} has the other {plural(cut, 'row')}." if cut else "",
            }
        )

    def csv(self, name: str, table: pd.DataFrame) -> None:
        """Adds a file beside the page."""
        self._files[f"{name}.csv"] = spreadsheet.to_csv(table).encode()

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        png = io.BytesIO()
        figure.set_dpi(_DPI)
        # This draws it once, where savefig would draw it twice.
        FigureCanvasAgg(figure).print_png(png)  # type: ignore[no-untyped-call]
        # Figures hold cycles, which would keep their pixels until the next collection.
        figure.clear()
        self._files[f"{name}.png"] = png.getvalue()
        data = base64.b64encode(png.getvalue()).decode()
        self._blocks.append({"kind": "figure", "data": data, "caption": caption})

    def write(self, folder: Path) -> Path:
        """Returns the page's path. A file of the user's keeps its name, and ours gets a number."""
        folder.mkdir(parents=True, exist_ok=True)
        page = _free_path(folder / "report.html", lambda path: _files_of(path) is not None)
        ours = _files_of(page) or []
        places = {_free_path(folder / name, lambda p: p.name in ours): name for name in self._files}
        loader = jinja2.PackageLoader(__package__, ".")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        html = environment.get_template("page.html").render(
            title=self._title,
            blocks=self._blocks,
            files=[path.name for path in places],
            version=_core.VERSION,
        )
        page.write_text(html, encoding="utf-8", errors="replace")
        for path, name in places.items():
            path.write_bytes(self._files[name])
        return page


def _files_of(page: Path) -> list[str] | None:
    """The files that a page of ours came with, or `None` if it is not ours."""
    manifest = _MANIFEST.search(page.read_bytes()) if page.is_file() else None
    return manifest[1].decode().split() if manifest else None


def _free_path(path: Path, replaceable: Callable[[Path], bool]) -> Path:
    numbered = (path.with_stem(f"{path.stem}.{number}") for number in itertools.count(2))
    return next(p for p in itertools.chain([path], numbered) if not p.exists() or replaceable(p))
