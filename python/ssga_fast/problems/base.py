"""What every problem has."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ssga_fast import _core
from ssga_fast.genomes import as_bits
from ssga_fast.values import Value


class Problem(Value):
    """A fitness for genomes of `n` bits."""

    family = "problem"
    n: int
    minimize: bool = False

    @property
    def optimum(self) -> float | None:
        """The best possible fitness, or `None` where it is unknown."""
        return None

    def evaluate(self, bits: ArrayLike) -> Any:
        """The fitness of one genome as a float, or of each row of a 2-D batch as an array."""
        genomes = as_bits("bits", bits)
        if genomes.shape[-1] != self.n:
            raise ValueError(f"{self} takes genomes of {self.n} bits, not {genomes.shape[-1]}")
        fitness = compiled(self).evaluate(np.atleast_2d(genomes))
        return fitness if genomes.ndim == 2 else float(fitness[0])

    def _compile(self) -> _core.Problem:
        raise TypeError("to bring a problem of your own, use Function(fn, n)")

    @property
    def _nanoseconds(self) -> float | None:
        """Roughly what an evaluation costs, if that is known. It only sizes jobs."""
        return self.n / 64

    @property
    def _bytes(self) -> int:
        """The memory of the compiled problem."""
        return 0


@lru_cache(maxsize=2)
def compiled(problem: Problem) -> _core.Problem:
    """The engine's form of a problem. Few are kept, since one can take 512 MiB."""
    return problem._compile()
