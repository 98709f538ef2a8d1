"""The benchmark problems."""

import json
import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from numpy.typing import ArrayLike

from ssga_fast import _core, check, limits
from ssga_fast.problems.base import Problem, compiled

PER_REPLICATE = "per-replicate"


@dataclass(frozen=True, repr=False)
class BuiltIn(Problem):
    """A problem that its parameters define, and so has a text form."""

    _has_text_form = True
    n: int

    def __post_init__(self) -> None:
        self._set(n=check.integer("n", self.n, 1, limits.BITS))

    def _compile(self) -> _core.Problem:
        return _core.Problem.built_in(json.dumps({"kind": self.kind} | self._spec()))

    def _spec(self) -> dict[str, Any]:
        """What the engine needs to know, beside the kind."""
        return self.parameters


class OneMax(BuiltIn):
    """The number of ones.

    Args:
        n: The number of bits.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.OneMax(4).evaluate("1101")
        3.0
    """

    kind = "onemax"

    @property
    def optimum(self) -> float:
        return float(self.n)

    def _spec(self) -> dict[str, Any]:
        return {}


class LeadingOnes(BuiltIn):
    """The number of ones before the first zero.

    Args:
        n: The number of bits.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.LeadingOnes(4).evaluate("1101")
        2.0
    """

    kind = "leading-ones"

    @property
    def optimum(self) -> float:
        return float(self.n)

    def _spec(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, repr=False)
class Jump(BuiltIn):
    """OneMax with a gap: the last k bits must be gained at once.

    With u ones, the fitness is k + u if u <= n - k or u = n, else n - u.

    Args:
        n: The number of bits.
        k: The width of the gap, from 1 to n.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Jump(4, k=2).evaluate(["0011", "0111", "1111"]).tolist()
        [4.0, 1.0, 6.0]
    """

    kind = "jump"
    k: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(k=check.integer(f"k for n={self.n}", self.k, 1, self.n))

    @property
    def optimum(self) -> float:
        return float(self.n + self.k)


class TwoMax(BuiltIn):
    """The number of ones or of zeros, whichever is greater: two equal peaks, far apart.

    Args:
        n: The number of bits.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.TwoMax(4).evaluate(["0000", "0011", "0111"]).tolist()
        [4.0, 2.0, 3.0]
    """

    kind = "twomax"

    @property
    def optimum(self) -> float:
        return float(self.n)


@dataclass(frozen=True, repr=False)
class RoyalRoad(BuiltIn):
    """Consecutive blocks, each of which scores its length if it is all ones, and else nothing.

    Args:
        n: The number of bits.
        block: The bits in a block. It must divide n.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.RoyalRoad(6, block=3).evaluate("111011")
        3.0
    """

    kind = "royal-road"
    block: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(block=check.integer("block", self.block, 1, limits.BITS))
        if self.n % self.block:
            raise ValueError(f"block={self.block} must divide n={self.n}")

    @property
    def optimum(self) -> float:
        return float(self.n)


@dataclass(frozen=True, repr=False)
class Trap(BuiltIn):
    """The sum of consecutive deceptive blocks. `block=n` is the single trap.

    With u ones, a block scores a(z - u)/z if u <= z, else b(u - z)/(block - z).

    Args:
        n: The number of bits.
        block: The bits in a block. It must divide n.
        a: The score of a block of zeros, the false peak. By default, block - 1.
        b: The score of a block of ones. By default, block.
        z: The number of ones at which a block scores 0. By default, block - 1.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.Trap(4).evaluate(["0000", "0111", "1111"]).tolist()
        [3.0, 0.0, 4.0]
    """

    kind = "trap"
    block: int = 4
    a: float | None = None
    b: float | None = None
    z: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        block = check.integer("block", self.block, 2, limits.BITS)
        if self.n % block:
            raise ValueError(f"block={block} must divide n={self.n}")
        self._set(block=block)
        shape = self._shape()
        checked = {
            "a": check.real("a", shape["a"], 0, 1e100),
            "b": check.real("b", shape["b"], 0, 1e100),
            "z": check.integer("z", shape["z"], 1, block - 1),
        }
        # A default that is spelt out is still the default.
        usual = self._usual_shape()
        self._set(**{k: None if value == usual[k] else value for k, value in checked.items()})

    def _usual_shape(self) -> dict[str, float]:
        return {"a": self.block - 1.0, "b": float(self.block), "z": self.block - 1}

    def _shape(self) -> dict[str, float]:
        given = {k: value for k in "abz" if (value := getattr(self, k)) is not None}
        return self._usual_shape() | given

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return self.parameters | self._shape()

    @cached_property
    def _description(self) -> dict[str, Any]:
        return {"kind": self.kind} | self._columns

    def _spec(self) -> dict[str, Any]:
        return self.parameters | self._shape()

    @cached_property
    def optimum(self) -> float:
        return float(self.evaluate([[0] * self.n, [1] * self.n]).max())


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

    def _compile(self) -> _core.Problem:
        limits.require_memory(self._bytes, str(self))
        return super()._compile()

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
        rows = (2 << self.k) + (max(32, 2 << self.k) if self.k < 7 else 0)
        return 4 * self.n * (rows + 2 * (self.k + 1) + 16)


@lru_cache(maxsize=4096)
def _nk_optimum(landscape: NK, ring: bool) -> float:
    return compiled(landscape).nk_optimum(ring)
