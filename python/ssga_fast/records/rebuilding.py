"""Builds a value again from its form. A form is only data, so this imports and runs no code."""

from collections.abc import Mapping
from typing import NoReturn

from ssga_fast.algorithms import NESTED, Takeover
from ssga_fast.problems import Problem
from ssga_fast.values import Form, Value

_FAMILIES: dict[str, type[Value]] = {**NESTED, "takeover": Takeover, "problem": Problem}


def rebuild(form: Form, full_texts: Mapping[str, str]) -> Value:
    """The value of a form. `full_texts` gives the text that each digest in it stands for.

    Raises:
        ValueError: If the value holds code, a file's content or a text that is not given.
    """

    def refuse(lacking: str) -> NoReturn:
        raise ValueError(
            f"{form} cannot be rebuilt from stored results, which lack {lacking}; "
            "call run or simulate again with out=, and use what that returns"
        )

    def argument(name: str, parameter: object) -> object:
        if isinstance(parameter, Form):
            return build(parameter)
        if isinstance(parameter, str) and parameter.startswith("#"):
            return full_texts.get(parameter) or refuse(f"its long parameter {name}")
        if isinstance(parameter, str) and name in _FAMILIES and parameter != "generational":
            # As text, a value could name a module to import or a file to read.
            refuse(f"the form of its {name}")
        return parameter

    def build(part: Form) -> Value:
        if part.kind in ("custom", "function", "file"):
            refuse(f"the {'content' if part.kind == 'file' else 'code'} of {part.head}")
        member, implied = _FAMILIES[part.family].named(part.head)
        return member(**implied, **{name: argument(name, v) for name, v in part.chosen.items()})

    return build(form)
