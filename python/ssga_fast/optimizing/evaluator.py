"""Turns calls into scores that a journal can hold: it applies `on_error`, and adds known noise."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from ssga_fast.genomes import as_text
from ssga_fast.optimizing.calling import Call, Dispatcher, Outcome, bits_of
from ssga_fast.optimizing.journalled import Scored
from ssga_fast.problems import Noisy, Problem


class Evaluator:
    """Scores calls through a dispatcher.

    With `tolerant`, a call that fails scores the worst possible. Otherwise no further call begins,
    and `raise_failure` raises its error, once the caller has kept the calls that were in flight.
    """

    def __init__(self, dispatcher: Dispatcher, problem: Problem, tolerant: bool, seed: int) -> None:
        self.dispatcher, self._problem = dispatcher, problem
        self._tolerant, self._seed = tolerant, seed
        #: The calls that failed and were not tolerated.
        self.failures: list[Outcome] = []
        #: The error of the last call that was tolerated.
        self.last_error: BaseException | None = None
        #: Calls that are to get the noise of a `Noisy` problem. They are made one at a time, since
        #: the search could not tell two calls of one genome apart if they ended out of order.
        self._noisy_queue: deque[Call] = deque()
        self._noisy_call: Call | None = None

    @property
    def unfinished(self) -> int:
        return self.dispatcher.unfinished + len(self._noisy_queue)

    @property
    def busy_share(self) -> float | None:
        """`None` also for a `Noisy` problem, which can use only one worker in any mode."""
        return None if isinstance(self._problem, Noisy) else self.dispatcher.busy_share

    def add(self, calls: Iterable[Call], *, with_noise: bool = True) -> None:
        """Without noise, a `Noisy` problem gives the fitness of the problem inside it."""
        if with_noise and isinstance(self._problem, Noisy):
            self._noisy_queue.extend(calls)
        else:
            self.dispatcher.add(calls)

    def drop_queued(self) -> None:
        self._noisy_queue.clear()
        self.dispatcher.drop_queued()
        if not self.dispatcher.unfinished:
            self._noisy_call = None

    def advance(self) -> list[Scored]:
        """The calls that have ended, perhaps after a moment."""
        if not self.dispatcher.unfinished:
            self._noisy_call = self._noisy_queue.popleft() if self._noisy_queue else None
            if self._noisy_call:
                seen, _ = self.noise_of(self._noisy_call)
                self.dispatcher.add([Call(self._noisy_call.number, seen)])
        scored = []
        for call, result, seconds in self.dispatcher.advance():
            if self._noisy_call:
                call, self._noisy_call = self._noisy_call, None
                if isinstance(result, float):
                    result += self.noise_of(call)[1]
            if isinstance(result, float):
                scored.append(Scored(call.genome, result, "", seconds))
            elif self._tolerant:
                worst = math.inf if self._problem.minimize else -math.inf
                scored.append(Scored(call.genome, worst, one_line(result), seconds))
                self.last_error = result
            else:
                self.failures.append(Outcome(call, result, seconds))
        if self.failures:
            self.drop_queued()
        return scored

    def finish(self, deadline: float = math.inf) -> Iterator[list[Scored]]:
        """All that was added, as it ends. No call begins after the deadline."""
        while self.unfinished:
            if time.monotonic() >= deadline:
                self.drop_queued()
            if self.unfinished and (scored := self.advance()):
                yield scored
        self.raise_failure()

    def raise_failure(self) -> None:
        """Raises the error of the first call that failed, if one did, with its `genome`."""
        if not self.failures:
            return
        (_, genome), error, _ = min(self.failures, key=lambda outcome: outcome.call.number)
        assert isinstance(error, BaseException)
        # An exception of the user's own may be frozen, or use this name already.
        if "genome" not in vars(error):
            vars(error)["genome"] = bits_of([genome], len(genome))[0]
            shown = genome if len(genome) <= 200 else f"{genome[:200]}..."
            note = f'the genome was {shown}; on_error="worst" goes on past such a call'
            vars(error).setdefault("__notes__", []).append(note)
        raise error

    def noise_of(self, call: Call) -> tuple[str, float]:
        """The genome that the fitness sees in this call, and what is added to its score.

        The seed and the call's number fix both.
        """
        noisy = self._problem
        if not isinstance(noisy, Noisy):
            return call.genome, 0.0
        random = np.random.default_rng([self._seed, call.number])
        seen = bits_of([call.genome], noisy.n)[0]
        seen[random.integers(noisy.n)] ^= random.random() < noisy.flip
        return as_text(seen), noisy.sd * random.standard_normal()


def one_line(error: BaseException) -> str:
    """An exception in brief, for a message or for the journal."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    return "".join(letter if letter.isprintable() else "?" for letter in text[:200])
