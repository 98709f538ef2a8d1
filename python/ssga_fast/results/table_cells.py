"""The cells of a table for a paper: which are bold, and how their numbers are written."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis import statistics
from ssga_fast.analysis.contests import Contest
from ssga_fast.analysis.metrics import is_measure
from ssga_fast.analysis.samples import Sample, budgets_match
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.statistics import LEVEL, Estimate
from ssga_fast.documents import Cell, numbers

#: What may follow a cell's value, and how a note describes each.
SPREADS = {
    "interval": " with a 95% interval",
    "sd": " ± the standard deviation",
    "quartiles": " with the quartiles",
    "none": "",
}
#: Any two floats that a ranking tells apart differ within this many more decimals.
_MOST_FURTHER_DECIMALS = 20


class Entry(NamedTuple):
    """One algorithm on one problem, with its place in their contest."""

    contest: Contest
    sample: Sample
    metric: str
    #: The mean or the median.
    estimate: Estimate
    rank: int
    bold: bool

    def spread(self, kind: str) -> dict[str, float]:
        """The numbers of one of `SPREADS`, under their names as columns."""
        if kind == "sd":
            return {"sd": statistics.standard_deviation(self.sample.values(self.metric))}
        if kind == "quartiles":
            first, third = statistics.quartiles(self.sample.values(self.metric))
            return {"q1": first, "q3": third}
        return {"low": self.estimate.low, "high": self.estimate.high} if kind == "interval" else {}


def entries_of(contest: Contest, standings: Standings) -> Iterator[Entry]:
    metric, bold = standings.metric, boldness(standings)
    for at, sample in enumerate(standings.samples):
        estimate = _estimate(sample, standings)
        yield Entry(contest, sample, metric, estimate, int(standings.ranks[at]), bool(bold[at]))


def _estimate(sample: Sample, standings: Standings) -> Estimate:
    if standings.statistic == "median":
        return statistics.median_interval(sample.values(standings.metric))
    return sample.estimate(standings.metric)


def boldness(standings: Standings) -> NDArray[np.bool_]:
    """For each sample, whether it is the best, or withstood a test that could have shown it worse.

    Nothing is bold where there is no best to speak of: for a measure, where the target is out of
    reach, or where no rival had the leader's budget.
    """
    leader, *rivals = (standings.samples[at] for at in standings.order)
    is_timed = standings.metric == "evaluations"
    if (
        is_measure(standings.metric)
        or (is_timed and _estimate(leader, standings).value == math.inf)
        or not any(budgets_match(leader, rival) for rival in rivals)
    ):
        return np.zeros(len(standings.samples), bool)
    withstood = (standings.p_holm > LEVEL) & (standings.shared >= standings.needed)
    # Equal cells are equally bold, since a reader could not see why they differed.
    return np.isin(standings.ranks, [1, *standings.ranks[withstood]])


def decimals_for(entries: Sequence[Entry], digits: int | None) -> int:
    """The decimals for all the entries on one problem: `digits`, or what their intervals warrant.

    There are more if a bold cell would otherwise look like one in its contest that is not bold.
    """
    if digits is None:
        _, lows, highs = zip(*(entry.estimate for entry in entries), strict=True)
        digits = 0 if entries[0].metric == "evaluations" else numbers.decimals_for(lows, highs)
    finite = [entry for entry in entries if math.isfinite(entry.estimate.value)]

    def printed(bold: bool, decimals: int) -> set[tuple[Contest, float]]:
        return {(e.contest, round(e.estimate.value, decimals)) for e in finite if e.bold == bold}

    candidates = range(digits, digits + _MOST_FURTHER_DECIMALS)
    return next((d for d in candidates if not printed(True, d) & printed(False, d)), digits)


def cell_of(entry: Entry, spread: str, decimals: int) -> Cell:
    """The value, followed by its spread, and by the share of runs that count if not all do."""
    values, details = list(entry.spread(spread).values()), []
    if not all(map(math.isnan, values)):
        texts = ", ".join(numbers.number(value, decimals) for value in values)
        details.append(f"± {texts}" if spread == "sd" else f"[{texts}]")
    if entry.metric == "evaluations":
        if (solved := entry.sample.solved.mean()) < 1:
            details.append(f"({_percent(solved)} solved)")
    elif not math.isfinite(entry.estimate.value):
        # Infinite means are ranked by their finite runs, so the cell shows those.
        runs = entry.sample.values(entry.metric)
        finite = runs[np.isfinite(runs)]
        mean = f", mean {numbers.number(statistics.mean(finite))}" if len(finite) else ""
        details.append(f"({len(finite):,} of {len(runs):,} finite{mean})")
    return Cell(numbers.number(entry.estimate.value, decimals), " ".join(details), entry.bold)


def _percent(share: float) -> str:
    """A share below 1. Neither 0% nor 100% may be a rounded figure."""
    return "<1%" if 0 < share < 0.01 else f"{min(99, round(100 * share))}%"
