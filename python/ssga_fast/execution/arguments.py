"""Checks the arguments of `run` and `simulate`, and makes a plan of them."""

import itertools
import secrets
from collections.abc import Callable, Iterable
from typing import TypeVar

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.execution.configuration import Search, Simulation
from ssga_fast.execution.plan import Plan
from ssga_fast.problems import Function, Problem, as_problem
from ssga_fast.records import Recording, Settings

T = TypeVar("T")


def searches(
    algorithms: object,
    problems: object,
    *,
    evaluations: object = None,
    generations: object = None,
    target: object = None,
    replicates: object = 1,
    seed: object = None,
    diversity: object = False,
    improvements: object = False,
) -> Plan:
    if (evaluations is None) == (generations is None):
        raise TypeError("give one budget: either evaluations or generations")
    most = limits.EVALUATIONS
    if isinstance(target, str):
        target = check.choice("target", target, ["optimum"])
    elif target is not None:
        target = check.real("target", target)
    settings = Settings(
        _seed(seed),
        None if evaluations is None else check.integer("evaluations", evaluations, 1, most),
        None if generations is None else check.integer("generations", generations, 0, most),
        target,
    )
    recording = Recording(
        check.flag("diversity", diversity), check.flag("improvements", improvements)
    )
    each_algorithm = _distinct("algorithms", algorithms, Algorithm.parse)
    each_problem = _distinct("problems", problems, as_problem)
    count = len(each_algorithm) * len(each_problem)
    limits.refuse_above(limits.CONFIGURATIONS, count, "configurations")
    pairs = itertools.product(each_problem, each_algorithm)
    configurations = [Search(algorithm, on, settings, recording) for on, algorithm in pairs]
    return Plan(configurations, _replicates(replicates), settings, seed is not None)


def simulations(takeovers: object, *, replicates: object = 1000, seed: object = None) -> Plan:
    settings = Settings(_seed(seed))
    each = _distinct("takeovers", takeovers, Takeover.parse)
    configurations = [Simulation(takeover, settings) for takeover in each]
    return Plan(configurations, _replicates(replicates), settings, seed is not None)


def _distinct(name: str, given: object, parse: Callable[[object], T]) -> list[T]:
    """One value or many, in order. A value that is given twice counts once."""
    many = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    by_label: dict[str, T] = {}
    labels: dict[T, str] = {}
    for value in map(parse, many):
        label = str(value)
        if by_label.setdefault(label, value) != value:
            hint = "; give each Function its own name=" if isinstance(value, Function) else ""
            raise ValueError(f"two different {name} are both labelled {label!r}{hint}")
        if isinstance(value, Problem) and labels.setdefault(value, label) != label:
            raise ValueError(f"{labels[value]} and {label} hold the same problem")
        limits.refuse_above(limits.CONFIGURATIONS, len(by_label), "configurations")
    if not by_label:
        raise ValueError(f"{name} is empty")
    return list(by_label.values())


def _seed(seed: object) -> int:
    # 63 bits, so that a drawn seed fits a study file.
    return secrets.randbits(63) if seed is None else check.integer("seed", seed, 0, 2**64 - 1)


def _replicates(given: object) -> range:
    if not isinstance(given, range):
        return range(check.integer("replicates", given, 1, limits.ROWS))
    if not given or given.step < 0 or given.start < 0 or given.stop > limits.REPLICATE_INDEX:
        raise ValueError(
            f"replicates must be a rising range of indices from 0 to 2^53, not {given}"
        )
    return given
