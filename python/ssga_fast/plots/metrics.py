"""Which metric a plot shows, what its axis is called, and how it orders the algorithms."""

from collections.abc import Mapping, Sequence

from ssga_fast.analysis import metrics
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings, default_metric


def shown_metric(samples: Sequence[Sample], metric: str | None) -> str:
    """The metric that was asked for, or else the one that decides the ranking."""
    if metric is not None:
        return metric
    if not all(sample.has_goal for sample in samples):
        return samples[0].fitness_metric
    # Where every run finds the optimum, all tie in fitness and time breaks the ties.
    if all(not s.problem.observed and s.solved.all() for s in samples):
        return "evaluations"
    return default_metric(samples)


def is_time_to_goal(metric: str, sample: Sample) -> bool:
    """Whether the metric is an expected time. With no goal, `evaluations` are just those spent."""
    return metric == "evaluations" and sample.has_goal


def axis_title(metric: str, sample: Sample) -> str:
    if metric == "evaluations" and not sample.has_goal:
        return "mean evaluations"
    return metrics.title(metric)


def ranks_of(samples: Mapping[str, Sample], metric: str | None = None) -> dict[str, int]:
    """Each sample's rank by the metric. One with no better direction leaves the usual ranking."""
    ranked_by = metric if metric and metrics.has_merit(metric) else None
    return dict(zip(samples, Standings(samples.values(), ranked_by).ranks.tolist(), strict=True))
