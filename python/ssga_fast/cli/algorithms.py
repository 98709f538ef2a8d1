"""The options that describe genetic algorithms."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from ssga_fast.algorithms import Algorithm, SteadyState
from ssga_fast.cli import options
from ssga_fast.cli.options import axis
from ssga_fast.operators import REPLACEMENTS
from ssga_fast.values import grid


@dataclass(frozen=True)
class AlgorithmOptions:
    heading: ClassVar[str] = "Algorithms"

    population: options.Populations = None
    replacement: options.Replacements = None
    selection: options.Selections = None
    crossover: Annotated[list[str] | None, axis("Such as uniform or none.", "one-point")] = None
    mutation: Annotated[list[str] | None, axis("Such as bit-flip:rate=0.05.", "1/n")] = None
    second_chance: Annotated[list[str] | None, axis("Such as second-chance:every=5.")] = None
    initial: Annotated[list[str] | None, axis("Genomes to start from, as 0110/1001.")] = None

    @property
    def given(self) -> bool:
        """Whether any of these options was typed."""
        return any(vars(self).values())

    def values(self, **defaults: list[Any]) -> list[Algorithm]:
        """Every combination. `defaults` are the axes of options that were not typed."""
        axes = {"population": [500], "replacement": list(REPLACEMENTS)} | defaults
        return grid(SteadyState, **axes | options.given(**vars(self)))
