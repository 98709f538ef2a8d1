"""`Search`: one run that asks for each fitness, and keeps all that it is told."""

import math
import numbers
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import check
from ssga_fast.algorithms import Algorithm, SteadyState
from ssga_fast.api import StrPath
from ssga_fast.genomes import as_bits, as_text
from ssga_fast.optimizing.calling import bits_of
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.journalled import CALLS, JournalledSearch, Scored
from ssga_fast.optimizing.settings import Settings
from ssga_fast.optimizing.state import LARGEST_ASK
from ssga_fast.problems.space import Space


class Search:
    """A run whose fitness is measured elsewhere: `ask` for genomes, then `tell` their fitness.

    No genome is asked for twice, unless the fitness is `noisy`. With `out`, each step is on disk
    before it returns, so the same `Search(...)` goes on from there, in any process and on any day.
    Asked for one genome at a time, it is replicate 0 of `run` with the same seed.

    Args:
        algorithm: Any algorithm, or its text form.
        n: The bits in a genome. Or a `Space`, and then no set of values is asked for twice.
        minimize: Whether less is fitter.
        repair: Maps a genome to the one that is asked for and kept in its place.
        noisy: Whether one genome may be scored differently each time.
        seed: Fixes the run. `None` draws one, or reuses that in `out`.
        out: A folder for the journal. Only one search at a time may write to it.
        asynchronous: Whether each `ask` breeds new genomes, whatever is still untold, and each
            `tell` inserts its genomes at once. It needs a `SteadyState`.
        vouch: Says that the objects in a `Choice`, though changed, still mean what they meant.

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
        asynchronous: bool = False,
        vouch: bool = False,
    ) -> None:
        settings = Settings.checked(
            algorithm, seed, n=n, minimize=minimize, repair=repair, noisy=noisy
        )
        self._problem = settings.problem
        self._search = JournalledSearch(
            settings, out, check.flag("asynchronous", asynchronous), check.flag("vouch", vouch)
        )

    def ask(self, count: int | None = None) -> NDArray[np.bool_]:
        """Genomes whose fitness is wanted, as the rows of a bool array.

        Until all of them are told, asking again gives those that are left, and breeds nothing.
        There are fewer than `count` where the first population or a generation ends, or when
        100,000 children in a row were repeats. Once none comes, the search has ended.

        An `asynchronous` search breeds new genomes at every ask, and `waiting` lists the untold.
        It has ended once none comes and none is waiting.

        Args:
            count: The most genomes to give. `None` gives all that are waiting, or else as many
                as were last asked for, which at first is one. In an asynchronous search it is one.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Search(n=24, seed=1).ask(5).shape
            (5, 24)
        """
        if count is not None:
            count = check.integer("count", count, 1, LARGEST_ASK)
        state = self._search.state()
        with self._keeping_results():
            if self._search.is_asynchronous:
                calls = self._search.ask(count or 1)
            elif state.engine.untold:
                calls = state.engine.waiting(0, count or CALLS)
            else:
                calls = self._search.ask(count or state.batch or 1)
        return bits_of([genome for _, genome in calls], self._problem.n)

    def tell(self, genomes: ArrayLike, fitness: ArrayLike) -> None:
        """Records the fitness of genomes that were asked for, in any order and in any parts.

        They enter the population in the order asked, once the last is told. In an `asynchronous`
        search each enters at once. A mistake, such as a genome that was not asked for or a NaN,
        raises an error and changes nothing.

        Args:
            genomes: One genome or several, as bools, zeros and ones, or strings of those. With
                a `Space`, `space.encode(**values)` will do for values that were asked for.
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
        told = self._as_asked(told)
        with self._keeping_results():
            self._search.score("tell", map(Scored, told, values))

    @property
    def waiting(self) -> NDArray[np.bool_]:
        """The genomes that were asked for and are not yet told, in the order asked."""
        calls = self._search.readable_state().engine.waiting(0, CALLS)
        return bits_of([genome for _, genome in calls], self._problem.n)

    @property
    def result(self) -> Found:
        """What has been found so far. Later steps do not change it."""
        return self._search.result()

    def close(self) -> None:
        """Lets another search write to the folder. So does the end of a `with` block.

        Examples:
            >>> import ssga_fast as sg
            >>> search = sg.Search(n=8)
            >>> search.close()
        """
        self._search.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = self._search.readable_state()
        engine = state.engine
        return f"<Search: {engine.calls:,} told, {engine.untold:,} waiting, seed={state.seed}>"

    @contextmanager
    def _keeping_results(self) -> Iterator[None]:
        """Gives the result so far to an error from the journal's file."""
        try:
            yield
        except OSError as error:
            vars(error).setdefault("results", self._search.result("error"))
            raise

    def _as_asked(self, told: list[str]) -> list[str]:
        """The waiting genomes that these stand for. It raises unless each has one."""
        engine, space = self._search.state().engine, self._problem.space
        times = Counter(told)
        unmatched = [genome for genome in times if times[genome] > engine.wanted(genome)]
        if not unmatched:
            return told
        if space:
            # A value may have two codes, and `encode` cannot know which one was asked for.
            def by_values(genome: str) -> str:
                return space.coding.genome(space.coding.values(genome))

            waiting: dict[str, list[str]] = {}
            for _, genome in reversed(engine.waiting(0, CALLS)):
                waiting.setdefault(by_values(genome), []).append(genome)
            alike = [waiting.get(genome) or waiting.get(by_values(genome)) for genome in told]
            matched = [genomes.pop() for genomes in alike if genomes]
            if len(matched) == len(told):
                return matched
            unmatched = [
                g for g, found in zip(told, alike, strict=True) if found is None
            ] or unmatched
        genome = unmatched[0]
        why = (
            "is given twice" if engine.wanted(genome) else "was not asked for, or was told already"
        )
        raise ValueError(f"the genome {check.quote(genome)} {why}; nothing was recorded")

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
