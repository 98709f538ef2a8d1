"""Decides what a store already holds of the work that is wanted."""

import itertools
from typing import TYPE_CHECKING

import numpy as np

from ssga_fast import check
from ssga_fast.genomes import as_text, unpack
from ssga_fast.problems import Function
from ssga_fast.records import Block, Record, outermost
from ssga_fast.work.configuration import Configuration

if TYPE_CHECKING:
    from ssga_fast.storage import Store


def rescore(function: Function, record: Record, directory: object) -> None:
    """Refuses a function that has changed since these results were stored."""
    if (record.parameters["n"], record.parameters["minimize"]) != (function.n, function.minimize):
        return
    packed, first = np.unique(record["genome"], axis=0, return_index=True)
    genomes, stored = unpack(packed, function.n), record["best"][first]
    now = function.evaluate(genomes)
    # Vectorized arithmetic may round differently in a batch of another size.
    for at in np.flatnonzero(~np.isclose(now, stored, rtol=1e-12, atol=0))[:1]:
        raise ValueError(
            f"fitness function {function.name!r} has changed since {directory} was written: genome "
            f"{check.quote(as_text(genomes[at]))} scored {stored[at]}, and now scores {now[at]}; "
            "give it another name, or use another folder"
        )


def reusable(store: "Store", configuration: Configuration, stretches: list[range]) -> list[Block]:
    """The stored blocks that lie inside these stretches, and recorded enough."""
    record = store.records.get(configuration.description.id)
    recording = configuration.diversity, configuration.improvements
    starts = {span.start for span in stretches}

    def inside(block: Block) -> bool:
        if len(stretches) == 1:
            return stretches[0].start <= block.start and block.stop <= stretches[0].stop
        return len(block) == 1 and block.start in starts

    blocks = [block for block in record.blocks if inside(block)] if record else []
    return outermost(block.only(*recording) for block in blocks if block.has(*recording))


def gaps(stretches: list[range], blocks: list[Block]) -> list[range]:
    """What the blocks leave of the stretches: either one stretch, or many single replicates."""
    if len(stretches) != 1:
        starts = {block.start for block in blocks}
        return [span for span in stretches if span.start not in starts]
    inner = itertools.chain.from_iterable((block.start, block.stop) for block in blocks)
    edges = [stretches[0].start, *inner, stretches[0].stop]
    return [gap for gap in map(range, edges[::2], edges[1::2]) if gap]
