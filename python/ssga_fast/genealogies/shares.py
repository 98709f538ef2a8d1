"""What the population is made of as a run goes on: whose descendants, and which alleles."""

import numpy as np
from numpy.typing import NDArray

from ssga_fast.genealogies.individuals import NONE, Individuals, Integers
from ssga_fast.genomes import unpack

#: A plot looks at the population this many times, or fewer if that would give too many cells.
_TIMES, _MOST_CELLS = 400, 10**7


def times_to_show(individuals: Individuals, end: int, series: int = 1) -> Integers:
    """Evenly spaced times from the first population to `end`, for so many series of shares."""
    count = max(2, min(_TIMES, _MOST_CELLS // series))
    return np.unique(np.linspace(individuals.start, end, count).round().astype(np.int64))


def fixation_time(individuals: Individuals) -> int | None:
    """The time from which every member descends from one founder, if that time came."""
    last_founders = individuals.founders[individuals.survivors]
    if np.ptp(last_founders) > 0:
        return None
    others = (individuals.founders != last_founders[0]) & (individuals.slot != NONE)
    return int(individuals.died[others].max(initial=individuals.start))


def founder_shares(
    individuals: Individuals, times: Integers, most: int
) -> tuple[Integers, NDArray[np.float64]]:
    """The founders whose descendants fill most of these times, and their shares at each time.

    Returns:
        The rows of up to `most` founders, the largest family first. Then a row of shares for each,
        and a last row for all the other founders together.
    """
    starts, stops = individuals.spans(times)
    # The first population has the first rows, so these arrays are indexed by a founder's row.
    areas = np.bincount(individuals.founders, stops - starts)
    largest = np.argsort(-areas, kind="stable")[:most]
    family_of_founder = np.full(len(areas), len(largest))
    family_of_founder[largest] = np.arange(len(largest))

    families = family_of_founder[individuals.founders]
    changes = np.zeros((len(largest) + 1, len(times) + 1))
    np.add.at(changes, (families, starts), 1)
    np.add.at(changes, (families, stops), -1)
    return largest, changes.cumsum(axis=1)[:, :-1] / len(individuals.survivors)


def allele_shares(individuals: Individuals, times: Integers, bits: int) -> NDArray[np.float64]:
    """The share of the members that have a one, with a row for each locus and a column a time."""
    starts, stops = individuals.spans(times)
    seen = np.flatnonzero(starts < stops)
    changes = np.zeros((bits, len(times)))
    for sign, places in (1, starts[seen]), (-1, stops[seen]):
        order = np.argsort(places, kind="stable")
        groups = np.split(seen[order], places[order].searchsorted(np.arange(1, len(times) + 1)))
        for place, rows in enumerate(groups[:-1]):
            changes[:, place] += sign * unpack(individuals.genome[rows], bits).sum(axis=0)
    return np.asarray(changes.cumsum(axis=1) / len(individuals.survivors))
