"""Runs jobs on a `concurrent.futures` executor or a Dask cluster."""

import pickle
import queue
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ssga_fast import _core, check
from ssga_fast.execution.backlog import Assignment, Backlog, Delivery, Task
from ssga_fast.execution.scheduler import Harvest, schedule
from ssga_fast.execution.threads import Threads
from ssga_fast.records import Block

BATCH_SECONDS = 1.0


def is_dask(executor: object) -> bool:
    distributed = sys.modules.get("distributed")
    return distributed is not None and isinstance(executor, distributed.Client)


def check_executor(executor: object) -> None:
    if not (executor is None or isinstance(executor, Executor) or is_dask(executor)):
        raise TypeError(
            "executor must be a concurrent.futures.Executor or a Dask Client, "
            f"not {check.quote(executor)}"
        )


class Remote:
    """Sends jobs in batches, since each task costs the executor milliseconds."""

    def __init__(self, executor: Any, threads: int) -> None:
        self._client = executor if is_dask(executor) else None
        self._executor = executor.get_executor(pure=False) if self._client else executor
        self._threads = threads
        # A task in this process can be told to stop. Else shutting the pool down would wait for it.
        self._stopped = threading.Event() if isinstance(executor, ThreadPoolExecutor) else None
        self._running: dict[Future[Any], list[Assignment]] = {}
        self._ended: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._workers, self._counted_at = 1, -60.0

    def __bool__(self) -> bool:
        return bool(self._running)

    def feed(self, backlog: Backlog) -> None:
        workers = self._count_workers()
        # An executor of unknown size, or a cluster that is still growing, needs a long queue.
        while backlog and len(self._running) < max(64, 4 * workers):
            left = seconds = backlog.fair_seconds(workers, BATCH_SECONDS * self._threads)
            batch: list[Assignment] = []
            while backlog and left > seconds / 2 and len(batch) < 1000:
                batch.append(backlog.take(workers, left))
                left -= batch[-1].seconds
            tasks: Any = [Task(job.configuration, [job.replicates]) for job in batch]
            if self._client:
                import cloudpickle

                # As bytes, a user's function need not be importable on the scheduler.
                tasks = cloudpickle.dumps(tasks)
            arguments = _core.STREAM_VERSION, tasks, self._threads, self._stopped
            future = self._executor.submit(run_batch, *arguments)
            self._running[future] = batch
            future.add_done_callback(self._ended.put)

    def finished(self) -> Iterator[Delivery]:
        with suppress(queue.Empty):
            future = self._ended.get(timeout=0.05)
            yield from self._delivery(future)
            del self._running[future]

    def stop(self) -> list[Delivery]:
        if self._stopped:
            self._stopped.set()
        ended = [future for future in self._running if future.done() and not future.cancelled()]
        for future in self._running:
            future.cancel()
        return [delivery for future in ended for delivery in self._delivery(future)]

    def weight_in_progress(self) -> float:
        return 0.0

    def _delivery(self, future: Future[Any]) -> list[Delivery]:
        batch = self._running[future]
        if (error := future.exception()) is None and isinstance(version := future.result(), int):
            error = ValueError(
                f"a worker has stream version {version}, and this process {_core.STREAM_VERSION}; "
                "install the same release of ssga_fast on both"
            )
        if error is not None:
            return [Delivery(batch[0], [], 0.0, error)]
        return [Delivery(job, *found) for job, found in zip(batch, future.result(), strict=True)]

    def _count_workers(self) -> int:
        if not self._client:
            return getattr(self._executor, "_max_workers", 16)
        if time.monotonic() > self._counted_at + 10:
            self._workers = max(2, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._workers


def run_batch(
    stream_version: int, tasks: list[Task] | bytes, threads: int, stopped: threading.Event | None
) -> list[tuple[list[Block], float]] | int:
    """Runs on a worker. Returns each task's blocks and seconds, or the worker's other version."""
    if stream_version != _core.STREAM_VERSION:
        return _core.STREAM_VERSION
    wanted: list[Task] = pickle.loads(tasks) if isinstance(tasks, bytes) else tasks
    harvest = Harvest(wanted)

    def tick() -> None:
        if stopped and stopped.is_set():
            raise CancelledError

    schedule(Backlog(wanted), Threads(threads), harvest.collect, tick)
    return harvest.by_task()
