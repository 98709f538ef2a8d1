"""Runs assignments on a `concurrent.futures` executor."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from typing import Any

from ssga_fast import _core
from ssga_fast.execution import worker
from ssga_fast.execution.backlog import Assignment, Backlog, Delivery, Task
from ssga_fast.execution.errors import ErrorInTransit
from ssga_fast.execution.shipping import Packer

BATCH_SECONDS = 1.0
#: What to do after workers or a cluster are lost.
RESUME = "finished work is in the folder out, if you gave one; run again to resume"


class Remote:
    """Sends assignments to other processes in batches, since each call costs milliseconds."""

    def __init__(self, executor: Executor, threads: int, for_threads: bool = False) -> None:
        self._executor, self._threads = executor, threads
        self._packer = Packer(self._send_ahead, for_threads)
        self._running: dict[Future[worker.Report], list[Assignment]] = {}
        self._ended: queue.SimpleQueue[Future[worker.Report]] = queue.SimpleQueue()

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
            future = self._submit([Task(each.configuration, [each.replicates]) for each in batch])
            self._running[future] = batch
            future.add_done_callback(self._ended.put)

    def finished(self) -> Iterator[Delivery]:
        with suppress(queue.Empty):
            future = self._ended.get(timeout=0.05)
            if error := CancelledError() if future.cancelled() else future.exception():
                raise self._explained(error)
            yield from self._deliveries(future)
            del self._running[future]

    def stop(self) -> list[Delivery]:
        ended = [future for future in self._running if future.done() and not future.cancelled()]
        for future in self._running:
            future.cancel()
        return [
            each for future in ended if not future.exception() for each in self._deliveries(future)
        ]

    def weight_in_progress(self) -> float:
        return 0.0

    def _deliveries(self, future: Future[worker.Report]) -> list[Delivery]:
        batch, (found, error) = self._running[future], future.result()
        deliveries = [Delivery(each, *result) for each, result in zip(batch, found, strict=False)]
        if isinstance(error, ErrorInTransit):
            error = error.unpacked()
        return deliveries if error is None else [Delivery(batch[0], [], 0.0, error), *deliveries]

    def _submit(self, tasks: list[Task]) -> Future[worker.Report]:
        versions, shipment = (_core.STREAM_VERSION, _core.VERSION), self._packer.pack(tasks)
        return self._executor.submit(worker.run_shipment, versions, *shipment, self._threads)

    def _send_ahead(self, content: bytes) -> Any:
        """A pool has nowhere to keep a large parcel, so it goes with each batch."""
        return content

    def _count_workers(self) -> int:
        return getattr(self._executor, "_max_workers", 16)

    def _explained(self, error: BaseException) -> BaseException:
        """What to raise for a batch that the executor could not run."""
        if isinstance(error, BrokenExecutor):
            error.add_note(f"A worker died; {RESUME}.")
        return error


class PoolOfThreads(Remote):
    """A pool of threads, whose batches can be told to stop. Otherwise its shutdown would wait."""

    def __init__(self, executor: Executor, threads: int) -> None:
        super().__init__(executor, threads, for_threads=True)
        self._stopped = threading.Event()

    def stop(self) -> list[Delivery]:
        self._stopped.set()
        wait([future for future in self._running if not future.cancel()], timeout=0.5)
        return super().stop()

    def _submit(self, tasks: list[Task]) -> Future[worker.Report]:
        shipment = self._packer.pack(tasks)
        return self._executor.submit(worker.run_in_thread, shipment, self._threads, self._stopped)
