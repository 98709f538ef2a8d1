"""`Search`: one run that asks for each fitness, and keeps all that it is told."""

import json
import math
import numbers
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import check, foreign, limits
from ssga_fast.algorithms import Algorithm, SteadyState
from ssga_fast.api import StrPath
from ssga_fast.execution import arguments, spec
from ssga_fast.genomes import as_bits, as_text
from ssga_fast.optimizing import lock
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.journal import Journal, record
from ssga_fast.optimizing.state import LARGEST_ASK, State, replay, start_record
from ssga_fast.problems import Function
from ssga_fast.problems.space import Space

#: The most calls in one journal.
CALLS = 10**8

#: A call's genome and fitness, and what went wrong if it failed.
Scored = tuple[str, float, str]


def bits_of(genomes: list[str], n: int) -> NDArray[np.bool_]:
    """A 2-D batch from digits that are known to be sound."""
    return np.frombuffer("".join(genomes).encode(), np.uint8).reshape(-1, n) > ord("0")


class Search:
    """A run whose fitness is measured elsewhere: `ask` for genomes, then `tell` their fitness.

    No genome is asked for twice, unless the fitness is `noisy`. With `out`, each step is on disk
    before it returns, so the same `Search(...)` goes on from there, in any process and on any day.
    Asked for one genome at a time, it is replicate 0 of `run` with the same seed.

    Args:
        algorithm: A `SteadyState` or a `Generational`, or its text form.
        n: The bits in a genome. Or a `Space`, and then no set of values is asked for twice.
        minimize: Whether less is fitter.
        repair: Maps a genome to the one that is asked for and kept in its place.
        noisy: Whether one genome may be scored differently each time.
        seed: Fixes the run. `None` draws one, or reuses that in `out`.
        out: A folder for the journal. Only one search at a time may write to it.

    Examples:
        >>> import ssga_fast as sg
        >>> search = sg.Search(n=8, seed=1)
        >>> for _ in range(15):
        ...     plate = search.ask(12)
        ...     search.tell(plate, plate.sum(axis=1))
        >>> search.result.best
        8.0
    """

    def __init__(
        self,
        algorithm: Algorithm | str = SteadyState(),  # noqa: B008
        *,
        n: int | Space,
        minimize: bool = False,
        repair: Callable[[Any], Any] | None = None,
        noisy: bool = False,
        seed: int | None = None,
        out: StrPath | None = None,
    ) -> None:
        self._algorithm = Algorithm.parse(algorithm)
        self._problem = Function(_told, n, minimize, name="search", repair=repair, noisy=noisy)
        self._seed_given, self._seed = seed is not None, arguments.seed_or_drawn(seed)
        self._algorithm.check_on(self._problem)
        self._begin(self._seed)  # What the engine refuses must not leave a folder behind.
        folder = None if out is None else Path(out).expanduser()
        self._journal = Journal(folder)
        self._current: State | None = None
        #: The calls at which free memory is next looked at.
        self._memory_checked_to = 0
        # A notebook's cell that is run again makes this search before it drops the one before.
        shared = folder is not None and lock.held_in_this_process(folder)
        try:
            self._state(writing=not shared)
        except BaseException:
            self.close()
            raise

    def ask(self, count: int | None = None) -> NDArray[np.bool_]:
        """Genomes whose fitness is wanted, as the rows of a bool array.

        Until all of them are told, asking again gives those that are left, and breeds nothing.
        There are fewer than `count` where the first population or a generation ends, or when
        100,000 children in a row were repeats. Once none comes, the search has ended.

        Args:
            count: The most genomes to give. `None` gives all that are waiting, or else as many
                as were last asked for, which at first is one.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Search(n=24, seed=1).ask(5).shape
            (5, 24)
        """
        if count is not None:
            count = check.integer("count", count, 1, LARGEST_ASK)
        return bits_of(self._ask(count), self._problem.n)

    def tell(self, genomes: ArrayLike, fitness: ArrayLike) -> None:
        """Records the fitness of genomes that were asked for, in any order and in any parts.

        They enter the population in the order asked, once the last is told. A mistake, such as a
        genome that was not asked for or a NaN, raises an error and changes nothing.

        Args:
            genomes: One genome or several, as bools, zeros and ones, or strings of those.
            fitness: A number for each. Tell `-inf`, or `inf` when minimising, for a failure.

        Examples:
            >>> import ssga_fast as sg
            >>> search = sg.Search(n=24, seed=1)
            >>> search.tell(search.ask(2), [0.5, 1.5])
            >>> search.result.best
            1.5
        """
        told, values = self._digits(genomes), self._numbers(fitness)
        if len(told) != len(values):
            counts = f"genomes: {len(told):,}, values: {len(values):,}"
            raise ValueError(f"tell needs one fitness for each genome ({counts})")
        engine = self._state().engine
        for genome, times in Counter(told).items():
            if times > (wanted := engine.wanted(genome)):
                why = "is given twice" if wanted else "was not asked for, or was told already"
                raise ValueError(f"the genome {check.quote(genome)} {why}; nothing was recorded")
        self._tell((genome, value, "") for genome, value in zip(told, values, strict=True))

    @property
    def result(self) -> Found:
        """What has been found so far. Later steps do not change it."""
        return self._found(None)

    def close(self) -> None:
        """Lets another search write to the folder. So does the end of a `with` block.

        Examples:
            >>> import ssga_fast as sg
            >>> search = sg.Search(n=8)
            >>> search.close()
        """
        self._journal.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        engine = self._state(writing=False).engine
        return f"<Search: {engine.calls:,} told, {engine.untold:,} waiting, seed={self._seed}>"

    def _ask(self, count: int | None) -> list[str]:
        state = self._state()
        engine = state.engine
        if not (engine.untold or engine.exhausted):
            count = count or state.batch or 1
            if engine.calls + count > self._memory_checked_to:
                self._require_room(engine.calls, count)
            records: list[str] = []
            self._current = None
            state.ask(count, self._repairer(records) if self._problem.repair else None)
            self._commit(state, *records, f"ask,,,{count}\n")
        return engine.waiting(count or LARGEST_ASK)

    def _tell(self, calls: Iterable[Scored]) -> None:
        state, records = self._state(), []
        self._current = None
        for call in calls:
            state.tell(*call)
            records.append(record("tell", *call))
        self._commit(state, *records)

    def _estimate(self, genome: str, fitness: float) -> None:
        state, self._current = self._state(), None
        state.estimate(genome, fitness)
        self._commit(state, record("estimate", genome, fitness))

    def _accept(self, problem: str) -> None:
        state, self._current = self._state(), None
        state.accept(problem)
        self._commit(state, record("problem", detail=problem))

    def _note_files(self, digests: dict[str, str]) -> None:
        state, self._current = self._state(), None
        state.files = digests
        self._commit(state, record("files", detail=json.dumps(digests)))

    def _commit(self, state: State, *records: str) -> None:
        """Ends a step. One that fails on the way leaves no state, so the journal's is rebuilt."""
        self._journal.append("".join(records))
        self._current = state

    def _state(self, writing: bool = True) -> State:
        if writing and not self._journal.claimed:
            self._current = None
            self._journal.claim()
        if self._current is None:
            settings = self._settings(self._seed if self._seed_given else None)
            state = replay(self._journal, settings, self._begin, self._problem.repair is not None)
            if state is None and self._journal.claimed:
                self._journal.append(start_record(self._settings(self._seed)))
            self._current = state or self._begin(self._seed)
        return self._current

    def _settings(self, seed: int | None) -> dict[str, Any]:
        problem = self._problem
        return {
            "algorithm": self._algorithm.label,
            "n": problem.n,
            "space": problem.space and str(problem.space),
            "minimize": problem.minimize,
            "noisy": problem.noisy,
            "repair": problem.repair is not None,
            "seed": seed,
        }

    def _begin(self, seed: int) -> State:
        problem, self._seed = self._problem, seed
        engine = spec.search(self._algorithm, problem, seed)
        return State(engine, problem.space.coding.canonical if problem.space else None)

    def _repairer(self, records: list[str]) -> Callable[[str], str]:
        """Repairs are journalled, so that replay is quick and holds for a random repair too."""
        repair, n = self._problem.repair, self._problem.n
        assert repair is not None

        def mend(genome: str) -> str:
            mended = as_text(foreign.repaired(repair, bits_of([genome], n)[0]))
            if mended != genome:
                records.append(record("repair", genome, detail=mended))
            return mended

        return mend

    def _require_room(self, calls: int, count: int) -> None:
        """Rust would abort the interpreter on running out of memory."""
        limits.refuse_above(CALLS, calls + count, "calls in a journal")
        n = self._problem.n
        self._memory_checked_to = min(2 * (calls + count), CALLS)
        growth = (self._memory_checked_to - calls) * (100 + n // 2)
        limits.require_memory(growth + 4 * count * n, f"asking for {count:,} more genomes")

    def _found(self, stopped: str | None) -> Found:
        return Found(
            self._state(writing=False), self._algorithm, self._problem, self._seed, stopped
        )

    def _digits(self, given: ArrayLike) -> list[str]:
        if isinstance(given, list | tuple) and not given:
            return []
        genomes = np.atleast_2d(as_bits("genomes", given))
        if (length := genomes.shape[1]) != self._problem.n:
            raise ValueError(f"this search has genomes of {self._problem.n} bits, not {length}")
        return [as_text(genome) for genome in genomes]

    def _numbers(self, given: ArrayLike) -> list[float]:
        # As objects, each value is seen for what it is. A masked one becomes None.
        plain = given.tolist() if isinstance(given, np.ndarray) else given
        return [*map(self._number, np.array(plain, object).flat)]

    def _number(self, value: object) -> float:
        if type(value) is not float and not isinstance(value, numbers.Real | np.bool_):
            raise TypeError(f"a fitness must be a real number, not {check.quote(value)}")
        if isinstance(value, int | np.integer):
            if abs(int(value)) > sys.float_info.max or int(float(value)) != int(value):
                raise ValueError(f"a float cannot hold the fitness {check.quote(value)}")
        elif math.isnan(value):
            worst = "inf" if self._problem.minimize else "-inf"
            raise ValueError(f"a fitness is nan; tell {worst} for a genome that failed")
        return float(value)


def _told(bits: Any) -> float:
    """Stands in for the fitness, of which a search knows only what it is told."""
    raise TypeError("a Search has no fitness function")
