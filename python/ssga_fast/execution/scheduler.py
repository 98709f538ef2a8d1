"""The one loop that hands out assignments and gathers their results."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from ssga_fast.execution.backlog import Backlog, Delivery, Task
from ssga_fast.execution.progress import progress_bar
from ssga_fast.execution.threads import Threads
from ssga_fast.records import Block, coalesce


class Backend(Protocol):
    def __bool__(self) -> bool:
        """Whether it has assignments that were not collected."""

    def feed(self, backlog: Backlog) -> None:
        """Takes as many assignments as keep it busy."""

    def finished(self) -> Iterator[Delivery]:
        """Waits a moment for deliveries. It forgets one only once that has been consumed."""

    def stop(self) -> list[Delivery]: ...

    def weight_in_progress(self) -> float: ...


def schedule(
    backlog: Backlog,
    backend: Backend,
    collect: Callable[[Delivery], None],
    tick: Callable[[], None] | None = None,
    progress: bool | None = False,
    share_left: float = 1.0,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Runs the whole backlog. After an error or Ctrl-C, it still collects what was found.

    Ctrl-C can come at any line, so `collect` may then see a delivery for the second time.
    `share_left` is how much of a resumed study the backlog is. `meanwhile` is called each time
    that the workers have been given enough to do.
    """
    collected = 0.0

    def share_done() -> float:
        return 1 - share_left * (1 - (collected + backend.weight_in_progress()) / backlog.weight)

    try:
        with progress_bar(progress, share_done):
            while backlog or backend:
                backend.feed(backlog)
                meanwhile()
                for delivery in backend.finished():
                    if delivery.error is not None:
                        raise delivery.error
                    collect(delivery)
                    backlog.measure(delivery)
                    collected += delivery.assignment.weight
                if tick:
                    tick()
    finally:
        for delivery in backend.stop():
            collect(delivery)


class BlocksByTask:
    """Collects the blocks of each task, and the seconds that they took."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._schemas = [task.configuration.schema for task in tasks]
        self._blocks: list[list[Block]] = [[] for _ in tasks]
        self._seconds = [0.0] * len(tasks)

    def collect(self, delivery: Delivery) -> None:
        self._blocks[delivery.assignment.task] += delivery.blocks
        self._seconds[delivery.assignment.task] += delivery.seconds

    def by_task(self) -> list[tuple[list[Block], float]]:
        return list(zip(map(coalesce, self._blocks, self._schemas), self._seconds, strict=True))


def run_here(task: Task, threads: int) -> list[Block]:
    """Runs one task in this process, with no store and no progress bar."""
    found = BlocksByTask([task])
    schedule(Backlog([task]), Threads(threads), found.collect)
    return found.by_task()[0][0]
