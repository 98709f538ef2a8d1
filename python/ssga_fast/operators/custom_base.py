"""What the operators and measures that a user writes have in common."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Self

import numpy as np

from ssga_fast import check
from ssga_fast.operators.base import Operator
from ssga_fast.user_code import UserCode, import_function, jitted
from ssga_fast.user_code.callables import is_same, misfit, name_of
from ssga_fast.user_code.rules import Rule
from ssga_fast.user_code.walk import Walk
from ssga_fast.values import Value, text

#: The most uniforms that an operator can be given at each call, and the most floats of state.
MOST_DRAWS = MOST_STATE = 10**6


class CustomRule(Value, UserCode):
    """A function of the user's that the engine calls with a step or a population."""

    _has_text_form = False
    fn: Callable[..., Any]
    #: The numbers that `fn` takes by keyword.
    _own: dict[str, bool | int | float]

    def _set_function(self, fn: Any, name: object, parameters: dict[str, Any], first: str) -> None:
        """`first` is what an error calls the first argument of `fn`."""
        if not callable(fn):
            raise TypeError(f"fn must be callable, not {check.quote(fn)}")
        name = name_of(fn) if name is None else name
        if not isinstance(name, str) or not name or not set(name).isdisjoint(":,()="):
            raise TypeError(f"name must be some text without : , ( ) or =, not {check.quote(name)}")
        own = {key: _number(key, value) for key, value in sorted(parameters.items())}
        self._set(fn=fn, name=name, _own=own)
        if "kind" in own:
            raise ValueError(f"{self.title} cannot have a parameter called kind; rename it")
        if reason := misfit(fn, None, **own):
            call = ", ".join([first, *(f"{key}={value}" for key, value in own.items())])
            raise TypeError(f"{self.title} cannot be called as {name}({call}): {reason}")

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
        """What a store knows it by."""
        return json.dumps([self.family, self.name])

    @property
    def is_jitted(self) -> bool:
        """Whether `fn` is a numba function."""
        return jitted.is_nopython(self.fn)

    @property
    def needs_gil(self) -> bool:
        """Whether it runs on the calling thread."""
        return self._rule(0).native is None

    def _walk(self) -> Walk:
        return Walk({"its code": self.fn})

    def _rule(self, draws: int) -> Rule:
        rule = Rule(self.title, self.family, draws, partial(self.fn, **self._own))
        if self.is_jitted:
            from ssga_fast.user_code.jitted_rules import use_checked_build

            use_checked_build(rule, self.fn, self._own)
        return rule


class CustomOperator(CustomRule, Operator):
    """A selection, a replacement, a crossover or a mutation of the user's."""

    #: The family's class, and the default of each setting.
    _family_class: ClassVar[type[Operator]]
    _defaults: ClassVar[dict[str, float]] = {"draws": 0, "state": 0, "member_state": 0}
    draws: int | str
    state: int
    member_state: int

    def _define(
        self,
        fn: Any,
        draws: object,
        name: object,
        state: object,
        member_state: object,
        parameters: dict[str, Any],
    ) -> None:
        if isinstance(draws, str) and draws != "n":
            raise ValueError(f"draws must be a whole number or 'n', not {check.quote(draws)}")
        self._set(
            draws=draws if isinstance(draws, str) else check.integer("draws", draws, 0, MOST_DRAWS),
            state=check.integer("state", state, 0, MOST_STATE),
            member_state=check.integer("member_state", member_state, 0, MOST_STATE),
        )
        self._set_function(fn, name, parameters, "step")

    @classmethod
    def from_text(cls, form: str, folder: Path = Path()) -> Self:
        """The operator `module:function`, or `module:function:count=4,draws=1`.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.CustomSelection.from_text("builtins:len:draws=0")
            CustomSelection(len, draws=0)
        """
        module, function, tail = [*form.split(":", 2), ""][:3]
        parameters = {
            name: value if name == "name" else text.read_value(value)
            for name, value in text.split_parameters(tail, form).items()
        }
        return cls(import_function(f"{module}:{function}", folder), **parameters)  # type: ignore[call-arg]

    @property
    def parameters(self) -> dict[str, Any]:
        """Every argument of the constructor but `fn`, by name. State is left out if it has none."""
        settings = {name: getattr(self, name) for name in self._defaults}
        shown = {name: v for name, v in settings.items() if v or not name.endswith("state")}
        return {"name": self.name, **shown, **self._own}

    @property
    def chosen(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in self._defaults}
        return self._own | {name: v for name, v in settings.items() if v != self._defaults[name]}

    @property
    def head(self) -> str:
        """Its name, made to differ from that of any built-in operator."""
        try:
            self._family_class.named(self.name)
        except ValueError:
            return "custom-none" if text.is_none(self.name) else self.name
        return f"custom-{self.name}"

    @property
    def title(self) -> str:
        """What errors call it."""
        return f"{self.family} rule {self.name!r}"

    def spec(self, bits: int) -> dict[str, Any]:
        """The operator as the engine's spec has it, for genomes of this length.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.CustomMutation(print, draws="n").spec(30)
            {'kind': 'custom', 'draws': 30}
        """
        return {"kind": self.kind, "draws": bits if self.draws == "n" else self.draws}

    def prepare(self, bits: int) -> Rule:
        """The operator as the engine calls it. A numba function is compiled here.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.CustomMutation(print, draws="n").prepare(30).draws
            30
        """
        return self._rule(self.spec(bits)["draws"])


def _number(name: str, given: object) -> bool | int | float:
    if isinstance(given, bool | np.bool_):
        return bool(given)
    if isinstance(given, int | np.integer):
        return check.integer(name, given, -(2**63), 2**63 - 1)
    return check.real(name, given)
