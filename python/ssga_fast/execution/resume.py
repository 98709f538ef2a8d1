"""Decides what a store already holds of the work that is wanted."""

from collections.abc import Iterable

from ssga_fast.records import Block, Recording, outermost


def reusable(stored: Iterable[Block], wanted: range, recording: Recording) -> list[Block]:
    """The blocks that recorded enough, and hold only wanted replicates. A trace cannot be split."""

    def inside(block: Block) -> bool:
        whole = len(block) == 1 or (wanted.step == 1 and block.stop - 1 in wanted)
        return whole and block.start in wanted

    return outermost(b.only(recording) for b in stored if inside(b) and b.has(recording))


def gaps(wanted: range, blocks: list[Block]) -> list[range]:
    """The stretches of consecutive replicates that these reusable blocks leave."""
    if wanted.step > 1:
        found = {block.start for block in blocks}
        return [range(at, at + 1) for at in wanted if at not in found]
    starts = [wanted.start, *(max(block.stop, wanted.start) for block in blocks)]
    stops = [*(min(block.start, wanted.stop) for block in blocks), wanted.stop]
    return [gap for gap in map(range, starts, stops) if gap]
