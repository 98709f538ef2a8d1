"""Study files: the arguments of `run` or `simulate` in TOML, where a list is an axis."""

import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ssga_fast import check, limits
from ssga_fast.algorithms import NESTED, SLOTS, Algorithm, Graph, Takeover
from ssga_fast.execution import arguments, measures, stopping
from ssga_fast.execution.plan import Plan
from ssga_fast.execution.stopping import OWN_KEYS, OwnRule
from ssga_fast.problems import Function, Problem, Space, read_problem
from ssga_fast.problems.parsing import names_a_file
from ssga_fast.user_code import import_function
from ssga_fast.values import Value, grid
from ssga_fast.values.text import is_none

_TAKEOVER_KEYS = ("seed", "replicates", "takeover")
_SEARCH_KEYS = (
    *("seed", "replicates", "evaluations", "generations", "target", "stagnation"),
    *("measures", "diversity", "improvements", "algorithm", "problem"),
)
_FUNCTION_KEYS = (
    *("function", "n", "space", "minimize", "vectorized", "name", "args", "optimum", "dtype"),
    *("repair", "every", "noisy"),
)
#: What a table without a kind is, in families that have several.
_USUAL_KINDS = {"selection": "tournament", "mutation": "bit-flip"}


@contextmanager
def _inside(place: object) -> Iterator[None]:
    """Adds the place to the message of a mistake."""
    try:
        yield
    except (ValueError, TypeError, OSError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None


def read_study(path: Path) -> Plan:
    """The plan of a study file. Its files and modules are looked for beside it."""
    path = path.expanduser()
    folder = path.parent
    with path.open("rb") as file:
        content = file.read(limits.STUDY_BYTES + 1)
    if len(content) > limits.STUDY_BYTES:
        raise ValueError(f"{path} is past the limit of 1 MiB for a study file")
    with _inside(f"{path} is not TOML in UTF-8"):
        study = tomllib.loads(content.decode("utf-8-sig", errors="replace"))
    with _inside(path):
        if "takeover" in study:
            _require_keys("key in a study of takeovers", study, _TAKEOVER_KEYS)
            takeovers = _section(study, "takeover", lambda entry: _values(Takeover, entry, folder))
            return arguments.simulations(takeovers, **study)
        _require_keys("key", study, (*_SEARCH_KEYS, "takeover"))
        algorithms = _section(study, "algorithm", lambda entry: _values(Algorithm, entry, folder))
        posed = _section(study, "problem", lambda entry: _problems_with_rules(entry, folder))
        if "measures" in study:
            with _inside("measures"):
                study["measures"] = measures.checked(study["measures"], folder=folder)
        problems, own_rules = zip(*posed, strict=True)
        return arguments.searches(algorithms, problems, own_rules=own_rules, **study)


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


def _kinds(family: type[Value], entry: Any) -> list[tuple[type[Value], dict[str, Any]]]:
    """Each class that a table or a text form names, with its parameters as they are written."""
    if isinstance(entry, str):
        return [family.read(entry)]
    if not isinstance(entry, dict):
        raise ValueError(f"expected a table or a text form, not {check.quote(entry)}")
    parameters = dict(entry)
    usual = Graph.kind if "edges" in parameters else _USUAL_KINDS.get(family.family)
    kinds = parameters.pop("kind", getattr(family, "kind", usual))
    if kinds is None:
        names = ", ".join(member.kind for member in family.members())
        raise ValueError(f"the key kind is missing; choose from {names}")
    found = []
    for kind in _axis(kinds):
        with _inside("kind"):
            member, implied = family.named(kind)
        for key in implied.keys() & parameters.keys():
            raise ValueError(f"kind {kind!r} already sets {key}")
        found.append((member, implied | parameters))
    return found


def _values(family: type[Value], entry: Any, folder: Path) -> list[Any]:
    """The values of a text form, or of a table with its axes, which nested values may have too."""
    values = []
    for member, parameters in _kinds(family, entry):
        for key, given in parameters.items():
            with _inside(key):
                if key == "problem":
                    parameters[key] = [v for one in _axis(given) for v in _problems(one, folder)]
                elif key in SLOTS:
                    slot = SLOTS[key]
                    parameters[key] = [v for o in _axis(given) for v in _operators(slot, o, folder)]
                elif key in NESTED:
                    inner = NESTED[key]
                    parameters[key] = [v for o in _axis(given) for v in _values(inner, o, folder)]
                elif key == "edges":
                    # This list is the graph, and no axis.
                    parameters[key] = [given]
        values += grid(member, **parameters)
    return values


def _operators(family: Any, entry: Any, folder: Path) -> list[Any]:
    if not isinstance(entry, dict):
        if isinstance(entry, str) and (custom := family.custom_class(entry)):
            return [custom.from_text(entry, folder)]
        # Only the algorithm or takeover knows whether it takes these words.
        return [entry if is_none(entry) or entry == "generational" else family.parse(entry)]
    if "function" in entry and (custom := family.custom_member()):
        options = {key: value for key, value in entry.items() if key != "function"}
        return grid(custom, fn=_imported(entry["function"], folder), **options)
    return _values(family, entry, folder)


def _problems_with_rules(entry: Any, folder: Path) -> list[tuple[Problem, OwnRule]]:
    """The problems of one `[[problem]]`, each with the budget and target that it sets."""
    own = {key: entry.pop(key) for key in OWN_KEYS if isinstance(entry, dict) and key in entry}
    rule = stopping.checked(own)
    return [(problem, rule) for problem in _problems(entry, folder)]


def _problems(entry: Any, folder: Path) -> list[Any]:
    if isinstance(entry, str) and (os.path.isfile(folder / entry) or names_a_file(entry)):  # noqa: PTH113
        entry = {"path": entry}
    if isinstance(entry, dict) and "path" in entry:
        _require_keys("key beside path", entry, ("path", "format", "instance", "name", "optimum"))
        with _inside("path"):
            paths = [folder / Path(str(path)).expanduser() for path in _axis(entry["path"])]
            return grid(read_problem, **entry | {"path": paths})
    if isinstance(entry, dict) and "function" in entry:
        return _functions(entry, folder)
    if isinstance(entry, dict) and "kind" not in entry:
        raise ValueError("a problem needs one of the keys kind, path and function")
    return _values(Problem, entry, folder)


def _functions(table: dict[str, Any], folder: Path) -> list[Function]:
    _require_keys("key", table, _FUNCTION_KEYS)
    options = dict(table)
    if ("n" in options) == ("space" in options):
        raise ValueError("a function needs either n, the length of its genomes, or a space")
    if "space" in options:
        with _inside("space"):
            options["n"] = [Space.parse(options.pop("space"))]
    if "repair" in options:
        options["repair"] = _imported(options["repair"], folder)
    if "args" in options:
        # This list is the arguments, and no axis.
        options["args"] = [options["args"]]
    return grid(Function, fn=_imported(options.pop("function"), folder), **options)


def _imported(given: Any, folder: Path) -> list[Callable[..., Any]]:
    return [import_function(target, folder) for target in _axis(given)]
