"""The loop of `optimize`, and the limits that end it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssga_fast import check
from ssga_fast.execution import stopping
from ssga_fast.genomes import as_text
from ssga_fast.labels import plural
from ssga_fast.optimizing.calls import LocalCaller, RemoteCaller, one_line
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.identity import Identity
from ssga_fast.optimizing.search import CALLS, Scored, Search, bits_of
from ssga_fast.problems import Noisy, Problem

#: The further calls whose mean is a noisy function's best.
ESTIMATES = 32


@dataclass(frozen=True)
class StopConditions:
    """The limits of one call of `optimize`."""

    calls: int
    started: float
    deadline: float
    stagnation: int | None
    target: float | None
    callback: Callable[[Found], Any] | None

    @classmethod
    def checked(
        cls,
        problem: Problem,
        started: float,
        calls: object,
        seconds: object,
        stagnation: object,
        target: Any,
        callback: Any,
    ) -> "StopConditions":
        if all(limit is None for limit in (calls, seconds, stagnation, target, callback)):
            raise TypeError("give a limit: calls, seconds, stagnation, target or callback")
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback must be callable, not {check.quote(callback)}")
        if target is not None:
            target = stopping.checked({"target": target})["target"]
            if problem.noisy:
                raise ValueError(f"{problem} is noisy, so no call shows that it reached a target")
            stopping.require_known_optimum(problem, target)
        allowed = math.inf if seconds is None else check.real("seconds", seconds)
        if allowed < 0:
            raise ValueError(f"seconds must be 0 or more, not {allowed:g}")
        return cls(
            CALLS if calls is None else check.integer("calls", calls, 0, CALLS),
            started,
            started + allowed,
            optional_count("stagnation", stagnation, CALLS),
            problem.optimum if target == "optimum" else target,
            callback,
        )


class Loop:
    """Asks, calls and tells, until a limit is met. `tolerant` scores a failure as the worst."""

    def __init__(
        self,
        search: Search,
        caller: LocalCaller | RemoteCaller,
        until: StopConditions,
        tolerant: bool,
        problem: Problem,
        identity: Identity | None,
    ) -> None:
        self._search, self._caller, self._until = search, caller, until
        self._tolerant, self._problem, self._identity = tolerant, problem, identity
        self._engine = search._state().engine
        # The bar's thread reads these copies, since the engine is not to be shared.
        self._calls, self._best = self._engine.calls, self._engine.best

    def run(self, batch: int) -> str:
        """Returns why it stopped."""
        search, engine, until = self._search, self._engine, self._until
        while not (stopped := self._limit_met()):
            # A limit cuts the calls short and not the ask, so a larger one gives the same run.
            genomes = search._ask(None if engine.untold else batch)[: until.calls - engine.calls]
            if not genomes:
                return "exhausted"
            if isinstance(self._problem, Noisy):
                self._call_with_noise(genomes, self._problem)
            else:
                self._call(genomes, until.deadline, self._tell)
            if until.callback and not engine.untold and until.callback(search._found(None)):
                return "callback"
        return stopped

    def estimate_best(self) -> None:
        """The best that was observed was also lucky, so only fresh calls are free of bias."""
        if (best := self._search._found(None).best_genome) is None:
            return
        genome = as_text(best)

        def keep(scored: list[Scored]) -> None:
            for _, fitness, _ in scored:
                self._search._estimate(genome, fitness)

        # Noise that we add ourselves can be left out, and then one call gives the truth.
        wanted = ESTIMATES if self._problem.landscape.noisy else 1
        if lacking := wanted - len(self._search._state().estimates.get(genome, ())):
            self._call([genome] * lacking, math.inf, keep)

    def share_done(self) -> float:
        until = self._until
        time_share = (time.monotonic() - until.started) / max(until.deadline - until.started, 1e-9)
        return max(self._calls / max(until.calls, 1), time_share)

    def status(self) -> str:
        best = "" if self._best is None else f", best {self._best[1]:.7g}"
        return plural(self._calls, "call") + best

    def _limit_met(self) -> str | None:
        engine, until = self._engine, self._until
        # Within a batch, what has been told depends on which worker was quickest.
        if not engine.untold or self._calls >= until.calls:
            if until.target is not None and engine.has_reached(until.target):
                return "target"
            best_at = self._best[0] + 1 if self._best else 0
            if until.stagnation and self._calls - best_at >= until.stagnation:
                return "stagnation"
        if self._calls >= until.calls:
            return "calls"
        return "seconds" if time.monotonic() >= until.deadline else None

    def _tell(self, scored: list[Scored]) -> None:
        if self._identity:
            self._identity.before_telling()
        self._search._tell(scored)
        self._calls, self._best = self._engine.calls, self._engine.best

    def _call(
        self, genomes: list[str], deadline: float, keep: Callable[[list[Scored]], None]
    ) -> None:
        """Keeps every call that ends well, also those that were in flight when another failed."""
        failures: dict[str, Exception] = {}
        for calls in self._caller.each(genomes, deadline):
            scored = []
            for genome, outcome in calls:
                if isinstance(outcome, float):
                    scored.append((genome, outcome, ""))
                elif self._tolerant:
                    worst = math.inf if self._problem.minimize else -math.inf
                    scored.append((genome, worst, one_line(outcome)))
                else:
                    failures[genome] = outcome
                    self._caller.wind_down()
            if scored:
                keep(scored)
        if failures:
            first = min(failures, key=genomes.index)
            vars(failures[first]).setdefault("genome", bits_of([first], len(first))[0])
            raise failures[first]

    def _call_with_noise(self, genomes: list[str], noisy: Noisy) -> None:
        """One call at a time, so that the seed and the call's number fix its noise."""
        for genome in genomes:
            random = np.random.default_rng([self._search._seed, self._calls])
            seen = bits_of([genome], noisy.n)[0]
            seen[random.integers(noisy.n)] ^= random.random() < noisy.flip
            scored: list[Scored] = []
            self._call([as_text(seen)], self._until.deadline, scored.extend)
            for _, fitness, error in scored:
                self._tell([(genome, fitness + noisy.sd * random.standard_normal(), error)])


def optional_count(name: str, given: object, most: int) -> int | None:
    return None if given is None else check.integer(name, given, 1, most)
