"""Runs assignments in this process."""

import itertools
from collections.abc import Iterator

from ssga_fast import _core
from ssga_fast.execution.backlog import Assignment, Backlog, Delivery

JOB_SECONDS = 0.2


class Threads:
    """Jobs go to a pool of Rust threads. Those that need the GIL run on the calling thread."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = _core.Pool(count)
        self._tickets = itertools.count()
        self._running: dict[int, tuple[Assignment, _core.Job]] = {}
        self._queued_seconds = 0.0

    def __bool__(self) -> bool:
        return bool(self._running)

    def feed(self, backlog: Backlog) -> None:
        # The queue must last while this thread is busy, with a write to disk for instance.
        while backlog and (
            len(self._running) < 2 * self._count
            or (self._queued_seconds < 0.1 * self._count and len(self._running) < 4096)
        ):
            workers = 1 if backlog.next_needs_gil else self._count
            assignment = backlog.take(workers, backlog.fair_seconds(workers, JOB_SECONDS))
            ticket, job = next(self._tickets), assignment.configuration.job(assignment.replicates)
            self._running[ticket] = assignment, job
            self._queued_seconds += assignment.seconds
            if assignment.configuration.cost.needs_gil:
                self._pool.run_here(job, ticket)
                return
            self._pool.submit(job, ticket)

    def finished(self) -> Iterator[Delivery]:
        # Python sees Ctrl-C only between these waits.
        for ticket in self._pool.finished(0.05):
            yield self._delivery(ticket)
            self._queued_seconds -= self._running.pop(ticket)[0].seconds

    def cancel(self) -> None:
        """Asks every job to stop. Any thread may call this."""
        for _, job in list(self._running.values()):
            job.stop()

    def stop(self) -> list[Delivery]:
        """Stops every job, and returns what each had found."""
        self.cancel()
        for _, job in self._running.values():
            # Ctrl-C may have come before a job was submitted; then it never starts.
            while job.started and job.seconds is None:
                self._pool.finished(0.005)
        return [self._delivery(ticket) for ticket in self._running]

    def weight_in_progress(self) -> float:
        running = list(self._running.values())
        return sum(each.weight * job.progress / len(each.replicates) for each, job in running)

    def _delivery(self, ticket: int) -> Delivery:
        assignment, job = self._running[ticket]
        blocks = assignment.configuration.blocks(job)
        return Delivery(assignment, blocks, job.seconds or 0.0, job.take_error())
