"""Ranks the algorithms on each problem."""

import itertools
import math
from collections.abc import Iterator

import pandas as pd

from ssga_fast.labels import short_labels
from ssga_fast.reports import display
from ssga_fast.results import Results, analysis, tables
from ssga_fast.results.samples import Sample, by_problem
from ssga_fast.results.search import Over

#: Past this many algorithms, testing every pair is slow and says little.
MOST_TESTED = 50


def default_metric(results: Results) -> str:
    """Runs that stop at a target all end near it, so only their time tells them apart."""
    return "best" if results._origin.settings.target is None else "evaluations"


def notes(results: Results, ranked: pd.DataFrame, metric: str) -> list[str]:
    """What a reader of this ranking must know."""
    groups = by_problem(results._finished, None).values()
    unequal = not all(analysis.budgets_match(list(group.values())) for group in groups)
    wanted = {
        "Ranks and p are by the evaluations to solve.": _timed(ranked, metric),
        "p is from a Wilcoxon signed-rank test, paired by replicate and Holm-corrected over all "
        "pairs.": ranked.p_holm.notna().any(),
        "These budgets differ by more than 5%, so the ranking favours the larger. To even them, "
        "give the budget in evaluations.": unequal,
    }
    return [note for note, applies in wanted.items() if applies]


def _timed(ranked: pd.DataFrame, metric: str) -> bool:
    return metric == "evaluations" and bool(ranked.success_rate.notna().any())


def _summarised(metric: str) -> str:
    """Time to target has columns of its own, which leaves the mean for the fitness."""
    return "best" if metric == "evaluations" else metric


def ranking(results: Results, metric: str, over: Over = None) -> pd.DataFrame:
    """The summary by rank, with the best fitness found and each row's test against the first."""
    summary, ranked = results.summary(_summarised(metric), over=over), []
    groups = by_problem(results._finished, over).values()
    for (_, table), group in zip(summary.groupby("problem", sort=False), groups, strict=True):
        samples = list(group.values())
        # Time decides where all reach the optimum, and fitness where none does.
        order = [metric, "evaluations", "best"] if samples[0].has_goal else [_summarised(metric)]
        keys = [tuple(-sample.merit(by) for by in order) for sample in samples]
        ranks = pd.Series(keys).rank(method="min").to_numpy(int)
        table = table.assign(
            label=short_labels([sample.parameters for sample in samples]),
            rank=ranks,
            best_found=[
                s.sign * (s.sign * tables.joined(s.records, "best")).max() for s in samples
            ],
            p_holm=_against(int(ranks.argmin()), samples, order[0]),
        )
        ranked.append(table.sort_values("rank", kind="stable"))
    table = pd.concat(ranked, ignore_index=True)
    first = ["problem", "rank", "label", "algorithm"]
    return table[[*first, *table.columns.drop(first)]]


def _against(leader: int, samples: list[Sample], metric: str) -> list[float]:
    """Holm's p for each against the leader. The data chose it, so all pairs are the family."""
    p_values = [math.nan] * len(samples)
    if len(samples) > MOST_TESTED or not analysis.can_compare(samples, metric):
        return p_values
    pairs = list(itertools.combinations(range(len(samples)), 2))
    tests = analysis.paired_tests([(samples[a], samples[b]) for a, b in pairs], metric)
    for pair, test in zip(pairs, tests, strict=True):
        if leader in pair:
            p_values[sum(pair) - leader] = test.p_holm
    return p_values


def shown(ranked: pd.DataFrame, metric: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each problem, its ranking as people read it."""
    for problem, t in ranked.groupby("problem", sort=False):
        decimals = display.decimals_for(t.mean_low, t.mean_high)
        columns = {
            "rank": t["rank"],
            "algorithm": t.label,
            f"mean {_summarised(metric)} [95%]": display.with_interval(
                t["mean"], t.mean_low, t.mean_high, decimals
            ),
            "best found": [f"{value:.7g}" for value in t.best_found],
        }
        if t.success_rate.notna().any():
            columns["solved [95%]"] = display.with_interval(
                t.success_rate, t.success_low, t.success_high, 3
            )
            columns["evaluations to solve"] = [display.number(e, 0) for e in t.expected_evaluations]
        if t.p_holm.notna().any():
            columns["p against first"] = [_p_value(p) for p in t.p_holm]
        if t.replicates.nunique() > 1:
            columns["replicates"] = t.replicates
        yield str(problem), pd.DataFrame(columns)


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else display.number(p, 3)
