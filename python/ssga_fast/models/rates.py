"""Smith and Vavak's probabilities, with their equation numbers.

`x` is i/N, the share of the population that is in the best class.
"""

import numpy as np
from numpy.typing import NDArray

from ssga_fast.algorithms import Takeover
from ssga_fast.operators import (
    Conservative,
    KillTournament,
    ReplaceOldest,
    ReplaceRandom,
    ReplaceWorst,
    Tournament,
)

Floats = NDArray[np.float64]


def p_select(x: Floats, tournament: Tournament) -> Floats:
    """The probability that the tournament's winner is in the best class."""
    if tournament.size == 2:
        return x**2 + 2 * tournament.p * x * (1 - x)  # (1), (3)
    with np.errstate(divide="ignore"):
        log_miss: Floats = tournament.size * np.log1p(-x)
    return -np.expm1(log_miss)  # (2), summed: 1 - (1 - x)^n


def p_select_conservative(x: Floats, p_old: Floats, tournament: Tournament) -> Floats:
    """The same when the oldest member is an entrant. This is (17), for any tournament."""
    if tournament.size == 2:
        return p_old * x + tournament.p * (p_old * (1 - x) + (1 - p_old) * x)
    return p_old + (1 - p_old) * p_select(x, Tournament(tournament.size - 1))


def p_kill(x: Floats, tournament: KillTournament) -> Floats:
    """The probability that a kill tournament's victim is in the best class."""
    if tournament.size == 2:
        return x**2 + 2 * (1 - tournament.p) * x * (1 - x)  # (7)
    return x**tournament.size


def up_and_down(takeover: Takeover) -> tuple[Floats, Floats]:
    """For i from 0 to N, the probabilities that a step gains a copy and that it loses one.

    For the strategies that go by age, this is the linear approximation.
    """
    x = np.arange(takeover.population + 1) / takeover.population
    replacement, select = takeover.replacement, p_select(x, takeover.selection)
    match replacement:
        case Conservative():
            p_old = x / (2 - x)  # (19)
            return x * (1 - p_old), np.zeros_like(x)  # (16), (20)
        case ReplaceOldest():
            delete = 2 * x - select  # (13), (15)
        case KillTournament():
            delete = p_kill(x, replacement)
        case ReplaceRandom():
            delete = x.copy()  # (5)
        case ReplaceWorst():
            delete = (x == 1).astype(float)  # (4)
        case _:
            raise ValueError(f"{replacement} has no model; use simulate()")
    if replacement.elitist:
        delete[1] = 0  # (6), (9)
    return select * (1 - delete), (1 - select) * delete  # (8), (10), (14)
