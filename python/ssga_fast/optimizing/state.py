"""Where a search stands, and how replaying its journal brings it there."""

import math
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ssga_fast import check
from ssga_fast.execution import spec
from ssga_fast.optimizing.settings import Settings

#: The most genomes in one ask.
LARGEST_ASK = 10**6
MODES = ("batched", "asynchronous")

#: Maps a genome to the one that is kept in its place, both as digits.
Repair = Callable[[str], str]


class Estimate(NamedTuple):
    """A further score of a best genome. The algorithm never sees it."""

    fitness: float
    #: What went wrong, if the call failed.
    error: str


class State:
    """All that follows from a journal's records. A method is named after the record it applies."""

    def __init__(self, settings: Settings, seed: int) -> None:
        problem = settings.problem
        self.settings, self.seed = settings, seed
        self.engine = spec.search(settings.algorithm, problem, seed)
        self.is_asynchronous = False
        #: The count of the last batched ask.
        self.batch: int | None = None
        #: What went wrong in each call that has failed, by the call's index.
        self.errors: dict[int, str] = {}
        #: The calls in `errors`, by genome. Only a noisy search has several for one.
        self.failed: dict[str, deque[int]] = {}
        #: How long each call took, by its index. It is NaN, or past the end, where that is unknown.
        self.seconds = array("d")
        self.estimates: dict[str, list[Estimate]] = {}
        #: The fingerprints under which the fitness is known, and those of a space's options.
        self.problems: list[str] = []
        self.options: list[str] = []
        self._canonical = problem.space.coding.canonical if problem.space else None

    @property
    def has_scores(self) -> bool:
        """Whether any call has worked."""
        return self.engine.calls > len(self.errors)

    def mode(self, is_asynchronous: bool) -> None:
        self.engine.set_asynchronous(is_asynchronous)
        self.is_asynchronous = is_asynchronous

    def ask(self, count: int, repair: Repair | None) -> None:
        if not self.is_asynchronous:
            self.batch = count
        self.engine.ask(count, repair, self._canonical)

    def tell(self, genome: str, fitness: float, error: str, seconds: float) -> None:
        self._note(self.engine.tell(genome, fitness), genome, error, seconds)

    def retry(self, genome: str, fitness: float, error: str, seconds: float) -> None:
        if not self.failed.get(genome):
            raise ValueError("no call of its genome has failed")
        call = self.failed[genome].popleft()
        self.engine.rescore(call, fitness)
        del self.errors[call]
        self._note(call, genome, error, seconds)

    def estimate(self, genome: str, fitness: float, error: str, seconds: float) -> None:
        # Format 1 has no seconds, and marked a failed estimate only by the worst possible score.
        if math.isnan(seconds) and math.isinf(fitness) and self.errors:
            error = error or "the journal does not say why"
        self.estimates.setdefault(genome, []).append(Estimate(fitness, error))

    def problem(self, fingerprint: str) -> None:
        # Until it has scored something, an earlier function has no claim on the journal.
        if not self.has_scores:
            self.problems.clear()
        self.problems.append(fingerprint)

    def replay(self, records: Iterator[tuple[int, list[str]]], where: str) -> None:
        """Applies the records that follow the start of the journal `where`."""
        # Repairs come from the journal, so that replay is quick and holds for a random repair too.
        repairs: dict[str, str] = {}
        has_repair = self.settings.problem.repair is not None
        repair = (lambda genome: repairs.pop(genome, genome)) if has_repair else None
        scores = {"tell": self.tell, "retry": self.retry, "estimate": self.estimate}
        seconds = math.nan
        for number, fields in records:
            try:
                event, genome, fitness, detail = fields
                if event == "seconds":
                    seconds = float(detail)
                elif event in scores:
                    scores[event](genome, float(fitness), detail, seconds)
                    seconds = math.nan
                elif event == "ask":
                    self.ask(check.integer("count", int(detail), 1, LARGEST_ASK), repair)
                elif event == "repair":
                    repairs[genome] = detail
                elif event == "mode":
                    self.mode(check.choice("mode", detail, MODES) == "asynchronous")
                elif event == "problem":
                    self.problem(detail)
                elif event == "options":
                    self.options.append(detail)
                elif event != "files":  # Format 1 listed the data files that it had guessed.
                    raise ValueError(f"{check.quote(event)} is no event")
            except (ValueError, TypeError) as error:
                raise ValueError(
                    f"cannot replay line {number:,} of {where}: {error}. The file was edited or "
                    "damaged, or a rule of your own has changed. The lines before it are sound"
                ) from None

    def _note(self, call: int, genome: str, error: str, seconds: float) -> None:
        if error:
            self.errors[call] = error
            self.failed.setdefault(genome, deque()).append(call)
        while len(self.seconds) <= call:
            self.seconds.append(math.nan)
        self.seconds[call] = seconds
