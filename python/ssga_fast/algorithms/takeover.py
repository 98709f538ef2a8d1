"""Selection and replacement alone, without variation."""

from dataclasses import dataclass
from typing import Literal

from ssga_fast import check, limits
from ssga_fast.algorithms.steady_state import checked_replacement
from ssga_fast.operators import Replacement, Selection, Tournament
from ssga_fast.values import Value, text

#: It keeps the total fitness of the largest population finite.
LARGEST_ADVANTAGE = 1e100


@dataclass(frozen=True, repr=False, init=False)
class Takeover(Value):
    """Selection alone: each step copies one selected member over one victim.

    Some members start in the best class. A run ends when they fill the population or die out.

    Args:
        population: N, the number of members.
        replacement: Any strategy that needs no parents or distances. `"generational"` draws all N
            members anew, and counts N steps for it.
        selection: Picks the member to copy. A whole number is a tournament's size.
        copies: The members that start in the best class.
        start: Whether they are the `"youngest"`, or of `"random"` ages.
        advantage: The fitness of the best class, where the others have 1. Selections that go by
            rank take no notice of it.
        max_steps: A run that passes this many steps is reported as unfinished. `None` is no cap,
            or 1,000 generations with a custom rule.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Takeover(100, "random", "roulette", advantage=1.1))  # Moran's process.
        takeover:population=100,replacement=random,selection=roulette,advantage=1.1
    """

    kind = "takeover"
    family = "takeover"
    _later = ("advantage", "max_steps")
    _instead_of_subclassing = (
        "to bring a strategy of your own, give it CustomReplacement(fn) or CustomSelection(fn)"
    )

    population: int
    replacement: Replacement | Literal["generational"]
    selection: Selection
    copies: int
    start: str
    advantage: float
    max_steps: int | None

    def __init__(
        self,
        population: int,
        replacement: Replacement | str = "worst",
        selection: Selection | str | int = Tournament(),
        copies: int = 1,
        start: Literal["youngest", "random"] = "youngest",
        *,
        advantage: float = 2.0,
        max_steps: int | None = None,
    ) -> None:
        population = check.integer("population", population, 2, limits.POPULATION)
        selection = Selection.parse(selection)
        self._set(
            population=population,
            replacement=_replacement(replacement, population, selection),
            selection=selection,
            copies=check.integer("copies", copies, 1, population - 1),
            start=check.choice("start", start, ("youngest", "random")),
            advantage=check.above("advantage", advantage, 1, LARGEST_ADVANTAGE),
            max_steps=None
            if text.is_none(max_steps)
            else check.integer("max_steps", max_steps, 1, limits.EVALUATIONS),
        )


def _replacement(given: object, population: int, selection: Selection) -> Replacement | str:
    if isinstance(given, str) and given.strip().lower() == "generational":
        return "generational"
    if isinstance(given, str) and ":" not in given:
        try:
            Replacement.named(given.strip())
        except ValueError:
            kinds = [
                name for name, (one, _) in Replacement.kinds().items() if not one.needs_breeding
            ]
            raise check.unknown(
                "replacement", given, [*kinds, "generational", "module:function"]
            ) from None
    replacement = checked_replacement(given, population, selection)
    if replacement.needs_breeding:
        raise ValueError(
            f"{replacement} goes by a child's parents or its distance from others, "
            "which a takeover does not have"
        )
    return replacement
