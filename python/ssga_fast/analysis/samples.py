"""A sample: the runs of one algorithm on one problem, and what is estimated from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check
from ssga_fast.analysis import expected, statistics
from ssga_fast.analysis.statistics import Estimate
from ssga_fast.labels import short_labels
from ssga_fast.records import ALL_METRICS, Description, Record

#: The metrics of which no value is the better, and why.
NO_MERIT = {
    "best_at": "a run that stagnates finds its best early too",
    "best_observed": "it is what the algorithm believed, lucky noise and stale scores included",
}
#: The kinds of problem that have no local optimum.
_UNIMODAL = ("onemax", "leading-ones", "royal-road")


@dataclass(frozen=True, eq=False)
class Sample:
    """One algorithm on one problem. If `pooled`, its units are instances, else replicates."""

    records: list[Record]
    pooled: bool
    #: Which of the replicates count, if not all.
    counted: NDArray[np.bool_] | None = None
    # Ranking, testing and showing a sample all ask for these.
    _values: dict[str, NDArray[Any]] = field(default_factory=dict, init=False)
    _estimates: dict[str, Estimate] = field(default_factory=dict, init=False)

    @property
    def description(self) -> Description:
        return self.records[0].description

    @property
    def parameters(self) -> dict[str, Any]:
        return self.records[0].parameters

    @property
    def budget(self) -> int:
        return self.description.budget or 0

    @cached_property
    def has_goal(self) -> bool:
        """Whether its runs can be solved, by reaching a target or the known optimum."""
        return all(record.description.goal is not None for record in self.records)

    @property
    def sign(self) -> int:
        """1 if greater fitness is better, else -1."""
        return -1 if self.description.minimize else 1

    def better(self, metric: str) -> int:
        """1 if greater values of the metric are better, else -1."""
        if metric == "success_rate":
            return 1
        return -1 if metric in ("best_at", "evaluations") else self.sign

    def has(self, metric: str) -> bool:
        """Whether the metric is known here. A time is known only where there is a goal."""
        if metric in ("evaluations", "success_rate"):
            return self.has_goal
        return not np.isnan(self.values(metric)).any()

    @property
    def fitness_metric(self) -> str:
        """The measure of fitness that suits the problem."""
        return "offline" if self.description.every and self.has("offline") else "best"

    @cached_property
    def units(self) -> NDArray[np.int64]:
        """What pairs each observation with another sample's."""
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
        """An observation for each unit."""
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
        """Each unit's value: NaN if it is unknown, and for a time infinite if it was not solved."""
        if metric == "success_rate":
            return self.solved
        check.choice("metric", metric, ALL_METRICS)
        if metric == "evaluations" and self.has_goal:
            with np.errstate(divide="ignore"):
                return self.spent / self.solved  # type: ignore[no-any-return]
        if metric == "best_at" and self.description.observed:
            return np.full(len(self.units), math.nan)
        if metric not in self._values:
            self._values[metric] = self.each(lambda record: record[metric])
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
        if metric == "evaluations" and self.has_goal:
            return self._expected_evaluations()
        return statistics.mean_interval(self.values(metric))

    def _expected_evaluations(self) -> Estimate:
        mutates = (
            self.parameters.get("mutation_rate") != 0 and self.parameters["mutation"] != "none"
        )
        trapped = not (mutates and self.parameters["problem_kind"] in _UNIMODAL)
        if not self.pooled:
            return expected.of_runs(self.spent, self.solved, self.budget, trapped)
        all_spent = np.concatenate([spent(record) for record in self.records])
        all_solved = np.concatenate([solved(record) for record in self.records])
        within = expected.of_runs(all_spent, all_solved, self.budget, trapped)
        return expected.of_instances(self.spent, self.solved, within)


def solved(record: Record) -> NDArray[np.bool_]:
    return record["solved_at"] > 0


def spent(record: Record) -> NDArray[np.int64]:
    """The evaluations until success, or until the end."""
    solved_at = record["solved_at"]
    return np.where(solved_at > 0, solved_at, record["evaluations"])


def named(samples: dict[str, Sample]) -> dict[str, Sample]:
    """The samples under short labels."""
    labels = short_labels([sample.parameters for sample in samples.values()])
    return dict(zip(labels, samples.values(), strict=True))


def budgets_match(*samples: Sample) -> bool:
    """Whether the budgets are within 5% of each other, which makes a comparison fair."""
    budgets = [sample.budget for sample in samples]
    return max(budgets) <= 1.05 * min(budgets)
