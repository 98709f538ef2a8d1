"""What runs on an executor's worker."""

import threading
from collections.abc import Mapping
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

from ssga_fast import _core
from ssga_fast.execution import shipping, trials
from ssga_fast.execution.backlog import Backlog, Task
from ssga_fast.execution.errors import ErrorInTransit
from ssga_fast.execution.scheduler import BlocksByTask, schedule
from ssga_fast.execution.threads import Threads
from ssga_fast.records import Block


class Report(NamedTuple):
    #: Each task's blocks and seconds. After an error, it is what was found before.
    found: list[tuple[list[Block], float]]
    error: BaseException | ErrorInTransit | None = None


def run_tasks(tasks: list[Task], threads: int, stopped: threading.Event | None = None) -> Report:
    found = BlocksByTask(tasks)

    def tick() -> None:
        if stopped and stopped.is_set():
            raise CancelledError

    try:
        # The sender's trials cannot see what happens to this worker's copy of an operator.
        with trials.repeated(tasks):
            schedule(Backlog(tasks), Threads(threads), found.collect, tick)
    except trials.UnrepeatableError as error:
        return Report([], error)
    except Exception as error:
        return Report(found.by_task(), error)
    return Report(found.by_task())


def run_in_thread(shipment: shipping.Shipment, threads: int, stopped: threading.Event) -> Report:
    return run_tasks(shipping.unpack(shipment), threads, stopped)


def run_shipment(
    versions: tuple[int, str],
    tasks: bytes,
    contents: Mapping[str, bytes],
    labels: Any,
    threads: int,
) -> Report:
    """Runs a `Shipment` in another process. It comes in pieces, for Dask to fill in `contents`."""
    if versions != (ours := (_core.STREAM_VERSION, _core.VERSION)):
        mismatch = ValueError(
            f"a worker has stream version {ours[0]} (release {ours[1]}), and this process "
            f"{versions[0]} (release {versions[1]}); install the same release of ssga_fast on both"
        )
        return Report([], mismatch)
    found, error = run_tasks(shipping.unpack(shipping.Shipment(tasks, contents, labels)), threads)
    return Report(found, ErrorInTransit.packed(error) if isinstance(error, Exception) else None)
