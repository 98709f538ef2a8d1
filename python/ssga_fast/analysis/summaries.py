"""The table of `Results.summary`."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ssga_fast.analysis import statistics
from ssga_fast.analysis.contests import Contest, records_of
from ssga_fast.analysis.metrics import check_metric, why_unknown
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Estimate

COLUMNS = (
    *("label", "algorithm", "problem", "instances", "replicates"),
    *("mean", "mean_low", "mean_high", "median"),
    *("success_rate", "success_low", "success_high"),
    *("expected_evaluations", "expected_low", "expected_high", "metric"),
)


def summary(contests: Sequence[Contest], metric: str | None, pooled: bool) -> pd.DataFrame:
    """A row for each sample. One that lacks the metric has NaN, unless all lack it."""
    check_metric(metric, records_of(contests), rates=False)
    samples = (sample for contest in contests for sample in contest.samples.values())
    # Without a goal, the evaluations are simply those spent.
    if contests and metric and metric != "evaluations" and not any(s.has(metric) for s in samples):
        raise ValueError(f"{contests[0].problem} {why_unknown(metric)}")
    rows = [
        summary_row(contest, label, sample, metric or sample.fitness_metric)
        for contest in contests
        for label, sample in zip(contest.labels, contest.samples.values(), strict=True)
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table if pooled else table.drop(columns="instances")


def summary_row(contest: Contest, label: str, sample: Sample, metric: str) -> tuple[Any, ...]:
    """The values of `COLUMNS`."""
    return (
        *(label, sample.parameters["algorithm"], contest.problem),
        *(len(sample.records), sample.replicates),
        *sample.estimate(metric),
        statistics.median(sample.values(metric)),
        *sample.estimate("success_rate"),
        *(sample.estimate("evaluations") if sample.has_goal else Estimate()),
        metric,
    )
