"""Carries out a plan: resumes it, computes what is missing, and stores that as it comes."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ssga_fast import check
from ssga_fast.execution import memory, resume, trials
from ssga_fast.execution.backends import backend_for, check_executor
from ssga_fast.execution.backlog import Backlog, Delivery, Task
from ssga_fast.execution.plan import WHOLE, Plan, Shard
from ssga_fast.execution.rerun import Rerunner, retrace
from ssga_fast.execution.scheduler import schedule
from ssga_fast.records import BUILT_IN_MEASURES, Block, Origin, Record, Recording, Request, coalesce
from ssga_fast.records.describing import code_in_use, own_code
from ssga_fast.user_code import own_changes

if TYPE_CHECKING:
    from ssga_fast.storage import Store

#: Shards that are given no seed cannot agree on a drawn one, since they may share no folder.
SHARD_SEED = 271_828_182
_ALL_BUILT_IN = Recording(BUILT_IN_MEASURES, improvements=True)


class Execution:
    """Building one refuses what can be refused, and takes what the store holds.

    After `run`, or an error in it, `records` gives what was found. For `meanwhile`, see `schedule`.
    """

    def __init__(
        self,
        plan: Plan,
        *,
        threads: int | None = None,
        out: str | os.PathLike[str] | None = None,
        executor: Any = None,
        progress: bool | None = None,
        vouch: bool = False,
        shard: Shard = WHOLE,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        check_executor(executor)
        self._plan, self._executor, self._shard = plan, executor, shard
        self._meanwhile, vouch = meanwhile, check.flag("vouch", vouch)
        self._progress = None if progress is None else check.flag("progress", progress)
        threads_that_fit = partial(memory.threads_that_fit, plan, threads, executor is None)
        self._threads = threads_that_fit(max(c.replicate_bytes for c in plan.configurations))
        self._recording = plan.configurations[0].recording

        settings = plan.settings
        if shard != WHOLE and not plan.seed_given:
            settings = replace(settings, seed=SHARD_SEED)
        request = Request(dict.fromkeys(each.id for each in plan.descriptions), plan.replicates)
        self._store = None if out is None else _open(out, Origin(settings, [request]), plan)
        settings = self._store.settings if self._store else settings
        rerun = Rerunner(plan.descriptions, settings.seed, self._threads)
        self.origin = Origin(settings, [request], rerun=rerun)
        #: Each function and rule of the user's, with its fingerprint before the work.
        self._code = [
            (own_code(description.values)[key], str(description.fingerprints[key]))
            for key, description in code_in_use(plan.descriptions).items()
        ]
        self._found: list[list[Block]] = []
        with self._withdrawn_on_error():
            if self._store:
                with self._running_own_code():
                    for code, fingerprint in self._code:
                        self._store.verify(code, fingerprint, rerun, vouch)
            self._tasks = [self._resume(index) for index in range(len(plan.configurations))]
            if costs := [task.configuration.cost for task in self._tasks if task.ranges]:
                self._threads = threads_that_fit(max(cost.job_bytes for cost in costs))
        self._uncollected = [sum(map(len, task.ranges)) for task in self._tasks]
        self._guard = memory.ImprovementsGuard()

    def run(self) -> None:
        try:
            with self._withdrawn_on_error():
                if backlog := Backlog(self._tasks):
                    with self._running_own_code():
                        self._compute(backlog)
                self._flush()
        finally:
            # Ctrl-C may have come during the write above.
            self._flush()

    def records(self) -> list[Record]:
        found = zip(self._plan.descriptions, self._found, strict=True)
        return [Record(description, blocks).coalesced() for description, blocks in found if blocks]

    def _withdrawn_on_error(self) -> AbstractContextManager[None]:
        return self._store.withdrawn_on_error() if self._store else nullcontext()

    def _flush(self) -> None:
        if self._store:
            self._store.flush()

    def _resume(self, index: int) -> Task:
        """Takes what the store holds of a configuration, and returns what is left to do."""
        plan = self._plan
        seed, recording, reused = self.origin.settings.seed, self._recording, []
        configuration = plan.configurations[index].using(seed, recording)
        if self._store and (stored := self._store.blocks(plan.descriptions[index])):
            trace_of = partial(retrace, configuration)
            reused = resume.reusable(stored, plan.replicates, recording, trace_of)
            # New replicates record as much as the stored ones did, so that they load as a whole.
            # Only a measure of the user's cannot be recorded without being given again.
            for block in stored:
                recording |= block.recording & _ALL_BUILT_IN
            configuration = configuration.using(seed, recording)
        self._found.append(reused)
        return Task(configuration, resume.gaps(plan.share(index, self._shard), reused))

    def _compute(self, backlog: Backlog) -> None:
        if self._store:
            self._store.require_writable()
        backend = backend_for(self._executor, self._threads)
        share_left = backlog.replicates / self._plan.work(self._shard)["replicates"]
        if self._executor is None:
            trials.note_slow_functions(self._tasks)
        stored = [list(blocks) for blocks in self._found]
        shown = self._progress, share_left
        try:
            with trials.repeated(self._tasks):
                schedule(backlog, backend, self._collect, self._tick, *shown, self._meanwhile)
        except trials.UnrepeatableError:
            self._found = stored
            if self._store:
                self._store.discard_own_work()
            raise

    def _collect(self, delivery: Delivery) -> None:
        task, rows = delivery.assignment.task, len(delivery.assignment.replicates)
        description, found = self._plan.descriptions[task], self._found[task]
        found += (block.only(self._recording) for block in delivery.blocks)
        if self._store:
            self._store.add(description, delivery.blocks)
        self._uncollected[task] -= rows
        if self._uncollected[task] == 0 and len(found) > len(delivery.blocks):
            self._found[task] = coalesce(found, description.schema)
        if self._recording.improvements:
            self._guard.add(delivery.blocks, self._uncollected[task])

    @contextmanager
    def _running_own_code(self) -> Iterator[None]:
        """A function that counts its calls, or keeps a cache, is still the same function after."""
        with ExitStack() as stack:
            for code, fingerprint in self._code:
                stack.enter_context(own_changes(code, fingerprint))
            yield

    def _tick(self) -> None:
        if self._store:
            self._store.flush_if_due()
        self._guard.check()


def _open(directory: str | os.PathLike[str], origin: Origin, plan: Plan) -> "Store":
    from ssga_fast.storage import Store

    return Store(directory, origin, adopt_seed=not plan.seed_given)
