"""A configuration: everything but the index that decides a replicate's result."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ssga_fast import _core, limits
from ssga_fast.algorithms import Algorithm, Generational, SteadyState, Takeover
from ssga_fast.execution import spec
from ssga_fast.problems import NK, Function, Problem
from ssga_fast.problems.built_in import PER_REPLICATE
from ssga_fast.records import SEARCH, TAKEOVER, Block, Recording, Schema, Stopping


class Configuration(ABC):
    schema: ClassVar[Schema]
    seed: int
    #: Whether its jobs need the GIL, and so run on the calling thread.
    needs_gil: bool = False
    #: The fewest and the most replicates that make an efficient job.
    job_sizes: tuple[int, int] = (1, 2**16)
    recording: Recording = Recording()

    @abstractmethod
    def job(self, replicates: range) -> _core.Job: ...

    def blocks(self, job: _core.Job) -> list[Block]:
        return [Block(rows, trace) for rows, trace in job.blocks()]

    @property
    @abstractmethod
    def seconds(self) -> float | None:
        """A guess at one replicate's time, if one can be made."""

    @property
    @abstractmethod
    def job_bytes(self) -> int:
        """The memory that a running job needs."""

    @abstractmethod
    def result_bytes(self, rows: int, blocks: int) -> int: ...


@dataclass
class SearchConfiguration(Configuration):
    """An algorithm on a problem."""

    schema = SEARCH
    algorithm: Algorithm
    problem: Problem
    stopping: Stopping
    goal: float | None
    seed: int
    recording: Recording = field(default_factory=Recording)

    def __post_init__(self) -> None:
        algorithm, problem = self.algorithm, self.problem
        self.budget = self._budget()
        if algorithm.initial and len(algorithm.initial[0]) != problem.n:
            bits = len(algorithm.initial[0])
            raise ValueError(f"initial genomes have {bits} bits, but {problem} takes {problem.n}")
        self.genome_bytes = 8 * -(-problem.n // 64)
        copies = 1 + isinstance(algorithm, Generational) + (algorithm.second_chance is not None)
        populations = copies * algorithm.population * (self.genome_bytes + 8)
        if populations > limits.POPULATION_BYTES:
            raise ValueError(
                f"population={algorithm.population:,} with n={problem.n:,} takes "
                f"{populations / 2**30:,.2f} GiB, past the limit of 2 GiB for one replicate"
            )
        # Beside the populations are the trees that find the worst, and blocks of random draws.
        kill_size = algorithm._columns.get("replacement_size", 0)
        draws = 128 * (self.genome_bytes + 3 * algorithm._columns.get("selection_size", 2) + kill_size)
        self.replicate_bytes: int = populations + 136 * algorithm.population + draws + 2**15
        if isinstance(problem, Function):
            self.needs_gil = not problem.native
            if problem.vectorized:
                # Replicates go in lock step, each adding its children to the batch.
                self.replicate_bytes += algorithm.population * (self.genome_bytes + problem.n)
                most = max(1, min(256, 2**29 // self.replicate_bytes))
                children = algorithm.children if isinstance(algorithm, Generational) else 1
                self.job_sizes = (min(most, -(-256 // children)), most)
                self.replicate_bytes *= most

    def _budget(self) -> int:
        first, children = self.algorithm.population, self.algorithm.children
        evaluations, generations = self.stopping.evaluations, self.stopping.generations
        if evaluations is None:
            evaluations = first + children * (generations or 0)
            limits.refuse_above(limits.EVALUATIONS, evaluations, "evaluations")
        if evaluations < first:
            raise ValueError(
                f"evaluations={evaluations:,} must cover the first population of {first:,}"
            )
        unspent = (evaluations - first) % children
        return evaluations - (unspent if isinstance(self.algorithm, Generational) else 0)

    def job(self, replicates: range) -> _core.Job:
        stopping, recording = self.stopping, self.recording
        experiment = spec.experiment(
            self.algorithm,
            self.problem,
            seed=self.seed,
            evaluations=stopping.evaluations,
            generations=stopping.generations,
            goal=self.goal,
            stop_at_goal=stopping.target is not None,
            stagnation=stopping.stagnation,
            diversity=recording.diversity,
            improvements=recording.improvements,
        )
        return spec.job(experiment, self.algorithm, self.problem, replicates)

    @cached_property
    def seconds(self) -> float | None:
        problem, algorithm = self.problem, self.algorithm
        if (evaluation := problem._nanoseconds) is None:
            return None
        step = 6 + 2 * algorithm._columns.get("selection_size", 2) + self.genome_bytes / 4 + evaluation
        fresh = isinstance(problem, NK) and problem.instance == PER_REPLICATE
        return 1e-9 * (3000 + self.budget * step + fresh * problem._bytes / 4)

    @property
    def job_bytes(self) -> int:
        return self.replicate_bytes + 2 * self.problem._bytes

    def result_bytes(self, rows: int, blocks: int) -> int:
        generations = self.budget // self.algorithm.children
        checkpoints = min(generations + 2, 16 * generations.bit_length() + 32)
        row = 72 + self.genome_bytes + 1000 * self.recording.improvements
        # Merging blocks copies their rows.
        return 2 * rows * row + blocks * (2000 + 80 * checkpoints)


@dataclass
class TakeoverConfiguration(Configuration):
    """A takeover."""

    schema = TAKEOVER
    takeover: Takeover
    seed: int
    # Vector lanes idle while a job's last replicates end.
    job_sizes = (512, 2**20)

    def job(self, replicates: range) -> _core.Job:
        extra = {"random_start": self.takeover.start == "random", "seed": self.seed}
        extra["selection"] = self.takeover.selection.parameters
        text = json.dumps(self.takeover._description | extra)
        return _core.takeover_job(text, replicates.start, replicates.stop)

    def blocks(self, job: _core.Job) -> list[Block]:
        blocks = super().blocks(job)
        for block in blocks:
            block.rows.setdefault("unfinished", np.zeros(len(block), bool))
        return blocks

    @property
    def seconds(self) -> float:
        size, selection = self.takeover.population, self.takeover.selection
        # The nearer selection is to neutral drift, the more generations a takeover needs.
        pressure = 2 * selection.p - 1 if selection.size > 1 else 0
        drifts = self.takeover.replacement.kind != "worst"
        generations = size.bit_length() / (max(pressure, 1 / size) if drifts else 1)
        entrants: int = selection.size + self.takeover._columns.get("replacement_size", 0)
        return 1e-9 * (100 + size * generations * entrants / 5)

    @property
    def job_bytes(self) -> int:
        return 32 * self.takeover.population

    def result_bytes(self, rows: int, blocks: int) -> int:
        return 34 * rows + 4000 * blocks


Search = SearchConfiguration
