"""Cuts work into assignments: long enough to be efficient, and short enough to share or to lose."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from ssga_fast.execution.configuration import Configuration
from ssga_fast.records import Block


class Task(NamedTuple):
    """A configuration, and the ranges of consecutive replicates that it is to run."""

    configuration: Configuration
    ranges: Sequence[range]


class Assignment(NamedTuple):
    """Some replicates of one task, which one thread runs as one of the engine's jobs."""

    #: The index of its task among those of the backlog.
    task: int
    configuration: Configuration
    replicates: range
    #: A guess at how long it takes.
    seconds: float

    @property
    def weight(self) -> float:
        return weight(self.configuration) * len(self.replicates)


class Delivery(NamedTuple):
    """What came of an assignment. After an error, its blocks hold what was found before."""

    assignment: Assignment
    blocks: list[Block]
    seconds: float
    error: BaseException | None = None


def weight(configuration: Configuration) -> float:
    """A replicate's share of the work, in guessed seconds."""
    return configuration.cost.seconds or 0.01


class Backlog:
    """The work not yet handed out. Assignments shrink at the end, so workers finish together."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._configurations = [task.configuration for task in tasks]
        weights = {at: weight(task.configuration) for at, task in enumerate(tasks) if task.ranges}
        # The slowest tasks go first, since a slow replicate at the end would leave workers idle.
        # Only a few problems stay compiled, though, so the tasks of one landscape stay together,
        # at the place of their slowest.
        by_landscape: dict[int, list[int]] = defaultdict(list)
        for task in sorted(weights, key=lambda task: -weights[task]):
            by_landscape[id(self._configurations[task].landscape)].append(task)
        order = [task for together in by_landscape.values() for task in together]
        self._ranges = deque((task, span) for task in order for span in tasks[task].ranges)
        self._measured: dict[int, tuple[int, float]] = {}
        self.replicates = sum(len(span) for _, span in self._ranges)
        self.weight = sum(weights[task] * len(span) for task, span in self._ranges)
        self._weight_left = self.weight

    def __bool__(self) -> bool:
        return bool(self._ranges)

    @property
    def next_needs_gil(self) -> bool:
        return self._configurations[self._ranges[0][0]].cost.needs_gil

    def measure(self, delivery: Delivery) -> None:
        """Notes how long some replicates took, which sizes the task's later assignments."""
        task, replicates = delivery.assignment.task, delivery.assignment.replicates
        count, seconds = self._measured.get(task, (0, 0.0))
        self._measured[task] = count + len(replicates), seconds + delivery.seconds

    def fair_seconds(self, workers: int, longest: float) -> float:
        """How long the next assignment should take: `longest`, or less as the work runs out."""
        task, span = self._ranges[0]
        guess = weight(self._configurations[task])
        left = self._weight_left + len(span) * ((self._seconds_each(task) or guess) - guess)
        return longest if workers == 1 else min(longest, max(longest / 200, left / (2 * workers)))

    def take(self, workers: int, seconds: float) -> Assignment:
        """The next assignment, of about this many seconds."""
        task, span = self._ranges.popleft()
        configuration, each = self._configurations[task], self._seconds_each(task)
        size = int(seconds / each) if each else 1
        if task in self._measured:
            # A few replicates that reached their target early say little about the rest.
            trusted = self._measured[task][0] * (8 if configuration.cost.may_end_early else 128)
            size = min(size, max(trusted, int(seconds / weight(configuration))))
        fewest, most = configuration.cost.fewest, configuration.cost.most
        # The engine is fastest on groups of `fewest` replicates, but an idle worker costs more than
        # a group that is not full.
        group = min(fewest, -(-self.replicates // workers))
        size = min(most, max(size, group))
        if size < len(span):
            # Ending at a multiple of a power of 2 gives few blocks. Full groups matter more.
            node = 1 << (size.bit_length() - 1)
            stop = (span.start // node + 1) * node
            if (stop - span.start) % group:
                stop = span.start + size // group * group
            self._ranges.appendleft((task, range(stop, span.stop)))
            span = range(span.start, stop)
        assignment = Assignment(task, configuration, span, len(span) * each if each else seconds)
        self._weight_left -= assignment.weight
        return assignment

    def _seconds_each(self, task: int) -> float | None:
        """The seconds that a replicate takes: as measured, or else as the engine guesses."""
        if task in self._measured:
            count, seconds = self._measured[task]
            return max(seconds / count, 1e-9)
        return self._configurations[task].cost.seconds
