"""Selection and replacement rules that the user writes."""

import inspect
import json
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Self

import numpy as np

from ssga_fast import check, foreign
from ssga_fast.foreign import jitted
from ssga_fast.foreign.callables import is_same
from ssga_fast.foreign.rules import Rule
from ssga_fast.operators.base import Operator
from ssga_fast.operators.replacement import Replacement
from ssga_fast.operators.selection import Selection
from ssga_fast.values import Value, text

#: The most uniforms that a rule can be given at each call.
DRAWS = 10**6


class CustomRule(Operator):
    """What the two kinds of rule share."""

    _has_text_form = False
    _default_draws: ClassVar[int]
    fn: Callable[..., Any]
    draws: int
    name: str
    _own: dict[str, bool | int | float]

    def _define(self, fn: Any, draws: object, name: object, parameters: dict[str, Any]) -> None:
        if not callable(fn):
            raise TypeError(f"fn must be callable, not {check.quote(fn)}")
        name = foreign.name_of(fn) if name is None else name
        if not isinstance(name, str) or not name or not set(name).isdisjoint(":,()="):
            raise TypeError(f"name must be some text without : , ( ) or =, not {check.quote(name)}")
        own = {key: _number(key, value) for key, value in sorted(parameters.items())}
        self._set(fn=fn, draws=check.integer("draws", draws, 0, DRAWS), name=name, _own=own)
        if "kind" in own:
            raise ValueError(f"{self._title} cannot have a parameter called kind; rename it")
        try:
            signature = inspect.signature(getattr(fn, "py_func", fn))
        except ValueError:
            return  # One that is written in C may not tell.
        try:
            signature.bind(None, **own)
        except TypeError as error:
            call = ", ".join(["step", *(f"{key}={value}" for key, value in own.items())])
            raise TypeError(f"{self._title} cannot be called as {name}({call}): {error}") from None

    @classmethod
    def _from_text(cls, form: str, folder: Path = Path()) -> Self:
        """`module:function`, or `module:function:count=4,draws=1`."""
        module, function, tail = [*form.split(":", 2), ""][:3]
        parameters = {
            name: value if name == "name" else text.read_value(value)
            for name, value in text.split_parameters(tail, form).items()
        }
        fn = foreign.import_function(f"{module}:{function}", folder)
        return cls(fn, **parameters)  # type: ignore[call-arg]

    @property
    def parameters(self) -> dict[str, Any]:
        """Every argument of the constructor but `fn`, by name."""
        return {"name": self.name, "draws": self.draws, **self._own}

    def _chosen(self) -> dict[str, Any]:
        return self._own | ({} if self.draws == self._default_draws else {"draws": self.draws})

    @cached_property
    def label(self) -> str:
        """The rule's name and parameters. It never reads as a built-in operator."""
        family = Replacement if isinstance(self, Replacement) else Selection
        try:
            family._named(self.name)
        except ValueError:
            return text.write_form(self.name, self._chosen())
        return text.write_form(f"custom-{self.name}", self._chosen())

    def __repr__(self) -> str:
        chosen = [f"{name}={value!r}" for name, value in self._chosen().items()]
        return f"{type(self).__name__}({', '.join([self.name, *chosen])})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, type(self))
            and self.label == other.label
            and is_same(self.fn, other.fn)
        )

    def __hash__(self) -> int:
        return hash(self.label)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is frozen; build another")

    @property
    def fingerprint(self) -> str | None:
        """A digest of the code and of every value that it now reaches, or `None` if unknown."""
        return foreign.fingerprint(self.fn, as_compiled=False)

    def _fingerprint(self) -> str:
        return foreign.best_fingerprint(self.fn, as_compiled=False)

    @property
    def _code_key(self) -> str:
        """What a store knows this rule by."""
        return json.dumps([self.family, self.name])

    @property
    def _title(self) -> str:
        return f"{self.family} rule {self.name!r}"

    @property
    def _needs_gil(self) -> bool:
        return self._compile().native is None

    def _compile(self) -> Rule:
        replaces = isinstance(self, Replacement)
        rule = Rule(self._title, replaces, self.draws, partial(self.fn, **self._own))
        if reached := tuple(jitted.reached_by(self.fn)):
            from ssga_fast.foreign.jitted_rules import secure

            secure(rule, self.fn, reached, self._own)
        return rule


def custom_rules(owner: Value) -> list[CustomRule]:
    """The user's own selection and replacement, where an algorithm or a takeover has them."""
    rules = getattr(owner, "selection", None), getattr(owner, "replacement", None)
    return [rule for rule in rules if isinstance(rule, CustomRule)]


def _number(name: str, given: object) -> bool | int | float:
    if isinstance(given, bool | np.bool_):
        return bool(given)
    if isinstance(given, int | np.integer):
        return check.integer(name, given, -(2**63), 2**63 - 1)
    return check.real(name, given)


class CustomReplacement(CustomRule, Replacement):
    """A replacement strategy of your own.

    For each child, once it is evaluated, the engine calls `fn(step, **parameters)`. That returns
    the slot of the member to displace, or -1 to drop the child. `step` is read-only, and its arrays
    go on changing after the call.

    | Field of `step` | Holds |
    |---|---|
    | `genomes`, `fitness` | By slot: bools, and floats that are greater for the fitter |
    | `births` | By slot; greater for the younger |
    | `oldest`, `younger` | The oldest slot; and by slot the next younger one, or -1 |
    | `random` | `draws` fresh uniforms in [0, 1), from the replicate's own stream |
    | `child`, `child_fitness`, `parents` | The child, its fitness, and its parents' two slots |

    Args:
        fn: A plain function, or a `numba.njit` one, which gives the same results on all cores.
        draws: How many uniforms `step.random` holds. A seed repeats only these.
        name: What results and stores call the rule. By default, the function's own name.
        **parameters: Numbers for `fn`, which appear in labels and columns.

    Examples:
        >>> import ssga_fast as sg
        >>> def oldest_unless_worse(step, margin):
        ...     is_worse = step.child_fitness < step.fitness[step.oldest] - margin
        ...     return -1 if is_worse else step.oldest
        >>> str(sg.CustomReplacement(oldest_unless_worse, margin=2))
        'oldest_unless_worse:margin=2'
    """

    kind = "custom"
    _default_draws = 0

    def __init__(
        self, fn: Callable[..., Any], draws: int = 0, name: str | None = None, **parameters: float
    ) -> None:
        self._define(fn, draws, name, parameters)


class CustomSelection(CustomRule, Selection):
    """A selection of your own.

    For each parent, the engine calls `fn(step, **parameters)`, which returns that parent's slot.
    `step` is as for `CustomReplacement`, without `child`, `child_fitness` and `parents`.

    Args:
        fn: A plain function, or a `numba.njit` one, which gives the same results on all cores.
        draws: How many uniforms `step.random` holds. A seed repeats only these.
        name: What results and stores call the rule. By default, the function's own name.
        **parameters: Numbers for `fn`, which appear in labels and columns.

    Examples:
        >>> import ssga_fast as sg
        >>> def uniform(step):
        ...     return int(step.random[0] * len(step.fitness))
        >>> sg.SteadyState(selection=sg.CustomSelection(uniform)).selection
        CustomSelection(uniform)
    """

    kind = "custom"
    _default_draws = 1

    def __init__(
        self, fn: Callable[..., Any], draws: int = 1, name: str | None = None, **parameters: float
    ) -> None:
        self._define(fn, draws, name, parameters)
