"""Checks budgets and targets: those of a whole call, and those that a problem has for itself."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from ssga_fast import check, limits
from ssga_fast.problems import Problem, as_problem
from ssga_fast.records import Stopping
from ssga_fast.records.stopping import PowerLaw

#: The checked fields of `Stopping` that a problem sets for itself, by name.
OwnRule = Mapping[str, Any]

_ONE_BUDGET = "give one budget: either evaluations or generations"


def _evaluations(given: object) -> int | str:
    if isinstance(given, str):
        return str(PowerLaw.parse(given))
    return check.integer("evaluations", given, 1, limits.EVALUATIONS)


def _generations(given: object) -> int:
    return check.integer("generations", given, 0, limits.EVALUATIONS)


def _target(given: object) -> float | str:
    if isinstance(given, str):
        return check.choice("target", given, ["optimum"])
    return check.exact("target", given)


_CHECKS: dict[str, Callable[[object], Any]] = {
    "evaluations": _evaluations,
    "generations": _generations,
    "target": _target,
}
#: What a problem may set for itself.
OWN_KEYS = tuple(_CHECKS)


def checked(rule: Mapping[str, object]) -> dict[str, Any]:
    """Those of `OWN_KEYS` that are set."""
    return {name: _CHECKS[name](given) for name, given in rule.items() if given is not None}


def require_known_optimum(problem: Problem, target: object) -> None:
    if target == "optimum" and problem.optimum is None:
        raise ValueError(f"the optimum of {problem} is not known; give target as a number")


def shared_and_own(
    evaluations: object, generations: object, target: object, stagnation: object
) -> tuple[Stopping, Mapping[Problem, OwnRule]]:
    """Splits these arguments of `run` into the rule of the call, and what each problem sets."""
    shared: dict[str, Any] = {}
    own: dict[Problem, dict[str, Any]] = defaultdict(dict)
    for name, given in zip(OWN_KEYS, (evaluations, generations, target), strict=True):
        if isinstance(given, Mapping):
            for problem, value in given.items():
                own[as_problem(problem)].update(checked({name: value}))
        else:
            shared |= checked({name: given})
    if stagnation is not None:
        shared["stagnation"] = check.integer("stagnation", stagnation, 1, limits.EVALUATIONS)
    if shared.keys() >= {"evaluations", "generations"}:
        raise TypeError(_ONE_BUDGET)
    return Stopping(**shared), dict(own)


def on_problem(problem: Problem, shared: Stopping, own: OwnRule) -> Stopping:
    """What ends a replicate on a problem. Its own budget or target overrides the call's."""
    if own.keys() & {"evaluations", "generations"}:
        shared = shared._replace(evaluations=None, generations=None)
    rule = shared._replace(**own).at(problem.n)
    if (rule.evaluations is None) == (rule.generations is None):
        raise TypeError(f"{_ONE_BUDGET}, for {problem}")
    require_known_optimum(problem, rule.target)
    return rule


def rule_for(
    problem: Problem, evaluations: object, generations: object, target: object, stagnation: object
) -> Stopping:
    """What ends a replicate on one problem, under these arguments of `run`."""
    shared, own = shared_and_own(evaluations, generations, target, stagnation)
    return on_problem(problem, shared, own.get(problem, {}))
