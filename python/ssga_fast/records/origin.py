"""What was asked for, and what produced some results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ssga_fast import _core
from ssga_fast.records.record import Record
from ssga_fast.records.schema import SCHEMAS, TAKEOVER, Schema
from ssga_fast.records.stopping import Stopping

#: Runs some of a record's replicates with today's code, and returns those that it finished within
#: the seconds given. `None` says that the configuration cannot be rebuilt.
Rerun = Callable[[Record, range, float], Record | None]
#: The one file in the folder of `optimize` or of a `Search`, which is no store.
JOURNAL = "journal.csv"


@dataclass(frozen=True)
class Settings:
    """What all the configurations of one call, or one folder, share. A takeover has only the seed.

    A problem may have a budget and a target of its own, which its description holds.
    """

    seed: int
    rule: Stopping = field(default_factory=Stopping)
    call: str = "run"

    @property
    def schema(self) -> Schema:
        return SCHEMAS[self.call]

    @property
    def is_takeover(self) -> bool:
        return self.schema is TAKEOVER


class Request(NamedTuple):
    """What one call asked for. It gives stored results their order, and shows what they lack."""

    #: An ordered set of configurations.
    ids: dict[str, None]
    replicates: range


@dataclass(frozen=True)
class Origin:
    """What produced some results."""

    settings: Settings
    requests: Sequence[Request]
    stream_version: int = field(default_factory=lambda: _core.STREAM_VERSION)
    package_version: str = _core.VERSION
    #: A store uses this to check that the user's code still gives what it holds.
    rerun: Rerun | None = None

    def __getstate__(self) -> dict[str, Any]:
        # Results must pickle even where their functions do not.
        return vars(self) | {"rerun": None}


def count_missing(records: Iterable[Record], requests: Iterable[Request]) -> int:
    """How many of the replicates that any request asks for are not finished."""
    finished = {record.description.id: record.finished() for record in records}
    asked: dict[str, list[range]] = defaultdict(list)
    for ids, replicates in requests:
        for id in ids:
            asked[id].append(replicates)
    return sum(_lacking(ranges, finished.get(id)) for id, ranges in asked.items())


def _lacking(ranges: list[range], record: Record | None) -> int:
    if record and len(ranges) == 1 and ranges[0].step == 1:
        first, last = record.blocks[0].start, record.blocks[-1].rows["replicate"].item(-1)
        if first in ranges[0] and last in ranges[0]:
            return len(ranges[0]) - len(record)
    found = record["replicate"] if record else np.empty(0, np.int64)
    if any(each.step > 1 for each in ranges):
        wanted = np.concatenate([np.arange(each.start, each.stop, each.step) for each in ranges])
        return len(np.setdiff1d(wanted, found))
    lacking = reached = 0
    for each in sorted(ranges, key=lambda each: each.start):
        start, reached = max(reached, each.start), max(reached, each.stop)
        lacking += reached - start - int(found.searchsorted(reached) - found.searchsorted(start))
    return lacking
