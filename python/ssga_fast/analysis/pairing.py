"""Lines up samples by their shared replicates or instances, for many paired tests at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast.analysis.samples import Sample

#: The most observations in a batch, which bounds the memory of the tests.
BATCH = 2**18


def batches(
    samples: Sequence[Sample], pairs: Sequence[Sequence[int]], observed: Sequence[NDArray[Any]]
) -> Iterator[tuple[list[int], NDArray[Any], NDArray[Any]]]:
    """Yields batches of pairs: their places in `pairs`, and the observations of each side.

    `observed` has an array for each sample, whose last axis goes by that sample's units. The two
    sides of a batch have the same units in the same order, and may have none.
    """
    layouts: dict[bytes, int] = {}
    layout = [layouts.setdefault(sample.units.tobytes(), len(layouts)) for sample in samples]
    alike: dict[tuple[int, int], list[int]] = {}
    for place, (one, other) in enumerate(pairs):
        alike.setdefault((layout[one], layout[other]), []).append(place)
    for layouts_met, places in alike.items():
        units = [samples[at].units for at in pairs[places[0]]]
        shared: Sequence[Any] = [slice(None)] * 2
        if layouts_met[0] != layouts_met[1]:
            shared = np.intersect1d(units[0], units[1], return_indices=True)[1:]
        size = max(1, BATCH // len(units[0]))
        for start in range(0, len(places), size):
            batch = places[start : start + size]
            first, second = (
                np.array([observed[pairs[place][side]] for place in batch])[..., shared[side]]
                for side in (0, 1)
            )
            yield batch, first, second
