"""Forms every combination of some axes, where a word such as `all` stands for a catalogue."""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from ssga_fast import limits
from ssga_fast.cli import failures
from ssga_fast.cli.options import each_in_ranges
from ssga_fast.labels import plural
from ssga_fast.operators import ALL_REPLACEMENTS, REPLACEMENTS, SELECTIONS

T = TypeVar("T")

CATALOGUES: dict[str, dict[str, Sequence[str]]] = {
    "replacement": {"paper": REPLACEMENTS, "all": ALL_REPLACEMENTS},
    "selection": {"all": SELECTIONS},
}
#: So many reasons for leaving combinations out are shown.
MOST_REASONS = 5


class AxisValue(NamedTuple):
    """One value on an axis."""

    name: str
    value: Any
    from_catalogue: bool = False


def choices(name: str, given: Iterable[Any]) -> list[AxisValue]:
    """An option's axis, with its catalogues and its ranges spelt out."""
    axis = []
    for value in given:
        if members := CATALOGUES.get(name, {}).get(value):
            axis += [AxisValue(name, member, from_catalogue=True) for member in members]
        elif isinstance(value, str):
            axis += [AxisValue(name, text) for text in each_in_ranges([value])]
        else:
            axis.append(AxisValue(name, value))
    return axis


class Combinations(Generic[T]):
    """Gathers the combinations that make sense.

    One that is refused is left out if a catalogue brought it in. What the user named is never
    dropped: a value that is left in no combination is a mistake.
    """

    def __init__(self) -> None:
        self._built: list[T] = []
        self._used: set[AxisValue] = set()
        self._refused: list[tuple[Sequence[AxisValue], ValueError]] = []

    def add(
        self, axes: Sequence[Sequence[AxisValue]], build: Callable[[Mapping[str, AxisValue]], T]
    ) -> None:
        count = len(self._built) + math.prod(map(len, axes))
        limits.refuse_above(limits.CONFIGURATIONS, count, "configurations")
        for combination in itertools.product(*axes):
            try:
                self._built.append(build({choice.name: choice for choice in combination}))
                self._used.update(combination)
            except ValueError as error:
                if not any(choice.from_catalogue for choice in combination):
                    raise
                self._refused.append((combination, error))

    def finish(self) -> list[T]:
        """What was built. It tells the user what was left out."""
        for combination, error in self._refused:
            named = (choice for choice in combination if not choice.from_catalogue)
            if not (self._built and self._used.issuperset(named)):
                raise error
        reasons = Counter(str(error) for _, error in self._refused)
        for reason, count in reasons.most_common(MOST_REASONS):
            print(
                failures.line(f"left out {plural(count, 'combination')}", reason), file=sys.stderr
            )
        if others := sum(count for _, count in reasons.most_common()[MOST_REASONS:]):
            print(f"ssga-fast: left out {others:,} more, for other reasons", file=sys.stderr)
        return self._built
