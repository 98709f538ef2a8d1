"""Which population sizes to try, where success may rise and then fall with the size."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Trial(NamedTuple):
    """How a size did. The greater of two is nearer to passing."""

    passed: bool
    rate: float
    #: The mean best, which shows the way where no run succeeds.
    gain: float


class SizeSearch:
    """The search over sizes. It measures each at most once, and only those that are allowed."""

    def __init__(self, measure: Callable[[int], Trial], allowed: Callable[[int], bool]) -> None:
        self._measure, self._allowed = measure, allowed
        self._trials: dict[int, Trial] = {}

    def smallest(self, largest: int) -> int | None:
        self._double(largest)
        for peak in self._peaks():
            if self._climb(peak):
                break
        while (passing := self._least_passing()) and self._split(*self._around(passing)[:2]):
            pass
        return passing

    def _double(self, largest: int) -> None:
        size = self._try_first(range(1, largest + 1))
        while size and not self._trials[size].passed:
            last = range(largest, size, -1)
            size = self._try_first(range(2 * size, largest + 1)) or self._try_first(last)

    def _peaks(self) -> list[int]:
        """The failing sizes that did better than both neighbours, in rising order."""
        best = max(self._trials.values(), default=None)
        return [
            size
            for size, trial in sorted(self._trials.items())
            if not trial.passed
            and (trial.rate > 0 or trial == best)
            and size == self._best_of(self._around(size))
        ]

    def _climb(self, peak: int) -> bool:
        """Narrows in on a peak, until a size there passes or none is left to try."""
        while not self._trials[peak].passed:
            below, _, above = self._around(peak)
            if not (tried := [*self._split(below, peak), *self._split(peak, above)]):
                return False
            peak = self._best_of([peak, *tried])
        return True

    def _split(self, low: int, high: int) -> list[int]:
        """Tries the size nearest the middle of these two on a log scale, if any lies between."""
        middle = min(max(round(math.sqrt(low * high)), low + 1), high)
        size = self._try_first(range(middle, high)) or self._try_first(range(middle - 1, low, -1))
        return [size] if size else []

    def _try_first(self, sizes: Iterable[int]) -> int | None:
        if size := next(filter(self._allowed, sizes), None):
            self._trials[size] = self._measure(size)
        return size

    def _around(self, size: int) -> tuple[int, int, int]:
        """A size between its neighbours among those tried. At an end it is its own neighbour."""
        below = max((other for other in self._trials if other < size), default=size)
        return below, size, min((other for other in self._trials if other > size), default=size)

    def _best_of(self, sizes: Iterable[int]) -> int:
        return max(sorted(sizes), key=self._trials.__getitem__)

    def _least_passing(self) -> int | None:
        return min((size for size, trial in self._trials.items() if trial.passed), default=None)
