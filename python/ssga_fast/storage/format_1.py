"""Reads format 1, which version 0.1.0 wrote, as if today's release had written it.

Its descriptions are rebuilt from their columns, so that each later parameter has its default.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.problems import BuiltIn, Function, Problem
from ssga_fast.records import Description, Settings, Stopping, describing
from ssga_fast.records.description import parse_stored

_FILE_COLUMNS = ("format", "n", "sha256")


def lacking_columns(settings: Settings, rows: int) -> dict[str, Any]:
    if settings.is_takeover:
        return {"unfinished": pa.array(np.zeros(rows, bool))}
    return {"previous_best": pa.array(np.full(rows, np.nan))}


def describe(
    id: str, parameters: dict[str, Any], budget: int, goal: float | None, settings: Settings
) -> Description:
    if settings.is_takeover:
        takeover = parse_stored(Takeover, parameters["takeover"])
        return replace(describing.describe_takeover(takeover, _unknown), id=id, values=())
    algorithm = _algorithm(parameters["algorithm"], parameters["initial"])
    own = [(name, parameters.get(name)) for name in (*_FILE_COLUMNS, "minimize", "vectorized")]
    stopping = settings.stopping(parameters["n"])
    problem = _problem(parameters["problem_kind"], parameters["problem"], tuple(own), stopping)
    problem.goal = goal
    return replace(describing.describe_search(algorithm, problem, budget), id=id, values=())


def _unknown(*_: object) -> None:
    """Format 1 has no fingerprints."""


@lru_cache(maxsize=4096)
def _algorithm(label: str, initial: str) -> describing.DescribedAlgorithm:
    if not initial.startswith("#"):
        return describing.DescribedAlgorithm(parse_stored(Algorithm, label), _unknown)
    # Of long initial genomes there is only a digest.
    stand_in = parse_stored(Algorithm, label.replace(initial, "none"))
    described = describing.DescribedAlgorithm(stand_in, _unknown)
    described.label, described.id = label, describing.digest(describing.as_json(label))
    described.columns["initial"] = initial
    return described


@lru_cache(maxsize=4096)
def _problem(
    kind: str, label: str, columns: tuple[tuple[str, Any], ...], stopping: Stopping
) -> describing.DescribedProblem:
    own = dict(columns)
    problem: Problem
    if kind == "function":
        problem = Function(_unknown, own["n"], own["minimize"], own["vectorized"], label)
    elif kind == "file":
        problem = _AbsentFile(label, {name: own[name] for name in _FILE_COLUMNS})
    else:
        problem = BuiltIn.parse(label)
    return describing.DescribedProblem(problem, _unknown, stopping, stopping)


class _AbsentFile(Problem):
    """A problem file, of which a store holds only the digest."""

    def __init__(self, label: str, parameters: dict[str, Any]) -> None:
        self._set(kind="file", label=label, n=parameters["n"], _parameters=parameters)

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(vars(self)["_parameters"])
