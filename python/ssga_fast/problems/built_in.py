"""The benchmark problems that a formula defines."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ssga_fast import _core, check, limits
from ssga_fast.problems.base import Problem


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

    @property
    def derived(self) -> dict[str, Any]:
        """The values that `a`, `b` and `z` have where they were left out."""
        return {name: value for name, value in self._shape().items() if name not in self.chosen}

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that decides its results, with the shape spelt out."""
        return {"kind": self.kind} | self._spec()

    def _spec(self) -> dict[str, Any]:
        return self.parameters | self._shape()

    @cached_property
    def optimum(self) -> float:
        """The best possible fitness, which is that of all ones or of all zeros."""
        return float(self.evaluate([[0] * self.n, [1] * self.n]).max())
