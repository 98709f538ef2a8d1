"""The options that say when a run stops."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from typer import Option

from ssga_fast.cli.options import number_or_word, whole

DEFAULT_EVALUATIONS = 50_000


@dataclass(frozen=True)
class BudgetOptions:
    heading: ClassVar[str] = "When a run stops"

    evaluations: Annotated[
        str | None,
        Option(
            help=f"The budget, such as 1e5 or '50*n^2'.  [default: {DEFAULT_EVALUATIONS}]",
            metavar="COUNT",
        ),
    ] = None
    generations: Annotated[int | None, whole("The budget instead.")] = None
    target: Annotated[
        str | None, Option(help="At this fitness, or at 'optimum'.", metavar="FITNESS")
    ] = None
    stagnation: Annotated[int | None, whole("After so many generations without a better best.")] = (
        None
    )

    def keywords(self) -> dict[str, Any]:
        """The arguments of `run` that were given, and a budget in any case."""
        if self.evaluations is not None and self.generations is not None:
            raise ValueError("give one budget: either --evaluations or --generations")
        default = DEFAULT_EVALUATIONS if self.generations is None else None
        given = {
            "evaluations": default
            if self.evaluations is None
            else number_or_word(self.evaluations),
            "generations": self.generations,
            "target": number_or_word(self.target),
            "stagnation": self.stagnation,
        }
        return {name: value for name, value in given.items() if value is not None}
