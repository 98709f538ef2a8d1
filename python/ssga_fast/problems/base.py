"""What every problem has."""

from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import _core, limits
from ssga_fast.genomes import as_bits
from ssga_fast.values import Value


class Problem(Value):
    """A fitness for genomes of `n` bits."""

    family = "problem"
    _has_text_form = False
    _instead_of_subclassing = "to bring a problem of your own, use Function(fn, n)"
    #: Whether its compiled form may be kept for the next call.
    _reusable: ClassVar[bool] = True

    n: int
    minimize: bool = False
    #: The evaluations between changes, or `None` if it never changes.
    every: int | None = None
    #: Whether one genome may score differently each time, with no change in between.
    noisy: bool = False

    @property
    def landscape(self) -> "Problem":
        """The problem inside any `Changing` and `Noisy`. Any other is its own landscape."""
        return self

    @property
    def can_be_negative(self) -> bool:
        """Whether the problem itself shows that a fitness may be below zero."""
        return False

    @property
    def optimum(self) -> float | None:
        """The best possible fitness, or `None` where it is unknown."""
        return None

    def evaluate(self, bits: ArrayLike) -> Any:
        """The fitness of one genome as a float, or of each row of a 2-D batch as an array.

        Args:
            bits: Bools, zeros and ones, or strings of those.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.OneMax(4).evaluate("0111")
            3.0
        """
        genomes = self._genomes(bits, copy=False)
        fitness = compiled(self).evaluate(np.atleast_2d(genomes))
        return fitness if genomes.ndim == 2 else float(fitness[0])

    def _genomes(self, bits: ArrayLike, copy: bool) -> NDArray[np.bool_]:
        genomes = as_bits("bits", bits, copy=copy)
        if genomes.shape[-1] != self.n:
            raise ValueError(f"{self} takes genomes of {self.n} bits, not {genomes.shape[-1]}")
        return genomes

    def _compile(self) -> _core.Problem:
        raise TypeError(self._instead_of_subclassing)

    @property
    def _bytes(self) -> int:
        """The memory of the compiled problem."""
        return 0


def compiled(problem: Problem) -> _core.Problem:
    """The engine's form of a problem's landscape."""
    landscape = problem.landscape
    return compiled_once(landscape) if landscape._reusable else landscape._compile()


def compiled_bytes(problem: Problem) -> int:
    """The memory that `compiled(problem)` takes."""
    return problem.landscape._bytes


# Few are kept, since one can take 512 MiB.
@lru_cache(maxsize=2)
def compiled_once(landscape: Problem) -> _core.Problem:
    """The same, kept for the next call."""
    limits.require_memory(landscape._bytes, str(landscape))
    return landscape._compile()
