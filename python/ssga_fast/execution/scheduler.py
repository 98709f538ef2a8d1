"""The one loop that hands out jobs and gathers their results."""

from collections.abc import Callable, Iterator
from typing import Protocol

from ssga_fast.execution.jobs import Done, Jobs
from ssga_fast.execution.progress import progress_bar


class Backend(Protocol):
    def __bool__(self) -> bool:
        """Whether it has jobs that were not collected."""

    def feed(self, jobs: Jobs) -> None:
        """Takes as many jobs as keep it busy."""

    def finished(self) -> Iterator[Done]:
        """Waits a moment for jobs to end. It forgets one only once that has been consumed."""

    def stop(self) -> list[Done]: ...

    def weight_in_progress(self) -> float: ...


def schedule(
    jobs: Jobs,
    backend: Backend,
    collect: Callable[[Done], None],
    tick: Callable[[], None] | None = None,
    progress: bool | None = False,
    share_left: float = 1.0,
) -> None:
    """Runs all the jobs. After an error or Ctrl-C, it still collects what was found.

    Ctrl-C can come at any line, so `collect` may then see a job for the second time.
    `share_left` is how much of a resumed study these jobs are.
    """
    collected = 0.0

    def share_done() -> float:
        return 1 - share_left * (1 - (collected + backend.weight_in_progress()) / jobs.weight)

    try:
        with progress_bar(progress, share_done):
            while jobs or backend:
                backend.feed(jobs)
                for done in backend.finished():
                    if done.error is not None:
                        raise done.error
                    collect(done)
                    jobs.measure(done)
                    collected += done.job.weight
                if tick:
                    tick()
    finally:
        for done in backend.stop():
            collect(done)
