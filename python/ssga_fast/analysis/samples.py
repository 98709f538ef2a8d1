"""A sample: the runs of one algorithm on one problem, and what is estimated from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import expected, frames, statistics
from ssga_fast.analysis.metrics import OF_SUCCESS, is_measure
from ssga_fast.analysis.statistics import Estimate
from ssga_fast.labels import algorithm_labels
from ssga_fast.records import Description, ProblemDescription, Record

#: A comparison is fair if no budget is more than this many times another.
FAIR_BUDGETS = 1.05


@dataclass(frozen=True, eq=False)
class Sample:
    """One algorithm on one problem.

    A unit is what gives one independent observation. It is a replicate, or if the sample is
    `pooled`, an instance of the problem, whose observation is the mean of its replicates.
    """

    #: One record, or if `pooled`, one for each instance.
    records: list[Record]
    pooled: bool
    #: Which of the replicates count, if not all. A pooled sample counts all.
    counted: NDArray[np.bool_] | None = None
    # Ranking, testing and showing a sample all ask for these, so they are kept by metric.
    _values: dict[str, NDArray[Any]] = field(default_factory=dict, init=False)
    _estimates: dict[str, Estimate] = field(default_factory=dict, init=False)

    @property
    def description(self) -> Description:
        return self.records[0].description

    @property
    def problem(self) -> ProblemDescription:
        return self.description.problem

    @property
    def parameters(self) -> dict[str, Any]:
        return self.records[0].parameters

    @property
    def budget(self) -> int:
        return self.description.budget or 0

    @cached_property
    def has_goal(self) -> bool:
        """Whether its runs can be solved, by reaching a target or the known optimum."""
        return all(record.description.problem.goal is not None for record in self.records)

    @property
    def sign(self) -> int:
        """1 if greater fitness is better, else -1."""
        return -1 if self.problem.minimize else 1

    def better(self, metric: str) -> int:
        """1 if greater values of the metric rank first, else -1."""
        if metric == "success_rate" or is_measure(metric):
            return 1
        return -1 if metric in ("best_at", "evaluations", "time") else self.sign

    def has(self, metric: str) -> bool:
        """Whether the metric is known for every unit."""
        return self.has_goal if metric in OF_SUCCESS else not np.isnan(self.values(metric)).any()

    @property
    def fitness_metric(self) -> str:
        """The metric of fitness that suits the problem."""
        return "offline" if self.problem.every and self.has("offline") else "best"

    @cached_property
    def units(self) -> NDArray[np.int64]:
        """The number of each unit, by which it is paired with another sample's."""
        if self.pooled:
            return np.array([record.parameters["instance"] for record in self.records])
        return self.each(lambda record: record["replicate"])

    @property
    def unit_name(self) -> str:
        return "instance" if self.pooled else "replicate"

    @property
    def replicates(self) -> int:
        return sum(map(len, self.records)) if self.pooled else len(self.units)

    def each(self, of_runs: Callable[[Record], NDArray[Any]]) -> NDArray[Any]:
        """An observation for each unit, from a function that gives one for each run of a record."""
        if self.pooled:
            return np.array([statistics.mean(of_runs(record)) for record in self.records])
        observations = of_runs(self.records[0])
        return observations if self.counted is None else observations[self.counted]

    @cached_property
    def spent(self) -> NDArray[Any]:
        return self.each(spent)

    @cached_property
    def solved(self) -> NDArray[Any]:
        return self.each(solved)

    def values(self, metric: str) -> NDArray[Any]:
        """Each unit's value, or NaN. An unsolved unit takes infinite `"evaluations"`."""
        if metric == "success_rate":
            return self.solved
        if metric == "evaluations" and self.has_goal:
            with np.errstate(divide="ignore"):
                return self.spent / self.solved  # type: ignore[no-any-return]
        if metric == "best_at" and self.problem.observed:
            return np.full(len(self.units), math.nan)
        if metric not in self._values:
            self._values[metric] = self.each(lambda record: frames.column(record, metric))
        return self._values[metric]

    def estimate(self, metric: str) -> Estimate:
        """A metric's mean, the expected `"evaluations"` to the goal, or the `"success_rate"`."""
        if metric not in self._estimates:
            self._estimates[metric] = self._estimate(metric)
        return self._estimates[metric]

    def _estimate(self, metric: str) -> Estimate:
        if metric == "success_rate":
            if not self.has_goal:
                return Estimate()
            return statistics.wilson(statistics.mean(self.solved), len(self.solved))
        if metric != "evaluations" or not self.has_goal:
            return statistics.mean_interval(self.values(metric))
        if not self.pooled:
            return expected.of_runs(self.spent, self.solved, self.budget)
        all_spent = np.concatenate([spent(record) for record in self.records])
        all_solved = np.concatenate([solved(record) for record in self.records])
        within = expected.of_runs(all_spent, all_solved, self.budget)
        return expected.of_instances(self.spent, self.solved, within)


def solved(record: Record) -> NDArray[np.bool_]:
    return record["solved_at"] > 0


def spent(record: Record) -> NDArray[np.int64]:
    """Each run's evaluations until its success, or until its end."""
    solved_at = record["solved_at"]
    return np.where(solved_at > 0, solved_at, record["evaluations"])


def named(samples: dict[str, Sample]) -> dict[str, Sample]:
    """The samples under labels that say only what sets each algorithm apart from the others."""
    labels = algorithm_labels([sample.description.algorithm for sample in samples.values()])
    return dict(zip(labels, samples.values(), strict=True))


def budgets_match(*samples: Sample) -> bool:
    """Whether the budgets are close enough for a fair comparison."""
    budgets = [sample.budget for sample in samples]
    return max(budgets) <= FAIR_BUDGETS * min(budgets)
