"""What every way of making calls has in common, and the way that needs no workers."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ssga_fast.optimizing.calling.calls import Call, Score, score, scorer_of
from ssga_fast.problems import Problem

#: The longest that `Pool.collect` waits, so that its caller can look at the clock.
PATIENCE = 0.1


class Task(NamedTuple):
    """The calls that one worker makes in one go. Only a vectorized fitness gets several."""

    calls: list[Call]
    #: Whether these calls were in flight when a worker died.
    is_suspect: bool = False

    @property
    def genomes(self) -> list[str]:
        return [call.genome for call in self.calls]


class Loss(NamedTuple):
    """A task that ended without scores, since it took too long or its worker died."""

    #: A `TimeoutError` for the first, and a `RuntimeError` for the second.
    error: Exception
    seconds: float


Ended = tuple[Task, list[Score] | Loss]


class Pool(ABC):
    """Runs tasks."""

    #: Whether each task has a process to itself, so that no task can be lost through another.
    isolates_tasks = False

    @property
    @abstractmethod
    def workers(self) -> int | None:
        """How many tasks can run at once, or `None` if that is not known."""

    @abstractmethod
    def has_room(self) -> bool:
        """Whether a further task may be started now."""

    @abstractmethod
    def start(self, task: Task) -> None: ...

    @abstractmethod
    def collect(self) -> list[Ended]:
        """The tasks that have ended. If none has, it waits a moment for one."""

    def withdraw(self) -> list[Task]:
        """Takes back the tasks that were started, but that no worker has begun."""
        return []

    def close(self) -> None:  # noqa: B027
        """Ends whatever the pool has started."""


class ThisThread(Pool):
    """Runs each task in the calling thread, when it is collected."""

    workers = 1

    def __init__(self, problem: Problem) -> None:
        self._scorer = scorer_of(problem)
        self._task: Task | None = None

    def has_room(self) -> bool:
        return self._task is None

    def start(self, task: Task) -> None:
        self._task = task

    def collect(self) -> list[Ended]:
        task, self._task = self._task, None
        return [] if task is None else [(task, score(self._scorer, task.genomes))]
