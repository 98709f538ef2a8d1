"""The table of `Results.summary`."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ssga_fast import check
from ssga_fast.analysis import statistics
from ssga_fast.analysis.contests import Contest, with_metric
from ssga_fast.analysis.samples import ALL_METRICS
from ssga_fast.analysis.statistics import Estimate

COLUMNS = (
    *("label", "algorithm", "problem", "instances", "replicates"),
    *("mean", "mean_low", "mean_high", "median"),
    *("success_rate", "success_low", "success_high"),
    *("expected_evaluations", "expected_low", "expected_high", "metric"),
)


def summary(contests: Sequence[Contest], metric: str | None, pooled: bool) -> pd.DataFrame:
    """A row for each sample. A problem that lacks the metric has NaN, unless all lack it."""
    if metric is not None:
        check.choice("metric", metric, ALL_METRICS)
    # Without a goal, the evaluations are simply those spent.
    if contests and metric != "evaluations":
        with_metric(list(contests), metric)
    rows = [row for c in contests for row in summary_rows(c, metric or c.first.fitness_metric)]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table if pooled else table.drop(columns="instances")


def summary_rows(contest: Contest, metric: str) -> Iterator[tuple[Any, ...]]:
    """For each sample, the values of `COLUMNS`."""
    for label, (algorithm, sample) in zip(contest.labels, contest.samples.items(), strict=True):
        yield (
            *(label, algorithm, contest.problem, len(sample.records), sample.replicates),
            *sample.estimate(metric),
            statistics.median(sample.values(metric)),
            *sample.estimate("success_rate"),
            *(sample.estimate("evaluations") if sample.has_goal else Estimate()),
            metric,
        )
