"""Problems that come in files."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core, check, limits
from ssga_fast.problems.base import Problem

FORMATS = ("max-sat", "weighted-max-sat", "max-cut", "qubo-min", "qubo-max", "subfunctions")

#: By a compressed file's first bytes: the name of its compression, and what opens it.
_COMPRESSIONS: dict[bytes, tuple[str, Callable[..., Any]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZh": ("bzip2", bz2.open),
    b"\xfd7zXZ\0": ("xz", lzma.open),
}


@dataclass(frozen=True, repr=False)
class FileProblem(Problem):
    """What `read_problem` returns. It carries its content, and is equal to any with the same.

    Attributes:
        format: One of the names that `read_problem` takes.
        n: The number of variables or nodes.
        sha256: A digest of the content as parsed, so comments and line endings do not count.
        path: Where it was read from.
    """

    kind = "file"
    format: str
    n: int
    sha256: str
    path: str = field(compare=False)
    _arrays: tuple[NDArray[Any], ...] = field(compare=False)

    def __post_init__(self) -> None:
        self._set(minimize=self.format in ("weighted-max-sat", "qubo-min"))

    def __repr__(self) -> str:
        named = f", format={self.format!r}" if self.format.startswith("qubo") else ""
        return f"read_problem({self.path!r}{named})"

    @cached_property
    def label(self) -> str:
        """The file's name, without the suffix of any compression."""
        return _plain_name(Path(self.path))

    @property
    def labels(self) -> tuple[str, ...]:
        """Ever longer labels, to tell it from other files of its name."""
        folders = Path(self.path).parent.parts
        return tuple(
            Path(*folders[at:], self.label).as_posix() for at in range(len(folders), -1, -1)
        )

    @property
    def parameters(self) -> dict[str, Any]:
        return {"format": self.format, "n": self.n, "sha256": self.sha256}

    @cached_property
    def can_be_negative(self) -> bool:
        if self.format != "subfunctions":
            return bool(self._arrays[-1].min() < 0)
        _, arities, values = self._arrays
        rows = 1 << arities.astype(np.int64)
        return bool(np.minimum.reduceat(values, np.cumsum(rows) - rows).sum() < 0)

    def _compile(self) -> _core.Problem:
        limits.require_memory(self._bytes, self.label)
        if self.format.startswith("qubo"):
            places, entries = self._arrays
            return _core.Problem.qubo(places, entries, self.minimize)
        make = getattr(_core.Problem, self.format.replace("-", "_"))
        return make(*self._arrays)  # type: ignore[no-any-return]

    @property
    def _bytes(self) -> int:
        # The engine lays the content out once for each way to evaluate it.
        return 4 * sum(array.nbytes for array in self._arrays)


def read_problem(path: str | os.PathLike[str], format: str | None = None) -> FileProblem:
    """Reads a formula, a graph, a QUBO or a sum of tables from a file.

    The file is UTF-8 text, plain or compressed with gzip, bzip2 or xz.

    Args:
        path: The file.
        format: `"max-sat"` (DIMACS CNF), `"weighted-max-sat"` (WCNF), `"max-cut"` (a Gset edge
            list or a DIMACS graph), `"qubo-min"`, `"qubo-max"` or `"subfunctions"`. By default the
            content tells it. A QUBO needs it, since its layout is that of an edge list.

    Raises:
        ValueError: The file has a mistake, whose line the message gives.

    Examples:
        >>> import pathlib, tempfile
        >>> import ssga_fast as sg
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "small.txt")
        ...     _ = path.write_text("2 3\\n1 1 7\\n2 2 4\\n1 2 -1\\n")
        ...     problem = sg.read_problem(path, format="qubo-max")
        >>> problem.evaluate(["00", "01", "10", "11"]).tolist()
        [0.0, 4.0, 7.0, 9.0]
    """
    if format is not None:
        check.choice("format", format, FORMATS)
    file = Path(path).expanduser()
    text = io.TextIOWrapper(io.BytesIO(_read(file)), encoding="utf-8-sig", errors="replace").read()
    named_wcnf = _plain_name(file).lower().endswith(".wcnf")
    try:
        format, n, arrays = _core.Problem.parse(text, format, named_wcnf, limits.BITS)
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None
    digest = hashlib.sha256(f"{format} {n} {[len(array) for array in arrays]}".encode())
    for array in arrays:
        digest.update(array.data)
        array.flags.writeable = False
    return FileProblem(format, n, digest.hexdigest(), os.fspath(path), tuple(arrays))


def _plain_name(path: Path) -> str:
    return path.stem if path.suffix in (".gz", ".bz2", ".xz") else path.name


def _read(path: Path) -> bytes:
    """The file's bytes, unpacked."""
    most = limits.PROBLEM_FILE_BYTES
    with path.open("rb") as file:
        content = file.read(most + 1)
    for magic, (name, open_packed) in _COMPRESSIONS.items():
        if content.startswith(magic) and len(content) <= most:
            try:
                content = open_packed(io.BytesIO(content)).read(most + 1)
            except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
                raise ValueError(f"{path} is a damaged or cut-off {name} file: {error}") from None
            break
    if len(content) > most:
        raise ValueError(f"{path} is past the limit of 256 MiB for a problem file, unpacked")
    return content
