"""Decides what a store already holds of the work that is wanted."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ssga_fast import _core
from ssga_fast.records import Block, Excerpt, Recording, outermost
from ssga_fast.records.schema import Trace


def reusable(
    stored: Iterable[Block], wanted: range, recording: Recording, retrace: Callable[[Block], Trace]
) -> list[Block]:
    """The wanted replicates that were stored with enough recorded, in order."""
    enough = [block.only(recording) for block in stored if block.has(recording)]
    inside = outermost(block for block in enough if _lies_in(block, wanted))
    if len(inside) == len(enough):
        return inside
    cut = (block for block in outermost(enough) if not _lies_in(block, wanted))
    excerpts = (Excerpt(block, node, retrace) for block in cut for node in _nodes(block, wanted))
    # Of two equal nodes the first is kept, and a stored one has its trace.
    return outermost([*inside, *excerpts])


def _lies_in(block: Block, wanted: range) -> bool:
    whole = len(block) == 1 or (wanted.step == 1 and block.stop - 1 in wanted)
    return whole and block.start in wanted


def _nodes(block: Block, wanted: range) -> Iterator[range]:
    """The nodes of the tree of indices that make up the wanted replicates of a block."""
    before = [len(range(wanted.start, end, wanted.step)) for end in (block.start, block.stop)]
    shared = wanted[before[0] : before[1]]
    if wanted.step > 1:
        yield from (range(at, at + 1) for at in shared)
    elif shared:
        yield from (range(*node) for node in _core.aligned(shared.start, shared.stop))


def gaps(wanted: range, blocks: Sequence[Block]) -> list[range]:
    """The stretches of consecutive replicates that these reusable blocks leave."""
    if wanted.step > 1:
        found = {block.start for block in blocks}
        return [range(at, at + 1) for at in wanted if at not in found]
    starts = [wanted.start, *(max(block.stop, wanted.start) for block in blocks)]
    stops = [*(min(block.start, wanted.stop) for block in blocks), wanted.stop]
    return [gap for gap in map(range, starts, stops) if gap]
