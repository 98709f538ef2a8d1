"""A search whose every step is written to its journal. `Search` and `optimize` both drive one."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from ssga_fast import limits, user_code
from ssga_fast.api import StrPath
from ssga_fast.execution import arguments, trials
from ssga_fast.genomes import as_text
from ssga_fast.optimizing import lock
from ssga_fast.optimizing.calling import bits_of
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.journal import Journal, record
from ssga_fast.optimizing.settings import Settings, objects_among_options, options_read_alike
from ssga_fast.optimizing.state import MODES, Repair, State

#: The most calls in one journal.
CALLS = 10**8


class Scored(NamedTuple):
    genome: str
    fitness: float
    #: What went wrong, if the call failed.
    error: str = ""
    seconds: float = math.nan


class JournalledSearch:
    """A step first changes the state and is then written.

    A step that fails on the way, as on Ctrl-C, leaves no state. The next one then replays the
    journal, so the state never differs from what a new process would find.
    """

    def __init__(
        self, settings: Settings, out: StrPath | None, asynchronous: bool, vouch: bool
    ) -> None:
        if asynchronous and not settings.can_be_asynchronous:
            raise ValueError(
                "asynchronous=True inserts each child as it is scored, so it needs a SteadyState "
                f"with offspring=1, not {settings.algorithm}"
            )
        self.settings, self.is_asynchronous, self._vouch = settings, asynchronous, vouch
        self._seed = arguments.seed_or_drawn(settings.seed)
        # What is refused must not leave a folder behind.
        with trials.repeated_for([(settings.algorithm, settings.problem.n)]):
            State(settings, self._seed)
        folder = None if out is None else Path(out).expanduser()
        self.journal = Journal(folder)
        self._state: State | None = None
        #: The state after a step that could not be written, which still shows in the result.
        self._unwritten: State | None = None
        #: The calls at which free memory is next looked at.
        self._memory_checked_to = 0
        try:
            # A notebook's cell that is run again makes this search before it drops the last one.
            if folder is not None and lock.held_in_this_process(folder):
                self.readable_state()
            else:
                self.state()
        except BaseException:
            self.close()
            raise

    def state(self) -> State:
        """The state, for a caller that is about to take a step."""
        if not self.journal.claimed:
            self._state = None
            self.journal.claim()
        if self._state is None:
            self._state, self._unwritten = self._replayed(), None
        return self._state

    def readable_state(self) -> State:
        """The state, without claiming the journal."""
        if self._unwritten:
            return self._unwritten
        if self._state is None:
            self._state = self._replayed()
        return self._state

    def result(self, stopped: str | None = None, busy: float | None = None) -> Found:
        return Found(self.readable_state(), stopped, busy, self.is_asynchronous)

    def ask(self, count: int) -> list[tuple[int, str]]:
        """Breeds up to `count` new genomes, and returns each with the index of its call."""
        engine = self.state().engine
        if engine.exhausted:
            return []
        asked = engine.calls + engine.untold
        if asked + count > self._memory_checked_to:
            self._require_room(asked, count)
        state, records = self._begin_step()
        state.ask(count, self._repairer(records) if self.settings.problem.repair else None)
        records.append(f"ask,,,{count}\n")
        self._end_step(state, records)
        return state.engine.waiting(asked, count)

    def score(self, event: Literal["tell", "retry", "estimate"], calls: Iterable[Scored]) -> None:
        """Applies the method of `State` that is named `event` to each call."""
        state, records = self._begin_step()
        for genome, fitness, error, seconds in calls:
            if not math.isnan(seconds):
                # The state must hold just what a replay will read.
                records.append(f"seconds,,,{(written := f'{seconds:.6f}')}\n")
                seconds = float(written)
            getattr(state, event)(genome, fitness, error, seconds)
            records.append(record(event, genome, fitness, error))
        self._end_step(state, records)

    def accept_problem(self, fingerprint: str) -> None:
        state, self._state = self.state(), None
        state.problem(fingerprint)
        self._end_step(state, [record("problem", detail=fingerprint)])

    def close(self) -> None:
        self.journal.release()

    def _begin_step(self) -> tuple[State, list[str]]:
        """Takes the state away until `_end_step`. Also returns the step's first records."""
        state, self._state = self.state(), None
        if state.is_asynchronous == self.is_asynchronous:
            return state, []
        state.mode(self.is_asynchronous)
        return state, [record("mode", detail=MODES[self.is_asynchronous])]

    def _end_step(self, state: State, records: list[str]) -> None:
        try:
            self.journal.append("".join(records))
        except OSError:
            self._unwritten = state
            raise
        self._state = state

    def _replayed(self) -> State:
        journal, records = self.journal, self.journal.records()
        if (first := next(records, None)) is None:
            state, stored_space = State(self.settings, self._seed), None
            if journal.claimed:
                journal.append(self.settings.start_record(self._seed))
        else:
            start = self.settings.read_start(journal.name, *first)
            self._seed, stored_space = start["seed"], start["space"]
            state = State(self.settings, self._seed)
            state.replay(records, journal.name)
        if journal.path and objects_among_options(self.settings.problem.space):
            self._check_options(state, stored_space)
        return state

    def _check_options(self, state: State, stored_space: str | None) -> None:
        """Refuses a space whose options are other objects than those that were scored."""
        space = self.settings.problem.space
        assert space is not None
        now = user_code.identify(objects_among_options(space))
        comparison = now.compare(state.options)
        if comparison.is_known:
            has_changed = bool(comparison.changed)
        else:
            has_changed = not (stored_space is None or options_read_alike(stored_space, space))
        if has_changed and state.engine.calls + state.engine.untold and not self._vouch:
            raise ValueError(
                f"the options of a Choice are not those that {self.journal.name} was written with. "
                "If each still means the same, say so once with vouch=True. Otherwise use another "
                "folder"
            )
        # The user may now change an option, such as by fitting it, so later replays do not look.
        self._vouch = True
        if self.journal.claimed and now.text not in state.options:
            self.journal.append(record("options", detail=now.text))
            state.options.append(now.text)

    def _repairer(self, records: list[str]) -> Repair:
        """Repairs a genome, and adds a record if that changed it."""
        n, repair_genome = self.settings.problem.n, self.settings.problem.repair_genome
        assert repair_genome is not None

        def repair(genome: str) -> str:
            repaired = as_text(repair_genome(bits_of([genome], n)[0]))
            if repaired != genome:
                records.append(record("repair", genome, detail=repaired))
            return repaired

        return repair

    def _require_room(self, calls: int, count: int) -> None:
        """Rust would abort the interpreter on running out of memory."""
        limits.refuse_above(CALLS, calls + count, "calls in a journal")
        n = self.settings.problem.n
        self._memory_checked_to = min(2 * (calls + count), CALLS)
        growth = (self._memory_checked_to - calls) * (100 + n // 2)
        limits.require_memory(growth + 4 * count * n, f"asking for {count:,} more genomes")
