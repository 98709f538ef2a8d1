"""Runs jobs in this process."""

import itertools
from collections.abc import Iterator

from ssga_fast import _core
from ssga_fast.execution.jobs import Done, Job, Jobs
from ssga_fast.records import Block

JOB_SECONDS = 0.2


class Threads:
    """Jobs go to a pool of Rust threads. Those that need the GIL run on the calling thread."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = _core.Pool(count)
        self._tickets = itertools.count()
        self._running: dict[int, tuple[Job, _core.Job]] = {}
        self._queued_seconds = 0.0

    def __bool__(self) -> bool:
        return bool(self._running)

    def feed(self, jobs: Jobs) -> None:
        # The queue must last while this thread is busy, with a write to disk for instance.
        while jobs and (
            len(self._running) < 2 * self._count
            or (self._queued_seconds < 0.1 * self._count and len(self._running) < 4096)
        ):
            workers = 1 if jobs.next_is_inline else self._count
            job = jobs.take(workers, jobs.fair_seconds(workers, JOB_SECONDS))
            ticket, engine = next(self._tickets), job.configuration.job(job.replicates)
            self._running[ticket] = job, engine
            self._queued_seconds += job.seconds
            if job.configuration.inline:
                self._pool.run_here(engine, ticket)
                return
            self._pool.submit(engine, ticket)

    def finished(self) -> Iterator[Done]:
        # Python sees Ctrl-C only between these waits.
        for ticket in self._pool.finished(0.05):
            yield self._done(ticket)
            self._queued_seconds -= self._running.pop(ticket)[0].seconds

    def stop(self) -> list[Done]:
        """Stops every job, and returns what each had found."""
        for _, engine in self._running.values():
            engine.stop()
        for _, engine in self._running.values():
            # Ctrl-C may have come before a job was submitted; then it never starts.
            while engine.started and engine.seconds is None:
                self._pool.finished(0.005)
        return [self._done(ticket) for ticket in self._running]

    def weight_in_progress(self) -> float:
        running = list(self._running.values())
        return sum(job.weight * engine.progress / len(job.replicates) for job, engine in running)

    def _done(self, ticket: int) -> Done:
        job, engine = self._running[ticket]
        blocks = [Block(rows, trace) for rows, trace in engine.blocks()]
        return Done(job, blocks, engine.seconds or 0.0, engine.take_error())
