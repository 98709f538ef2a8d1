"""Whole runs of three strategies, for the paper's claims about sampling and losing the best.

The paper argues these from takeover alone. Genealogies let us count them in a real search.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ssga_fast.algorithms import SteadyState
from ssga_fast.analysis import statistics
from ssga_fast.documents import Grid
from ssga_fast.documents.numbers import with_interval
from ssga_fast.genealogies import genealogy
from ssga_fast.papers.smith_vavak.claims import Claim
from ssga_fast.papers.verdicts import Quantity, every
from ssga_fast.problems import NK

STRATEGIES = ("worst", "oldest", "conservative")
#: By name, the mutation that joins one-point crossover. The paper's argument assumes none.
VARIATIONS = {"without mutation": None, "with mutation at 1/n": "1/n"}
PROBLEM, POPULATION, EVALUATIONS, MOST_RUNS = NK(64, 6), 100, 5000, 30
SETTING = (
    "The paper argues from takeover that conservative replacement samples more of the space before "
    "it converges, and keeps its best member. We count both in the genealogies of whole runs: "
    f"{EVALUATIONS:,} evaluations of {PROBLEM}, with N = {POPULATION}, binary tournaments and "
    "one-point crossover. The paper assumes no mutation, so the rows with mutation only show how "
    "far its argument carries."
)


def runs_of(replicates: int, seed: int) -> pd.DataFrame:
    """A row for each run, with the summary of its genealogy, and whether it ended converged."""
    rows = []
    for variation, mutation in VARIATIONS.items():
        for strategy in STRATEGIES:
            algorithm = SteadyState(POPULATION, replacement=strategy, mutation=mutation)
            for replicate in range(min(replicates, MOST_RUNS)):
                run = genealogy(
                    algorithm, PROBLEM, seed=seed, replicate=replicate, evaluations=EVALUATIONS
                )
                last = run.genomes[run.population().index]
                about = {"variation": variation, "replacement": strategy, "replicate": replicate}
                rows.append({**about, **run.summary(), "converged": (last == last[0]).all()})
    return pd.DataFrame(rows)


def grid_of(runs: pd.DataFrame) -> Grid:
    """The means of each strategy under each variation."""
    groups = runs.groupby(["variation", "replacement"], sort=False)
    shown: dict[str, Any] = {name: groups[name].first() for name in ("variation", "replacement")}
    shown["runs"] = groups.size()
    for column, title in ("sampled", "different genomes"), ("best_lost", "times the best was lost"):
        means, lows, highs = zip(*(_mean(values) for _, values in groups[column]), strict=True)
        shown[f"{title} [95%]"] = with_interval(means, lows, highs, decimals=1)
    shown["runs that converged"] = groups.converged.sum()
    return Grid(shown)


def claims(runs: pd.DataFrame) -> Iterator[Claim]:
    for variation, rows in runs.groupby("variation", sort=False):
        beyond = "Beyond the paper: " if VARIATIONS[str(variation)] else ""
        sampled = {name: _mean(rows.sampled[rows.replacement == name]) for name in STRATEGIES}
        yield (
            f"{beyond}Conservative samples more than worst and oldest, {variation}.",
            every(sampled[name].below(sampled["conservative"]) for name in ("worst", "oldest")),
            ", ".join(f"{name} {mean.value:,.0f}" for name, mean in sampled.items()) + " genomes",
        )
        losses = rows.best_lost[rows.replacement == "conservative"]
        yield (
            f"{beyond}Conservative never loses its best, {variation}.",
            not losses.any(),
            f"lost in {np.count_nonzero(losses)} of {len(losses)} runs",
        )


def _mean(values: "pd.Series[float]") -> Quantity:
    return Quantity(*statistics.mean_interval(values.to_numpy(float)))
