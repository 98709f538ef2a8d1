"""Finds what a study swept, and groups its configurations apart from those parameters."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ssga_fast import check
from ssga_fast.algorithms import SLOTS
from ssga_fast.problems import Function

#: A configuration's labels, then the algorithm's parameters, then the problem's.
Parameters = Mapping[str, Any]

#: A problem's label can end with its own stopping rule, which goes with its size.
_STOPPING = ("evaluations", "generations", "target", "stagnation")


class NoSuchSweep(ValueError):
    """The study did not sweep its parameters in the way that a plot needs."""


def without(text_form: str, *names: str) -> str:
    """A text form without these parameters, at any depth."""
    for name in names:
        text_form = re.sub(rf"(?<=[:,]){re.escape(name)}=(\([^()]*\)|[^,()]*),?", "", text_form)
        text_form = re.sub(r"[:,](?=[,)]|$)", "", text_form)
    return re.sub(r"=\(([^(),]*)\)", r"=\1", text_form) if names else text_form


def label_without(label: str, parameters: Parameters, name: str) -> str:
    """An algorithm's short label without one of its parameters."""
    parts, slot = label.split(", "), slot_of(name)
    if slot is None:
        sign = "N=" if name == "population" else f"{name}="
        return ", ".join(part for part in parts if not part.startswith(sign))
    kind, inner = parameters[slot].partition(":")[0], name.removeprefix(f"{slot}_")
    return ", ".join(without(p, inner) if p.startswith(f"{kind}:") else p for p in parts)


def of_algorithm(parameters: Parameters) -> dict[str, Any]:
    names = list(parameters)
    own = names[names.index("algorithm_kind") : names.index("problem_kind")]
    chosen = {name: parameters[name] for name in own}
    # A generational algorithm's offspring follow from its population, unless they were chosen.
    if "offspring" in chosen and "offspring=" not in parameters["algorithm"]:
        chosen["offspring"] = "default"
    return chosen


def is_of_problem(name: str, configurations: Iterable[Parameters]) -> bool:
    having = next((each for each in configurations if name in each), None)
    return having is not None and name != "algorithm" and name not in of_algorithm(having)


def slot_of(name: str) -> str | None:
    """The operator that a column such as `selection_size` belongs to."""
    return next((slot for slot in SLOTS if name.startswith(f"{slot}_")), None)


def swept(configurations: Sequence[Parameters]) -> list[str]:
    """The parameters that tell the algorithms apart, without those that follow from another."""
    algorithms = list({each["algorithm"]: each for each in configurations}.values())
    algorithms = list(map(of_algorithm, algorithms))
    names = dict.fromkeys(name for each in algorithms for name in each)
    values = {name: {each.get(name) for each in algorithms} - {None} for name in names}
    varied = []
    for name in (name for name in names if len(values[name]) > 1):
        slot = name if name in SLOTS else slot_of(name)
        if slot is None:
            varied.append(name)
        elif len(values[slot]) > 1:
            # Operators of one kind differ in their own parameters.
            kinds = {str(text).partition(":")[0] for text in values[slot]} - {"none"}
            inner = any(slot_of(other) == slot and len(values[other]) > 1 for other in names)
            if (name == slot) == (len(kinds) > 1 or not inner):
                varied.append(name)
    return varied


def algorithm_apart_from(parameters: Parameters, names: Collection[str]) -> dict[str, Any]:
    """The algorithm's parameters, but for these and for those that are part of another."""
    if "algorithm" in names:
        return {}
    kept = {}
    for name, value in of_algorithm(parameters).items():
        if name not in names and slot_of(name) is None:
            inner = [each.removeprefix(f"{name}_") for each in names if slot_of(each) == name]
            kept[name] = without(value, *inner) if inner else value
    return kept


def families(configurations: Sequence[Parameters], names: Collection[str]) -> dict[str, str]:
    """For each problem, the title that it shares with those that differ only in these."""
    problems = {each["problem"]: each for each in configurations}
    own = [name for name in names if is_of_problem(name, problems.values())]
    if not own:
        return {problem: problem for problem in problems}
    if "problem" in own or "problem_kind" in own:
        return dict.fromkeys(problems, "")
    titles = {problem: without(problem, *own, *_STOPPING) for problem in problems}
    kinds = {problem: kind_of(each) for problem, each in problems.items()}
    places = {(kinds[problem], *map(each.get, own)) for problem, each in problems.items()}
    # Files, and problems whose other parameters grow with the swept one, share only their kind.
    if len(set(kinds.values())) < len(set(titles.values())) == len(places) == len(problems):
        remark = f"more than {' and '.join(own)} varies"
        return {problem: f"{kind} ({remark})" for problem, kind in kinds.items()}
    return titles


def kind_of(parameters: Parameters) -> str:
    """What related problems have in common. Two of the user's functions have nothing."""
    outer, inner = parameters["problem_kind"], parameters.get("landscape_kind")
    if Function.kind in (outer, inner):
        return str(parameters["problem"])
    return f"{outer} {inner}" if inner else str(outer)


def require_parameter(argument: str, name: object, configurations: Sequence[Parameters]) -> str:
    known = dict.fromkeys(name for each in configurations for name in each)
    return check.choice(f"parameter for {argument}", name, known)


def values_of(name: str, configurations: Iterable[Parameters]) -> list[Any]:
    """A parameter's values: numbers in order, and texts as they were given."""
    values = list(dict.fromkeys(each.get(name) for each in configurations))
    values = [value for value in values if value is not None]
    return values if any(isinstance(value, str) for value in values) else sorted(values)
