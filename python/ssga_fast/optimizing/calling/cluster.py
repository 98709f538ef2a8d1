"""A pool on the user's Dask cluster."""

import sys
import time
from collections import Counter
from typing import Any

from ssga_fast import user_code
from ssga_fast.optimizing.calling.executors import ExecutorPool, TaskFuture, run_task
from ssga_fast.optimizing.calling.pool import Ended, Loss, Task
from ssga_fast.problems import Problem

#: How often the cluster is asked for its workers, which takes a round trip.
POLL_SECONDS = 0.5
#: A cluster that has had no workers at so many polls in a row is worth a notice.
_POLLS_BEFORE_NOTICE = 20


class DaskPool(ExecutorPool):
    """Ties each task to one worker, and takes it for lost when that worker has gone.

    Left to itself, Dask hands a task that has killed its worker to three more. A worker that gets
    one just as it starts is not restarted, so one fatal genome could use up the cluster.
    """

    def __init__(self, problem: Problem, client: Any) -> None:
        self._client = client
        #: The threads of each worker at the last poll, by its address.
        self._threads: dict[str, int] = client.nthreads()
        #: The same for the workers that were there a poll earlier, and so have finished starting.
        self._settled = self._threads
        self._polled_at, self._empty_polls = time.monotonic(), 0
        #: The worker of each task in flight, and the count of those tasks for each worker.
        self._addresses: dict[TaskFuture, str] = {}
        self._load: Counter[str] = Counter()
        #: A task that does nothing, but asks an adaptive cluster without workers to start one.
        self._wake_up: object = None
        super().__init__(problem, client)

    @property
    def workers(self) -> int:
        return max(1, sum(self._threads.values()))

    def has_room(self) -> bool:
        return self._breakdown is None and len(self._running) < sum(self._settled.values())

    def collect(self) -> list[Ended]:
        return super().collect() + self._poll_if_due()

    def _submit(self, parcel: user_code.Parcel, task: Task) -> TaskFuture:
        workers, load = self._settled or self._threads, self._load
        address = max(workers, key=lambda each: workers[each] - load[each], default="nobody")
        executor = self._client.get_executor(pure=False, workers=[address])
        future: TaskFuture = executor.submit(run_task, parcel, task.genomes)
        self._addresses[future] = address
        load[address] += 1
        return future

    def _result_of(self, future: TaskFuture) -> list[Ended]:
        from distributed import KilledWorker

        # Dask says so itself only if it is set to allow no failures.
        if not future.cancelled() and isinstance(future.exception(), KilledWorker):
            return [self._lose(future)]
        self._load[self._addresses.pop(future)] -= 1
        return super()._result_of(future)

    def _lose(self, future: TaskFuture) -> Ended:
        self._load[self._addresses.pop(future)] -= 1
        task, submitted = self._running.pop(future)
        return task, Loss(RuntimeError("its worker died"), time.monotonic() - submitted)

    def _poll_if_due(self) -> list[Ended]:
        """Counts the workers anew, and returns the tasks of those that have gone."""
        if self._breakdown or time.monotonic() < self._polled_at + POLL_SECONDS:
            return []
        try:
            threads = self._client.nthreads()
        except Exception as error:
            self._breakdown = error
            return []
        self._settled = {each: threads[each] for each in threads if each in self._threads}
        self._threads, self._polled_at = threads, time.monotonic()
        self._empty_polls = 0 if threads else self._empty_polls + 1
        if self._empty_polls == 1:
            self._wake_up = self._client.submit(int, pure=False)
        elif self._empty_polls == _POLLS_BEFORE_NOTICE:
            notice = "the Dask cluster has no workers; waiting for one, or for Ctrl-C"
            print(f"ssga-fast: {notice}", file=sys.stderr, flush=True)
        gone = [future for future, address in self._addresses.items() if address not in threads]
        # A future that has its result already cannot be cancelled, and is collected as usual.
        return [self._lose(future) for future in gone if future.cancel()]
