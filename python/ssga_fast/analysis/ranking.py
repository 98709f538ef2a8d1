"""Ranks the algorithms on each problem."""

import itertools
import math

import numpy as np
import pandas as pd

from ssga_fast.analysis import display, statistics, summaries, tables
from ssga_fast.analysis.samples import Sample, by_problem
from ssga_fast.results import Results
from ssga_fast.results.search import Over

#: Past this many algorithms, testing every pair is slow and says little.
MOST_TESTED = 50


class Ranking:
    def __init__(self, results: Results, metric: str | None = None, over: Over = None) -> None:
        # Runs that stop at a target all end near it, so only their time tells them apart.
        self._metric = metric or (
            "best" if results._origin.settings.target is None else "evaluations"
        )
        # Time has columns of its own, which leaves the mean for the fitness.
        self._fitness = "best" if self._metric == "evaluations" else self._metric
        self._notes: dict[str, None] = {}
        self.samples = by_problem(results._finished, over)
        summaries = results.summary(self._fitness, over=over).groupby("problem", sort=False)
        ranked = {
            problem: self._rank(summary, list(samples.values()))
            for (problem, samples), (_, summary) in zip(
                self.samples.items(), summaries, strict=True
            )
        }
        #: For each problem, its ranking as people read it.
        self.shown = {problem: self._show(table) for problem, table in ranked.items()}
        table = pd.concat(ranked.values(), ignore_index=True)
        #: The summary by rank, with the best fitness found and each row's test against the first.
        self.table = table[["problem", "rank", *table.columns.drop(["problem", "rank"])]]

    @property
    def notes(self) -> list[str]:
        """What a reader of this ranking must know."""
        return list(self._notes)

    def sections(self) -> list[str]:
        return [f"{problem}\n{display.to_text(table, 2)}" for problem, table in self.shown.items()]

    def _note(self, text: str) -> None:
        self._notes[text] = None

    def _rank(self, summary: pd.DataFrame, samples: list[Sample]) -> pd.DataFrame:
        # Time decides where all reach the optimum, and fitness where none does.
        order = [self._metric, "evaluations", "best"] if samples[0].has_goal else [self._fitness]
        merits = [tuple(sample.merit(metric) for metric in order) for sample in samples]
        ranks = pd.Series(merits).rank(method="min", ascending=False).to_numpy(int)
        if order[0] == "evaluations":
            self._note("Ranks are by the evaluations to solve.")
        elif len({merit[0] for merit in merits}) < len(set(merits)):
            self._note("Equal means are ranked by time, which the metric evaluations would test.")
        if not np.isfinite(summary["mean"]).all():
            self._note("Infinite means are ranked by their share of finite runs, then by those.")
        if not summaries.budgets_match(samples):
            self._note("Budgets differ by more than 5%. To even them, give one in evaluations.")
        found = [s.sign * (s.sign * tables.joined(s.records, "best")).max() for s in samples]
        p_holm = self._against(int(ranks.argmin()), samples, order[0])
        table = summary.assign(rank=ranks, best_found=found, p_holm=p_holm)
        return table.sort_values("rank", kind="stable")

    def _against(self, leader: int, samples: list[Sample], metric: str) -> list[float]:
        """Holm's p for each against the leader. The data chose it, so all pairs are the family."""
        p_values = [math.nan] * len(samples)
        if not 1 < len(samples) <= MOST_TESTED or not summaries.can_compare(samples):
            return p_values
        pairs = list(itertools.combinations(range(len(samples)), 2))
        tests = summaries.paired_tests([(samples[a], samples[b]) for a, b in pairs], metric)
        for pair, test in zip(pairs, tests, strict=True):
            if leader in pair:
                p_values[sum(pair) - leader] = test.p_holm
        self._note(f"p is Wilcoxon's paired test of {metric}, Holm-corrected over all pairs.")
        if tests[0].pairs < (needed := statistics.fewest_pairs(len(pairs))):
            units = "instances" if samples[0].pooled else "replicates"
            self._note(f"No p here can reach 0.05: that takes {needed} {units} or more.")
        return p_values

    def _show(self, t: pd.DataFrame) -> pd.DataFrame:
        columns = {
            "rank": t["rank"],
            "algorithm": t.label,
            f"mean {self._fitness} [95%]": display.with_interval(
                t["mean"], t.mean_low, t.mean_high
            ),
            "best found": [f"{value:,.7g}" for value in t.best_found],
        }
        if t.success_rate.notna().any():
            solved = t.success_rate, t.success_low, t.success_high
            columns["solved [95%]"] = display.with_interval(*solved, decimals=3)
            columns["evaluations to solve"] = [display.number(e, 0) for e in t.expected_evaluations]
        if t.p_holm.notna().any():
            columns["p against first"] = [
                "<0.001" if p < 0.001 else display.number(p, 3) for p in t.p_holm
            ]
        if t.replicates.nunique() > 1:
            columns["replicates"] = t.replicates
        return pd.DataFrame(columns)
