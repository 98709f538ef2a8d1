"""A user's operator or measure, in the form that the engine calls. Each is called a rule here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast.user_code import scores
from ssga_fast.user_code.callables import blame

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# `bindings/src/rule/step.rs` fills these in by position.


class Population(NamedTuple):
    """What a measure sees."""

    genomes: Bools
    fitness: Floats
    births: Integers


class SelectionStep(NamedTuple):
    """What a `CustomSelection` sees. `CustomReplacement` describes the fields."""

    genomes: Bools
    fitness: Floats
    births: Integers
    younger: Integers
    random: Floats
    oldest: int
    evaluations: int
    progress: float
    state: Floats
    member_state: Floats


class VariationStep(NamedTuple):
    """What a `CustomCrossover` or a `CustomMutation` sees."""

    genomes: Bools
    fitness: Floats
    births: Integers
    younger: Integers
    random: Floats
    oldest: int
    child: Bools
    parents: tuple[int, int]
    child_state: Floats
    evaluations: int
    progress: float
    state: Floats
    member_state: Floats


class ReplacementStep(NamedTuple):
    """What a `CustomReplacement` sees."""

    genomes: Bools
    fitness: Floats
    births: Integers
    younger: Integers
    random: Floats
    oldest: int
    child: Bools
    child_fitness: float
    parents: tuple[int, int]
    child_state: Floats
    evaluations: int
    progress: float
    state: Floats
    member_state: Floats


_STEP_TYPES = {
    "selection": SelectionStep,
    "replacement": ReplacementStep,
    "crossover": VariationStep,
    "mutation": VariationStep,
    "measure": Population,
}
#: What to tell a user who assigns to a field, as in `step.child ^= mask`.
IN_PLACE = "a step's fields cannot be assigned; change an array in place, as in step.child[:] = ..."


class Abandoned(Exception):
    """Ends jitted code whose job was stopped, or that met Ctrl-C. numba can raise no other kind."""


class UnrepeatableError(ValueError):
    """An operator's answers depend on something besides its step."""

    @classmethod
    def of(cls, title: str, evidence: str) -> "UnrepeatableError":
        return cls(
            f"{title} {evidence}, so no seed would repeat its runs. Keep what it must remember in "
            "step.state or step.member_state (ask for them with state= and member_state=), and "
            "take its chance from step.random (with draws=)"
        )


@dataclass
class Rule:
    """A rule and how to call it. `bindings/src/rule` reads the attributes.

    Attributes:
        title: What errors call it.
        family: Such as `mutation` or `measure`.
        draws: How many uniforms its step holds.
        call: Takes a step.
        native: The addresses of its native entry and of its packed parameters. Without them, the
            engine uses `call`, with the GIL.
        owners: What keeps those addresses valid.
    """

    title: str
    family: str
    draws: int
    call: Callable[[Any], Any]
    native: tuple[int, int] | None = None
    owners: tuple[Any, ...] = ()

    @property
    def step_type(self) -> Any:
        return _STEP_TYPES[self.family]

    @property
    def duty(self) -> str:
        """What it must return, for an error."""
        if self.step_type is VariationStep:
            return "change step.child in place, and return nothing"
        return "return a real number" if self.family == "measure" else "return a slot as an integer"

    as_float = staticmethod(scores.as_float)

    # The engine makes its errors with the methods below.

    def raised(self, error: BaseException) -> BaseException:
        if isinstance(error, KeyboardInterrupt | Abandoned):
            return KeyboardInterrupt()
        failure = RuntimeError(f"{self.title} raised {type(error).__name__}: {error}")
        # An index that is past the end, or an array that is empty or too short to unpack.
        if isinstance(error, IndexError | ValueError) and self.family != "measure":
            failure.add_note(
                f"step.random has length {self.draws}; the rule's draws= sets that, as state= and "
                "member_state= set the sizes of the state"
            )
        if isinstance(error, AttributeError) and "can't set" in str(error):
            failure.add_note(IN_PLACE)
        # The frames move over, so that they are printed once.
        failure.__traceback__ = error.__traceback__
        failure.__cause__ = error.with_traceback(None)
        return blame(failure, self.title)

    def native_failure(self) -> Exception:
        """For compiled code that failed once, and did not when it was called again."""
        return RuntimeError(
            f"{self.title} raised an exception, or did not {self.duty}; run it without numba to "
            "see where"
        )

    def refusal(self, returned: object, population: int) -> Exception:
        """For a value that is no answer."""
        duty, is_right_type = self.duty, False
        if self.family in ("selection", "replacement"):
            duty = f"return a slot from 0 to {population - 1}"
            is_right_type = isinstance(returned, int | np.integer) and type(returned) is not bool
        if self.family == "replacement":
            duty += ", or -1 to drop the child"
        if self.family == "measure":
            is_right_type = isinstance(returned, float)
        message = f"{self.title} returned {scores.describe(returned)}; it must {duty}"
        return ValueError(message) if is_right_type else TypeError(message)

    def wrote_to_step(self) -> Exception:
        return RuntimeError(
            f"{self.title} wrote to the population, which is read-only; work on a copy"
        )
