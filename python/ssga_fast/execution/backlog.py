"""Cuts work into assignments: long enough to be efficient, and short enough to share or to lose."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from ssga_fast.execution.configuration import Configuration
from ssga_fast.records import Block


class Task(NamedTuple):
    """A configuration, and the stretches of its replicates that are wanted."""

    configuration: Configuration
    stretches: Sequence[range]


class Assignment(NamedTuple):
    """Some replicates of one task, which one thread runs as one of the engine's jobs."""

    #: The place of its task.
    task: int
    configuration: Configuration
    replicates: range
    #: A guess at its time.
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
        weights = {
            at: weight(task.configuration) for at, task in enumerate(tasks) if task.stretches
        }
        # A slow replicate cannot be shared, so it must not come last. But few problems stay
        # compiled, so those of one landscape stay together, where the slowest of them puts them.
        by_landscape: dict[int, list[int]] = defaultdict(list)
        for task in sorted(weights, key=lambda task: -weights[task]):
            by_landscape[id(self._configurations[task].landscape)].append(task)
        order = [task for together in by_landscape.values() for task in together]
        self._stretches = deque((task, span) for task in order for span in tasks[task].stretches)
        self._measured: dict[int, tuple[int, float]] = {}
        self.replicates = sum(len(span) for _, span in self._stretches)
        self.weight = sum(weights[task] * len(span) for task, span in self._stretches)
        self._weight_left = self.weight

    def __bool__(self) -> bool:
        return bool(self._stretches)

    @property
    def next_needs_gil(self) -> bool:
        return self._configurations[self._stretches[0][0]].cost.needs_gil

    def measure(self, delivery: Delivery) -> None:
        task, replicates = delivery.assignment.task, delivery.assignment.replicates
        count, seconds = self._measured.get(task, (0, 0.0))
        self._measured[task] = count + len(replicates), seconds + delivery.seconds

    def fair_seconds(self, workers: int, longest: float) -> float:
        """How long the next piece of work should be."""
        task, span = self._stretches[0]
        guess = weight(self._configurations[task])
        left = self._weight_left + len(span) * ((self._pace(task) or guess) - guess)
        return longest if workers == 1 else min(longest, max(longest / 200, left / (2 * workers)))

    def take(self, workers: int, seconds: float) -> Assignment:
        """The next assignment, of about this many seconds."""
        task, span = self._stretches.popleft()
        configuration, pace = self._configurations[task], self._pace(task)
        size = int(seconds / pace) if pace else 1
        if task in self._measured:
            # A few replicates that reached their target early say little about the rest.
            trusted = self._measured[task][0] * (8 if configuration.cost.may_end_early else 128)
            size = min(size, max(trusted, int(seconds / weight(configuration))))
        fewest, most = configuration.cost.fewest, configuration.cost.most
        # An idle worker is worse than a group that is not full.
        group = min(fewest, -(-self.replicates // workers))
        size = min(most, max(size, group))
        if size < len(span):
            # Whole nodes of the tree of indices come back as one block, but full groups come first.
            node = 1 << (size.bit_length() - 1)
            stop = (span.start // node + 1) * node
            if (stop - span.start) % group:
                stop = span.start + size // group * group
            self._stretches.appendleft((task, range(stop, span.stop)))
            span = range(span.start, stop)
        assignment = Assignment(task, configuration, span, len(span) * pace if pace else seconds)
        self._weight_left -= assignment.weight
        return assignment

    def _pace(self, task: int) -> float | None:
        """The seconds that a replicate takes."""
        if task in self._measured:
            count, seconds = self._measured[task]
            return max(seconds / count, 1e-9)
        return self._configurations[task].cost.seconds
