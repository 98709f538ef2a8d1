"""The individuals of one run as columns, and what follows from their lives and their descent.

An individual is known by its row. Rows are in order of making, so a parent's row is less than its
child's. Time is counted in evaluations.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

#: Stands for no parent, no slot, or no death.
NONE = -1


@dataclass(frozen=True)
class Individuals:
    """The engine's columns, with an entry for each individual."""

    #: An index into `_core.ORIGINS`.
    origin: Integers
    parent: Integers
    other_parent: Integers
    fitness: NDArray[np.float64]
    slot: Integers
    island: Integers
    born: Integers
    died: Integers
    #: Eight bits to a byte.
    genome: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.origin)

    def have_origin(self, name: str) -> Flags:
        return np.equal(self.origin, _core.ORIGINS.index(name))

    @cached_property
    def start(self) -> int:
        """The time at which the first population was complete."""
        return int(self.born[self.have_origin("initial")].max())

    @cached_property
    def survivors(self) -> Integers:
        """The rows of the last population."""
        return np.flatnonzero(self.died == NONE)

    def alive_at(self, time: int) -> Integers:
        """The rows of those that had entered by this time, and had not yet left."""
        return np.flatnonzero((self.born <= time) & ((self.died > time) | (self.died == NONE)))

    def spans(self, times: Integers) -> tuple[Integers, Integers]:
        """For each individual, the start and the stop of the slice of `times` that it lived at."""
        stop = np.where(self.died == NONE, len(times), times.searchsorted(self.died))
        return times.searchsorted(self.born), stop

    @cached_property
    def founders(self) -> Integers:
        """Each individual's earliest ancestor, which is a member of the first population."""
        ancestors = np.where(self.parent == NONE, np.arange(len(self)), self.parent)
        # Each pass doubles the number of generations that `ancestors` looks back.
        while not np.array_equal(further := ancestors[ancestors], ancestors):
            ancestors = further
        return ancestors

    def common_ancestor(self) -> int | None:
        """The latest individual that every survivor is, or descends from."""
        if np.ptp(self.founders[self.survivors]) > 0:
            return None
        lineages = self.survivors
        while len(lineages) > 1:
            # The ancestor is no later than the earliest of these rows, so all others step back.
            lineages = np.unique(np.append(self.parent[lineages[1:]], lineages[0]))
        return int(lineages[0])
