"""Keeps a pool busy with calls, and finds out which call is to blame for a lost task."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from ssga_fast.execution.cluster import is_dask
from ssga_fast.optimizing.calling.calls import Call, Outcome
from ssga_fast.optimizing.calling.cluster import DaskPool
from ssga_fast.optimizing.calling.executors import ExecutorPool
from ssga_fast.optimizing.calling.pool import Loss, Pool, Task, ThisThread
from ssga_fast.problems import Function, Problem


class Dispatcher:
    """Gives each call that is added exactly one outcome, unless it is dropped before it begins.

    When a worker dies, each call that was lost with it is a suspect, and is tried again alone. One
    that is lost again has failed. With `vectorized`, a worker gets its share of calls as one task.
    """

    def __init__(self, pool: Pool, vectorized: bool) -> None:
        self.pool, self._vectorized = pool, vectorized
        #: The calls that were added, and have no outcome yet.
        self.unfinished = 0
        self._queue: deque[Task] = deque()
        self._running = 0
        self._suspect_is_running = False
        self.restart_clock()

    def restart_clock(self) -> None:
        """Leaves the calls so far out of `finished`, `busy_seconds` and `busy_share`."""
        #: The calls that have an outcome, and the sum of their seconds.
        self.finished, self.busy_seconds = 0, 0.0
        #: When the first of those calls began, and when the last one ended.
        self._first_began = self._last_ended = 0.0

    @property
    def busy_share(self) -> float | None:
        """The share of the workers' time that went into calls, if there are several workers."""
        workers = self.pool.workers or 1
        if workers == 1 or not self.busy_seconds:
            return None
        return min(self.busy_seconds / (workers * (self._last_ended - self._first_began)), 1)

    def add(self, calls: Iterable[Call]) -> None:
        calls = list(calls)
        self.unfinished += len(calls)
        # A share of all the unfinished calls, since an asynchronous run adds one share at a time.
        size = -(-self.unfinished // (self.pool.workers or 1)) if self._vectorized and calls else 1
        for start in range(0, len(calls), size):
            self._queue.append(Task(calls[start : start + size]))

    def drop_queued(self) -> None:
        """Forgets the calls that have not begun."""
        withdrawn = self.pool.withdraw()
        self._running -= len(withdrawn)
        self.unfinished -= sum(len(task.calls) for task in (*self._queue, *withdrawn))
        self._queue.clear()

    def advance(self) -> list[Outcome]:
        """Starts what can start, and returns the calls that have ended, perhaps after a moment."""
        while self._queue and self.pool.has_room() and self._may_start(self._queue[0]):
            task = self._queue.popleft()
            self._running, self._suspect_is_running = self._running + 1, task.is_suspect
            self.pool.start(task)
        outcomes: list[Outcome] = []
        for task, scores in self.pool.collect():
            self._running -= 1
            if isinstance(scores, Loss):
                outcomes += self._after_loss(task, scores)
            else:
                for call, (result, seconds) in zip(task.calls, scores, strict=True):
                    outcomes.append(Outcome(call, result, seconds))
        if outcomes:
            self._count(outcomes)
        return outcomes

    def _may_start(self, task: Task) -> bool:
        """Where tasks may share a process, a suspect is alone only if nothing else is running."""
        if self.pool.isolates_tasks or not self._running:
            return True
        return not (task.is_suspect or self._suspect_is_running)

    def _after_loss(self, task: Task, loss: Loss) -> list[Outcome]:
        has_died = not isinstance(loss.error, TimeoutError)
        if len(task.calls) == 1 and (task.is_suspect or not has_died):
            return [Outcome(task.calls[0], loss.error, loss.seconds)]
        self._queue.extendleft(Task([call], has_died) for call in reversed(task.calls))
        return []

    def _count(self, outcomes: list[Outcome]) -> None:
        seconds = 0.0
        for outcome in outcomes:
            seconds += outcome.seconds
        self._last_ended = time.perf_counter()
        if not self.finished:
            self._first_began = self._last_ended - seconds
        self.unfinished -= len(outcomes)
        self.finished += len(outcomes)
        self.busy_seconds += seconds


@contextmanager
def dispatcher_for(
    problem: Problem, workers: int | None, executor: Any, timeout: float | None
) -> Iterator[Dispatcher]:
    """Raises at once if the problem cannot be sent to the workers. None outlives the block."""
    pool: Pool
    if is_dask(executor):
        pool = DaskPool(problem, executor)
    elif executor is not None:
        pool = ExecutorPool(problem, executor)
    elif workers or timeout:
        from ssga_fast.optimizing.calling.processes import ProcessPool

        pool = ProcessPool(problem, workers or 1, timeout)
    else:
        pool = ThisThread(problem)
    with closing(pool):
        yield Dispatcher(pool, not isinstance(problem, Function) or problem.vectorized)
