"""What the families of operators share."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self, cast

from ssga_fast import check, limits
from ssga_fast.values import Value

_RULE = re.compile(r"[\w.]+:[^\W\d][\w.]*(:.*)?", re.DOTALL)


class Operator(Value):
    """A part of an algorithm."""

    @classmethod
    def parse(cls, given: object) -> Self:
        """The operator that `given` is, or is a text form or a shorthand of.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Tournament.parse(4), sg.BitFlip.parse("2/n")
            (Tournament(size=4), BitFlip(rate='2/n'))
        """
        if isinstance(given, cls):
            return given
        if isinstance(given, str) and (custom := cls.custom_class(given.strip())):
            return cast(Self, custom.from_text(given.strip()))
        if isinstance(given, str):
            return cast(Self, _parse_built_in(cast(Any, cls), given))
        return cls._parse_built_in(given)

    @classmethod
    def _parse_built_in(cls, given: object) -> Self:
        """A family overrides this to take shorthands."""
        return super().parse(given)

    @classmethod
    def custom_class(cls, form: str) -> Any:
        """`custom_member` if this text is a `module:function`, and otherwise `None`."""
        if not _RULE.fullmatch(form):
            return None
        with suppress(ValueError):
            cls.named(form.partition(":")[0])
            return None  # A built-in kind, with a mistake in its parameters.
        return cls.custom_member()

    @classmethod
    def custom_member(cls) -> Any:
        """The family's class for operators that the user writes, or `None` if it has none."""
        members = (cls, *cls.__subclasses__())
        return next((one for one in members if vars(one).get("kind") == "custom"), None)


# A large grid names the same few operators many times.
@lru_cache(maxsize=1024)
def _parse_built_in(family: type[Operator], form: str) -> Operator:
    return family._parse_built_in(form)


def checked_tournament(size: object, p: object) -> dict[str, float]:
    """The parameters of a tournament, for parents or for victims."""
    size, p = check.integer("size", size, 1, limits.TOURNAMENT), check.real("p", p, 0.5, 1)
    if p != 1 and size != 2:
        raise ValueError(f"p={p} needs size=2; a tournament of size {size} needs p=1")
    return {"size": size, "p": p}
