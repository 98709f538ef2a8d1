"""A configuration: everything but the index that decides a replicate's result."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self
from weakref import WeakKeyDictionary

from ssga_fast import _core
from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.execution import spec, takeover_spec
from ssga_fast.execution.measures import Measure, name_of
from ssga_fast.operators.custom import CustomMeasure, custom_operators
from ssga_fast.problems import Problem
from ssga_fast.problems.base import compiled, compiled_bytes
from ssga_fast.records import SEARCH, TAKEOVER, Block, Recording, Schema, Stopping, final_column

#: The most replicates in one job of a search.
MOST_REPLICATES = 2**16
#: A configuration keeps its checked experiment for genomes up to this length. Their runs can be so
#: short that building the experiment again for each job would show.
KEPT_BITS = 1024
#: Of the larger experiments only the latest is kept, as a configuration's jobs come together.
_latest_large: "WeakKeyDictionary[Configuration, _core.Experiment]" = WeakKeyDictionary()


class Cost(NamedTuple):
    """What it takes to run a configuration."""

    #: A guess at one replicate's time, if one can be made.
    seconds: float | None
    #: The fewest replicates that make an efficient job, and the most that a job may have.
    fewest: int
    most: int
    #: The memory of a running job.
    job_bytes: int
    #: Whether its jobs must run on the calling thread.
    needs_gil: bool
    #: Whether a replicate may end long before another does.
    may_end_early: bool = True


class Configuration(ABC):
    schema: ClassVar[Schema]
    seed: int
    recording: Recording = Recording()
    #: The memory of one running replicate, and of a row and a block of results.
    replicate_bytes: int
    row_bytes: int
    block_bytes: int
    #: Configurations that share this are best run one after another, since it is compiled once.
    landscape: Problem | None = None

    @abstractmethod
    def job(self, replicates: range) -> _core.Job: ...

    @property
    @abstractmethod
    def cost(self) -> Cost:
        """This compiles the problem, so ask for it only where there is work to do."""

    def using(self, seed: int, recording: Recording) -> Self:
        """A copy with the seed of a store, or one that records as much as the store has."""
        if (seed, recording) == (self.seed, self.recording):
            return self
        other = copy(self)
        other.seed, other.recording = seed, recording
        return other

    def blocks(self, job: _core.Job) -> list[Block]:
        """What a job has found, with a column for each measure's final values."""
        blocks = []
        for rows, trace in job.blocks():
            if self.recording.measures:
                finals = map(final_column, self.recording.measures)
                rows.update(zip(finals, rows.pop("measures").T, strict=True))
            blocks.append(Block(rows, trace))
        return blocks


@dataclass(eq=False)
class SearchConfiguration(Configuration):
    """An algorithm on a problem."""

    schema = SEARCH
    algorithm: Algorithm
    problem: Problem
    stopping: Stopping
    goal: float | None
    seed: int
    recording: Recording = field(default_factory=Recording)
    #: Measures to record, beside any built-in ones that `recording` names.
    measures: Sequence[Measure] = ()

    def __post_init__(self) -> None:
        self.recording = Recording(tuple(map(name_of, self.measures))) | self.recording
        self._kept: _core.Experiment | None = None
        experiment = self.experiment()
        self.budget = experiment.evaluations
        self.landscape = self.problem.landscape
        self.replicate_bytes = experiment.replicate_bytes + self._problem_bytes
        self.row_bytes = experiment.result_bytes(1, 0)
        self.block_bytes = experiment.result_bytes(0, 1)

    def _is_small(self) -> bool:
        """Whether a sweep can afford to keep an experiment like this for each configuration."""
        has_tables = self.algorithm.form.at("initial") or self.algorithm.form.at("graph")
        return self.problem.n <= KEPT_BITS and not (has_tables or self.problem.every)

    def __getstate__(self) -> dict[str, Any]:
        # An experiment does not pickle, and a copy is made to be given another seed.
        return vars(self) | {"_kept": None}

    def experiment(self) -> _core.Experiment:
        """The configuration as the engine takes it."""
        if experiment := self._kept or _latest_large.get(self):
            return experiment
        experiment = spec.experiment(
            self.algorithm, self.problem, self.stopping, self.goal, self.seed, self.recording
        )
        if self._is_small():
            self._kept = experiment
        else:
            _latest_large.clear()
            _latest_large[self] = experiment
        return experiment

    @property
    def _problem_bytes(self) -> int:
        # Another problem may be compiled while this one still runs.
        return 2 * compiled_bytes(self.problem)

    def job(self, replicates: range) -> _core.Job:
        problem = compiled(self.problem)
        return self.experiment().job(problem, replicates.start, replicates.stop, **self.code())

    def code(self) -> dict[str, Any]:
        """The user's operators and measures, prepared, as the keywords that the engine takes."""
        code = spec.code(self.algorithm, self.problem.n)
        if self._custom_measures:
            code["measures"] = [measure.prepare() for measure in self._custom_measures]
        return code

    @property
    def _custom_measures(self) -> list[CustomMeasure]:
        """The measures of the user's that are recorded, in the order of the recording."""
        own = {measure.name: measure for measure in self.measures if not isinstance(measure, str)}
        return [own[name] for name in self.recording.measures if name in own]

    @cached_property
    def cost(self) -> Cost:
        seconds, fewest, job_bytes = self.experiment().cost(compiled(self.problem))
        rules = [*custom_operators(self.algorithm).values(), *self._custom_measures]
        return Cost(
            # The engine cannot know what a rule of the user's takes.
            seconds=None if rules else seconds,
            fewest=1 if rules else fewest,
            most=MOST_REPLICATES,
            job_bytes=job_bytes + self._problem_bytes,
            needs_gil=not getattr(self.landscape, "native", True)
            or any(rule.needs_gil for rule in rules),
            may_end_early=self.stopping.target is not None or self.stopping.stagnation is not None,
        )


@dataclass
class TakeoverConfiguration(Configuration):
    """A takeover."""

    schema = TAKEOVER
    takeover: Takeover
    seed: int
    row_bytes = 36
    block_bytes = 4000

    def __post_init__(self) -> None:
        self.replicate_bytes = takeover_spec.job_bytes(self.takeover)

    def job(self, replicates: range) -> _core.Job:
        return takeover_spec.job(self.takeover, self.seed, replicates)

    @cached_property
    def cost(self) -> Cost:
        takeover = self.takeover
        fewest, most = takeover_spec.job_sizes(takeover)
        seconds, needs_gil = takeover_spec.seconds(takeover), takeover_spec.needs_gil(takeover)
        return Cost(seconds, fewest, most, self.replicate_bytes, needs_gil)
