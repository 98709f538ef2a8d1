"""Runs stored replicates again: to check the user's code, or for a trace that was pooled away."""

from collections.abc import Sequence

import numpy as np

from ssga_fast import _core
from ssga_fast.execution.backlog import Task
from ssga_fast.execution.configuration import (
    Configuration,
    SearchConfiguration,
    TakeoverConfiguration,
)
from ssga_fast.execution.scheduler import run_here
from ssga_fast.problems import Problem
from ssga_fast.records import TAKEOVER, Block, Description, Record
from ssga_fast.records.schema import Trace


class Rerunner:
    """Rebuilds stored configurations from the values of one call, and from their own labels."""

    def __init__(self, descriptions: Sequence[Description], seed: int, threads: int) -> None:
        self._descriptions, self._seed, self._threads = descriptions, seed, threads

    def __call__(self, record: Record, replicates: range) -> Record | None:
        try:
            configuration = self._rebuilt(record.description)
        except ValueError:
            return None
        return Record(
            record.description, run_here(Task(configuration, [replicates]), self._threads)
        )

    def _rebuilt(self, stored: Description) -> Configuration:
        ours = self._descriptions
        if stored.schema is TAKEOVER:
            takeover = next((each for each in ours if each.id == stored.id), stored).value()
            return TakeoverConfiguration(takeover, self._seed)
        algorithm = next((e for e in ours if e.algorithm_id == stored.algorithm_id), stored).value()
        problems = (each.values[1] for each in ours if each.problem_id == stored.problem_id)
        problem = next(problems, None) or _built_in(stored)
        return SearchConfiguration(algorithm, problem, stored.stopping, stored.goal, self._seed)


def _built_in(stored: Description) -> Problem:
    parameters = stored.parameters
    if parameters.get("landscape_kind", parameters["problem_kind"]) in ("file", "function"):
        raise ValueError(f"a store does not hold {parameters['problem']} itself")
    return Problem.parse(stored.problem_names[0])


def retrace(configuration: Configuration, excerpt: Block) -> Trace:
    """The trace of some replicates of a stored block."""
    (block,) = run_here(Task(configuration, [range(excerpt.start, excerpt.stop)]), _core.cores())
    # A vectorized function may round differently in a batch of another size.
    if block.trace is None or not all(
        np.allclose(block.rows[name], excerpt.rows[name], rtol=1e-5, atol=0, equal_nan=True)
        for name in configuration.schema.signature
    ):
        raise ValueError(
            "the store pools these replicates' trace with others, and your code does not repeat "
            "them; for a trace, ask for all the stored replicates"
        )
    return block.trace
