"""The loop of `optimize`: it asks, calls and tells until a limit is met, and confirms the best."""

import math
import time
from collections import deque
from itertools import starmap

from ssga_fast import user_code
from ssga_fast.genomes import as_text
from ssga_fast.labels import plural
from ssga_fast.optimizing.batch_size import BatchSize
from ssga_fast.optimizing.calling import Call
from ssga_fast.optimizing.evaluator import Evaluator
from ssga_fast.optimizing.journalled import CALLS, JournalledSearch, Scored
from ssga_fast.optimizing.stopping import StopConditions
from ssga_fast.problems import Function, Problem

#: The further calls whose mean is a noisy function's best.
ESTIMATES = 32
#: A function that fails in so many calls from the start is taken to be broken.
HOPELESS = 20


class Loop:
    """One call of `optimize`.

    `batch` gives the count of each batched ask, or the most calls in flight in an asynchronous
    search.
    """

    def __init__(
        self,
        search: JournalledSearch,
        evaluator: Evaluator,
        problem: Problem,
        until: StopConditions,
        batch: BatchSize,
    ) -> None:
        self._search, self._evaluator, self._problem = search, evaluator, problem
        self._until, self._batch = until, batch
        self._state = search.state()
        self._engine = self._state.engine
        # The progress bar's thread reads these copies, since the engine is not to be shared.
        self._calls, self._best = self._engine.calls, self._engine.best
        self._best_at_start = self._best
        #: The calls that the search waits for, and that the evaluator has not been given.
        self._unsent = deque(starmap(Call, self._engine.waiting(0, CALLS)))
        #: The share of the workers' time that went into calls, up to the end of the search.
        self.busy: float | None = None
        #: Whether an ask has come up short, which only a further score can change.
        self._is_starved = False

    def retry_failed(self) -> None:
        failed = self._state.failed.items()
        self._evaluator.add(
            sorted(Call(call, genome) for genome, calls in failed for call in calls)
        )
        for scored in self._evaluator.finish(self._until.deadline):
            self._search.score("retry", scored)
            self._best = self._engine.best
        if self._evaluator.last_error:
            self._refuse_if_hopeless()

    def search(self) -> str:
        """Returns why it stopped. The calls that have begun by then are finished and kept."""
        evaluator, callback = self._evaluator, self._until.callback
        evaluator.dispatcher.restart_clock()
        while not (stopped := self._limit_met()):
            self._feed()
            if not evaluator.unfinished:
                stopped = "exhausted"
                break
            if scored := evaluator.advance():
                self._tell(scored)
            if evaluator.failures:
                break
            if (
                scored
                and callback
                and self._is_between_batches()
                and callback(self._search.result())
            ):
                stopped = "callback"
                break
        evaluator.drop_queued()
        for scored in evaluator.finish():
            self._tell(scored)
        self.busy = evaluator.busy_share
        assert stopped is not None
        return stopped

    def confirm_best(self) -> None:
        """Scores the best genome afresh. The best that was observed may also have been lucky."""
        if (best := self._search.result().best_genome) is None:
            return
        genome = as_text(best)
        if self._problem.noisy:
            self._estimate(genome)
        elif isinstance(self._problem, Function) and self._best != self._best_at_start:
            assert self._best is not None
            self._evaluator.add([Call(0, genome)])
            for (fresh,) in self._evaluator.finish():
                if fresh.error or not user_code.same_score(
                    self._problem, self._best[1], fresh.fitness
                ):
                    self._search.score("estimate", [fresh])

    def share_done(self) -> float:
        until = self._until
        time_share = (time.monotonic() - until.started) / max(until.deadline - until.started, 1e-9)
        return max(self._calls / max(until.calls, 1), time_share)

    def status(self) -> str:
        best = "" if self._best is None else f", best {self._best[1]:.7g}"
        return plural(self._calls, "call") + best

    def _feed(self) -> None:
        """Gives the evaluator the next batch, or in an asynchronous search fills its free room."""
        in_flight, unsent = self._evaluator.unfinished, self._unsent
        batch = self._batch.for_workers(self._evaluator.dispatcher.pool.workers)
        if self._search.is_asynchronous:
            room = min(batch, self._until.calls - self._calls) - in_flight
            if (wanted := room - len(unsent)) > 0 and not self._is_starved:
                unsent.extend(starmap(Call, self._search.ask(wanted)))
                self._is_starved = len(unsent) < room
        elif in_flight:
            return
        else:
            # A limit cuts the calls short and not the ask, so a larger one gives the same run.
            room = self._until.calls - self._calls
            if not unsent:
                unsent.extend(starmap(Call, self._search.ask(batch)))
        if room > 0:
            self._evaluator.add([unsent.popleft() for _ in range(min(room, len(unsent)))])

    def _tell(self, scored: list[Scored]) -> None:
        self._search.score("tell", scored)
        self._calls, self._best = self._engine.calls, self._engine.best
        self._is_starved = False
        if self._best is None:
            self._refuse_if_hopeless()

    def _refuse_if_hopeless(self) -> None:
        errors = self._state.errors
        if self._state.has_scores or not all(call in errors for call in range(HOPELESS)):
            return
        raise RuntimeError(
            f"the first {HOPELESS} calls all failed, so the function seems to be broken. The first "
            f"error: {errors[0]}. Once it is fixed, retry=True calls those genomes again"
        ) from self._evaluator.last_error

    def _is_between_batches(self) -> bool:
        """Within a batch, what has been told depends on which worker was quickest."""
        return self._search.is_asynchronous or not self._engine.untold

    def _limit_met(self) -> str | None:
        engine, until = self._engine, self._until
        is_spent = self._calls >= until.calls
        if is_spent or self._is_between_batches():
            if until.target is not None and engine.has_reached(until.target):
                return "target"
            if until.stagnation and self._calls - engine.improved_at >= until.stagnation:
                return "stagnation"
        if is_spent:
            return "calls"
        if (
            until.deadline < math.inf
            and time.monotonic() >= until.deadline - self._time_to_confirm()
        ):
            return "seconds"
        return None

    def _time_to_confirm(self) -> float:
        """The seconds to keep for estimating a noisy function's best: at most half of all."""
        dispatcher = self._evaluator.dispatcher
        if not (self._problem.landscape.noisy and dispatcher.finished):
            return 0.0
        # One round more, for the calls that are still in flight.
        rounds = math.ceil(ESTIMATES / (dispatcher.pool.workers or 1)) + 1
        needed = rounds * dispatcher.busy_seconds / dispatcher.finished
        return min(needed, (self._until.deadline - self._until.started) / 2)

    def _estimate(self, genome: str) -> None:
        """Makes the calls that the estimate lacks while there is time, and one in any case."""
        # Noise that we add ourselves can be left out, and then one call gives the truth.
        wanted = ESTIMATES if self._problem.landscape.noisy else 1
        deadline, made = self._until.deadline, len(self._state.estimates.get(genome, ()))
        if not made and time.monotonic() >= deadline:
            wanted, deadline = 1, math.inf
        calls = [Call(number, genome) for number in range(made, wanted)]
        self._evaluator.add(calls, with_noise=False)
        for scored in self._evaluator.finish(deadline):
            self._search.score("estimate", scored)
