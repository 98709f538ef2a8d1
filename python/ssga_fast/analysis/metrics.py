"""Metrics: the columns of `runs` that statistics are made of, and what is known of each name.

Beside the fixed ones there are `final_<name>` for each measure that was recorded, and `time` for
asynchronous algorithms.
"""

from collections.abc import Iterable

from ssga_fast import check
from ssga_fast.records import ALL_METRICS, BUILT_IN_MEASURES, RANKING_METRICS, Record, final_column

#: The metrics that need a goal: a target, or a known optimum.
OF_SUCCESS = ("evaluations", "success_rate")
_NO_MERIT = {
    "best_at": "a run that stagnates finds its best early too",
    "best_observed": "it is what the algorithm believed, lucky noise and stale scores included",
}


def optional_metrics(records: Iterable[Record]) -> list[str]:
    """The final values of the measures that any of the records has, and then `time` if any has."""
    # They follow from a record's columns, which most records of a sweep share.
    by_columns = {tuple([tuple(block.rows) for block in each.blocks]): each for each in records}
    names = dict.fromkeys(name for record in by_columns.values() for name in record.metrics)
    return sorted((name for name in names if name not in ALL_METRICS), key="time".__eq__)


def check_metric(metric: str | None, records: Iterable[Record], rates: bool = True) -> None:
    """Refuses an unknown name, and `success_rate` unless `rates`, as no single run has one."""
    fixed = RANKING_METRICS if rates else ALL_METRICS
    if metric is None or metric in fixed or metric in (optional := optional_metrics(records)):
        return
    if metric == "time":
        raise ValueError("these results have no time, which only asynchronous algorithms have")
    for name in BUILT_IN_MEASURES:
        if metric == final_column(name):
            raise ValueError(f"these results have no {metric}; record it with measures=[{name!r}]")
    check.choice("metric", metric, [*fixed, *optional])


def is_measure(metric: str) -> bool:
    """Whether a metric is the final value of a measure, which has no better direction."""
    return metric.startswith("final_") and metric not in ALL_METRICS


def has_merit(metric: str) -> bool:
    """Whether a lead in the metric makes an algorithm the better one."""
    return not (metric in _NO_MERIT or is_measure(metric))


def why_no_merit(metric: str) -> str:
    return _NO_MERIT.get(metric, "it describes the population, and the highest comes first")


def title(metric: str, statistic: str = "mean") -> str:
    """The name of the mean or the median of a metric."""
    names = {"evaluations": "expected evaluations", "success_rate": "success rate"}
    return names[metric] if statistic == "mean" and metric in names else f"{statistic} {metric}"


def why_unknown(metric: str) -> str:
    """What follows a problem's name in a sentence, where the problem lacks the metric."""
    if metric in OF_SUCCESS:
        return "has no known optimum, so time to target needs a target="
    if metric == "best_at":
        return "is changing or noisy, and so has no best_at"
    if metric == "best_observed":
        return "is neither changing nor noisy, and so has no best_observed"
    if metric == "time":
        return "has algorithms with no time, which only asynchronous ones have; select those"
    if is_measure(metric):
        return f"has runs with no {metric}; record that measure for all, or select the others"
    needs = "a known true fitness"
    if metric in ("online", "offline"):
        needs = f"a changing or noisy problem with {needs}"
    return f"has no {metric}, which needs {needs}"
