"""Selection and replacement alone, without variation."""

from dataclasses import dataclass
from typing import Any, Literal

from ssga_fast import check, limits
from ssga_fast.algorithms.base import Algorithm
from ssga_fast.algorithms.steady_state import checked_replacement
from ssga_fast.operators import Replacement, ReplaceWorst, Selection, Tournament
from ssga_fast.operators.custom import state_sizes
from ssga_fast.values import Value, text

#: It keeps the total fitness of the largest population finite.
LARGEST_ADVANTAGE = 1e100
#: The defaults are objects of their own, so that `is` tells whether an argument was given.
_WORST, _BINARY_TOURNAMENT = ReplaceWorst(), Tournament()
#: The parameters that an algorithm takes the place of.
_WITHOUT_ALGORITHM = ("population", "replacement", "selection")


@dataclass(frozen=True, repr=False, init=False)
class Takeover(Value):
    """Selection alone: each step copies one selected member over one victim.

    Some members start in the best class. A run ends when they fill the population or die out.

    With `algorithm`, that algorithm itself runs on genomes of one bit. Variation, immigrants,
    hypermutation and re-evaluation are off, so a child is a copy of its first parent. A step is a
    child, and a generation that changes all at once counts N steps at its end.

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
            or 1,000 generations with a custom rule or an `algorithm`.
        algorithm: Any algorithm, in place of `population`, `replacement` and `selection`. It may
            not have `unique` or `initial`.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Takeover(100, "random", "roulette", advantage=1.1))  # Moran's process.
        takeover:population=100,replacement=random,selection=roulette,advantage=1.1
        >>> print(sg.Takeover(algorithm=sg.Cellular(sg.Ring(32))))
        takeover:algorithm=cellular:graph=ring:size=32
    """

    kind = "takeover"
    family = "takeover"
    _later = ("advantage", "max_steps")
    _instead_of_subclassing = (
        "to bring a strategy of your own, give it CustomReplacement(fn) or CustomSelection(fn)"
    )

    population: int
    #: These two are `None` where there is an algorithm.
    replacement: Replacement | Literal["generational"] | None
    selection: Selection | None
    copies: int
    start: str
    advantage: float
    max_steps: int | None
    algorithm: Algorithm | None

    def __init__(
        self,
        population: int | None = None,
        replacement: Replacement | str = _WORST,
        selection: Selection | str | int = _BINARY_TOURNAMENT,
        copies: int = 1,
        start: Literal["youngest", "random"] = "youngest",
        *,
        advantage: float = 2.0,
        max_steps: int | None = None,
        algorithm: Algorithm | str | None = None,
    ) -> None:
        if text.is_none(algorithm):
            self._set_rules(population, replacement, selection)
        elif population is None and replacement is _WORST and selection is _BINARY_TOURNAMENT:
            self._set_algorithm(Algorithm.parse(algorithm))
        else:
            raise ValueError(
                "a takeover's algorithm has its own population, replacement and selection; "
                "give either those three or algorithm"
            )
        self._set(
            copies=check.integer("copies", copies, 1, self.population - 1),
            start=check.choice("start", start, ("youngest", "random")),
            advantage=check.above("advantage", advantage, 1, LARGEST_ADVANTAGE),
            max_steps=None
            if text.is_none(max_steps)
            else check.integer("max_steps", max_steps, 1, limits.EVALUATIONS),
        )

    def _set_rules(self, population: object, replacement: object, selection: object) -> None:
        if population is None:
            raise ValueError(
                "takeover needs population or algorithm, as in takeover:population=..."
            )
        if isinstance(population, Algorithm):
            raise TypeError(f"give the algorithm by name, as in Takeover(algorithm={population!r})")
        size = check.integer("population", population, 2, limits.POPULATION)
        selection = Selection.parse(selection)
        replacement = _replacement(replacement, size, selection)
        self._set(population=size, replacement=replacement, selection=selection, algorithm=None)
        if any(state_sizes(self).values()):
            raise ValueError(
                "a rule with state runs only in a whole algorithm; "
                "use Takeover(algorithm=SteadyState(population, selection, replacement=...))"
            )

    def _set_algorithm(self, algorithm: Algorithm) -> None:
        if algorithm.population < 2:
            raise ValueError(f"a takeover needs 2 members or more, but {algorithm} has 1")
        if algorithm.form.at("unique"):
            raise ValueError("a takeover cannot have unique, which would drop every copy")
        if algorithm.form.at("initial"):
            raise ValueError(
                "a takeover cannot have initial; copies and start set its first members"
            )
        self._set(
            population=algorithm.population, replacement=None, selection=None, algorithm=algorithm
        )

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments of the constructor: the algorithm, or else the three that it replaces."""
        parameters = super().parameters
        if (algorithm := parameters.pop("algorithm")) is None:
            return parameters
        own = {name: value for name, value in parameters.items() if name not in _WITHOUT_ALGORITHM}
        return {"algorithm": algorithm, **own}


def _replacement(given: object, population: int, selection: Selection) -> Replacement | str:
    if isinstance(given, str) and given.strip().lower() == "generational":
        return "generational"
    if isinstance(given, str) and ":" not in given:
        try:
            Replacement.named(given.strip())
        except ValueError:
            kinds = [
                name for name, (one, _) in Replacement.kinds().items() if not one.needs_algorithm
            ]
            raise check.unknown(
                "replacement", given, [*kinds, "generational", "module:function"]
            ) from None
    replacement = checked_replacement(given, population, selection)
    if replacement.needs_algorithm:
        raise ValueError(
            f"{replacement} needs to know more of the members than which are copies; "
            "use Takeover(algorithm=...)"
        )
    return replacement
