"""Cuts work into jobs: long enough to be efficient, and short enough to share out and to lose."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ssga_fast.execution.configuration import Configuration
from ssga_fast.records import Block

#: A configuration, and the stretches of its replicates that are wanted.
Task = tuple[Configuration, Sequence[range]]


class Job(NamedTuple):
    #: The place of its task.
    task: int
    configuration: Configuration
    replicates: range
    #: A guess at its time.
    seconds: float

    @property
    def weight(self) -> float:
        return weight(self.configuration) * len(self.replicates)


class Done(NamedTuple):
    job: Job
    blocks: list[Block]
    seconds: float
    error: BaseException | None = None


def weight(configuration: Configuration) -> float:
    """A replicate's share of the work, in guessed seconds."""
    return configuration.seconds or 0.01


class Jobs:
    """The work not yet handed out. Jobs shrink towards the end, so that workers finish together."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        # A slow replicate cannot be shared, so it must not come last.
        order = sorted(range(len(tasks)), key=lambda task: -weight(tasks[task][0]))
        self._stretches = deque((task, span) for task in order for span in tasks[task][1])
        self._tasks = tasks
        self._measured: dict[int, tuple[int, float]] = {}
        self.replicates = sum(len(span) for _, span in self._stretches)
        self.weight = sum(weight(tasks[task][0]) * len(span) for task, span in self._stretches)
        self._weight_left = self.weight

    def __bool__(self) -> bool:
        return bool(self._stretches)

    @property
    def next_is_inline(self) -> bool:
        return self._tasks[self._stretches[0][0]][0].inline

    def measure(self, done: Done) -> None:
        count, seconds = self._measured.get(done.job.task, (0, 0.0))
        self._measured[done.job.task] = count + len(done.job.replicates), seconds + done.seconds

    def fair_seconds(self, workers: int, longest: float) -> float:
        """How long the next piece of work should be."""
        task, span = self._stretches[0]
        guess = weight(self._tasks[task][0])
        left = self._weight_left + len(span) * ((self._pace(task) or guess) - guess)
        return longest if workers == 1 else min(longest, max(longest / 200, left / (2 * workers)))

    def take(self, workers: int, seconds: float) -> Job:
        """The next job, of about this many seconds."""
        task, span = self._stretches.popleft()
        configuration, pace = self._tasks[task][0], self._pace(task)
        size = int(seconds / pace) if pace else 1
        if task in self._measured:
            # A few replicates that reached their target early say little about the rest.
            trusted = 8 * self._measured[task][0]
            size = min(size, max(trusted, int(seconds / weight(configuration))))
        fewest, most = configuration.job_sizes
        size = min(most, max(size, min(fewest, -(-self.replicates // workers))))
        if size < len(span):
            # Whole nodes of the tree of indices come back as one block.
            node = 1 << (size.bit_length() - 1)
            stop = (span.start // node + 1) * node
            self._stretches.appendleft((task, range(stop, span.stop)))
            span = range(span.start, stop)
        job = Job(task, configuration, span, len(span) * pace if pace else seconds)
        self._weight_left -= job.weight
        return job

    def _pace(self, task: int) -> float | None:
        """The seconds that a replicate takes."""
        if task in self._measured:
            count, seconds = self._measured[task]
            return max(seconds / count, 1e-9)
        return self._tasks[task][0].seconds
