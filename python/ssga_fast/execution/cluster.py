"""Runs assignments on a Dask cluster, and says plainly when the cluster fails."""

import sys
import time
import warnings
from concurrent.futures import CancelledError
from typing import Any

from ssga_fast.execution.backlog import Backlog
from ssga_fast.execution.executors import RESUME, Remote

#: How often the workers are counted.
COUNT_SECONDS = 3.0


class ClusterError(RuntimeError):
    """The cluster, and not the user's code, ended the work."""


def is_dask(executor: object) -> bool:
    distributed = sys.modules.get("distributed")
    return distributed is not None and isinstance(executor, distributed.Client)


class Cluster(Remote):
    def __init__(self, client: Any, threads: int) -> None:
        super().__init__(client.get_executor(pure=False), threads)
        self._client = client
        self._workers, self._counted_at, self._counts_of_none = 0, -COUNT_SECONDS, 0

    def feed(self, backlog: Backlog) -> None:
        try:
            super().feed(backlog)
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError):
                raise
            raise _scheduler_lost() from None

    def _send_ahead(self, content: bytes) -> Any:
        """The scheduler keeps one copy. Unlike scattered data, it outlives any worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(bytes, content, pure=False)

    def _count_workers(self) -> int:
        if time.monotonic() > self._counted_at + COUNT_SECONDS:
            self._workers = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
            self._counts_of_none = 0 if self._workers else self._counts_of_none + 1
            # A cluster that is just starting has none for a moment.
            if self._counts_of_none == 2:
                notice = "the Dask cluster has no workers; waiting for one, or for Ctrl-C"
                print(f"ssga-fast: {notice}", file=sys.stderr, flush=True)
        return max(2, self._workers)

    def _explained(self, error: BaseException) -> BaseException:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return ClusterError(
                f"{error.allowed_failures + 1} Dask workers in turn died on one task, perhaps of "
                f"a crash, or at their limit of memory or time; {RESUME}"
            )
        if self._client.status != "running" or isinstance(error, CancelledError):
            return _scheduler_lost()
        return error


def _scheduler_lost() -> ClusterError:
    return ClusterError(f"the Dask scheduler was lost, or it cancelled the work; {RESUME}")
