"""The pressure of one round of selection, in the measures of Blickle and Thiele."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ssga_fast import check, limits
from ssga_fast.models import rates
from ssga_fast.models.binomial_chain import binomial_rows
from ssga_fast.models.rates import Floats
from ssga_fast.operators import Selection

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Pressure:
    """What `pressure` returns.

    Attributes:
        selection: The selection that was measured.
        population: The number of members, N.
        intensity: The expected fitness of a parent, when the members' fitnesses are N draws from
            the standard normal distribution.
        never_picked: The expected share of the members that N independent selections all miss.
        table: A row for each `rank`, from 1 for the fittest, with its `probability` in one
            selection.

    Examples:
        >>> import ssga_fast as sg
        >>> round(sg.pressure("linear-rank:pressure=2", population=2).never_picked, 3)
        0.5
    """

    selection: Selection
    population: int
    intensity: float
    never_picked: float
    table: "pd.DataFrame" = field(repr=False)


def pressure(selection: Selection | str | int, population: int) -> Pressure:
    """Measures how strongly a selection favours the fitter members, exactly and with no run.

    Args:
        selection: A selection that goes by rank, or its text form: a tournament, linear or
            exponential ranking, or truncation. Roulette and Boltzmann depend on the fitnesses too,
            so measure them by a `Takeover`.
        population: The number of members, no two of them equally fit.

    Returns:
        Each rank's probability, the selection intensity, and the share that is never picked.

    Examples:
        >>> import ssga_fast as sg
        >>> binary = sg.pressure("tournament", population=500)
        >>> round(binary.intensity, 3), round(binary.never_picked, 3)
        (0.563, 0.432)
        >>> sg.pressure("truncation", population=4).table.probability.tolist()
        [0.5, 0.5, 0.0, 0.0]
    """
    import pandas as pd

    selection = Selection.parse(selection)
    population = check.integer("population", population, 2, limits.POPULATION)
    probabilities = rates.rank_probabilities(selection, population)
    return Pressure(
        selection,
        population,
        intensity=_intensity(probabilities),
        never_picked=float(np.mean((1 - probabilities) ** population)),
        table=pd.DataFrame({"rank": np.arange(1, population + 1), "probability": probabilities}),
    )


def _intensity(probabilities: Floats) -> float:
    """A mean is the integral of the chance of lying above each level.

    The number of members above a level is binomial, and a parent is above it if it has one of
    that many first ranks. A member picked at random, whose mean is 0, is taken off.
    """
    from scipy.special import ndtr

    levels = np.linspace(-9, 9, 1801)
    member_above = ndtr(-levels)
    counts_above = binomial_rows(len(probabilities), member_above)
    parent_above = counts_above @ rates.p_first_ranks(probabilities)
    return float(np.trapezoid(parent_above - member_above, levels))
