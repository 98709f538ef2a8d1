"""Makes descriptions of values: their ids, their forms and the fingerprints of their code."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.problems import DataProblem, Problem
from ssga_fast.records.description import Description, ProblemDescription
from ssga_fast.records.stopping import Stopping
from ssga_fast.user_code import UserCode
from ssga_fast.values import Value, text

#: Every part of a store repeats the text of a long parameter, up to this many characters of it.
LONGEST_STORED_TEXT = 2**23

#: Gives the fingerprint of a function or a custom operator.
Fingerprint = Callable[[Any], str | None]


def digest(*identities: object) -> str:
    """The id of these identities. Stored work is found by it, so it must never change."""
    return hashlib.sha256(json.dumps(identities, sort_keys=True).encode()).hexdigest()[:32]


def is_own_code(value: object) -> bool:
    """Whether this is a function, an operator or a measure of the user's."""
    return isinstance(value, UserCode)


def own_code(values: Iterable[Any]) -> dict[str, Any]:
    """The user's functions and operators within these values, each under its key in stores."""
    return {part.code_key: part for part in _parts(values) if is_own_code(part)}


def _parts(values: Iterable[Any]) -> Iterator[Any]:
    """These values, and their parameters at any depth."""
    for value in values:
        yield value
        if isinstance(value, Value) and not is_own_code(value):
            yield from _parts(value.parameters.values())


def code_in_use(descriptions: Iterable[Description]) -> dict[str, Description]:
    """For the key of each function and operator, one configuration that holds it."""
    return {key: description for description in descriptions for key in description.fingerprints}


def fingerprints_of(values: Iterable[Any], fingerprint: Fingerprint) -> dict[str, str | None]:
    return {key: fingerprint(code) for key, code in own_code(values).items()}


def describe(algorithm: Algorithm | Takeover, fingerprint: Fingerprint) -> Description:
    """A takeover, or an algorithm that is yet to be given a problem."""
    full_texts = {
        str(part): full
        for part in _parts([algorithm])
        if (full := getattr(part, "full_text", None))
        and full != str(part)
        and len(full) <= LONGEST_STORED_TEXT
    }
    id = digest(algorithm.identity)
    return Description(
        id=id,
        algorithm=algorithm.form,
        algorithm_id=id,
        full_texts=full_texts,
        fingerprints=fingerprints_of([algorithm], fingerprint),
        values=(algorithm,),
    )


def problem_identities(problem: Problem, stopping: Stopping, usual: Stopping) -> list[object]:
    """What a problem adds to an id. `usual` is the rule that the folder's settings give it."""
    # Only a rule that varies within a folder enters the id.
    return [problem.identity] if stopping == usual else [problem.identity, stopping._asdict()]


def describe_problem(problem: Problem, stopping: Stopping, usual: Stopping) -> ProblemDescription:
    landscape = problem.landscape
    longer_names = landscape.labels[1:] if isinstance(landscape, DataProblem) else ()
    return ProblemDescription(
        id=digest(*problem_identities(problem, stopping, usual)),
        own_form=problem.form,
        n=problem.n,
        stopping=stopping,
        minimize=problem.minimize,
        goal=_goal(problem, stopping),
        every=problem.every,
        noisy=problem.noisy,
        longer_names=tuple(map(text.storable, longer_names)),
    )


def _goal(problem: Problem, stopping: Stopping) -> float | None:
    if isinstance(stopping.target, float):
        return stopping.target
    # Nothing is ever solved for good on a changing problem, or known to be under unknown noise.
    unknowable = problem.every is not None or problem.landscape.noisy
    return None if unknowable else problem.optimum
