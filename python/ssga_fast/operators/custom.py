"""Selection and replacement rules that the user writes."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Self

import numpy as np

from ssga_fast import check
from ssga_fast.operators.base import Operator
from ssga_fast.operators.replacement import Replacement
from ssga_fast.operators.selection import Selection
from ssga_fast.user_code import import_function, jitted
from ssga_fast.user_code.callables import is_same, misfit, name_of
from ssga_fast.user_code.fingerprints import UserCode
from ssga_fast.user_code.rules import Rule
from ssga_fast.user_code.walk import Walk
from ssga_fast.values import Value, text

#: The most uniforms that a rule can be given at each call.
DRAWS = 10**6


class CustomRule(Operator, UserCode):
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
        name = name_of(fn) if name is None else name
        if not isinstance(name, str) or not name or not set(name).isdisjoint(":,()="):
            raise TypeError(f"name must be some text without : , ( ) or =, not {check.quote(name)}")
        own = {key: _number(key, value) for key, value in sorted(parameters.items())}
        self._set(fn=fn, draws=check.integer("draws", draws, 0, DRAWS), name=name, _own=own)
        if "kind" in own:
            raise ValueError(f"{self.title} cannot have a parameter called kind; rename it")
        if reason := misfit(fn, None, **own):
            call = ", ".join(["step", *(f"{key}={value}" for key, value in own.items())])
            raise TypeError(f"{self.title} cannot be called as {name}({call}): {reason}")

    @classmethod
    def from_text(cls, form: str, folder: Path = Path()) -> Self:
        """`module:function`, or `module:function:count=4,draws=1`."""
        module, function, tail = [*form.split(":", 2), ""][:3]
        parameters = {
            name: value if name == "name" else text.read_value(value)
            for name, value in text.split_parameters(tail, form).items()
        }
        fn = import_function(f"{module}:{function}", folder)
        return cls(fn, **parameters)  # type: ignore[call-arg]

    _from_text = from_text

    @property
    def parameters(self) -> dict[str, Any]:
        """Every argument of the constructor but `fn`, by name."""
        return {"name": self.name, "draws": self.draws, **self._own}

    @property
    def chosen(self) -> dict[str, Any]:
        return self._own | ({} if self.draws == self._default_draws else {"draws": self.draws})

    @property
    def head(self) -> str:
        """The rule's name, made to differ from that of any built-in operator."""
        family = Replacement if isinstance(self, Replacement) else Selection
        try:
            family.named(self.name)
        except ValueError:
            return self.name
        return f"custom-{self.name}"

    def __repr__(self) -> str:
        chosen = [f"{name}={value!r}" for name, value in self.chosen.items()]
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
    def code_key(self) -> str:
        """What a store knows this rule by."""
        return json.dumps([self.family, self.name])

    @property
    def title(self) -> str:
        """What errors call it."""
        return f"{self.family} rule {self.name!r}"

    def _walk(self) -> Walk:
        return Walk({"its code": self.fn})

    @property
    def _follows_globals(self) -> bool:  # type: ignore[override]
        return jitted.is_nopython(self.fn)

    @property
    def needs_gil(self) -> bool:
        """Whether it runs on the calling thread."""
        return self._compile().native is None

    _needs_gil = needs_gil

    def _compile(self) -> Rule:
        replaces = isinstance(self, Replacement)
        rule = Rule(self.title, replaces, self.draws, partial(self.fn, **self._own))
        if jitted.is_nopython(self.fn):
            from ssga_fast.user_code.jitted_rules import use_checked_build

            use_checked_build(rule, self.fn, self._own)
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
