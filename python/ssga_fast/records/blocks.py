"""Blocks: runs of consecutive replicates, which share one pooled trace.

Sums of floats depend on their order, so traces are always pooled along the binary tree of replicate
indices. A block is a node of that tree: 2^j replicates that start at a multiple of 2^j.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core
from ssga_fast.records.schema import MEASURES, STOPPED, Schema, Trace

Rows = dict[str, NDArray[Any]]

_INTERRUPTED = STOPPED.index("interrupted")
#: The rows of a search's trace that come before those of diversity.
_PLAIN_TRACE = 2 + 2 * MEASURES.index("diversity")


class Recording(NamedTuple):
    """What is kept beyond the default. It changes no result."""

    diversity: bool = False
    improvements: bool = False

    def __or__(self, other: "Recording") -> "Recording":
        return Recording(self.diversity | other.diversity, self.improvements | other.improvements)

    def includes(self, other: "Recording") -> bool:
        return self.diversity >= other.diversity and self.improvements >= other.improvements


_shared_recording = cache(Recording)


class Block:
    """The outcomes of one node's replicates, by column, and their trace.

    Rows that are not a whole node, such as interrupted or selected ones, have no trace.
    """

    def __init__(self, rows: Rows, trace: Trace | None) -> None:
        self._hold(rows)
        self.trace = trace
        diversity = trace is not None and len(trace) > _PLAIN_TRACE
        self.recording = _shared_recording(diversity, "improvements" in rows)

    def _hold(self, rows: Rows) -> None:
        # A large sweep asks each block for these many times.
        self.rows = rows
        self.start: int = rows["replicate"].item(0)
        self.stop: int = self.start + len(rows["replicate"])
        self.interrupted: bool = "stopped" in rows and rows["stopped"].item(0) == _INTERRUPTED

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def mergeable(self) -> bool:
        """Whether its trace is at hand."""
        return self.trace is not None

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        arrays = [*self.rows.values(), *self.rows.get("improvements", ())]
        array_header = 128
        traced = 0 if self.trace is None else self.trace.nbytes
        return traced + sum([array.nbytes for array in arrays]) + len(arrays) * array_header

    def has(self, recording: Recording) -> bool:
        """Whether it recorded at least this much."""
        return self.recording.includes(recording)

    def only(self, recording: Recording) -> "Block":
        """The block, as if no more than this had been recorded."""
        if recording.includes(self.recording):
            return self
        rows = {k: v for k, v in self.rows.items() if recording.improvements or k != "improvements"}
        if recording.diversity or self.trace is None:
            return Block(rows, self.trace)
        return Block(rows, self.trace[:_PLAIN_TRACE])

    def covers(self, other: "Block") -> bool:
        return self.start <= other.start and other.stop <= self.stop and self.has(other.recording)


class Excerpt(Block):
    """A node inside a stored block. A pooled trace cannot be split, so it is made on first use."""

    def __init__(self, whole: Block, node: range, retrace: Callable[[Block], Trace]) -> None:
        inside = slice(node.start - whole.start, node.stop - whole.start)
        self._hold({name: column[inside] for name, column in whole.rows.items()})
        self.recording, self._retrace = whole.recording, retrace

    @cached_property
    def trace(self) -> Trace:  # type: ignore[override]
        return self._retrace(self)

    @property
    def mergeable(self) -> bool:
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        # What makes the trace may not pickle.
        try:
            return Block, (self.rows, self.trace)
        except ValueError:
            return Block, (self.rows, None)


def pool(blocks: Sequence[Block], schema: Schema) -> Trace:
    """The trace of disjoint blocks, given in order."""
    return schema.pool([(b.start, len(b), b.trace) for b in blocks if b.trace is not None])


def outermost(blocks: Iterable[Block]) -> list[Block]:
    """The blocks in order, without any that lies inside another."""
    if len(blocks := list(blocks)) < 2:
        return blocks
    kept: list[Block] = []
    for block in sorted(blocks, key=lambda block: (block.start, -len(block))):
        if not kept or block.start >= kept[-1].stop:
            kept.append(block)
    return kept


def coalesce(blocks: Iterable[Block], schema: Schema) -> list[Block]:
    """The same replicates in as few blocks as can be, in order."""
    stretches: list[list[Block]] = []
    for block in outermost(blocks):
        last = stretches[-1][-1] if stretches else None
        if last and last.stop == block.start and last.mergeable and block.mergeable:
            stretches[-1].append(block)
        else:
            stretches.append([block])
    return [block for stretch in stretches for block in _merged(stretch, schema)]


def _merged(stretch: list[Block], schema: Schema) -> list[Block]:
    """Adjacent blocks as the largest nodes that they fill."""
    if len(stretch) == 1:
        return stretch
    nodes = _core.aligned(stretch[0].start, stretch[-1].stop)
    if len(nodes) == len(stretch):
        return stretch
    merged = []
    for start, stop in nodes:
        parts = [block for block in stretch if start <= block.start < stop]
        if len(parts) == 1:
            merged += parts
        else:
            rows = {k: np.concatenate([part.rows[k] for part in parts]) for k in parts[0].rows}
            merged.append(Block(rows, pool(parts, schema)))
    return merged
