"""The operators and measures that a user writes."""

from collections.abc import Callable
from typing import Any, ClassVar

from ssga_fast import check
from ssga_fast.operators.crossover import Crossover
from ssga_fast.operators.custom_base import CustomOperator, CustomRule
from ssga_fast.operators.mutation import Mutation
from ssga_fast.operators.replacement import Replacement
from ssga_fast.operators.selection import Selection
from ssga_fast.user_code.rules import Rule
from ssga_fast.values import Value


class CustomReplacement(CustomOperator, Replacement):
    """A replacement strategy of your own.

    For each child, once it is evaluated, the engine calls `fn(step, **parameters)`. That returns
    the slot of the member to displace, or -1 to drop the child. Only the three arrays of state may
    be written. The arrays of `step` go on changing after the call.

    | Field of `step` | Holds |
    |---|---|
    | `genomes`, `fitness` | By slot: bools, and floats that are greater for the fitter |
    | `births` | By slot; greater for the younger |
    | `oldest`, `younger` | The oldest slot; and by slot the next younger one, or -1 |
    | `random` | `draws` fresh uniforms in [0, 1), from the replicate's own stream |
    | `child`, `child_fitness`, `parents` | The child, its fitness, and its parents' two slots |
    | `evaluations`, `progress` | Those spent, and their share of the budget; NaN in `optimize` |
    | `state` | Floats that last for a replicate, starting as zeros. Each island has its own |
    | `member_state` | A row of floats for each slot, starting as zeros |
    | `child_state` | The child's row. It starts as the first parent's, and enters with the child |

    An algorithm's custom operators share the state, at the largest size that any asks for. An
    operator that keeps state elsewhere, or uses another random generator, is refused.

    Args:
        fn: A plain function, or a `numba.njit` one, which gives the same results on all cores.
        draws: How many uniforms `step.random` holds. `"n"` gives one for each bit.
        name: What results and stores call the rule. By default, the function's own name.
        state: The length of `step.state`.
        member_state: The length of each row of `step.member_state`.
        **parameters: Numbers for `fn`, which appear in labels and columns.

    Examples:
        >>> import ssga_fast as sg
        >>> def oldest_unless_worse(step, margin):
        ...     is_worse = step.child_fitness < step.fitness[step.oldest] - margin
        ...     return -1 if is_worse else step.oldest
        >>> str(sg.CustomReplacement(oldest_unless_worse, margin=2))
        'oldest_unless_worse:margin=2'
    """

    kind = "custom"
    _family_class = Replacement

    def __init__(
        self,
        fn: Callable[..., Any],
        draws: int | str = 0,
        name: str | None = None,
        state: int = 0,
        member_state: int = 0,
        **parameters: float,
    ) -> None:
        self._define(fn, draws, name, state, member_state, parameters)


class CustomSelection(CustomOperator, Selection):
    """A selection of your own.

    For each parent, the engine calls `fn(step, **parameters)`, which returns that parent's slot.
    `step` is as for `CustomReplacement`, without `parents` and the fields of the child.

    Args:
        fn: A plain function, or a `numba.njit` one, which gives the same results on all cores.
        draws: How many uniforms `step.random` holds.
        name: What results and stores call the rule. By default, the function's own name.
        state: The length of `step.state`.
        member_state: The length of each row of `step.member_state`.
        **parameters: Numbers for `fn`, which appear in labels and columns.

    Examples:
        >>> import ssga_fast as sg
        >>> def uniform(step):
        ...     return int(step.random[0] * len(step.fitness))
        >>> sg.SteadyState(selection=sg.CustomSelection(uniform)).selection
        CustomSelection(uniform)
    """

    kind = "custom"
    _family_class = Selection
    _defaults: ClassVar = CustomOperator._defaults | {"draws": 1}

    def __init__(
        self,
        fn: Callable[..., Any],
        draws: int | str = 1,
        name: str | None = None,
        state: int = 0,
        member_state: int = 0,
        **parameters: float,
    ) -> None:
        self._define(fn, draws, name, state, member_state, parameters)


class CustomCrossover(CustomOperator, Crossover):
    """A crossover of your own.

    The engine calls `fn(step, **parameters)`, which changes `step.child` in place and returns
    nothing. The child starts as the first of `step.parents`. The second child of a generational
    pair is made with the parents swapped, and the same `step.random`. `step` is as for
    `CustomReplacement`, without `child_fitness`.

    Args:
        fn: A plain function, or a `numba.njit` one, which gives the same results on all cores.
        draws: How many uniforms `step.random` holds. `"n"` gives one for each bit.
        name: What results and stores call the rule. By default, the function's own name.
        state: The length of `step.state`.
        member_state: The length of each row of `step.member_state`.
        probability: That of calling `fn`. Otherwise the children copy their parents.
        **parameters: Numbers for `fn`, which appear in labels and columns.

    Examples:
        >>> import ssga_fast as sg
        >>> def second_half(step):
        ...     cut = len(step.child) // 2
        ...     step.child[cut:] = step.genomes[step.parents[1], cut:]
        >>> str(sg.CustomCrossover(second_half, probability=0.5))
        'second_half:probability=0.5'
    """

    kind = "custom"
    _family_class = Crossover
    _defaults: ClassVar = CustomOperator._defaults | {"probability": Crossover.probability}

    def __init__(
        self,
        fn: Callable[..., Any],
        draws: int | str = 0,
        name: str | None = None,
        state: int = 0,
        member_state: int = 0,
        probability: float = Crossover.probability,
        **parameters: float,
    ) -> None:
        self._set(probability=check.real("probability", probability, 0, 1))
        self._define(fn, draws, name, state, member_state, parameters)

    def spec(self, bits: int) -> dict[str, Any]:
        return super().spec(bits) | {"probability": self.probability}


class CustomMutation(CustomOperator, Mutation):
    """A mutation of your own.

    For each child, after any crossover, the engine calls `fn(step, **parameters)`, which changes
    `step.child` in place and returns nothing. `step` is as for `CustomReplacement`, without
    `child_fitness`.

    Args:
        fn: A plain function, or a `numba.njit` one, which gives the same results on all cores.
        draws: How many uniforms `step.random` holds. `"n"` gives one for each bit.
        name: What results and stores call the rule. By default, the function's own name.
        state: The length of `step.state`.
        member_state: The length of each row of `step.member_state`.
        **parameters: Numbers for `fn`, which appear in labels and columns.

    Examples:
        >>> import ssga_fast as sg
        >>> def cooling(step, start):
        ...     step.child[:] ^= step.random < start * (1 - step.progress)
        >>> str(sg.CustomMutation(cooling, draws="n", start=0.1))
        'cooling:start=0.1,draws=n'
    """

    kind = "custom"
    _family_class = Mutation

    def __init__(
        self,
        fn: Callable[..., Any],
        draws: int | str = 0,
        name: str | None = None,
        state: int = 0,
        member_state: int = 0,
        **parameters: float,
    ) -> None:
        self._define(fn, draws, name, state, member_state, parameters)


class CustomMeasure(CustomRule):
    """A function among the `measures` of a call: `fn(population)`, which returns a number."""

    kind = "custom"
    family = "measure"

    def __init__(self, fn: Callable[..., Any]) -> None:
        self._set_function(fn, None, {}, "population")

    @property
    def parameters(self) -> dict[str, Any]:
        return {"name": self.name}

    @property
    def chosen(self) -> dict[str, Any]:
        return {}

    @property
    def head(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        return f"measure {self.name!r}"

    def prepare(self) -> Rule:
        """The measure as the engine calls it. A numba function is compiled here."""
        return self._rule(0)


def custom_operators(owner: Value) -> dict[str, CustomOperator]:
    """By family, the user's own operators in an algorithm or a takeover, and so on its islands."""
    if (inner := getattr(owner, "algorithm", None)) is not None:
        return custom_operators(inner)
    families = "selection", "replacement", "crossover", "mutation"
    found = {family: getattr(owner, family, None) for family in families}
    return {family: each for family, each in found.items() if isinstance(each, CustomOperator)}


def state_sizes(owner: Value) -> dict[str, int]:
    """`state` and `member_state`: the largest that any of an algorithm's operators asks for."""
    operators = custom_operators(owner).values()
    return {
        "state": max((each.state for each in operators), default=0),
        "member_state": max((each.member_state for each in operators), default=0),
    }
