"""A whole call of `run` or `simulate`: checked first, then resumed, computed and stored."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ssga_fast import _core, check, limits
from ssga_fast.execution import resume
from ssga_fast.execution.configuration import Configuration, Search, Simulation
from ssga_fast.execution.executors import Remote, check_executor
from ssga_fast.execution.jobs import Done, Jobs
from ssga_fast.execution.scheduler import schedule
from ssga_fast.execution.threads import Threads
from ssga_fast.problems import Function
from ssga_fast.records import Block, Origin, Record, Request, Settings, coalesce
from ssga_fast.results import Interrupted, Results, TakeoverResults, results_of

if TYPE_CHECKING:
    from ssga_fast.storage import Store


@dataclass
class Plan:
    configurations: Sequence[Search] | Sequence[Simulation]
    replicates: range
    settings: Settings
    #: If not, a store's own seed takes the place of the drawn one.
    seed_given: bool

    def __post_init__(self) -> None:
        rows = len(self.configurations) * len(self.replicates)
        limits.refuse_above(limits.ROWS, rows, "result rows")

    def share(self, index: int, shard: tuple[int, int]) -> range:
        """The replicates of one configuration that fall to shard i of n, counted from 1."""
        part, parts = (shard[0] - 1 + index) % shard[1], shard[1]
        count = len(self.replicates)
        return self.replicates[count * part // parts : count * (part + 1) // parts]

    def execute(
        self,
        *,
        threads: int | None = None,
        out: str | os.PathLike[str] | None = None,
        executor: Any = None,
        progress: bool | None = None,
        shard: tuple[int, int] = (1, 1),
    ) -> Results | TakeoverResults:
        check_executor(executor)
        progress = None if progress is None else check.flag("progress", progress)
        threads = self._threads(threads, local=executor is None)
        store = None if out is None else self._open(out)
        recording = self.configurations[0].recording
        found = [self._resume(c, store) if store else [] for c in self.configurations]
        tasks = [
            (configuration, resume.gaps(self.share(index, shard), found[index]))
            for index, configuration in enumerate(self.configurations)
        ]
        uncollected = [sum(map(len, gaps)) for _, gaps in tasks]

        def collect(done: Done) -> None:
            task, description = done.job.task, done.job.configuration.description
            found[task] += (block.only(recording) for block in done.blocks)
            if store:
                store.add(description, done.blocks)
            uncollected[task] -= len(done.job.replicates)
            if uncollected[task] == 0 and len(found[task]) > len(done.blocks):
                found[task] = coalesce(found[task])

        def results() -> Results | TakeoverResults:
            if store:
                store.close()
            pairs = zip(self.configurations, found, strict=True)
            records = [Record(c.description, coalesce(blocks)) for c, blocks in pairs if blocks]
            return results_of(records, self._origin())

        try:
            if jobs := Jobs(tasks):
                if store:
                    store.require_writable()
                backend = Threads(threads) if executor is None else Remote(executor, threads)
                tick = store.flush_if_due if store else None
                share_left = jobs.replicates / sum(
                    len(self.share(task, shard)) for task in range(len(tasks))
                )
                schedule(jobs, backend, collect, tick, progress, share_left)
            return results()
        except KeyboardInterrupt:
            raise Interrupted(results()) from None
        finally:
            if store:
                store.flush()

    def _resume(self, configuration: Configuration, store: "Store") -> list[Block]:
        """The stored blocks that can be used."""
        stored = store.blocks(configuration.description)
        reusable = resume.reusable(stored, self.replicates, configuration.recording)
        # New replicates record as much as the stored ones did, so that they load as a whole.
        for block in stored:
            configuration.recording |= block.recording
        return reusable

    def _origin(self) -> Origin:
        ids = dict.fromkeys(configuration.description.id for configuration in self.configurations)
        problems = (
            getattr(configuration, "problem", None) for configuration in self.configurations
        )
        functions = list(dict.fromkeys(p for p in problems if isinstance(p, Function)))
        return Origin(self.settings, [Request(ids, self.replicates)], functions=functions)

    def _threads(self, given: int | None, local: bool) -> int:
        """The threads to use, once sure that the work fits in memory."""
        default = _core.cores() if local else 1
        threads = default if given is None else check.integer("threads", given, 1, limits.THREADS)
        threads = min(threads, len(self.configurations) * len(self.replicates))
        wanted = self.replicates
        blocks = len(wanted if wanted.step > 1 else _core.aligned(wanted.start, wanted.stop))
        rows = sum(c.result_bytes(len(wanted), blocks) for c in self.configurations)
        job = max(c.job_bytes for c in self.configurations) if local else 0
        while given is None and threads > 1 and not limits.fits_in_memory(rows + threads * job):
            threads //= 2
        limits.require_memory(rows + threads * job, f"this work, with threads={threads},")
        return threads

    def _open(self, directory: str | os.PathLike[str]) -> "Store":
        from ssga_fast.storage import Store

        store = Store(directory, self._origin(), adopt_seed=not self.seed_given)
        self.settings = replace(self.settings, seed=store.settings.seed)
        for configuration in self.configurations:
            configuration.settings = self.settings
        return store
