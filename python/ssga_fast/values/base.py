"""The base class of operators, algorithms and problems.

A value's text form, identity and table columns all follow from its constructor's signature.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar, NoReturn, Self

from ssga_fast import check
from ssga_fast.values import text
from ssga_fast.values.form import Form
from ssga_fast.values.signatures import check_names, defaults_of


class Value:
    """Frozen, hashable, picklable, and checked when built. `str` gives its text form."""

    #: The head of the text form.
    kind: ClassVar[str]
    #: What error messages call this family of values.
    family: ClassVar[str]
    #: Parameters that the class gained after its first release. While one has its default it is
    #: no part of the identity, so that work stored without it is still found.
    _later: ClassVar[tuple[str, ...]] = ()
    #: Parameters whose text is never read as a number, such as the genome 0110.
    _verbatim: ClassVar[tuple[str, ...]] = ()
    _has_text_form: ClassVar[bool] = True
    #: For error messages: what the family takes beside its kinds, and how a user extends it.
    _other_forms: ClassVar[tuple[str, ...]] = ()
    _instead_of_subclassing: ClassVar[str] = "give parameters to the class itself"

    def __init_subclass__(cls) -> None:
        # The engine goes by kind and parameters, so it would run a subclass as its parent.
        if cls.__module__.partition(".")[0] != __name__.partition(".")[0]:
            cls.__new__ = _refuse_subclass  # type: ignore[assignment,method-assign]

    def _set(self, **fields: object) -> None:
        self.__dict__.update(fields)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every argument of the constructor, by name."""
        return {name: getattr(self, name) for name in defaults_of(type(self))}

    @property
    def chosen(self) -> dict[str, Any]:
        """The parameters that differ from their defaults."""
        defaults = defaults_of(type(self))
        return {
            name: value
            for name, value in self.parameters.items()
            if (str(value) if isinstance(defaults[name], str) else value) != defaults[name]
        }

    @property
    def head(self) -> str:
        """What the text form starts with."""
        return f"{self.kind}-elitist" if getattr(self, "elitist", False) else self.kind

    @property
    def cells(self) -> dict[str, Any]:
        """The parameters that become columns of a table."""
        return self.parameters

    @property
    def derived(self) -> dict[str, Any]:
        """Columns that follow from the parameters. They may stand in for a parameter's `None`."""
        return {}

    @cached_property
    def form(self) -> Form:
        """The kind and parameters as plain data, from which labels and columns are computed."""
        chosen = self.chosen
        if self.head == f"{self.kind}-elitist":
            chosen = {name: value for name, value in chosen.items() if name != "elitist"}
        parameters = {name: _plain(value) for name, value in self.cells.items()}
        defaults = defaults_of(type(self))
        return Form(
            self.family,
            self.kind,
            text.storable(self.head),
            parameters,
            {name: _plain(value) for name, value in chosen.items()},
            self.derived,
            usual={
                name: str(defaults[name])
                for name in parameters
                if isinstance(parameters[name], Form)
                and isinstance(defaults.get(name), Value | str)
            },
        )

    @cached_property
    def label(self) -> str:
        """The text form, without defaults."""
        return self.form.label

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.chosen.items())
        return f"{type(self).__name__}({arguments})"

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that decides its results, as nested plain data. Stored ids are digests of this."""
        unused = set(self._later).difference(self.chosen) if self._later else ()
        return {"kind": self.kind} | {
            name: value.identity if isinstance(value, Value) else value
            for name, value in self.parameters.items()
            if name not in unused
        }

    @classmethod
    def parse(cls, given: object) -> Self:
        """The value of this family that `given` is, or that it is the text form of.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Tournament.parse("tournament:size=4")
            Tournament(size=4)
        """
        if isinstance(given, cls):
            return given
        if isinstance(given, str):
            member, parameters = cls.read(given)
            check_names(member, parameters)
            return member(**parameters)
        names = ", ".join(member.__name__ + "(...)" for member in cls.members())
        own = f"; {cls._instead_of_subclassing}" if _is_function(given) else ""
        raise TypeError(
            f"{cls.family} must be {names} or a text form, not {check.quote(given)}{own}"
        )

    @classmethod
    def read(cls, form: str) -> tuple[type[Self], dict[str, Any]]:
        """The class that a text form names, and its parameters. Nested values stay text."""
        kind, _, tail = form.partition(":")
        member, parameters = cls.named(kind.strip())
        for name, value in text.split_parameters(tail, form).items():
            if name in parameters:
                raise ValueError(f"{check.quote(form)} sets {name} twice")
            # Elsewhere `none` is a word like any other, as in `scaling=none`.
            if text.is_none(value) and defaults_of(member).get(name, "") is None:
                parameters[name] = None
            else:
                parameters[name] = value if name in member._verbatim else text.read_value(value)
        return member, parameters

    @classmethod
    def members(cls) -> Iterator[type[Self]]:
        """The classes of this family that have a text form."""
        if "kind" not in vars(cls):
            for subclass in cls.__subclasses__():
                yield from subclass.members()
        elif cls._has_text_form and cls.__new__ is not _refuse_subclass:
            yield cls

    @classmethod
    def kinds(cls) -> dict[str, tuple[type[Self], dict[str, Any]]]:
        """For each head, such as `oldest-elitist`, its class and the parameters that it implies."""
        kinds: dict[str, tuple[type[Self], dict[str, Any]]] = {}
        for member in cls.members():
            kinds[member.kind] = member, {}
            if "elitist" in defaults_of(member):
                kinds[f"{member.kind}-elitist"] = member, {"elitist": True}
        return kinds

    @classmethod
    def named(cls, kind: object) -> tuple[type[Self], dict[str, Any]]:
        """One of `kinds`, whatever its case, hyphens and underscores."""
        kinds = cls.kinds()
        spelt = str(kind)
        if spelt in kinds:
            return kinds[spelt]
        for name, named in kinds.items():
            if _letters(name) == _letters(spelt):
                return named
        error = check.unknown(cls.family, kind, kinds)
        others = "".join(f", or {form}" for form in cls._other_forms)
        raise ValueError(f"{error}{others}{cls._hint(spelt)}")

    @classmethod
    def _hint(cls, kind: str) -> str:
        """What may have been meant by a list or a bare number in place of a kind."""
        if "," in kind:
            return ", one value at a time"
        first = next(cls.members())
        number = text.read_value(kind)
        if type(number) in (int, float):
            with suppress(ValueError, TypeError):
                first(**{(name := next(iter(defaults_of(first)))): number})
                return f"; for that number, write {first.kind}:{name}={kind}"
        return ""


def _plain(parameter: object) -> Any:
    """A parameter as a form holds it."""
    if isinstance(parameter, Value):
        return parameter.form
    if parameter is None or isinstance(parameter, int | float):
        return parameter
    return text.storable(str(parameter))


def _letters(kind: str) -> str:
    return re.sub("[-_ ]", "", kind).lower()


def _is_function(given: object) -> bool:
    return callable(given) and not isinstance(given, type)


def _refuse_subclass(cls: type[Value], *_: object, **__: object) -> NoReturn:
    parent = next(base for base in cls.__bases__ if issubclass(base, Value))
    raise TypeError(
        f"{cls.__name__} is a subclass of {parent.__name__}, and the engine would not run its "
        f"code; {cls._instead_of_subclassing}"
    )
