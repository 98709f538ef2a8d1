"""Finds what a study swept, and groups its configurations apart from those parameters."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, Self

from ssga_fast import check
from ssga_fast.problems import Function
from ssga_fast.records import Description, Stopping
from ssga_fast.values import Form


class NoSuchSweep(ValueError):
    """The study did not sweep its parameters in the way that a plot needs."""


class Point(NamedTuple):
    """A configuration's place in a sweep. Where instances are pooled, its problem has none."""

    algorithm: Form
    problem: Form
    #: Its columns of `runs`.
    columns: dict[str, Any]

    @classmethod
    def from_description(cls, description: Description, pooled: bool) -> Self:
        problem = description.problem.form
        if pooled:
            problem = problem.without("instance")
        columns = description.parameters | {"problem": problem.label}
        return cls(description.algorithm, problem, columns)

    def algorithm_without(self, names: Collection[str]) -> Form | None:
        """What the algorithm shares with those that differ from it only in these columns."""
        return None if "algorithm" in names else self.algorithm.without(*names)


def swept(points: Sequence[Point]) -> list[str]:
    """The columns that tell the algorithms apart, without those that follow from another.

    Operators of several kinds count as one column, such as `selection`. Those of one kind count by
    their own parameters, such as `selection_size`.
    """
    algorithms = {point.algorithm: _settings(point) for point in points}
    names = dict.fromkeys(name for settings in algorithms.values() for name in settings)
    varied = [
        name for name in names if len({each.get(name) for each in algorithms.values()} - {None}) > 1
    ]
    owners = {name: form.owner(name) for form in algorithms for name in varied if form.owner(name)}

    def is_of_one_kind(column: str) -> bool:
        values = (form.at(column) for form in algorithms)
        return len({value.head for value in values if isinstance(value, Form)}) == 1

    by_parameters = {owner for owner in owners.values() if owner and is_of_one_kind(owner)}
    return [
        name
        for name in varied
        if name not in by_parameters
        and (name not in owners or (owners[name] in by_parameters and owners[name] in varied))
    ]


def _settings(point: Point) -> dict[str, Any]:
    """The algorithm's kind and parameters. One that follows from the others is "default"."""
    form = point.algorithm
    settings = {"algorithm_kind": form.kind}
    for name in form.paths:
        follows = name in form.innermost.derived and not form.is_chosen(name)
        settings[name] = "default" if follows else point.columns[name]
    return settings


def families(points: Sequence[Point], names: Collection[str]) -> dict[Form, str]:
    """For each problem, the title that it shares with those that differ only in these columns."""
    problems = {point.problem: point.columns for point in points}
    if "problem" in names or "problem_kind" in names:
        return dict.fromkeys(problems, "")
    own = [name for name in names if any(name in problem.columns for problem in problems)]
    if not own:
        return {problem: problem.label for problem in problems}
    # A label can end with the problem's own stopping rule, which goes with its size.
    titles = {problem: problem.without(*own, *Stopping._fields).label for problem in problems}
    kinds = {problem: kind_of(problem) for problem in problems}
    places = {(kinds[problem], *map(columns.get, own)) for problem, columns in problems.items()}
    # Files, and problems whose other parameters grow with the swept one, share only their kind.
    if len(set(kinds.values())) < len(set(titles.values())) == len(places) == len(problems):
        remark = f"more than {' and '.join(own)} varies"
        return {problem: f"{kind} ({remark})" for problem, kind in kinds.items()}
    return titles


def kind_of(problem: Form) -> str:
    """What related problems have in common. Two of the user's functions have nothing."""
    landscape = problem.innermost
    if landscape.kind == Function.kind:
        return problem.label
    return problem.kind if landscape is problem else f"{problem.kind} {landscape.kind}"


def require_column(argument: str, name: object, points: Sequence[Point]) -> str:
    known = dict.fromkeys(name for point in points for name in point.columns)
    return check.choice(f"parameter for {argument}", name, known)


def values_of(name: str, points: Iterable[Point]) -> list[Any]:
    """A column's values: numbers in order, and texts as they were given."""
    values = list(dict.fromkeys(point.columns.get(name) for point in points))
    values = [value for value in values if value is not None]
    return values if any(isinstance(value, str) for value in values) else sorted(values)
