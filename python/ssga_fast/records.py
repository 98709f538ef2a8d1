"""Results as plain data, in the form that jobs return, stores keep and tables are built from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core
from ssga_fast.problems import Function

#: The columns of a search that statistics can be made of.
METRICS = ("best", "best_at", "final_best", "final_mean", "evaluations")
#: The `stopped` column holds indices into this.
STOPPED = ("budget", "target", "interrupted")
#: The rows of a search's trace without diversity.
_PLAIN_TRACE = 8


@dataclass(frozen=True)
class Settings:
    """What all the configurations of one call share. A takeover has only the seed."""

    seed: int
    evaluations: int | None = None
    generations: int | None = None
    target: float | str | None = None

    @property
    def is_takeover(self) -> bool:
        return self.evaluations is None and self.generations is None


@dataclass(frozen=True)
class Recording:
    """What is kept beyond the default. It changes no result."""

    diversity: bool = False
    improvements: bool = False

    def __or__(self, other: "Recording") -> "Recording":
        return Recording(self.diversity | other.diversity, self.improvements | other.improvements)


class Request(NamedTuple):
    """What one call asked for. It gives stored results their order, and shows what they lack."""

    #: An ordered set.
    ids: dict[str, None]
    replicates: range


@dataclass(frozen=True)
class Origin:
    """What produced some results."""

    settings: Settings
    requests: Sequence[Request]
    stream_version: int = field(default_factory=lambda: _core.STREAM_VERSION)
    package_version: str = _core.VERSION
    #: A store checks these against what it holds.
    functions: Sequence[Function] = ()

    def __getstate__(self) -> dict[str, Any]:
        # Results must pickle even where their functions do not.
        return vars(self) | {"functions": ()}


@dataclass(frozen=True)
class Description:
    """One configuration: an algorithm on a problem, or a takeover."""

    #: A digest of every parameter, defaults included.
    id: str
    #: The labels, then the parameters, as columns of a table.
    parameters: dict[str, Any]
    #: The evaluations that a replicate may spend.
    budget: int | None = None
    #: The fitness that counts as solved.
    goal: float | None = None


@dataclass(frozen=True, slots=True)
class Block:
    """The replicates under one node of the binary tree of indices, with their pooled trace.

    A search's trace has rows for generation and evaluations, then the mean and the sum of squared
    deviations of each measure. A takeover's has the marked steps, and the copies in the runs that
    had not ended by then. Rows that are not a whole node have no trace.
    """

    rows: dict[str, NDArray[Any]]
    trace: NDArray[np.float64] | None

    def __len__(self) -> int:
        return len(self.rows["replicate"])

    @property
    def start(self) -> int:
        return int(self.rows["replicate"][0])

    @property
    def stop(self) -> int:
        return self.start + len(self)

    @property
    def interrupted(self) -> bool:
        return self.trace is None and "stopped" in self.rows and self.rows["stopped"][0] == 2

    @property
    def recording(self) -> Recording:
        diversity = self.trace is not None and len(self.trace) > _PLAIN_TRACE
        return Recording(diversity, "improvements" in self.rows)

    def has(self, recording: Recording) -> bool:
        """Whether it recorded at least this much."""
        return self.recording | recording == self.recording

    def only(self, recording: Recording) -> "Block":
        """The block, as if no more than this had been recorded."""
        if recording | self.recording == recording:
            return self
        rows = {k: v for k, v in self.rows.items() if recording.improvements or k != "improvements"}
        if recording.diversity or self.trace is None:
            return Block(rows, self.trace)
        return Block(rows, self.trace[:_PLAIN_TRACE])

    def covers(self, other: "Block") -> bool:
        return self.start <= other.start and other.stop <= self.stop and self.has(other.recording)


def pool(blocks: Sequence[Block]) -> NDArray[np.float64]:
    """The trace of disjoint blocks, given in order. It is the same however they were cut."""
    traces = [(block.start, len(block), block.trace) for block in blocks if block.trace is not None]
    if "taken_over" not in blocks[0].rows:
        return _core.pool_traces(traces)
    pooled = max((trace for *_, trace in traces), key=np.size).copy()
    pooled[1] = 0
    for *_, trace in traces:
        pooled[1, : trace.shape[1]] += trace[1]
    return pooled


def outermost(blocks: Iterable[Block]) -> list[Block]:
    """The blocks in order, without any that lies inside another."""
    kept: list[Block] = []
    for block in sorted(blocks, key=lambda block: (block.start, -len(block))):
        if not kept or block.start >= kept[-1].stop:
            kept.append(block)
    return kept


def coalesce(blocks: Iterable[Block]) -> list[Block]:
    """The same replicates in as few blocks as can be, in order."""
    merged: list[Block] = []
    adjacent: list[list[Block]] = []
    for block in outermost(blocks):
        last = adjacent[-1][-1] if adjacent else None
        if last and last.stop == block.start and not (last.interrupted or block.interrupted):
            adjacent[-1].append(block)
        else:
            adjacent.append([block])
    for stretch in adjacent:
        nodes = _core.aligned(stretch[0].start, stretch[-1].stop)
        if len(nodes) == len(stretch):
            merged += stretch
            continue
        for start, stop in nodes:
            parts = [block for block in stretch if start <= block.start < stop]
            rows = {k: np.concatenate([part.rows[k] for part in parts]) for k in parts[0].rows}
            merged.append(Block(rows, pool(parts)))
    return merged


@dataclass(frozen=True)
class Record:
    """What is known of one configuration. In results, its blocks are disjoint and in order."""

    description: Description
    blocks: list[Block]

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def __getitem__(self, column: str) -> NDArray[Any]:
        return np.concatenate([block.rows[column] for block in self.blocks])

    @property
    def parameters(self) -> dict[str, Any]:
        return self.description.parameters

    def has(self, diversity: bool = False, improvements: bool = False) -> bool:
        return all(block.has(Recording(diversity, improvements)) for block in self.blocks)

    def finished(self) -> Self:
        return type(self)(self.description, [b for b in self.blocks if not b.interrupted])

    def where(self, keep: Callable[[Self], NDArray[np.bool_]]) -> Self:
        """The rows for which `keep`, which sees one block at a time, is true."""
        blocks = []
        for block in self.blocks:
            mask = keep(type(self)(self.description, [block]))
            if mask.all():
                blocks.append(block)
            elif mask.any():
                blocks.append(Block({k: column[mask] for k, column in block.rows.items()}, None))
        return type(self)(self.description, blocks)

    def require_whole(self, deed: str) -> None:
        if any(block.trace is None for block in self.blocks):
            raise ValueError(
                f"a selection of a configuration's rows cannot be {deed}, since traces are pooled "
                "as they are made; run with replicates=range(start, stop) instead"
            )

    def trace(self) -> NDArray[np.float64]:
        self.require_whole("traced")
        return pool(self.blocks)
