"""Makes descriptions of values: their ids, their columns and the fingerprints of their code."""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.operators import BitFlip
from ssga_fast.problems import Function, Problem
from ssga_fast.records.description import Description, Stopping
from ssga_fast.records.schema import TAKEOVER
from ssga_fast.values import Value

#: Every part of a store repeats its initial genomes, up to this many bits of them.
MOST_INITIAL_BITS = 2**22

#: Gives the fingerprint of a function or a custom rule, from its key and itself.
Fingerprint = Callable[[str, Any], str | None]


def digest(*descriptions: object) -> str:
    """An id. Stored work is found by it, so it must never change."""
    return hashlib.sha256(json.dumps(descriptions, sort_keys=True).encode()).hexdigest()[:32]


def own_code(values: Iterable[Value]) -> dict[str, Any]:
    """The user's functions and rules within these values, each under the key that stores use."""
    found: dict[str, Any] = {}
    for value in values:
        if isinstance(value, Function):
            found[digest(value._description)] = value
        elif hasattr(value, "_fingerprint"):
            # A rule is the same code whatever its parameters.
            found[digest(value.kind, value.family, value.name)] = value  # type: ignore[attr-defined]
        else:
            found |= own_code(v for v in value.parameters.values() if isinstance(v, Value))
    return found


def storable(text: str) -> str:
    """Text that can be encoded. A file name in another encoding arrives with lone surrogates."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


class Described:
    """A value with what all the descriptions of a sweep share, which is worked out once."""

    def __init__(self, value: Any, fingerprint: Fingerprint) -> None:
        self.value = value
        self.label = storable(value.label)
        self.columns = {
            name: storable(cell) if isinstance(cell, str) else cell
            for name, cell in value._columns.items()
        }
        self.fingerprints = {key: fingerprint(key, code) for key, code in own_code([value]).items()}

    @property
    def identity(self) -> list[Any]:
        """What ids are made of."""
        return [self.value._description]

    @cached_property
    def id(self) -> str:
        return digest(*self.identity)


class DescribedAlgorithm(Described):
    value: Algorithm

    @cached_property
    def long_initial(self) -> str | None:
        genomes = self.value.initial
        if not genomes or len(genomes) * len(genomes[0]) > MOST_INITIAL_BITS:
            return None
        return None if (text := "/".join(genomes)) in self.label else text


class DescribedProblem(Described):
    """A problem under its stopping rule. `usual` is the rule that the folder's settings give it."""

    value: Problem

    def __init__(
        self, problem: Problem, fingerprint: Fingerprint, stopping: Stopping, usual: Stopping | None
    ) -> None:
        super().__init__(problem, fingerprint)
        self.stopping, self._has_own_rule = stopping, stopping != usual

    @property
    def identity(self) -> list[Any]:
        # Only a rule that varies within a folder enters the id.
        return super().identity + [self.stopping._asdict()] * self._has_own_rule

    @cached_property
    def names(self) -> tuple[str, ...]:
        landscape = getattr(self.value, "landscape", self.value)
        longer = getattr(landscape, "labels", [landscape.label])
        return tuple(storable(self.value.label.replace(landscape.label, name)) for name in longer)

    @cached_property
    def goal(self) -> float | None:
        target = self.stopping.target
        if isinstance(target, float):
            return target
        return self.value.optimum if getattr(self.value, "every", None) is None else None


def algorithm_columns(algorithm: DescribedAlgorithm, n: int) -> dict[str, Any]:
    """An algorithm's parameters, as they come out on genomes of `n` bits."""
    columns = {"algorithm_kind": algorithm.value.kind, **algorithm.columns}
    if isinstance(mutation := algorithm.value.mutation, BitFlip):
        columns["mutation_rate"] = 1 / n if mutation.rate is None else mutation.rate
    return columns


def describe_search(
    algorithm: DescribedAlgorithm, problem: DescribedProblem, budget: int
) -> Description:
    return Description(
        id=digest(*algorithm.identity, *problem.identity),
        parameters={
            "algorithm": algorithm.label,
            "problem": problem.label,
            **algorithm_columns(algorithm, problem.value.n),
            "problem_kind": problem.value.kind,
            **problem.columns,
        },
        budget=budget,
        goal=problem.goal,
        algorithm_id=algorithm.id,
        problem_id=problem.id,
        problem_names=problem.names,
        n=problem.value.n,
        minimize=problem.value.minimize,
        every=getattr(problem.value, "every", None),
        noisy=getattr(problem.value, "noisy", False),
        stopping=problem.stopping,
        long_initial=algorithm.long_initial,
        fingerprints=algorithm.fingerprints | problem.fingerprints,
        values=(algorithm.value, problem.value),
    )


def describe_takeover(takeover: Takeover, fingerprint: Fingerprint) -> Description:
    described = Described(takeover, fingerprint)
    return Description(
        id=described.id,
        parameters={"takeover": described.label, **described.columns},
        schema=TAKEOVER,
        fingerprints=described.fingerprints,
        values=(takeover,),
    )
