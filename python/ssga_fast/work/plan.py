"""A whole call of `run` or `simulate`: checked first, then resumed, computed and stored."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ssga_fast import _core, check, limits
from ssga_fast.problems import Function
from ssga_fast.records import Block, Origin, Record, Request, Settings, coalesce
from ssga_fast.results import Interrupted, Results, TakeoverResults, results_of
from ssga_fast.work import resume
from ssga_fast.work.configuration import Search, Simulation
from ssga_fast.work.executors import Remote, check_executor
from ssga_fast.work.jobs import Done, Jobs
from ssga_fast.work.scheduler import schedule
from ssga_fast.work.threads import Threads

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

    def stretches(self, index: int, shard: tuple[int, int]) -> list[range]:
        """The replicates of one configuration that fall to shard i of n, counted from 1."""
        part, parts = (shard[0] - 1 + index) % shard[1], shard[1]
        count = len(self.replicates)
        share = self.replicates[count * part // parts : count * (part + 1) // parts]
        return [share] if share and share.step == 1 else [range(at, at + 1) for at in share]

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
        found: list[list[Block]] = []
        tasks = []
        for index, configuration in enumerate(self.configurations):
            stretches = self.stretches(index, shard)
            found.append(resume.reusable(store, configuration, stretches) if store else [])
            tasks.append((configuration, resume.gaps(stretches, found[-1])))
        uncollected = [sum(map(len, gaps)) for _, gaps in tasks]

        def collect(done: Done) -> None:
            task, description = done.job.task, done.job.configuration.description
            found[task] += done.blocks
            if store:
                store.add(description, done.blocks)
            uncollected[task] -= len(done.job.replicates)
            if uncollected[task] == 0 and len(found[task]) > len(done.blocks):
                found[task] = coalesce(found[task])

        def results() -> Results | TakeoverResults:
            pairs = zip(self.configurations, found, strict=True)
            records = [Record(c.description, coalesce(blocks)) for c, blocks in pairs if blocks]
            return results_of(records, self._origin())

        try:
            try:
                if jobs := Jobs(tasks):
                    local = executor is None
                    backend = Threads(threads) if local else Remote(executor, threads)
                    tick = store.flush_if_due if store else lambda: None
                    schedule(jobs, backend, collect, tick, progress)
            finally:
                if store:
                    store.flush()
        except KeyboardInterrupt:
            raise Interrupted(results()) from None
        return results()

    def _origin(self) -> Origin:
        ids = [configuration.description.id for configuration in self.configurations]
        return Origin(self.settings, [Request(ids, self.replicates)])

    def _threads(self, given: int | None, local: bool) -> int:
        """The threads to use, once sure that the work fits in memory."""
        default = _core.cores() if local else 1
        threads = default if given is None else check.integer("threads", given, 1, limits.THREADS)
        threads = min(threads, len(self.configurations) * len(self.replicates))
        rows = len(self.replicates) * sum(c.row_bytes for c in self.configurations)
        job = max(c.job_bytes for c in self.configurations) if local else 0
        while given is None and threads > 1 and not limits.fits_in_memory(rows + threads * job):
            threads //= 2
        limits.require_memory(rows + threads * job, f"this work, with threads={threads},")
        return threads

    def _open(self, directory: str | os.PathLike[str]) -> "Store":
        from ssga_fast.storage import Store

        store = Store(directory, self._origin(), adopt_seed=not self.seed_given)
        self.settings = replace(self.settings, seed=store.settings.seed)
        functions = {}
        for configuration in self.configurations:
            configuration.settings = self.settings
            if isinstance(configuration, Search) and isinstance(configuration.problem, Function):
                functions[configuration.problem.label] = configuration.problem
        for record in store.records.values():
            if function := functions.get(record.parameters.get("name", "")):
                resume.rescore(function, record, directory)
        store.note(self._origin().requests)
        return store
