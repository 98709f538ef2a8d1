"""Groups records into the samples that statistics and plots work on."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check
from ssga_fast.analysis import statistics
from ssga_fast.labels import short_labels
from ssga_fast.records import METRICS, Record


@dataclass(frozen=True)
class Sample:
    """One algorithm on one problem. If `pooled`, its units are instances, else replicates."""

    records: list[Record]
    pooled: bool

    @property
    def parameters(self) -> dict[str, Any]:
        return self.records[0].parameters

    @property
    def budget(self) -> int:
        return self.records[0].description.budget or 0

    @property
    def has_goal(self) -> bool:
        return all(record.description.goal is not None for record in self.records)

    @property
    def sign(self) -> int:
        """1 if greater fitness is better, else -1."""
        return -1 if self.parameters.get("minimize") else 1

    def better(self, metric: str) -> int:
        """1 if greater values of the metric are better, else -1."""
        return -1 if metric in ("best_at", "evaluations") else self.sign

    @property
    def units(self) -> NDArray[np.int64]:
        """What pairs each observation with another sample's."""
        if self.pooled:
            return np.array([record.parameters["instance"] for record in self.records])
        return self.records[0]["replicate"]

    def each(self, of_runs: Callable[[Record], NDArray[Any]]) -> NDArray[Any]:
        """An observation for each unit."""
        if self.pooled:
            return np.array([statistics.mean(of_runs(record)) for record in self.records])
        return of_runs(self.records[0])

    def values(self, metric: str) -> NDArray[Any]:
        check.choice("metric", metric, METRICS)
        timed = metric == "evaluations" and self.has_goal
        return self.each(spent if timed else lambda record: record[metric])

    def times(self) -> NDArray[Any]:
        """Each unit's expected evaluations to the target: infinite if it never got there."""
        with np.errstate(divide="ignore"):
            return self.each(spent) / self.each(solved)  # type: ignore[no-any-return]

    def merit(self, metric: str) -> tuple[float, ...]:
        """What ranks samples, the greatest first. A run that gave up early is not a quick one."""
        if metric == "evaluations" and self.has_goal:
            return (-self.expected_evaluations(),)
        gains = self.better(metric) * self.values(metric)
        # One infeasible run makes a mean infinite, so those runs are counted apart.
        feasible = gains[gains > -math.inf]
        rest = statistics.mean(feasible) if len(feasible) else -math.inf
        return len(feasible) / len(gains), rest

    def expected_evaluations(self) -> float:
        rate = statistics.mean(self.each(solved))
        return statistics.mean(self.each(spent)) / rate if rate else math.inf


def solved(record: Record) -> NDArray[np.bool_]:
    return record["solved_at"] > 0


def spent(record: Record) -> NDArray[np.int64]:
    """The evaluations until success, or until the end."""
    return np.where(solved(record), record["solved_at"], record["evaluations"])


def named(samples: dict[str, Sample]) -> dict[str, Sample]:
    """The samples under short labels."""
    labels = short_labels([sample.parameters for sample in samples.values()])
    return dict(zip(labels, samples.values(), strict=True))


def by_problem(records: Sequence[Record], over: str | None) -> dict[str, dict[str, Sample]]:
    """The samples by problem, then by algorithm."""
    if over is not None:
        check.choice("over", over, ["instance"])
        if records and not any("instance" in record.parameters for record in records):
            raise ValueError('over="instance" needs problems with an instance, such as NK')
    groups: dict[str, dict[str, Sample]] = {}
    for record in records:
        problem, algorithm = record.parameters["problem"], record.parameters["algorithm"]
        pooled = over is not None and isinstance(record.parameters.get("instance"), int)
        if pooled:
            problem = re.sub(r",instance=\d+", "", problem)
        group = groups.setdefault(problem, {})
        group.setdefault(algorithm, Sample([], pooled)).records.append(record)
    return groups
