"""The table of `Results.compare`: Wilcoxon's test between pairs of algorithms."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssga_fast import check, limits
from ssga_fast.analysis import expected, notes, pairing, shared_luck, significance, statistics
from ssga_fast.analysis.baselines import baselines
from ssga_fast.analysis.contests import Contest, records_of
from ssga_fast.analysis.metrics import check_metric, has_merit, why_unknown
from ssga_fast.analysis.samples import Sample, budgets_match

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
    check_metric(metric, records_of(contests), rates=False)
    check.flag("equal_budgets", equal_budgets)
    if (most := max((len(contest.samples) for contest in contests), default=0)) < 2:
        raise ValueError(f"compare needs two algorithms or more on a problem, not {most}")
    for contest in contests:
        if metric is not None and not contest.has(metric):
            raise ValueError(f"{contest.problem} {why_unknown(metric)}")
    against = None if baseline is None else baselines(baseline, contests)
    rows: list[tuple[Any, ...]] = []
    cautions: dict[Contest, list[str]] = {}
    for contest in contests:
        pairs = _pairs_in(contest, against, equal_budgets)
        shown = metric or contest.first.fitness_metric
        own_rows, cautions[contest] = _rows(contest, pairs, shown)
        rows += [(*row, shown, contest) for row in own_rows]
    columns = ["label", "problem", "algorithm", "baseline", *Test._fields[:-1], "better", "metric"]
    table = pd.DataFrame([row[:-1] for row in rows], columns=columns)
    for name in reversed([name for name in contests[0].within if name not in columns]):
        table.insert(2, name, [row[-1].within[name] for row in rows])
    return table, notes.gathered(cautions)


def _pairs_in(
    contest: Contest, against: set[str] | None, equal_budgets: bool
) -> list[tuple[int, int]]:
    """The indices of each algorithm to test and of its baseline, or else of every pair."""
    samples = list(contest.samples.values())
    if against is None:
        limits.refuse_above(limits.PAIRS, math.comb(len(samples), 2), "pairs, with no baseline,")
        pairs = [(later, at) for at, later in itertools.combinations(range(len(samples)), 2)]
    else:
        places = [at for at, name in enumerate(contest.samples) if name in against]
        pairs = [(one, at) for at in places for one in range(len(samples)) if one != at]
    if equal_budgets:
        for one, other in pairs:
            _require_equal_budgets(samples[one], samples[other])
    return pairs


def _rows(
    contest: Contest, pairs: Sequence[tuple[int, int]], metric: str
) -> tuple[list[tuple[object, ...]], list[str]]:
    """A contest's rows of the table, up to the column `better`, and the notes on them."""
    names, samples = list(contest.samples), list(contest.samples.values())
    tests, texts = _tests(samples, pairs, metric), list(contest.notes)
    if contest.first.pooled and any(test.outcome for test in tests):
        unchecked, tests = tests, _confirmed(tests, samples, pairs, metric)
        texts += notes.single_replicate(samples) if tests == unchecked else [notes.MAY_BE_LUCK]
    rows: list[tuple[object, ...]] = []
    for (one, other), test in zip(pairs, tests, strict=True):
        better: str | None = {1: names[one], -1: names[other], 0: "neither"}[test.outcome]
        if not has_merit(metric):
            better = None
        elif test.outcome * samples[one].better(metric) * test.mean_difference < 0:
            better = "neither"
            texts.append(_SPLIT)
        label = f"{contest.labels[one]} vs {contest.labels[other]}"
        rows.append((label, contest.problem, names[one], names[other], *test[:-1], better))
    if tests and max(test.pairs for test in tests) < (
        needed := significance.fewest_pairs(len(tests))
    ):
        texts.append(notes.too_few(needed, contest.first.unit_name))
    return rows, texts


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
    other = shared_luck.over_replicates([(samples, metric)], np.array(pairs))
    p_values = shared_luck.confirmed(np.array([test.p_holm for test in tests]), other).tolist()
    return [
        test if p == test.p_holm else test._replace(p_holm=p, outcome=0)
        for test, p in zip(tests, p_values, strict=True)
    ]


def _require_equal_budgets(*samples: Sample) -> None:
    if not budgets_match(*samples):
        budgets = [sample.budget for sample in samples]
        one, other = (sample.parameters["algorithm"] for sample in samples)
        raise ValueError(
            f"the budgets of {one} and {other} differ by more than 5% ({budgets[0]:,} and "
            f"{budgets[1]:,} evaluations); run with evaluations=, or pass equal_budgets=False"
        )
