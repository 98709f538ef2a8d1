"""Runs stored replicates again: to check the user's code, or for a trace that was pooled away."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ssga_fast import _core
from ssga_fast.execution.backlog import Backlog, Task
from ssga_fast.execution.configuration import (
    Configuration,
    SearchConfiguration,
    TakeoverConfiguration,
)
from ssga_fast.execution.scheduler import run_here, schedule
from ssga_fast.execution.threads import Threads
from ssga_fast.records import TAKEOVER, Block, Description, Record
from ssga_fast.records.schema import Trace


class _OutOfTime(Exception):
    """Ends a rerun."""


class Rerunner:
    """Rebuilds stored configurations from the values of one call, and from their own forms."""

    def __init__(self, descriptions: Sequence[Description], seed: int, threads: int) -> None:
        self._descriptions, self._seed, self._threads = descriptions, seed, threads

    def __call__(self, record: Record, replicates: range, seconds: float) -> Record | None:
        """Those of the replicates that end within `seconds`, or `None` if they cannot be run."""
        try:
            configuration = self._rebuilt(record.description, record.measures)
        except ValueError:
            return None
        backend, blocks = Threads(self._threads), list[Block]()
        # Python code runs on this thread, so only another can stop it.
        timer = threading.Timer(seconds, backend.cancel)
        deadline = time.monotonic() + seconds

        def tick() -> None:
            if time.monotonic() >= deadline:
                raise _OutOfTime

        backlog = Backlog([Task(configuration, [replicates])])
        timer.start()
        try:
            with suppress(_OutOfTime):
                schedule(backlog, backend, lambda delivery: blocks.extend(delivery.blocks), tick)
        finally:
            timer.cancel()
        return Record(record.description, blocks).finished()

    def _rebuilt(self, stored: Description, measured: Sequence[str]) -> Configuration:
        ours = self._descriptions
        if stored.schema is TAKEOVER:
            takeover = next((each for each in ours if each.id == stored.id), stored).value()
            return TakeoverConfiguration(takeover, self._seed)
        posed = stored.problem
        algorithm = next((e for e in ours if e.algorithm_id == stored.algorithm_id), stored).value()
        problem = next((e for e in ours if e.problem.id == posed.id), stored).problem_value()
        measures = [measure for measure in ours[0].values[2:] if measure.name in measured]
        return SearchConfiguration(
            algorithm, problem, posed.stopping, posed.goal, self._seed, measures=measures
        )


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
