"""Checks the arguments of `run` and `simulate`, and makes a plan of them."""

import itertools
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.execution import stopping
from ssga_fast.execution.configuration import SearchConfiguration, TakeoverConfiguration
from ssga_fast.execution.measures import checked as checked_measures
from ssga_fast.execution.plan import Plan
from ssga_fast.problems import Problem, as_problem
from ssga_fast.records import (
    TAKEOVER,
    Description,
    ProblemDescription,
    Recording,
    Settings,
    Stopping,
    describing,
)
from ssga_fast.records.distinct_labels import distinctly_labelled
from ssga_fast.values import Value

V = TypeVar("V", bound=Value)


def searches(
    algorithms: object,
    problems: object,
    *,
    evaluations: object = None,
    generations: object = None,
    target: object = None,
    stagnation: object = None,
    replicates: object = 1,
    seed: object = None,
    measures: object = (),
    diversity: object = False,
    improvements: object = False,
    own_rules: Sequence[stopping.OwnRule] = (),
) -> Plan:
    """The plan of a call of `run`.

    A study file may pose one problem under several budgets, so it gives `own_rules`: what each of
    the problems, in order, sets for itself.
    """
    shared, by_problem = stopping.shared_and_own(evaluations, generations, target, stagnation)
    settings = Settings(seed_or_drawn(seed), shared)
    measured = checked_measures(measures, check.flag("diversity", diversity))
    own_measures = [measure for measure in measured if not isinstance(measure, str)]
    recording = Recording(improvements=check.flag("improvements", improvements))
    wanted, fingerprint = _replicates(replicates), _Fingerprints()
    each_algorithm = [
        describing.describe(algorithm, fingerprint)
        for algorithm in distinct("algorithms", algorithms, Algorithm.parse)
    ]
    each_problem = _described_problems(problems, shared, by_problem, own_rules)
    count = len(each_algorithm) * len(each_problem)
    limits.refuse_above(limits.CONFIGURATIONS, count, "configurations")

    configurations, descriptions = [], []
    for problem, posed in each_problem:
        rule = posed.stopping
        identities = describing.problem_identities(problem, rule, shared.at(problem.n))
        fingerprints = describing.fingerprints_of([problem, *own_measures], fingerprint)
        for alone in each_algorithm:
            algorithm = alone.value()
            algorithm.check_on(problem, target=rule.target, evaluations=rule.evaluations)
            configuration = SearchConfiguration(
                algorithm, problem, rule, posed.goal, settings.seed, recording, measured
            )
            configurations.append(configuration)
            descriptions.append(
                Description(
                    id=describing.digest(algorithm.identity, *identities),
                    algorithm=alone.algorithm,
                    algorithm_id=alone.algorithm_id,
                    posed=posed,
                    budget=configuration.budget,
                    full_texts=alone.full_texts,
                    fingerprints={**alone.fingerprints, **fingerprints},
                    values=(algorithm, problem, *own_measures),
                )
            )
    return Plan(configurations, descriptions, wanted, settings, seed is not None)


def simulations(takeovers: object, *, replicates: object = 1000, seed: object = None) -> Plan:
    """The plan of a call of `simulate`."""
    settings, fingerprint = Settings(seed_or_drawn(seed), call=TAKEOVER.call), _Fingerprints()
    each = distinct("takeovers", takeovers, Takeover.parse)
    configurations = [TakeoverConfiguration(takeover, settings.seed) for takeover in each]
    descriptions = [describing.describe(takeover, fingerprint) for takeover in each]
    return Plan(configurations, descriptions, _replicates(replicates), settings, seed is not None)


def distinct(name: str, given: object, parse: Callable[[object], V]) -> list[V]:
    """One value or many, in order. A value that is given twice counts once."""
    by_label: dict[str, V] = {}
    for value in map(parse, one_or_many(name, given)):
        if by_label.setdefault(value.label, value) != value:
            raise _same_label(name, value)
    return list(by_label.values())


def one_or_many(name: str, given: object) -> list[object]:
    # A networkx graph or a matrix is one mistake, whose error then names what would take it.
    is_graph_or_matrix = hasattr(given, "is_directed") or len(getattr(given, "shape", ())) == 2
    if not isinstance(given, Iterable) or isinstance(given, str) or is_graph_or_matrix:
        return [given]
    many = list(itertools.islice(given, limits.CONFIGURATIONS + 1))
    limits.refuse_above(limits.CONFIGURATIONS, len(many), "configurations")
    if not many:
        raise ValueError(f"{name} is empty")
    return many


def seed_or_drawn(seed: object) -> int:
    # 63 bits, so that a drawn seed fits a study file.
    return secrets.randbits(63) if seed is None else check.integer("seed", seed, 0, 2**64 - 1)


def _described_problems(
    given: object,
    shared: Stopping,
    by_problem: Mapping[Problem, stopping.OwnRule],
    own_rules: Sequence[stopping.OwnRule],
) -> list[tuple[Problem, ProblemDescription]]:
    """Each problem with its description. One that is given twice under one rule counts once."""
    problems = [as_problem(one) for one in one_or_many("problems", given)]
    for unused in by_problem.keys() - problems:
        raise ValueError(f"{unused} is given a budget or a target, but is not among the problems")
    by_id: dict[str, Problem] = {}
    descriptions = []
    for index, problem in enumerate(problems):
        own = {**by_problem.get(problem, {}), **(own_rules[index] if own_rules else {})}
        rule = stopping.on_problem(problem, shared, own)
        descriptions.append(describing.describe_problem(problem, rule, shared.at(problem.n)))
        earlier = by_id.setdefault(descriptions[-1].id, problem)
        if earlier != problem:
            raise _same_label("problems", problem)
        if earlier.label != problem.label:
            raise ValueError(f"{earlier} and {problem} hold the same problem")
    return [(by_id[id], labelled) for id, labelled in distinctly_labelled(descriptions).items()]


def _same_label(name: str, value: Value) -> ValueError:
    code = next(iter(describing.own_code([value]).values()), None)
    hint = f"; give each {type(code).__name__} its own name=" if code else ""
    return ValueError(f"two different {name} are both labelled {value.label!r}{hint}")


class _Fingerprints:
    """Takes each function's and rule's fingerprint once, however many configurations hold it."""

    def __init__(self) -> None:
        #: Holding a value keeps its identity from being used again.
        self._by_identity: dict[int, tuple[Any, str]] = {}
        self._by_key: dict[str, str] = {}

    def __call__(self, code: Any) -> str:
        if id(code) not in self._by_identity:
            self._by_identity[id(code)] = code, code.identify().text
        _, fingerprint = self._by_identity[id(code)]
        if self._by_key.setdefault(code.code_key, fingerprint) != fingerprint:
            raise ValueError(
                f"two different functions are both named {code.name!r}; "
                f"give each {type(code).__name__} its own name="
            )
        return fingerprint


def _replicates(given: object) -> range:
    if not isinstance(given, range):
        return range(check.integer("replicates", given, 1, limits.ROWS))
    if not given or given.step < 0 or given.start < 0 or given.stop > limits.REPLICATE_INDEX:
        raise ValueError(
            f"replicates must be a rising range of indices from 0 to 2^53, not {given}"
        )
    return given
