"""The paper's grid, its printed figures, and ours."""

import math
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ssga_fast.algorithms import Takeover
from ssga_fast.analysis import statistics
from ssga_fast.models import Method
from ssga_fast.operators import REPLACEMENTS
from ssga_fast.papers.verdicts import Quantity
from ssga_fast.results import TakeoverResults
from ssga_fast.results.takeover_model import TakeoverModel, model
from ssga_fast.values import grid

POPULATIONS = (50, 100, 500)
BY_AGE = ("oldest", "oldest-elitist", "conservative")
TAKEOVERS = [
    *grid(Takeover, population=POPULATIONS, replacement=REPLACEMENTS),
    *grid(Takeover, population=POPULATIONS, replacement=BY_AGE, start="random"),
]

#: Table 1: for each population, the steps to a 50% and a 99% probability of takeover.
PRINTED = {
    ("worst", "exact model"): (121, 225, 280, 490, 1816, 2871),
    ("random", "exact model"): (633, None, 1493, None, 10000, None),
    ("random-elitist", "exact model"): (420, 775, 990, 1702, 6609, 10172),
    ("kill-tournament", "exact model"): (216, 468, 505, 822, 3337, 4747),
    ("kill-tournament-elitist", "exact model"): (216, 357, 504, 783, 3337, 4719),
    ("oldest", "simulation"): (214, None, 490, None, 3102, None),
    ("oldest-elitist", "simulation"): (214, 401, 490, 856, 3101, 5038),
    ("conservative", "linear model"): (307, 529, 721, 1166, 4821, 7061),
    ("conservative", "simulation"): (306, 517, 693, 902, 4463, 6560),
}

Curve = TakeoverModel | TakeoverResults


@cache
def modelled(
    replacement: str, population: int = 100, method: Method | None = None, **options: Any
) -> TakeoverModel:
    """A model, by default the paper's: exact, or linear for the strategies that go by age."""
    papers: Method = "linear" if replacement in BY_AGE else "exact"
    return model(Takeover(population, replacement, **options), method or papers)


class Study:
    """The simulated takeovers of `TAKEOVERS`, looked up as the claims name them."""

    def __init__(self, results: TakeoverResults) -> None:
        self.results = results
        self.simulated = cache(self._simulated)

    def _simulated(
        self, replacement: str, population: int = 100, **options: Any
    ) -> TakeoverResults:
        return self.results[Takeover(population, replacement, **options)]

    def best_known(self, replacement: str, population: int = 100) -> Curve:
        """The exact model, or the simulation where there is none."""
        return (self.simulated if replacement in BY_AGE else modelled)(replacement, population)

    def table_1(self) -> pd.DataFrame:
        rows = []
        for (replacement, source), printed in PRINTED.items():
            cells = ((population, q) for population in POPULATIONS for q in (0.5, 0.99))
            for (population, q), theirs in zip(cells, printed, strict=True):
                curve = (self.simulated if source == "simulation" else modelled)(
                    replacement, population
                )
                ours = curve.quantile(q)
                difference = None if ours is None or theirs is None else ours - theirs
                rows.append(
                    (replacement, source, population, f"t{100 * q:.0f}", theirs, ours, difference)
                )
        figures = ["printed", "ours", "difference"]
        table = pd.DataFrame(
            rows, columns=["replacement", "source", "population", "landmark", *figures]
        )
        return table.astype(dict.fromkeys(figures, "Int64"))


def time(curve: Curve, q: float = 0.5) -> Quantity:
    """The steps to a probability q of takeover. Infinite if it is not reached."""
    value = curve.quantile(q) or math.inf
    if isinstance(curve, TakeoverModel):
        return Quantity.exactly(value)
    low, high = statistics.quantile_ranks(q, curve.replicates)
    # A rank below the first takeover is step 1, and one past the last is never reached.
    ranked = np.concatenate([[1], curve.times, [math.inf]])
    return Quantity(value, *ranked.take([low, high], mode="clip").tolist())


def chance(curve: Curve) -> Quantity:
    """The probability of takeover."""
    if isinstance(curve, TakeoverModel):
        return Quantity.exactly(curve.probability)
    return Quantity(*statistics.wilson(curve.probability, curve.replicates))


def mean(curve: TakeoverResults) -> Quantity:
    """The mean steps of the runs that took over."""
    return Quantity(*statistics.mean_interval(curve.times))
