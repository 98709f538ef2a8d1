"""Problems that come in files."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ssga_fast import _core, check, limits
from ssga_fast.problems.clauses import MaxSAT
from ssga_fast.problems.data_problem import DataProblem, of_file
from ssga_fast.problems.quadratic import QUBO, MaxCut

#: By a compressed file's first bytes: the name of its compression, and what opens it.
_COMPRESSIONS: dict[bytes, tuple[str, Callable[..., Any]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZh": ("bzip2", bz2.open),
    b"\xfd7zXZ\0": ("xz", lzma.open),
}


class Subfunctions(DataProblem):
    """A sum of tables, each of which is looked up by some of the bits."""

    @cached_property
    def can_be_negative(self) -> bool:
        _, arities, values = self._arrays
        rows = 1 << arities.astype(np.int64)
        return bool(np.minimum.reduceat(values, np.cumsum(rows) - rows).sum() < 0)

    def _compile(self) -> _core.Problem:
        return _core.Problem.subfunctions(*self._arrays)


#: The class of each format's problems.
FORMATS: dict[str, type[DataProblem]] = {
    "max-sat": MaxSAT,
    "weighted-max-sat": MaxSAT,
    "max-cut": MaxCut,
    "qubo-min": QUBO,
    "qubo-max": QUBO,
    "subfunctions": Subfunctions,
}
#: A file with one of these suffixes is no graph, even if it has nothing on its diagonal.
QUBO_SUFFIXES = (".qubo", ".bqp", ".sparse")


def read_problem(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    instance: int | None = None,
    name: str | None = None,
    optimum: float | None = None,
) -> DataProblem:
    """Reads a formula, a graph, a QUBO or a sum of tables from a file.

    The file is UTF-8 text, plain or compressed with gzip, bzip2 or xz.

    Args:
        path: The file.
        format: `"max-sat"` (DIMACS CNF), `"weighted-max-sat"` (WCNF), `"max-cut"` (a Gset edge
            list or a DIMACS graph), `"qubo-min"`, `"qubo-max"` or `"subfunctions"`. By default the
            content tells it. A QUBO needs it, since its layout is that of an edge list. Only
            OR-Library's QUBO files, which start with a count of problems, are known to be
            `"qubo-max"`.
        instance: Which problem to read from an OR-Library file of several, counted from 1.
        name: What results call it. By default, the file's name.
        optimum: The best possible fitness, if you know it, for `target="optimum"`.

    Returns:
        A `MaxSAT`, a `MaxCut`, a `QUBO`, or a sum of tables.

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
    if instance is not None:
        instance = check.integer("instance", instance, 1, 2**31)
    file = Path(path).expanduser()
    text = io.TextIOWrapper(io.BytesIO(_read(file)), encoding="utf-8-sig", errors="replace").read()
    plain_name = _plain_name(file)
    suffix = Path(plain_name).suffix.lower()
    try:
        found, n, arrays = _core.Problem.parse(
            text, format, suffix == ".wcnf", instance, limits.BITS
        )
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None
    if format is None and found == "max-cut" and suffix in QUBO_SUFFIXES:
        raise ValueError(
            f"{path} is named like a QUBO, which has the same layout as a graph. "
            'Give format="qubo-min" or "qubo-max", or "max-cut" if it is a graph'
        )
    if name is None:
        name = plain_name if instance is None else f"{plain_name}-{instance}"
    return of_file(FORMATS[found], os.fspath(path), (found, n, tuple(arrays)), name, optimum)


def _plain_name(path: Path) -> str:
    """The file's name, without the suffix of any compression."""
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
