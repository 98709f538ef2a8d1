"""Blocks: runs of consecutive replicates, which share one pooled trace.

Sums of floats depend on their order, so traces are always pooled along the binary tree of replicate
indices. A block is a node of that tree: 2^j replicates that start at a multiple of 2^j.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core
from ssga_fast.records.schema import FITNESS_CURVES, METRICS, STOPPED, Schema, Trace

Rows = dict[str, NDArray[Any]]

_INTERRUPTED = STOPPED.index("interrupted")
_FINAL = "final_"


def final_column(measure: str) -> str:
    """The column that holds a measure's value at the end of each run."""
    return _FINAL + measure


class Recording(NamedTuple):
    """What is kept beyond the default. It changes no result."""

    #: The names of the measures, in the order of their columns.
    measures: tuple[str, ...] = ()
    improvements: bool = False

    def __or__(self, other: "Recording") -> "Recording":
        measures = tuple(dict.fromkeys([*self.measures, *other.measures]))
        return Recording(measures, self.improvements or other.improvements)

    def __and__(self, other: "Recording") -> "Recording":
        measures = tuple(name for name in self.measures if name in other.measures)
        return Recording(measures, self.improvements and other.improvements)

    def includes(self, other: "Recording") -> bool:
        return other & self == other


# The many blocks of a sweep have the same columns.
@lru_cache(maxsize=256)
def _recording_in(columns: tuple[str, ...]) -> Recording:
    finals = (name for name in columns if name.startswith(_FINAL) and name not in METRICS)
    return Recording(tuple(name.removeprefix(_FINAL) for name in finals), "improvements" in columns)


class Block:
    """The outcomes of one node's replicates, by column, and their trace.

    Rows that are not a whole node, such as interrupted or selected ones, have no trace. The trace
    follows the measures in the order of their columns among the rows.
    """

    def __init__(self, rows: Rows, trace: Trace | None) -> None:
        self._hold(rows)
        self.trace = trace

    def _hold(self, rows: Rows) -> None:
        # A large sweep asks each block for these many times.
        self.rows = rows
        self.recording = _recording_in(tuple(rows))
        self.start: int = rows["replicate"].item(0)
        self.stop: int = self.start + len(rows["replicate"])
        self.interrupted: bool = "stopped" in rows and rows["stopped"].item(0) == _INTERRUPTED

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def mergeable(self) -> bool:
        """Whether its trace is at hand, so that it can be pooled without running anything."""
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

    @property
    def traced(self) -> tuple[str, ...]:
        """The curves of a search's trace. Its rows 2 + 2i and 3 + 2i belong to curve i."""
        clock = ("time",) if "time" in self.rows else ()
        return *FITNESS_CURVES, *self.recording.measures, *clock

    def only(self, recording: Recording) -> "Block":
        """The block as if no more than this had been recorded, with its measures in that order."""
        kept = recording & self.recording
        if kept == self.recording:
            return self
        improvements = self if kept.improvements else None
        return self.with_extras(dict.fromkeys(kept.measures, self), improvements)

    def with_extras(self, measures: Mapping[str, "Block"], improvements: "Block | None") -> "Block":
        """The block with just these extras, each taken from a block of the same replicates."""
        own = {"improvements", *map(final_column, self.recording.measures)}
        rows = {name: column for name, column in self.rows.items() if name not in own}
        for name, source in measures.items():
            rows[final_column(name)] = source.rows[final_column(name)]
        if improvements is not None:
            rows["improvements"] = improvements.rows["improvements"]
        block = Block(rows, None)
        if self.trace is not None:
            curves = (measures.get(name, self)._curve(name) for name in block.traced)
            block.trace = np.concatenate([self.trace[:2], *curves])
        return block

    def _curve(self, name: str) -> Trace:
        assert self.trace is not None
        row = 2 + 2 * self.traced.index(name)
        return self.trace[row : row + 2]

    def covers(self, other: "Block") -> bool:
        return self.start <= other.start and other.stop <= self.stop and self.has(other.recording)


class Excerpt(Block):
    """A node inside a stored block. A pooled trace cannot be split, so it is made on first use."""

    def __init__(self, whole: Block, node: range, retrace: Callable[[Block], Trace]) -> None:
        inside = slice(node.start - whole.start, node.stop - whole.start)
        self._hold({name: column[inside] for name, column in whole.rows.items()})
        self._retrace = retrace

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
    # Each group is a run of blocks that follow each other without a gap, and have their traces.
    groups: list[list[Block]] = []
    for block in outermost(blocks):
        last = groups[-1][-1] if groups else None
        if last and last.stop == block.start and last.mergeable and block.mergeable:
            groups[-1].append(block)
        else:
            groups.append([block])
    return [block for group in groups for block in _merged(group, schema)]


def _merged(adjacent: list[Block], schema: Schema) -> list[Block]:
    """Adjacent blocks as the largest nodes that they fill."""
    if len(adjacent) == 1:
        return adjacent
    nodes = _core.aligned(adjacent[0].start, adjacent[-1].stop)
    if len(nodes) == len(adjacent):
        return adjacent
    merged = []
    for start, stop in nodes:
        parts = [block for block in adjacent if start <= block.start < stop]
        if len(parts) == 1:
            merged += parts
        else:
            rows = {k: np.concatenate([part.rows[k] for part in parts]) for k in parts[0].rows}
            merged.append(Block(rows, pool(parts, schema)))
    return merged
