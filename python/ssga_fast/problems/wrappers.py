"""Changing and noisy forms of any problem."""

import os
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from ssga_fast import check, limits
from ssga_fast.problems.base import Problem
from ssga_fast.problems.parsing import as_problem
from ssga_fast.values import text

#: The most masks in a cycle.
LONGEST_CYCLE = 10**6
#: It keeps every observed fitness, and the sums of their squares, finite.
LARGEST_SD = 1e100


@dataclass(frozen=True, repr=False, init=False)
class Wrapper(Problem):
    """A problem that alters how another is observed."""

    _has_text_form = True
    _verbatim = ("problem",)
    problem: Problem

    def _wrap(self, given: object) -> None:
        inner = as_problem(given)
        self._set(
            problem=inner, n=inner.n, minimize=inner.minimize, every=inner.every, noisy=inner.noisy
        )

    @property
    def landscape(self) -> Problem:
        return self.problem.landscape

    @property
    def optimum(self) -> float | None:
        """The best true fitness, which is the same in every epoch, or `None` if it is unknown."""
        return self.problem.optimum

    @property
    def can_be_negative(self) -> bool:
        return self.problem.can_be_negative

    def evaluate(self, bits: ArrayLike) -> Any:
        """The wrapped problem's fitness: without this noise, and before the first change.

        Args:
            bits: One genome or a 2-D batch, as bools, zeros and ones, or strings of those.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Noisy(sg.OneMax(4), sd=9).evaluate("0111")
            3.0
        """
        return self.problem.evaluate(bits)

    @property
    def _bytes(self) -> int:
        return self.problem._bytes


@dataclass(frozen=True, repr=False, init=False)
class Changing(Wrapper):
    """A problem whose optimum moves at regular times: Yang's XOR generator.

    Evaluation e, counted from 1, lies in epoch (e - 1) div `every`, and scores the genome XOR that
    epoch's mask. The first mask is all zeros. Masks depend on the seed and the replicate alone, so
    all algorithms meet the same changes. A member keeps the fitness that it was observed to have,
    and results report true fitness.

    Args:
        problem: Any problem that does not change already, or its text form or path.
        every: The evaluations in an epoch.
        fraction: The share of the bits in which each mask differs from the one before. The count
            is rounded half up, and is at least 1.
        cycle: With a number c, epoch j uses mask j mod c, so old optima come back. The return to
            the first mask can be a larger change than the others.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Changing(sg.OneMax(100), every=5000))
        changing:problem=(onemax:n=100),every=5000
    """

    kind = "changing"
    every: int = field()
    fraction: float
    cycle: int | None

    def __init__(
        self,
        problem: Problem | str | os.PathLike[str],
        every: int,
        fraction: float = 0.1,
        cycle: int | None = None,
    ) -> None:
        self._wrap(problem)
        if self.problem.every is not None:
            raise ValueError(f"Changing cannot wrap {self.problem}, which changes already")
        if isinstance(self.problem, Noisy):
            raise ValueError(
                f"Changing cannot wrap {self.problem}; put the noise outside, "
                "as in Noisy(Changing(problem, ...), ...), which means the same"
            )
        self._set(
            every=check.integer("every", every, 1, limits.EVALUATIONS),
            fraction=check.above("fraction", fraction, 0, 1),
            cycle=None if text.is_none(cycle) else check.integer("cycle", cycle, 2, LONGEST_CYCLE),
        )


@dataclass(frozen=True, repr=False, init=False)
class Noisy(Wrapper):
    """A problem whose fitness is observed with noise. Results report the fitness without it.

    One of `sd` and `flip` must be above 0.

    Args:
        problem: Any other problem, a `Changing` one included, or its text form or path.
        sd: The standard deviation of the normal noise that is added to each evaluation.
        flip: The probability that one random bit is flipped first, for this evaluation alone.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Noisy("onemax:n=100", sd=2.5))
        noisy:problem=(onemax:n=100),sd=2.5
    """

    kind = "noisy"
    sd: float
    flip: float

    def __init__(
        self, problem: Problem | str | os.PathLike[str], sd: float = 0.0, flip: float = 0.0
    ) -> None:
        self._wrap(problem)
        if isinstance(self.problem, Noisy):
            raise ValueError(f"Noisy cannot wrap {self.problem}; give sd and flip to one Noisy")
        self._set(
            sd=check.real("sd", sd, 0, LARGEST_SD), flip=check.real("flip", flip, 0, 1), noisy=True
        )
        if self.sd == self.flip == 0:
            raise ValueError("Noisy needs sd or flip above 0; for no noise, use the problem itself")

    @property
    def chosen(self) -> dict[str, Any]:
        """The parameters that differ from their defaults. A whole `sd` is written as in sd=2."""
        return {
            name: int(value) if name == "sd" and value.is_integer() and value < 1e16 else value
            for name, value in super().chosen.items()
        }

    @property
    def can_be_negative(self) -> bool:
        return self.sd > 0 or self.problem.can_be_negative
