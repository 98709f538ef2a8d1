"""The table of `Results.compare`: Wilcoxon's test between pairs of algorithms."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssga_fast import check, limits
from ssga_fast.analysis import (
    expected,
    filtering,
    notes,
    pairing,
    significance,
    statistics,
    streams,
)
from ssga_fast.analysis.contests import Contest, algorithms_of, by_within, why_unknown
from ssga_fast.analysis.samples import NO_MERIT, Sample, budgets_match, named
from ssga_fast.records import ALL_METRICS

_SPLIT = (
    "Where one algorithm wins the typical pair of runs and the other has the better mean, neither "
    "is called better, however small the p."
)


class Test(NamedTuple):
    """The paired test of one sample against another."""

    pairs: int
    mean_difference: float
    vargha_delaney: float
    p_value: float
    p_holm: float
    #: 1 if the first is better, -1 if it is worse, else 0.
    outcome: int


def compare(
    contests: list[Contest], metric: str | None, baseline: object, equal_budgets: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The table of tests, and what its reader must know."""
    if metric is not None:
        check.choice("metric", metric, ALL_METRICS)
    check.flag("equal_budgets", equal_budgets)
    if (most := max((len(contest.samples) for contest in contests), default=0)) < 2:
        raise ValueError(f"compare needs two algorithms or more on a problem, not {most}")
    for contest in contests:
        if metric is not None and not contest.has(metric):
            raise ValueError(f"{contest.problem} {why_unknown(metric)}")
    baselines = {} if baseline is None else _baselines(baseline, contests)
    rows = []
    cautions: dict[Contest, list[str]] = {}
    for contest in contests:
        names, samples = list(contest.samples), list(contest.samples.values())
        if baseline is None:
            limits.refuse_above(limits.PAIRS, math.comb(len(names), 2), "pairs, with no baseline,")
            pairs = [(later, at) for at, later in itertools.combinations(range(len(names)), 2)]
        else:
            against = [at for at, name in enumerate(names) if name in baselines]
            pairs = [(one, at) for at in against for one in range(len(names)) if one != at]
        if equal_budgets:
            for one, other in pairs:
                _require_equal_budgets(samples[one], samples[other])
        measure = metric or contest.first.fitness_metric
        tests = _tests(samples, pairs, measure)
        cautions[contest] = list(contest.notes)
        if contest.first.pooled and any(test.outcome for test in tests):
            unchecked, tests = tests, _confirmed(tests, samples, pairs, measure)
            cautions[contest] += streams.single(samples) + [streams.NOTE] * (tests != unchecked)
        for (one, other), test in zip(pairs, tests, strict=True):
            better = {1: names[one], -1: names[other], 0: "neither"}[test.outcome]
            if test.outcome * samples[one].better(measure) * test.mean_difference < 0:
                better = "neither"
                cautions[contest] += [_SPLIT] * (measure not in NO_MERIT)
            label = f"{contest.labels[one]} vs {contest.labels[other]}"
            facts = label, contest.problem, names[one], names[other], *test[:-1]
            rows.append((*facts, None if measure in NO_MERIT else better, measure, contest))
        if tests:
            shared = max(test.pairs for test in tests)
            cautions[contest] += notes.too_few(shared, len(tests), contest.first.unit_name)
    columns = ["label", "problem", "algorithm", "baseline", *Test._fields[:-1], "better", "metric"]
    table = pd.DataFrame([row[:-1] for row in rows], columns=columns)
    for name in reversed([name for name in contests[0].within if name not in columns]):
        table.insert(2, name, [row[-1].within[name] for row in rows])
    return table, notes.gathered(cautions)


def paired_tests(pairs: Sequence[tuple[Sample, Sample]], metric: str) -> list[Test]:
    """One family of tests, each of a pair's first sample against its second."""
    samples = [sample for pair in pairs for sample in pair]
    return _tests(samples, [(at, at + 1) for at in range(0, len(samples), 2)], metric)


def corrected(family: Sequence[Test]) -> list[Test]:
    """The tests with Holm's correction, and with an outcome only where it survives that."""
    adjusted = significance.holm(np.array([test.p_value for test in family], float)).tolist()
    return [
        test._replace(p_holm=p, outcome=test.outcome if p <= statistics.LEVEL else 0)
        for test, p in zip(family, adjusted, strict=True)
    ]


def _tests(samples: Sequence[Sample], pairs: Sequence[tuple[int, int]], metric: str) -> list[Test]:
    timed = metric == "evaluations"
    observed = [
        np.array([sample.values(metric), *([sample.spent, sample.solved] if timed else [])], float)
        for sample in samples
    ]
    tests: dict[int, Test] = {}
    for places, firsts, seconds in pairing.batches(samples, pairs, observed):
        if (shared := firsts.shape[-1]) < 2:
            sample = samples[pairs[places[0]][0]]
            units = f"{sample.unit_name}s of {sample.parameters['problem']}"
            raise ValueError(f"compare needs 2 or more {units} to pair, not {shared}")
        shifts = statistics.differences(firsts[:, 0], seconds[:, 0])
        for place, first, second, shift, p, sign in zip(
            places, firsts, seconds, shifts, *significance.signed_rank(shifts), strict=True
        ):
            if timed:
                ours, theirs = expected.ratio(*first[1:]), expected.ratio(*second[1:])
                difference = 0.0 if ours == theirs else ours - theirs
            else:
                difference = statistics.mean(shift)
            effect = statistics.vargha_delaney(first[0], second[0])
            outcome = int(sign) * samples[pairs[place][0]].better(metric)
            tests[place] = Test(shared, difference, effect, p, p, outcome)
    return corrected([tests[place] for place in range(len(pairs))])


def _confirmed(
    tests: list[Test], samples: Sequence[Sample], pairs: Sequence[tuple[int, int]], metric: str
) -> list[Test]:
    """Tests over instances, with an outcome only where it also holds over replicates."""
    other = streams.over_replicates([(samples, metric)], np.array(pairs))
    p_values = streams.confirmed(np.array([test.p_holm for test in tests]), other).tolist()
    return [
        test if p == test.p_holm else test._replace(p_holm=p, outcome=0)
        for test, p in zip(tests, p_values, strict=True)
    ]


def _baselines(given: object, contests: Sequence[Contest]) -> set[str]:
    """The baseline within each value of the `by` columns that has one."""
    found: set[str] = set()
    labels: list[str] = []
    for samples in map(algorithms_of, by_within(contests)):
        short = named(samples)
        found |= _baseline(given, short)
        labels += short
    if not found:
        raise check.unknown("baseline", given, dict.fromkeys(labels))
    return found


def _baseline(given: object, short: dict[str, Sample]) -> set[str]:
    """The algorithm that is given by its short label, its replacement or in full, if any."""
    full = filtering.canonical("algorithm", given) or str(given)
    having = [str(given)] if str(given) in short else []
    for column, text in ("replacement", str(given)), ("algorithm", full):
        having = having or [k for k, each in short.items() if each.parameters.get(column) == text]
    if len(having) > 1:
        advice = f"name one, such as {having[0]!r}, or compare within each group with by="
        raise ValueError(f"{len(having)} algorithms use {given}; {advice}")
    return {short[label].parameters["algorithm"] for label in having}


def _require_equal_budgets(*samples: Sample) -> None:
    if not budgets_match(*samples):
        budgets = [sample.budget for sample in samples]
        one, other = (sample.parameters["algorithm"] for sample in samples)
        raise ValueError(
            f"the budgets of {one} and {other} differ by more than 5% ({budgets[0]:,} and "
            f"{budgets[1]:,} evaluations); run with evaluations=, or pass equal_budgets=False"
        )
