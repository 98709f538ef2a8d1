"""How much of a second chance's gain is plain selection pressure.

Takeover time measures the pressure of a whole algorithm. So each second chance has a match: the
standard GA with the tournament size that takes over in the same time. What the match gains over
the standard GA is what pressure alone would have gained.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ssga_fast.algorithms import Takeover
from ssga_fast.analysis import statistics
from ssga_fast.documents import Cell, Grid
from ssga_fast.documents.numbers import DASH, number
from ssga_fast.operators import SecondChance
from ssga_fast.papers.second_chance.study import (
    GENERATIONS,
    MODES,
    PRESSURES,
    PROBLEMS,
    TOURNAMENTS,
    Case,
    Method,
    Study,
    algorithm_of,
)
from ssga_fast.results import TakeoverResults

#: The size at which the paper's main result holds.
BITS = 64
#: A takeover lasts about five generations, so it feels only the most frequent refresh.
CHANCES = [SecondChance(2, pressure, mode) for mode in MODES for pressure in PRESSURES]
METHOD = (
    "Takeover time, the generations that one best member needs to fill the population under "
    f"selection alone, measures an algorithm's selection pressure. At {BITS} bits we match each "
    "second chance that has k = 2 with the standard GA whose tournaments take over in the same "
    f"time, interpolating between sizes {min(TOURNAMENTS)} and {max(TOURNAMENTS)}. Each cell is "
    "the match's gain over the standard GA, as a share of the second chance's own gain, in the "
    f"best fitness of {GENERATIONS} generations. At 100% pressure explains it all. Below 0% the "
    "match loses where the second chance gains. A dash means that the second chance shows no gain."
)

#: Simulates some takeovers.
Simulator = Callable[[list[Takeover]], TakeoverResults]


def matches(study: Study, simulate: Simulator) -> pd.DataFrame:
    """A row for each second chance and problem, with its gain and that of its match."""
    methods: list[Method] = [*TOURNAMENTS, *CHANCES]
    takeovers = {method: Takeover(algorithm=algorithm_of(BITS, method)) for method in methods}
    simulated = simulate(list(takeovers.values()))
    generations = {m: simulated[each].mean() / each.population for m, each in takeovers.items()}
    study.add_tournaments(BITS)
    # Larger tournaments take over sooner, and interpolation needs rising times.
    sizes = sorted(TOURNAMENTS, reverse=True)
    times = [generations[size] for size in sizes]

    def best(problem: str, method: Method) -> statistics.Floats:
        return study.sample(Case(BITS, problem, method)).values("best")

    rows = []
    for chance in CHANCES:
        weights = np.array([np.interp(generations[chance], times, w) for w in np.eye(len(sizes))])
        for problem in PROBLEMS:
            standard = best(problem, "standard")
            match = weights @ np.array([best(problem, size) for size in sizes])
            gain = statistics.mean_interval(best(problem, chance) - standard)
            matched = statistics.mean_interval(match - standard)
            rows.append(
                {
                    "pressure": chance.fraction,
                    "sequential": chance.sequential,
                    "takeover_generations": generations[chance],
                    "standard_takeover_generations": generations[4],
                    "tournament_size": weights @ sizes,
                    "problem": problem,
                    **dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)),
                    **dict(zip(("match", "match_low", "match_high"), matched, strict=True)),
                    "share": matched.value / gain.value if gain.low > 0 else np.nan,
                }
            )
    return pd.DataFrame(rows)


def grid_of(table: pd.DataFrame) -> Grid:
    """A row for each second chance, and a column of shares for each problem."""
    settings = table.drop_duplicates(["pressure", "sequential"])
    columns: dict[str, list[object]] = {
        "pressure": list(settings.pressure),
        "mode": [_mode(sequential) for sequential in settings.sequential],
        "takeover": [number(time, 2) for time in settings.takeover_generations],
        "matching tournament": [number(size, 1) for size in settings.tournament_size],
    }
    for problem, shares in table.groupby("problem", sort=False).share:
        columns[str(problem)] = [Cell(_percent(share)) for share in shares]
    return Grid(columns)


def findings(table: pd.DataFrame) -> list[str]:
    """A sentence on each mode of the paper's best setting."""
    sentences = []
    for _, rows in table[table.pressure == max(PRESSURES)].groupby("sequential"):
        first = rows.iloc[0]
        sentences.append(
            f"With pressure {first.pressure} and k = 2, {_mode(first.sequential)}, takeover needs "
            f"{first.takeover_generations:.2f} generations, against the standard GA's "
            f"{first.standard_takeover_generations:.2f}. That is as with tournaments of "
            f"{first.tournament_size:.1f} in place of 4. {_explained(rows.share.dropna())}"
        )
    return sentences


def _explained(shares: "pd.Series[float]") -> str:
    if shares.empty:
        return "These runs show no gain to explain."
    if shares.max() <= 0:
        return "That pressure alone makes the search worse, so it explains none of the gain."
    least, most = _percent(shares.min()), _percent(shares.max())
    return f"That pressure alone gives {least} to {most} of the gain, depending on the problem."


def _mode(sequential: bool) -> str:
    return "sequential" if sequential else "all at once"


def _percent(share: float) -> str:
    return DASH if np.isnan(share) else f"{round(100 * share)}%"
