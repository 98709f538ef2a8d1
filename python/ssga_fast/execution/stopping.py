"""Checks budgets and targets: those of a whole call, and those that a problem has for itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ssga_fast import check, limits
from ssga_fast.problems import Problem, as_problem
from ssga_fast.records import Settings, Stopping
from ssga_fast.records.stopping import PowerLaw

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


@dataclass(frozen=True)
class PosedProblem:
    """A problem with a checked budget or target, which takes the place of the call's."""

    problem: Problem
    rule: Mapping[str, Any] = field(default_factory=dict)


class StoppingRules:
    """The arguments of `run` that end a replicate. All but `stagnation` may go by problem."""

    def __init__(
        self, evaluations: object, generations: object, target: object, stagnation: object
    ) -> None:
        self._by_problem: dict[Problem, dict[str, Any]] = {}
        self._shared: dict[str, Any] = {}
        for name, given in zip(OWN_KEYS, (evaluations, generations, target), strict=True):
            if isinstance(given, Mapping):
                for problem, own in given.items():
                    self._by_problem.setdefault(as_problem(problem), {}).update(
                        checked({name: own})
                    )
            else:
                self._shared |= checked({name: given})
        if stagnation is not None:
            most = limits.EVALUATIONS
            self._shared["stagnation"] = check.integer("stagnation", stagnation, 1, most)
        if self._shared.keys() >= {"evaluations", "generations"}:
            raise TypeError(_ONE_BUDGET)
        self._unused = dict.fromkeys(self._by_problem)

    def settings(self, seed: int) -> Settings:
        return Settings(seed, **self._shared)

    def on(self, posed: PosedProblem, usual: Stopping) -> Stopping:
        """What ends a replicate on this problem, where `usual` would but for its own rule."""
        problem = posed.problem
        own = {**self._by_problem.get(problem, {}), **posed.rule}
        self._unused.pop(problem, None)
        if own.keys() & {"evaluations", "generations"}:
            own = {"evaluations": None, "generations": None} | own
        if isinstance(formula := own.get("evaluations"), str):
            own["evaluations"] = PowerLaw.parse(formula).at(problem.n)
        stopping = usual._replace(**own)
        if (stopping.evaluations is None) == (stopping.generations is None):
            raise TypeError(f"{_ONE_BUDGET}, for {problem}")
        require_known_optimum(problem, stopping.target)
        return stopping

    def refuse_unused(self) -> None:
        for problem in self._unused:
            raise ValueError(
                f"{problem} is given a budget or a target, but is not among the problems"
            )
