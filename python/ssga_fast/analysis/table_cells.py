"""The cells of a table for a paper, and how their numbers are written."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ssga_fast.analysis import display
from ssga_fast.analysis.contests import (
    Contest,
)
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.statistics import Estimate


class Cell(NamedTuple):
    """One algorithm on one problem, with its place in their contest."""

    contest: Contest
    sample: Sample
    metric: str
    estimate: Estimate
    rank: int
    bold: bool


def decimals_of(cells: Sequence[Cell]) -> dict[tuple[str, str], int]:
    """The decimals to show, which are the same throughout a problem."""
    estimates: dict[tuple[str, str], list[Estimate]] = {}
    for cell in cells:
        estimates.setdefault((cell.contest.problem, cell.metric), []).append(cell.estimate)
    return {
        key: 0
        if key[1] == "evaluations"
        else display.decimals_for(*list(zip(*each, strict=True))[1:])
        for key, each in estimates.items()
    }


def texts_of(cell: Cell, decimals: int) -> tuple[str, str]:
    """The value, and its interval with the share solved if any run failed."""
    value, low, high = (display.number(each, decimals) for each in cell.estimate)
    rest = "" if math.isnan(cell.estimate.low) else f"[{low}, {high}]"
    if cell.metric == "evaluations" and (rate := cell.sample.solved.mean()) < 1:
        # Neither 0% nor 100% may be a rounded figure.
        share = "0" if rate == 0 else "<1" if rate < 0.01 else str(min(99, round(100 * rate)))
        rest = f"{rest} ({share}% solved)".strip()
    return value, rest
