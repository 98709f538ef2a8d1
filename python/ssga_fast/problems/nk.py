"""Kauffman's NK landscapes."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from numpy.typing import ArrayLike

from ssga_fast import check, limits
from ssga_fast.problems.base import compiled
from ssga_fast.problems.built_in import BuiltIn

#: The `instance` that gives each replicate a landscape of its own.
PER_REPLICATE = "per-replicate"


@dataclass(frozen=True, repr=False)
class NK(BuiltIn):
    """The mean of n random contributions, each looked up by a locus and k other loci.

    Args:
        n: The number of bits.
        k: How many other loci each contribution depends on. More make the landscape more rugged.
        neighbors: Whether those are `"random"`, or the next k around the ring (`"adjacent"`).
        instance: The landscape's seed. `"per-replicate"` gives replicate i landscape i.

    Examples:
        >>> import ssga_fast as sg
        >>> landscape = sg.NK(12, k=2, instance=5)
        >>> 0 < landscape.evaluate("01" * 6) <= landscape.optimum < 1
        True
    """

    kind = "nk"
    k: int
    neighbors: Literal["random", "adjacent"] = "random"
    instance: int | Literal["per-replicate"] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            k=check.integer(f"k for n={self.n}", self.k, 0, self.n - 1),
            neighbors=check.choice("neighbors", self.neighbors, ("random", "adjacent")),
            instance=PER_REPLICATE
            if isinstance(self.instance, str) and self.instance == PER_REPLICATE
            else check.integer(f"instance, unless {PER_REPLICATE!r},", self.instance, 0, 2**63 - 1),
        )
        if self.n << (self.k + 1) > limits.NK_ENTRIES:
            raise ValueError(
                f"n={self.n} and k={self.k} need n * 2^(k+1) table entries, past the limit of 2^27"
            )

    @property
    def optimum(self) -> float | None:
        """Known for n <= 20, and for adjacent neighbors with n * 4^k <= 2^26."""
        ring = self.neighbors == "adjacent" and self.n * 4**self.k <= 2**26
        known = self.instance != PER_REPLICATE and (ring or self.n <= 20)
        return _nk_optimum(self, ring) if known else None

    def evaluate(self, bits: ArrayLike) -> Any:
        self._require_one_landscape()
        return super().evaluate(bits)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the landscape as subfunction tables, which `read_problem` and other tools read.

        Args:
            path: The file, which is replaced if it exists.

        Examples:
            >>> import pathlib, tempfile
            >>> import ssga_fast as sg
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     sg.NK(12, 2).write(path := pathlib.Path(folder, "nk.txt"))
            ...     sg.read_problem(path).format
            'subfunctions'
        """
        self._require_one_landscape()
        loci, tables = (part.reshape(self.n, -1) for part in compiled(self).nk_parts())
        with Path(path).expanduser().open("w", encoding="ascii", newline="\n") as file:
            print(self.n, self.n, file=file)
            for positions, table in zip(loci, tables, strict=True):
                # In the file, the first variable is the highest bit of the row's number.
                print(self.k + 1, *positions[::-1], file=file)
                values = enumerate((table / (self.n * 2.0**32)).tolist())
                file.writelines(f'"{row:0{self.k + 1}b}" {value!r}\n' for row, value in values)

    def _require_one_landscape(self) -> None:
        if self.instance == PER_REPLICATE:
            raise ValueError(f"{self} is many landscapes; replicate i has the one with instance=i")

    def _spec(self) -> dict[str, Any]:
        return {
            "n": self.n,
            "k": self.k,
            "adjacent": self.neighbors == "adjacent",
            "instance": None if self.instance == PER_REPLICATE else self.instance,
        }

    @property
    def _bytes(self) -> int:
        # Small tables are kept twice. A locus also has its neighbors, both ways, and a plane.
        rows = (2 << self.k) + (max(32, 2 << self.k) if self.k < 9 else 0)
        return 4 * self.n * (rows + 2 * (self.k + 1) + 16)


@lru_cache(maxsize=4096)
def _nk_optimum(landscape: NK, ring: bool) -> float:
    return compiled(landscape).nk_optimum(ring)
