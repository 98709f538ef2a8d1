"""Problems that arrays define, whether those come from a file or from memory."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ssga_fast import check
from ssga_fast.problems.base import Problem

#: The indices, lengths and numbers of a problem, as far as its format has them, laid out as the
#: engine's reader of files lays them out.
Arrays = tuple[NDArray[Any], ...]


@dataclass(frozen=True, repr=False, init=False)
class DataProblem(Problem):
    """A problem that carries its content, and is equal to any with the same content and optimum.

    Attributes:
        format: One of the names that `read_problem` takes.
        n: The number of variables or nodes.
        sha256: A digest of the content as parsed, so comments and line endings do not count.
        name: What results call it.
        path: The file that it was read from, or `None`.
    """

    # Stored ids hash the kind, so it stays "file" for problems from memory too.
    kind = "file"
    format: str
    n: int
    sha256: str
    _optimum: float | None
    name: str = field(compare=False)
    path: str | None = field(compare=False)
    _arrays: Arrays = field(compare=False)

    def _fill(self, format: str, n: int, arrays: Arrays, name: object, optimum: object) -> None:
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise TypeError(f"name must be some text, not {check.quote(name)}")
        digest = hashlib.sha256(f"{format} {n} {[len(array) for array in arrays]}".encode())
        for array in arrays:
            digest.update(array.data)
            array.flags.writeable = False
        self._set(
            format=format,
            n=n,
            sha256=digest.hexdigest(),
            minimize=format in ("weighted-max-sat", "qubo-min"),
            name=name or format,
            path=None,
            _optimum=None if optimum is None else check.exact("optimum", optimum),
            _arrays=arrays,
        )

    def __repr__(self) -> str:
        if self.path is None:
            return f"<{type(self).__name__} {self.name!r} of {self.n} bits>"
        named = f", format={self.format!r}" if self.format.startswith("qubo") else ""
        return f"read_problem({self.path!r}{named})"

    @property
    def optimum(self) -> float | None:
        """The best possible fitness, if it was given."""
        return self._optimum

    @property
    def head(self) -> str:
        """Its name, which is its whole label."""
        return self.name

    @property
    def chosen(self) -> dict[str, Any]:
        """The parameters that its label shows, which are none."""
        return {}

    @property
    def labels(self) -> tuple[str, ...]:
        """Ever longer labels, to tell it from other files of its name."""
        folders = Path(self.path).parent.parts if self.path else ()
        longer = (Path(*folders[at:], self.name).as_posix() for at in reversed(range(len(folders))))
        return (self.name, *longer)

    @property
    def parameters(self) -> dict[str, Any]:
        """What stores know it by."""
        known = {} if self.optimum is None else {"optimum": self.optimum}
        return {"format": self.format, "n": self.n, "sha256": self.sha256} | known

    @property
    def _bytes(self) -> int:
        # The engine lays the content out once for each way to evaluate it.
        return 4 * sum(array.nbytes for array in self._arrays)


def of_file(
    cls: type[DataProblem], path: str, content: tuple[str, int, Arrays], name: str, optimum: object
) -> DataProblem:
    """The problem of this class that a file's parsed `content` defines: format, bits and arrays."""
    problem = object.__new__(cls)
    problem._fill(*content, name, optimum)
    problem._set(path=path)
    return problem
