"""What defines a search. A journal's first record holds it, and going on needs the same."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from ssga_fast import _core, check
from ssga_fast.algorithms import Algorithm, SteadyState
from ssga_fast.execution import arguments
from ssga_fast.optimizing.journal import record
from ssga_fast.problems import Choice, Function
from ssga_fast.problems.options import is_plain, option_text
from ssga_fast.problems.parameters import Parameter
from ssga_fast.problems.space import Space

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Settings:
    algorithm: Algorithm
    #: Says what a genome is and how it is judged, by its `n`, `space`, `minimize`, `noisy` and
    #: `repair`. Its function is never called.
    problem: Function
    #: The seed that the user gave. `None` takes the journal's.
    seed: int | None

    @classmethod
    def checked(cls, algorithm: Algorithm | str, seed: int | None, **problem: Any) -> "Settings":
        """`problem` holds arguments of `Function`."""
        settings = cls(
            Algorithm.parse(algorithm),
            Function(_never_called, name="search", **problem),
            None if seed is None else arguments.seed_or_drawn(seed),
        )
        settings.algorithm.check_on(settings.problem)
        return settings

    @property
    def can_be_asynchronous(self) -> bool:
        """Whether the algorithm inserts its children one at a time."""
        return isinstance(self.algorithm, SteadyState) and self.algorithm.offspring == 1

    def start_record(self, seed: int) -> str:
        stored = {"format_version": FORMAT_VERSION} | self._stored() | {"seed": seed}
        return record("start", detail=json.dumps(stored))

    def read_start(self, where: str, number: int, fields: list[str]) -> dict[str, Any]:
        """What the first record of the journal `where` holds, once sure that it is this search."""
        try:
            stored: dict[str, Any] = json.loads(fields[3]) if fields[0] == "start" else {}
            version, stored["seed"] = int(stored["format_version"]), int(stored["seed"])
        except (ValueError, LookupError, TypeError):
            raise ValueError(f"line {number} of {where} is damaged: it must be the start") from None
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{where} has format version {version}, and this release of ssga_fast reads up to "
                f"{FORMAT_VERSION}; upgrade it"
            )
        for key, wanted in self._stored().items():
            found = stored.get(key)
            if found == wanted or (key, wanted) == ("seed", None):
                continue
            if key == "space" and found and self.problem.space:
                found, wanted = _difference(Space.parse(found), self.problem.space)
            if found != wanted:
                raise ValueError(
                    f"{where} holds a search with {key.replace('_', ' ')} {_shown(found)}, not "
                    f"{_shown(wanted)}; give the same to go on with it, or use another folder"
                )
        return stored

    def _stored(self) -> dict[str, Any]:
        problem = self.problem
        return {
            "stream_version": _core.STREAM_VERSION,
            "algorithm": self.algorithm.label,
            "n": problem.n,
            "space": problem.space and str(problem.space),
            "minimize": problem.minimize,
            "noisy": problem.noisy,
            "repair": problem.repair is not None,
            "seed": self.seed,
        }


def objects_among_options(space: Space | None) -> dict[str, tuple[Any, ...]]:
    """The choices that their text does not pin down, such as those of functions or of sets."""
    options = space.options if space else {}
    return {name: each for name, each in options.items() if not all(map(is_plain, each))}


def options_read_alike(stored: str, space: Space) -> bool:
    """Whether each option has the text that it has in `stored`, but for the order within a set."""

    def texts(of: Space) -> list[object]:
        every = (unquote(option_text(option)) for each in of.options.values() for option in each)
        return [sorted(text) if "{" in text else text for text in every]

    return stored == str(space) or texts(Space.parse(stored)) == texts(space)


def _difference(stored: Space, space: Space) -> tuple[str, str]:
    """The first parameter in which the spaces differ, as each has it, or two empty texts."""
    ours, theirs = space.parameters, stored.parameters
    if list(ours) != list(theirs):
        return ";".join(theirs), ";".join(ours)
    for name, parameter in ours.items():
        if not _may_be_same(theirs[name], parameter):
            return f"{name}={theirs[name]}", f"{name}={parameter}"
    return "", ""


def _may_be_same(stored: Parameter, parameter: Parameter) -> bool:
    """An object's text may vary with the process or the library, so a fingerprint judges those."""
    if not (isinstance(stored, Choice) and isinstance(parameter, Choice)):
        return stored == parameter
    return stored.count == parameter.count and all(
        not is_plain(option) or option_text(option) == option_text(text)
        for option, text in zip(parameter.options, stored.options, strict=True)
    )


def _shown(setting: object) -> str:
    is_long = isinstance(setting, str) and len(setting) > 500
    return check.quote(setting) if is_long else repr(setting)


def _never_called(bits: Any) -> float:
    raise TypeError("a Search knows only the fitness that it is told")
