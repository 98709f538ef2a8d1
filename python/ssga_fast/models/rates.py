"""The probabilities that a parent and a victim are in the best class.

`x` is i/N, the share of the population that is in that class, and arrays run from i = 0 to N.
Numbers in brackets are those of Smith and Vavak's equations.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ssga_fast.algorithms import Takeover
from ssga_fast.operators import (
    Boltzmann,
    Conservative,
    ExponentialRank,
    KillTournament,
    LinearRank,
    ReplaceByRank,
    ReplaceOldest,
    ReplaceRandom,
    ReplaceWorst,
    Roulette,
    Selection,
    Tournament,
    Truncation,
)
from ssga_fast.values import fraction_count

Floats = NDArray[np.float64]


def shares(population: int) -> Floats:
    """x, for each count of copies."""
    return np.arange(population + 1) / population


def p_tournament(x: Floats, tournament: Tournament) -> Floats:
    """The probability that the tournament's winner is in the best class."""
    if tournament.size == 2:
        return x**2 + 2 * tournament.p * x * (1 - x)  # (1), (3)
    with np.errstate(divide="ignore"):
        log_miss: Floats = tournament.size * np.log1p(-x)
    return -np.expm1(log_miss)  # (2), summed: 1 - (1 - x)^n


def rank_probabilities(selection: Selection, population: int) -> Floats:
    """The probability that one selection picks each rank, the fittest first."""
    fitter = np.arange(population, dtype=float)
    match selection:
        case Tournament(size=2, p=p):
            weights = p * (2 * (population - fitter) - 1) + (1 - p) * (2 * fitter + 1)
        case Tournament(size=size):
            # No entrant is fitter than this member, and not all are less fit.
            weights = -np.diff(shares(population)[::-1] ** size)
        case LinearRank(pressure=s):
            weights = s - 2 * (s - 1) * fitter / (population - 1)
        case ExponentialRank(base=base):
            weights = base**fitter
        case Truncation(fraction=fraction):
            weights = 1.0 * (fitter < fraction_count(fraction, population))
        case _:
            raise ValueError(
                f"{selection} does not go by rank alone, as tournament, linear-rank, "
                "exponential-rank and truncation do; measure its pressure by a Takeover"
            )
    return np.asarray(weights / math.fsum(weights))


def p_first_ranks(weights: Floats) -> Floats:
    """For each i, the probability of the first i ranks together."""
    totals = np.concatenate([[0], np.cumsum(weights)])
    return np.asarray(totals / totals[-1])


def _outsider_weight(
    selection: Roulette | Boltzmann, advantage: float, x: Floats
) -> Floats | float:
    """The weight of a member outside the best class, where a copy weighs 1."""
    match selection:
        case Boltzmann(temperature=temperature):
            return math.exp((1 - advantage) / temperature)
        case Roulette(scaling="none"):
            return 1 / advantage
        case Roulette(scaling="window"):
            return 0.0
    # Sigma scaling is the same for any two fitnesses, so take 1 and 0, whose mean is x.
    sd = np.sqrt(x * (1 - x))
    return np.asarray(np.maximum(0, 0 - x + 2 * sd) / (1 - x + 2 * sd))


def p_select(takeover: Takeover) -> Floats:
    """The probability that the selection picks a copy."""
    selection, x = takeover.selection, shares(takeover.population)
    if isinstance(selection, Tournament):
        return p_tournament(x, selection)
    if isinstance(selection, Roulette | Boltzmann):
        mixed = x[1:-1]
        outsiders = (1 - mixed) * _outsider_weight(selection, takeover.advantage, mixed)
        return np.concatenate([[0], mixed / (mixed + outsiders), [1]])
    assert selection is not None
    return p_first_ranks(rank_probabilities(selection, takeover.population))


def p_select_conservative(takeover: Takeover, p_old: float) -> Floats:
    """The same when the oldest member competes. This is (17), for any selection."""
    selection, x = takeover.selection, shares(takeover.population)
    match selection:
        case Tournament(size=2, p=p):
            return p_old * x + p * (p_old * (1 - x) + (1 - p_old) * x)
        case Tournament(size=size):
            rival = p_tournament(x, Tournament(size - 1))
        case _:
            rival = p_select(takeover)
    return p_old + (1 - p_old) * rival


def p_kill(x: Floats, tournament: KillTournament) -> Floats:
    """The probability that a kill tournament's victim is in the best class."""
    if tournament.size == 2:
        return x**2 + 2 * (1 - tournament.p) * x * (1 - x)  # (7)
    return x**tournament.size


def up_and_down(takeover: Takeover) -> tuple[Floats, Floats]:
    """The probabilities that a step gains a copy and that it loses one.

    For the strategies that go by age, this is the linear approximation.
    """
    x, select = shares(takeover.population), p_select(takeover)
    match replacement := takeover.replacement:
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
        case ReplaceByRank(base=base):
            delete = p_first_ranks(np.asarray(base ** np.arange(takeover.population))[::-1])
        case _:
            raise ValueError(f"{replacement} has no model; use simulate()")
    if replacement.elitist:
        delete[1] = 0  # (6), (9)
    return select * (1 - delete), (1 - select) * delete  # (8), (10), (14)
