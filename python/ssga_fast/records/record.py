"""A record: one configuration with its replicates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ssga_fast.records.blocks import Block, Recording, coalesce, final_column, pool
from ssga_fast.records.description import Description
from ssga_fast.records.schema import TRUTH


@dataclass(frozen=True)
class Record:
    """What is known of one configuration. In results, its blocks are disjoint and in order."""

    description: Description
    blocks: list[Block]

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def __getitem__(self, column: str) -> NDArray[Any]:
        """One outcome of all its replicates."""
        if column in TRUTH and not self.description.observed:
            return np.full(len(self), np.nan)
        parts = [block.rows[column] for block in self.blocks]
        return parts[0].copy() if len(parts) == 1 else np.concatenate(parts)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.description.parameters

    @property
    def recording(self) -> Recording:
        """What all its replicates recorded."""
        return reduce(and_, (block.recording for block in self.blocks))

    @property
    def measures(self) -> tuple[str, ...]:
        return self.recording.measures

    @property
    def traced(self) -> tuple[str, ...]:
        """The curves of a search. Rows 2 + 2i and 3 + 2i of `trace` are curve i's mean and M2."""
        return self.blocks[0].traced

    @property
    def metrics(self) -> tuple[str, ...]:
        """The columns of a search that statistics can be made of."""
        clock = ("time",) if "time" in self.traced else ()
        return *self.description.metrics, *map(final_column, self.measures), *clock

    def coalesced(self) -> Self:
        """The same replicates, each once, in as few blocks as can be."""
        if len(self.blocks) == 1:
            return self
        return type(self)(self.description, coalesce(self.blocks, self.description.schema))

    def with_goal(self, goal: float | None) -> Self:
        """The record, solved where it found an optimum that was not known when it was stored."""
        if goal is None or self.description.problem.goal is not None:
            return self
        blocks = []
        for block in self.blocks:
            solved = np.isclose(block.rows["best"], goal, rtol=1e-12, atol=0)
            solved_at = np.where(solved, block.rows["best_at"], 0)
            blocks.append(Block(block.rows | {"solved_at": solved_at}, block.trace))
        problem = replace(self.description.problem, goal=goal)
        return type(self)(replace(self.description, posed=problem), blocks)

    def finished(self) -> Self:
        blocks = [block for block in self.blocks if not block.interrupted]
        return self if len(blocks) == len(self.blocks) else type(self)(self.description, blocks)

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

    def require_whole(self, action: str) -> None:
        if any(block.trace is None for block in self.blocks):
            raise ValueError(
                f"a selection of a configuration's rows cannot be {action}, since traces are "
                "pooled as they are made; run with replicates=range(start, stop) instead"
            )

    def trace(self) -> NDArray[np.float64]:
        self.require_whole("traced")
        return pool(self.blocks, self.description.schema)


def by_configuration(records: Iterable[Record]) -> dict[str, Record]:
    """One record for each id, with all the blocks that any had. These may overlap."""
    joined: dict[str, Record] = {}
    for record in records:
        id = record.description.id
        joined.setdefault(id, Record(record.description, [])).blocks.extend(record.blocks)
    return joined
