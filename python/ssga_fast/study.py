"""Study files: the arguments of `run` or `simulate` in TOML, where a list is an axis."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ssga_fast import check, limits
from ssga_fast.algorithms import SLOTS, Algorithm, Takeover
from ssga_fast.execution import arguments
from ssga_fast.execution.plan import Plan
from ssga_fast.problems import BuiltIn, Function, read_problem
from ssga_fast.problems.importing import import_function
from ssga_fast.values import Value, grid

_TAKEOVER_KEYS = ("seed", "replicates", "takeover")
_SEARCH_KEYS = (
    *("seed", "replicates", "evaluations", "generations", "target", "diversity", "improvements"),
    *("algorithm", "problem"),
)


@contextmanager
def _inside(place: object) -> Iterator[None]:
    """Adds the place to the message of a mistake."""
    try:
        yield
    except (ValueError, TypeError, OSError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None


def read_study(path: Path) -> Plan:
    with path.open("rb") as file:
        content = file.read(limits.STUDY_BYTES + 1)
    if len(content) > limits.STUDY_BYTES:
        raise ValueError(f"{path} is past the limit of 1 MiB for a study file")
    with _inside(f"{path} is not TOML in UTF-8"):
        study = tomllib.loads(content.decode("utf-8-sig", errors="replace"))
    with _inside(path):
        if "takeover" in study:
            _require_keys("key in a study of takeovers", study, _TAKEOVER_KEYS)
            takeovers = _section(study, "takeover", lambda entry: _values(Takeover, entry))
            return arguments.simulations(takeovers, **study)
        _require_keys("key", study, (*_SEARCH_KEYS, "takeover"))
        algorithms = _section(study, "algorithm", lambda entry: _values(Algorithm, entry))
        problems = _section(study, "problem", lambda entry: _problems(entry, path.parent))
        return arguments.searches(algorithms, problems, **study)


def _require_keys(what: str, table: dict[str, Any], allowed: tuple[str, ...]) -> None:
    for key in table:
        if key not in allowed:
            raise check.unknown(what, key, allowed)


def _axis(given: Any) -> list[Any]:
    if given == []:
        raise ValueError("the list is empty")
    return given if isinstance(given, list) else [given]


def _section(study: dict[str, Any], name: str, expand: Callable[[Any], list[Any]]) -> list[Any]:
    """Takes one array of tables out of the study, and returns all its values."""
    if not study.get(name):
        raise ValueError(f"there is no [[{name}]]")
    values = []
    for number, entry in enumerate(_axis(study.pop(name)), 1):
        with _inside(f"[[{name}]] {number}"):
            values += expand(entry)
            limits.refuse_above(limits.CONFIGURATIONS, len(values), "configurations")
    return values


def _values(family: type[Value], entry: Any) -> list[Any]:
    """The values of a text form, or of a table with its axes."""
    if not isinstance(entry, dict):
        return [entry if entry == "none" and family.family in SLOTS else family.parse(entry)]
    parameters = dict(entry)
    kinds = parameters.pop("kind", getattr(family, "kind", None))
    if kinds is None:
        names = ", ".join(member.kind for member in family._members())
        raise ValueError(f"the key kind is missing; choose from {names}")
    for key in parameters.keys() & SLOTS.keys():
        with _inside(key):
            parameters[key] = [
                v for one in _axis(parameters[key]) for v in _values(SLOTS[key], one)
            ]
    values = []
    for kind in _axis(kinds):
        with _inside("kind"):
            member, implied = family._named(kind)
        for key in implied.keys() & parameters.keys():
            raise ValueError(f"kind {kind!r} already sets {key}")
        values += grid(member, **implied, **parameters)
    return values


def _problems(entry: Any, folder: Path) -> list[Any]:
    if isinstance(entry, dict) and "path" in entry:
        _require_keys("key beside path", entry, ("path",))
        with _inside("path"):
            return [read_problem(folder / str(path)) for path in _axis(entry["path"])]
    if isinstance(entry, dict) and "function" in entry:
        _require_keys("key", entry, ("function", "n", "minimize", "vectorized", "name"))
        if "n" not in entry:
            raise ValueError("a function needs n, the length of its genomes")
        options = {key: value for key, value in entry.items() if key != "function"}
        functions = [import_function(target, folder) for target in _axis(entry["function"])]
        return grid(Function, fn=functions, **options)
    if isinstance(entry, dict) and "kind" not in entry:
        raise ValueError("a problem needs one of the keys kind, path and function")
    return _values(BuiltIn, entry)
