"""A user's selection or replacement rule, in the form that the engine calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast.user_code.callables import blame
from ssga_fast.user_code.scores import describe


class SelectionStep(NamedTuple):
    """What a `CustomSelection` sees. `CustomReplacement` describes the fields."""

    genomes: NDArray[np.bool_]
    fitness: NDArray[np.float64]
    births: NDArray[np.int64]
    younger: NDArray[np.int64]
    random: NDArray[np.float64]
    oldest: int


class ReplacementStep(NamedTuple):
    """What a `CustomReplacement` sees."""

    genomes: NDArray[np.bool_]
    fitness: NDArray[np.float64]
    births: NDArray[np.int64]
    younger: NDArray[np.int64]
    random: NDArray[np.float64]
    oldest: int
    child: NDArray[np.bool_]
    child_fitness: float
    parents: tuple[int, int]


class Abandoned(Exception):
    """Ends jitted code whose job was stopped, or that met Ctrl-C. numba can raise no other kind."""


@dataclass
class Rule:
    """A rule and how to call it. `bindings/src/rule` reads the attributes.

    Attributes:
        title: What errors call it.
        draws: How many uniforms its step holds.
        choose: Takes a step.
        native: The addresses of its native entry and of its packed parameters. Without them, the
            engine calls `choose` with the GIL.
        owners: What keeps those addresses valid.
    """

    title: str
    replaces: bool
    draws: int
    choose: Callable[[Any], Any]
    native: tuple[int, int] | None = None
    owners: tuple[Any, ...] = ()

    @property
    def step_type(self) -> Any:
        return ReplacementStep if self.replaces else SelectionStep

    # The engine makes its errors with the methods below.

    def raised(self, error: BaseException) -> BaseException:
        if isinstance(error, KeyboardInterrupt | Abandoned):
            return KeyboardInterrupt()
        failure = RuntimeError(f"{self.title} raised {type(error).__name__}: {error}")
        # An index that is past the end, or an array that is empty or too short to unpack.
        if isinstance(error, IndexError | ValueError):
            failure.add_note(f"step.random has length {self.draws}; the rule's draws= sets that")
        # The frames move over, so that they are printed once.
        failure.__traceback__ = error.__traceback__
        failure.__cause__ = error.with_traceback(None)
        return blame(failure, self.title)

    def refusal(self, returned: object, population: int) -> Exception:
        is_whole = isinstance(returned, int | np.integer) and not isinstance(returned, bool)
        allowed = f"a slot from 0 to {population - 1}" + ", or -1 to drop the child" * self.replaces
        message = f"{self.title} returned {describe(returned)}; it must return {allowed}"
        return ValueError(message) if is_whole else TypeError(message)

    def trespass(self) -> Exception:
        return RuntimeError(f"{self.title} wrote to step, which is read-only; work on a copy")
