"""The ways to recombine two parents."""

from dataclasses import dataclass

from ssga_fast import check
from ssga_fast.operators.base import Operator


@dataclass(frozen=True, repr=False)
class Crossover(Operator):
    """Happens with `probability`. Otherwise the children copy their parents."""

    family = "crossover"
    _other_forms = ("module:function", "none")
    _instead_of_subclassing = "to bring a crossover of your own, use CustomCrossover(fn)"
    probability: float = 0.95

    def __post_init__(self) -> None:
        self._set(probability=check.real("probability", self.probability, 0, 1))


class OnePointCrossover(Crossover):
    """Swaps the tails after one cut inside the genome.

    Args:
        probability: That of crossing. Otherwise the children copy their parents.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.OnePointCrossover(0.6))
        one-point:probability=0.6
    """

    kind = "one-point"


class TwoPointCrossover(Crossover):
    """Swaps the span between two distinct cuts inside the genome.

    Args:
        probability: That of crossing. Otherwise the children copy their parents.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(crossover="two-point").crossover
        TwoPointCrossover()
    """

    kind = "two-point"


class UniformCrossover(Crossover):
    """Takes each bit from either parent alike.

    Args:
        probability: That of crossing. Otherwise the children copy their parents.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.UniformCrossover(probability=1))
        uniform:probability=1.0
    """

    kind = "uniform"
