"""Where a search stands, and how replaying its journal brings it there."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ssga_fast import _core, check
from ssga_fast.optimizing.journal import Journal, record

FORMAT_VERSION = 1
#: The most genomes in one ask.
LARGEST_ASK = 10**6

#: A map from one genome to another, both as digits.
Mend = Callable[[str], str]


@dataclass
class State:
    """All that follows from a journal's records. Each method takes the step of one event."""

    engine: _core.Search
    #: Gives one genome for all that stand for the same parameters.
    canonical: Mend | None
    #: The count of the last ask.
    batch: int | None = None
    #: What went wrong in each call that failed, by the call's index.
    errors: dict[int, str] = field(default_factory=dict)
    #: Further scores of a noisy function's best, by genome. The algorithm never sees them.
    estimates: dict[str, list[float]] = field(default_factory=dict)
    #: The digests under which the fitness is known.
    problems: set[str] = field(default_factory=set)
    #: The digest of each data file that the fitness names, by its path.
    files: dict[str, str] = field(default_factory=dict)

    def ask(self, count: int, repair: Mend | None) -> None:
        self.batch = count
        self.engine.ask(count, repair, self.canonical)

    def tell(self, genome: str, fitness: float, error: str = "") -> None:
        call = self.engine.tell(genome, fitness)
        if error:
            self.errors[call] = error

    def estimate(self, genome: str, fitness: float) -> None:
        self.estimates.setdefault(genome, []).append(fitness)

    def accept(self, problem: str) -> None:
        # Until it has scored something, an earlier function has no claim on the journal.
        if not self.engine.calls:
            self.problems.clear()
        self.problems.add(problem)


def start_record(settings: dict[str, Any]) -> str:
    versions = {"format_version": FORMAT_VERSION, "stream_version": _core.STREAM_VERSION}
    return record("start", detail=json.dumps(versions | settings))


def replay(
    journal: Journal,
    settings: dict[str, Any],
    begin: Callable[[int], State],
    repairs: bool,
) -> State | None:
    """The state after a journal's records, or `None` if it has none.

    Args:
        settings: What the journal must have been started with. A seed of `None` takes any.
        begin: Makes the state before any record, from the seed.
        repairs: Whether genomes were repaired. Replay takes the repairs from the journal.
    """
    records = journal.records()
    if (first := next(records, None)) is None:
        return None
    state = begin(_checked_start(journal.name, *first, settings))
    repaired: dict[str, str] = {}
    repair = (lambda genome: repaired.pop(genome, genome)) if repairs else None
    for number, fields in records:
        try:
            event, genome, fitness, detail = fields
            if event == "tell":
                state.tell(genome, float(fitness), detail)
            elif event == "ask":
                state.ask(check.integer("count", int(detail), 1, LARGEST_ASK), repair)
            elif event == "repair":
                repaired[genome] = detail
            elif event == "estimate":
                state.estimate(genome, float(fitness))
            elif event == "problem":
                state.accept(detail)
            elif event == "files":
                state.files = dict(json.loads(detail))
            else:
                raise ValueError(f"{check.quote(event)} is no event")
        except (ValueError, TypeError) as error:
            raise ValueError(
                f"cannot replay line {number:,} of {journal.name}: {error}. The file was edited or "
                "damaged, or a rule of your own has changed. The lines before it are sound"
            ) from None
    return state


def _checked_start(name: str, number: int, fields: list[str], settings: dict[str, Any]) -> int:
    """The stored seed, once sure that the journal is of this search."""
    try:
        stored = json.loads(fields[3]) if fields[0] == "start" else {}
        version, seed = int(stored["format_version"]), int(stored["seed"])
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"line {number} of {name} is damaged: it must be the start") from None
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{name} has format version {version}, and this release of ssga_fast reads up to "
            f"{FORMAT_VERSION}; upgrade it"
        )
    for key, wanted in ({"stream_version": _core.STREAM_VERSION} | settings).items():
        if stored.get(key) != wanted and (key, wanted) != ("seed", None):
            raise ValueError(
                f"{name} holds a search with {key.replace('_', ' ')} {stored.get(key)!r}, not "
                f"{wanted!r}; give the same to go on with it, or use another folder"
            )
    return seed
