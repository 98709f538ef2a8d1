"""Makes descriptions of values: their ids, their columns and the fingerprints of their code."""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.operators import BitFlip
from ssga_fast.problems import Problem
from ssga_fast.problems.files import FileProblem
from ssga_fast.records.description import Description, Stopping
from ssga_fast.records.schema import TAKEOVER
from ssga_fast.values import Value

#: Every part of a store repeats its initial genomes, up to this many bits of them.
MOST_INITIAL_BITS = 2**22

#: Gives the fingerprint of a function or a custom rule.
Fingerprint = Callable[[Any], str | None]


def as_json(identity: object) -> str:
    return json.dumps(identity, sort_keys=True)


def digest(*texts: str) -> str:
    """The id of a JSON list with these items. Stored work is found by it, so it never changes."""
    return hashlib.sha256(f"[{', '.join(texts)}]".encode()).hexdigest()[:32]


def is_own_code(value: object) -> bool:
    """Whether this is a function or a rule of the user's."""
    return isinstance(value, Value) and hasattr(value, "_code_key")


def own_code(values: Iterable[Any]) -> dict[str, Any]:
    """The user's functions and rules within these values, each under the key that stores use."""
    found: dict[str, Any] = {}
    for value in values:
        if is_own_code(value):
            found[value._code_key] = value
        elif isinstance(value, Value):
            found |= own_code(value.parameters.values())
    return found


def code_in_use(descriptions: Iterable[Description]) -> dict[str, Description]:
    """For the key of each function and rule, one configuration that holds it."""
    return {key: description for description in descriptions for key in description.fingerprints}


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
        self.fingerprints = {key: fingerprint(code) for key, code in own_code([value]).items()}
        #: What ids are made of.
        self.identity = [as_json(value._description)]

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
        self, problem: Problem, fingerprint: Fingerprint, stopping: Stopping, usual: Stopping
    ) -> None:
        super().__init__(problem, fingerprint)
        self.stopping = stopping
        # Only a rule that varies within a folder enters the id.
        if stopping != usual:
            self.identity.append(as_json(stopping._asdict()))

    @cached_property
    def names(self) -> tuple[str, ...]:
        landscape = self.value.landscape
        longer = landscape.labels if isinstance(landscape, FileProblem) else [landscape.label]
        if landscape is self.value:
            return tuple(map(storable, longer))
        wrapped = (self.value.label.replace(f"({landscape})", f"({name})", 1) for name in longer)
        return tuple(map(storable, wrapped))

    @cached_property
    def goal(self) -> float | None:
        target = self.stopping.target
        if isinstance(target, float):
            return target
        # Nothing is ever solved for good on a changing problem, or known to be under unknown noise.
        unknowable = self.value.every is not None or self.value.landscape.noisy
        return None if unknowable else self.value.optimum


def algorithm_columns(algorithm: DescribedAlgorithm, n: int) -> dict[str, Any]:
    """An algorithm's parameters, as they come out on genomes of `n` bits."""
    columns = {"algorithm_kind": algorithm.value.kind, **algorithm.columns}
    if isinstance(mutation := algorithm.value.mutation, BitFlip):
        columns["mutation_rate"] = mutation.probability(n)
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
        every=problem.value.every,
        noisy=problem.value.noisy,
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
