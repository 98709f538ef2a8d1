"""What operators, algorithms and problems share: text forms, descriptions and grids."""

import inspect
import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from ssga_fast import check, limits

T = TypeVar("T")


class Value:
    """Frozen, hashable, picklable, and checked when built. `str` gives its text form."""

    kind: ClassVar[str]
    #: What error messages call this family of values.
    family: ClassVar[str]

    def _set(self, **fields: object) -> None:
        self.__dict__.update(fields)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every argument of the constructor, by name."""
        return {name: getattr(self, name) for name in _defaults(type(self))}

    def _chosen(self) -> dict[str, Any]:
        """The parameters that differ from their defaults."""
        defaults = _defaults(type(self))
        return {
            name: value
            for name, value in self.parameters.items()
            if (str(value) if isinstance(defaults[name], str) else value) != defaults[name]
        }

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._chosen().items())
        return f"{type(self).__name__}({arguments})"

    def __str__(self) -> str:
        return self.label

    @cached_property
    def label(self) -> str:
        """The text form, without defaults."""
        chosen = self._chosen()
        head = f"{self.kind}-elitist" if chosen.pop("elitist", False) else self.kind
        texts = {name: _write(value) for name, value in chosen.items()}
        tail = ",".join(f"{k}=({v})" if "," in v else f"{k}={v}" for k, v in texts.items())
        return f"{head}:{tail}" if tail else head

    @cached_property
    def _description(self) -> dict[str, Any]:
        """The kind and every parameter, as nested plain data. Storage keys are made of this."""
        return {"kind": self.kind} | {
            name: value._description if isinstance(value, Value) else value
            for name, value in self.parameters.items()
        }

    @cached_property
    def _columns(self) -> dict[str, Any]:
        """Every parameter as a column of a table, qualified when nested."""
        columns: dict[str, Any] = {}
        for name, value in self.parameters.items():
            columns[name] = value if isinstance(value, int | float | str) else _write(value)
            if isinstance(value, Value):
                columns |= {f"{name}_{inner}": v for inner, v in value.parameters.items()}
        return columns

    @classmethod
    def parse(cls, given: object) -> Self:
        """The value of this family that `given` is, or that it is the text form of."""
        if isinstance(given, cls):
            return given
        if isinstance(given, str):
            return cast(Self, _parse(cast(Any, cls), given))
        names = ", ".join(member.__name__ + "(...)" for member in cls._members())
        raise TypeError(f"{cls.family} must be {names} or a text form, not {check.quote(given)}")

    @classmethod
    def _members(cls) -> Iterator[type[Self]]:
        """The classes of this family that have a text form."""
        if "kind" in vars(cls):
            yield cls
        else:
            for subclass in cls.__subclasses__():
                yield from subclass._members()

    @classmethod
    def _named(cls, kind: object) -> tuple[type[Self], dict[str, Any]]:
        """The class that a kind such as `oldest-elitist` names, and the parameters it implies."""
        kinds: dict[str, tuple[type[Self], dict[str, Any]]] = {}
        for member in cls._members():
            kinds[member.kind] = member, {}
            if "elitist" in _defaults(member):
                kinds[f"{member.kind}-elitist"] = member, {"elitist": True}
        for name, named in kinds.items():
            if _bare(name) == _bare(str(kind)):
                return named
        first, hint = next(cls._members()), ""
        if "," in str(kind):
            hint = ", one value at a time"
        elif str(kind)[:1].isdigit() and cls.family != "replacement":
            hint = f", as in {first.kind}:{next(iter(_defaults(first)))}={kind}"
        raise ValueError(f"{check.unknown(cls.family, kind, kinds)}{hint}")


def _bare(kind: str) -> str:
    return re.sub("[-_ ]", "", kind).lower()


def _read_defaults(make: Callable[..., Any]) -> dict[str, Any]:
    return {name: p.default for name, p in inspect.signature(make).parameters.items()}


_defaults: Callable[[Any], dict[str, Any]] = cache(_read_defaults)


def _write(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _read(name: str, text: str) -> object:
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    if text.lower() in ("true", "false", "none"):
        return {"true": True, "false": False, "none": None}[text.lower()]
    # Genomes look like numbers.
    for number in (int, float) if name != "initial" else ():
        with suppress(ValueError):
            return number(text)
    return text


@lru_cache(maxsize=1024)
def _parse(family: type[Value], text: str) -> Value:
    kind, _, tail = text.partition(":")
    member, implied = family._named(kind.strip())
    parameters = dict(implied)
    # A comma inside parentheses belongs to a nested value.
    for item in re.split(r",(?![^()]*\))", tail) if tail.strip() else []:
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise ValueError(f"expected name=value in {check.quote(text)}, not {check.quote(item)}")
        if name in parameters:
            raise ValueError(f"{check.quote(text)} sets {name} twice")
        parameters[name] = _read(name, value)
    _check_names(member, parameters)
    return member(**parameters)


def _check_names(make: Callable[..., Any], parameters: Mapping[str, Any]) -> None:
    defaults, title = _defaults(make), getattr(make, "kind", make.__name__)
    for name in parameters:
        if name not in defaults:
            raise check.unknown(f"{title} parameter", name, defaults)
    missing = [
        k for k, v in defaults.items() if v is inspect.Parameter.empty and k not in parameters
    ]
    if missing:
        example = ",".join(f"{name}=..." for name in missing)
        raise ValueError(f"{title} needs {' and '.join(missing)}, as in {title}:{example}")


def grid(cls: Callable[..., T], /, **parameters: Any) -> list[T]:
    """Every combination of the parameters. A list, tuple, range or array is an axis.

    The last axis varies fastest.
    """
    if isinstance(cls, type) and issubclass(cls, Value):
        _check_names(cls, parameters)
    axes = []
    for name, value in parameters.items():
        is_axis = isinstance(value, list | tuple | range) or (
            isinstance(value, np.ndarray) and value.ndim > 0
        )
        axes.append(value if is_axis else [value])
        if len(axes[-1]) == 0:
            raise ValueError(f"the axis {name} is empty")
    limits.refuse_above(limits.CONFIGURATIONS, math.prod(map(len, axes)), "configurations")
    return [cls(**dict(zip(parameters, row, strict=True))) for row in itertools.product(*axes)]
