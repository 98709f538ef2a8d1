"""A pool on the user's `concurrent.futures` executor."""

import queue
import time
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ssga_fast import user_code
from ssga_fast.optimizing.calling.calls import PackedScore, score_in_worker, unpacked
from ssga_fast.optimizing.calling.pool import PATIENCE, Ended, Pool, Task
from ssga_fast.problems import Problem

TaskFuture = Future[list[PackedScore] | None]


class ExecutorPool(Pool):
    """Submits no more tasks than there are workers, so that none has to be cancelled.

    Cancelling is unsafe, since some executors go on to set the result of a cancelled task.
    """

    def __init__(self, problem: Problem, executor: Any) -> None:
        self._executor = executor
        self._parcel = user_code.pack(problem, for_threads=isinstance(executor, ThreadPoolExecutor))
        #: The problem may hold much data, so it goes only with the first task of each worker, and
        #: with a task that came back from a worker which lacked it.
        self._parcels_due = self.workers or 1
        #: Each task in flight, and when it was submitted.
        self._running: dict[TaskFuture, tuple[Task, float]] = {}
        self._ended: queue.SimpleQueue[TaskFuture] = queue.SimpleQueue()
        #: Why the executor cannot go on. It is raised once the other tasks have ended.
        self._breakdown: BaseException | None = None

    @property
    def workers(self) -> int | None:
        # `Executor` has no public way to ask, but the pools in common use agree on this.
        return getattr(self._executor, "_max_workers", None)

    def has_room(self) -> bool:
        workers = self.workers
        return self._breakdown is None and (workers is None or len(self._running) < workers)

    def start(self, task: Task) -> None:
        parcel = self._parcel if self._parcels_due else self._parcel.without_content()
        self._parcels_due = max(self._parcels_due - 1, 0)
        try:
            future = self._submit(parcel, task)
        except Exception as error:
            self._breakdown = self._breakdown or error
            return
        self._running[future] = task, time.monotonic()
        future.add_done_callback(self._ended.put)

    def collect(self) -> list[Ended]:
        if self._breakdown and not self._running:
            raise _explained(self._breakdown) from self._breakdown
        with suppress(queue.Empty):
            if (future := self._ended.get(timeout=PATIENCE)) in self._running:
                return self._result_of(future)
        return []

    def withdraw(self) -> list[Task]:
        if self.workers is not None:
            return []
        # An executor of unknown size was given a whole batch, most of which may still be queued.
        return [self._running.pop(future)[0] for future in list(self._running) if future.cancel()]

    def close(self) -> None:
        self.withdraw()

    def _submit(self, parcel: user_code.Parcel, task: Task) -> TaskFuture:
        future: TaskFuture = self._executor.submit(run_task, parcel, task.genomes)
        return future

    def _result_of(self, future: TaskFuture) -> list[Ended]:
        task, _ = self._running.pop(future)
        error = CancelledError("a call was cancelled") if future.cancelled() else future.exception()
        if error is None:
            if (scores := future.result()) is not None:
                return [(task, unpacked(scores))]
            self._parcels_due += 1
            self.start(task)
        else:
            self._breakdown = self._breakdown or error
        return []


def _explained(error: BaseException) -> RuntimeError:
    if isinstance(error, BrokenExecutor):
        cause = "a worker died, which ends this executor for good (workers= replaces a dead one)"
    else:
        cause = f"the executor could not run a call ({type(error).__name__}: {error})"
    return RuntimeError(f"{cause}; with out=, only the calls in flight are lost")


def run_task(parcel: user_code.Parcel, genomes: list[str]) -> list[PackedScore] | None:
    """Runs in a worker. `None` says that this worker has not been sent the problem."""
    problem = user_code.unpack(parcel)
    return None if problem is None else score_in_worker(problem, genomes)
