"""Chooses where the work runs."""

from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from ssga_fast import check
from ssga_fast.execution.cluster import Cluster, is_dask
from ssga_fast.execution.executors import PoolOfThreads, Remote
from ssga_fast.execution.scheduler import Backend
from ssga_fast.execution.threads import Threads


def check_executor(executor: object) -> None:
    if not (executor is None or isinstance(executor, Executor) or is_dask(executor)):
        raise TypeError(
            "executor must be a concurrent.futures.Executor or a Dask Client, "
            f"not {check.quote(executor)}"
        )


def backend_for(executor: Any, threads: int) -> Backend:
    if executor is None:
        return Threads(threads)
    if is_dask(executor):
        return Cluster(executor, threads)
    return (PoolOfThreads if isinstance(executor, ThreadPoolExecutor) else Remote)(
        executor, threads
    )
