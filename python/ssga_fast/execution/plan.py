"""A whole call of `run` or `simulate`, checked and ready to be carried out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ssga_fast import limits
from ssga_fast.execution.configuration import Configuration
from ssga_fast.records import Description, Settings

#: Part i of n, counted from 1.
Shard = tuple[int, int]
WHOLE: Shard = (1, 1)


@dataclass
class Plan:
    configurations: Sequence[Configuration]
    #: One for each configuration.
    descriptions: Sequence[Description]
    replicates: range
    settings: Settings
    #: If not, a store's own seed takes the place of the drawn one.
    seed_given: bool

    def __post_init__(self) -> None:
        rows = len(self.configurations) * len(self.replicates)
        limits.refuse_above(limits.ROWS, rows, "result rows")

    def share(self, index: int, shard: Shard) -> range:
        """The replicates of one configuration that fall to a shard."""
        part, parts = (shard[0] - 1 + index) % shard[1], shard[1]
        count = len(self.replicates)
        return self.replicates[count * part // parts : count * (part + 1) // parts]

    def work(self, shard: Shard = WHOLE) -> dict[str, int]:
        """A shard's configurations and replicates, and for searches the most evaluations."""
        counts = [len(self.share(index, shard)) for index in range(len(self.configurations))]
        work = {"configurations": len(counts), "replicates": sum(counts)}
        if not self.settings.is_takeover:
            each = zip(self.descriptions, counts, strict=True)
            work["evaluations"] = sum((one.budget or 0) * count for one, count in each)
        return work
