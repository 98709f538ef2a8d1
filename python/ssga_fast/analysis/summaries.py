"""The tables of `Results.summary` and `Results.compare`."""

import itertools
import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssga_fast import check, limits
from ssga_fast.analysis import selection, statistics
from ssga_fast.analysis.samples import Sample, by_problem, named, solved
from ssga_fast.labels import short_labels
from ssga_fast.records import METRICS, Record

_SUMMARY = (
    "label",
    *("algorithm", "problem", "instances", "replicates", "mean", "mean_low", "mean_high", "median"),
    *("success_rate", "success_low", "success_high", "expected_evaluations"),
)


class Test(NamedTuple):
    pairs: int
    mean_difference: float
    vargha_delaney: float
    p_value: float
    p_holm: float
    #: 1 if the first is better, -1 if it is worse, else 0.
    outcome: int


def summary(records: Sequence[Record], metric: str, over: str | None) -> pd.DataFrame:
    rows = []
    for problem, samples in by_problem(records, over).items():
        for label, sample in named(samples).items():
            algorithm = sample.parameters["algorithm"]
            values, success = sample.values(metric), [math.nan] * 4
            if sample.has_goal:
                rate = statistics.wilson(statistics.mean(sample.each(solved)), len(values))
                success = [*rate, sample.expected_evaluations()]
            counts = len(sample.records), sum(map(len, sample.records))
            centre = *statistics.mean_interval(values), statistics.median(values)
            rows.append((label, algorithm, problem, *counts, *centre, *success))
    table = pd.DataFrame(rows, columns=list(_SUMMARY))
    return table if over else table.drop(columns="instances")


def compare(
    records: Sequence[Record], metric: str, baseline: object, over: str | None, equal_budgets: bool
) -> pd.DataFrame:
    check.choice("metric", metric, METRICS)
    check.flag("equal_budgets", equal_budgets)
    algorithms = list(dict.fromkeys(record.parameters["algorithm"] for record in records))
    if len(algorithms) < 2:
        raise ValueError(f"compare needs two algorithms or more, not {len(algorithms)}")
    against = None if baseline is None else _baseline(baseline, records)
    rows = []
    for problem, samples in by_problem(records, over).items():
        if against is None:
            limits.refuse_above(
                limits.PAIRS, math.comb(len(samples), 2), "pairs, with no baseline,"
            )
            pairs = [(second, first) for first, second in itertools.combinations(samples, 2)]
        else:
            pairs = [(one, against) for one in samples if one != against and against in samples]
        if equal_budgets:
            for pair in pairs:
                _require_equal_budgets(*(samples[algorithm] for algorithm in pair))
        tests = paired_tests([(samples[one], samples[other]) for one, other in pairs], metric)
        short = dict(zip(samples, named(samples), strict=True))
        for (one, other), test in zip(pairs, tests, strict=True):
            # A run that stagnates finds its best early too.
            better = (
                None if metric == "best_at" else {1: one, -1: other, 0: "neither"}[test.outcome]
            )
            rows.append(
                (f"{short[one]} vs {short[other]}", problem, one, other, *test[:-1], better)
            )
    names = ["label", "problem", "algorithm", "baseline", *Test._fields[:-1], "better"]
    return pd.DataFrame(rows, columns=names)


def paired_tests(pairs: Sequence[tuple[Sample, Sample]], metric: str) -> list[Test]:
    return corrected([_paired_test(one, other, metric) for one, other in pairs])


def corrected(family: Sequence[Test]) -> list[Test]:
    """The tests with Holm's correction, and with an outcome only where it survives that."""
    adjusted = statistics.holm(np.array([test.p_value for test in family], float)).tolist()
    return [
        test._replace(p_holm=p, outcome=test.outcome if p <= statistics.LEVEL else 0)
        for test, p in zip(family, adjusted, strict=True)
    ]


def _paired_test(one: Sample, other: Sample, metric: str) -> Test:
    _, ours, theirs = np.intersect1d(one.units, other.units, return_indices=True)
    problem = one.parameters["problem"]
    if len(ours) < 2:
        units = "instances" if one.pooled else "replicates"
        raise ValueError(f"compare needs 2 or more {units} of {problem} to pair, not {len(ours)}")
    first, second = one.values(metric)[ours], other.values(metric)[theirs]
    difference = statistics.mean(statistics.differences(first, second))
    if metric == "evaluations":
        if not one.has_goal:
            raise ValueError(f"{problem} has no known optimum, so time to target needs a target=")
        first, second = one.times()[ours], other.times()[theirs]
    p, shift = statistics.signed_rank(first, second)
    effect = statistics.vargha_delaney(first, second)
    return Test(len(ours), difference, effect, p, p, shift * one.better(metric))


def _baseline(given: object, records: Sequence[Record]) -> str:
    """The algorithm that is given, in full or by its short label or its replacement."""
    algorithms: dict[str, Any] = {
        record.parameters["algorithm"]: record.parameters for record in records
    }
    short = dict(zip(short_labels(list(algorithms.values())), algorithms, strict=True))
    having = [name for name, of in short.items() if algorithms[of].get("replacement") == str(given)]
    if str(given) in short or len(having) == 1:
        return short.get(str(given)) or short[having[0]]
    if having:
        raise ValueError(f"{len(having)} algorithms use {given}; name one, such as {having[0]!r}")
    try:
        return check.choice(
            "baseline", selection.as_shown("algorithm", [given], records)[0], algorithms
        )
    except ValueError:
        raise check.unknown("baseline", given, short) from None


def budgets_match(samples: Sequence[Sample]) -> bool:
    return max(s.budget for s in samples) <= 1.05 * min(s.budget for s in samples)


def can_compare(samples: Sequence[Sample]) -> bool:
    """Whether `compare` would accept every pair of these."""
    common = reduce(np.intersect1d, (sample.units for sample in samples))
    return len(common) > 1 and budgets_match(samples)


def _require_equal_budgets(*samples: Sample) -> None:
    if not budgets_match(samples):
        budgets = [sample.budget for sample in samples]
        one, other = (sample.parameters["algorithm"] for sample in samples)
        raise ValueError(
            f"the budgets of {one} and {other} differ by more than 5% ({budgets[0]:,} and "
            f"{budgets[1]:,} evaluations); run with evaluations=, or pass equal_budgets=False"
        )
