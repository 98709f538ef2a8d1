"""Problems that come in files."""

import gzip
import hashlib
import io
import os
import warnings
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ssga_fast import _core, limits
from ssga_fast.problems import formats
from ssga_fast.problems.base import Problem


@dataclass(frozen=True, repr=False)
class FileProblem(Problem):
    """What `read_problem` returns. It carries its content, and is equal to any with the same."""

    kind = "file"
    format: str
    n: int
    #: Of the content as parsed, so comments and line endings do not count.
    sha256: str
    path: str = field(compare=False)
    _arrays: tuple[NDArray[Any], ...] = field(compare=False)

    def __repr__(self) -> str:
        return f"read_problem({self.path!r})"

    @cached_property
    def label(self) -> str:
        return Path(self.path).name.removesuffix(".gz")

    @property
    def parameters(self) -> dict[str, Any]:
        return {"format": self.format, "n": self.n, "sha256": self.sha256}

    def _compile(self) -> _core.Problem:
        make = getattr(_core.Problem, self.format.replace("-", "_"))
        return make(*self._arrays)  # type: ignore[no-any-return]

    @property
    def _nanoseconds(self) -> float:
        return len(self._arrays[0]) / 2

    @property
    def _bytes(self) -> int:
        return sum(array.nbytes for array in self._arrays)


def read_problem(path: str | os.PathLike[str]) -> FileProblem:
    """Reads a DIMACS CNF formula, a Gset edge list or subfunction tables, plain or gzipped.

    The content tells the format. A mistake in it raises a `ValueError` that gives the line.
    """
    content = _read(Path(path))
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    lines = formats.Lines(text)
    try:
        format, n, arrays = formats.parse(lines)
    except ValueError as error:
        raise ValueError(f"{path}, line {max(lines.number, 1)}: {error}") from None
    if format != "max-sat" and not content[-1:].isspace():
        cause = "has no final newline, so its last number may have been cut off"
        warnings.warn(f"{path}, line {lines.number}, {cause}", stacklevel=2)
    digest = hashlib.sha256(f"{format} {n} {[len(array) for array in arrays]}".encode())
    for array in arrays:
        digest.update(array.tobytes())
        array.flags.writeable = False
    return FileProblem(format, n, digest.hexdigest(), os.fspath(path), arrays)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        try:
            source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            content = source.read(limits.PROBLEM_FILE_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path} is a damaged or cut-off gzip file: {error}") from None
    if len(content) > limits.PROBLEM_FILE_BYTES:
        raise ValueError(f"{path} is past the limit of 256 MiB for a problem file, unpacked")
    return content
