"""The options that describe genetic algorithms."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from typer import Option

from ssga_fast.algorithms import Algorithm
from ssga_fast.cli import options
from ssga_fast.cli.catalogue import AxisValue, Combinations, choices
from ssga_fast.cli.options import axis, each_in_ranges, whole
from ssga_fast.operators import Roulette
from ssga_fast.problems import Function, Problem
from ssga_fast.values.signatures import check_names

Texts = list[str] | None


@dataclass(frozen=True)
class AlgorithmOptions:
    heading: ClassVar[str] = "Algorithms"

    algorithm: Annotated[Texts, axis("steady-state or generational.", "steady-state")] = None
    population: options.Populations = None
    replacement: options.Replacements = None
    selection: options.Selections = None
    crossover: Annotated[Texts, axis("Such as uniform or none.", "one-point")] = None
    mutation: Annotated[Texts, axis("Such as 0.05, 2/n or heavy-tailed.", "1/n")] = None
    offspring: Annotated[list[int] | None, whole("Children bred at once.", False, "N...")] = None
    unique: Annotated[bool, Option("--unique", help="Drop children that are duplicates.")] = False
    elites: Annotated[list[int] | None, whole("For generational.", "1", "N...")] = None
    sampling: Annotated[Texts, axis("For generational: independent or universal.")] = None
    density: Annotated[list[float] | None, axis("Of ones at the start.", 0.5, "P...")] = None
    initial: Annotated[Texts, axis("Genomes to start from, as 0110/1001.")] = None
    second_chance: Annotated[Texts, axis("Such as second-chance:every=5.")] = None
    hypermutation: Annotated[Texts, axis("Such as hypermutation:rate=0.1.")] = None
    immigrants: Annotated[Texts, axis("Such as immigrants:fraction=0.1.")] = None
    reevaluate: Annotated[Texts, axis("never, change or always.", "never")] = None

    def values(self, problems: Sequence[Problem] = (), **defaults: list[Any]) -> list[Algorithm]:
        """Every combination that suits the problems. `defaults` serve options that were not typed.

        Each `--algorithm` takes the options that it has a parameter for and does not set itself.
        """
        typed = options.given(**vars(self) | {"unique": [True] * self.unique})
        axes: dict[str, list[Any]] = {"population": [500], "replacement": ["paper"]}
        axes |= defaults | typed
        combinations, unused = Combinations[Algorithm](), set(typed) - {"algorithm"}
        for form in each_in_ranges(axes.pop("algorithm", ["steady-state"])):
            kind, fixed = Algorithm.read(form)
            check_names(kind, fixed)
            names = [n for n in axes if n in inspect.signature(kind).parameters and n not in fixed]
            unused -= set(names)
            each = [[AxisValue("algorithm", form)], *(choices(name, axes[name]) for name in names)]
            combinations.add(each, functools.partial(_build, kind, fixed, problems))
        if unused:
            raise _unused(min(unused))
        return combinations.finish()


def _build(
    kind: type[Algorithm],
    fixed: Mapping[str, Any],
    problems: Sequence[Problem],
    chosen: Mapping[str, AxisValue],
) -> Algorithm:
    if "replacement" in chosen and chosen["replacement"].value == "generational":
        raise TypeError("a generational GA is no --replacement; add --algorithm generational")
    parameters = {name: choice.value for name, choice in chosen.items() if name != "algorithm"}
    algorithm = kind(**fixed, **parameters)
    for problem in problems:
        algorithm.check_on(problem)
        # Only the run would show whether a function is ever negative, and that would end it.
        unscaled = algorithm.selection == Roulette() and isinstance(problem.landscape, Function)
        if unscaled and "selection" in chosen and chosen["selection"].from_catalogue:
            raise ValueError(
                f"roulette needs a fitness that is never negative; if {problem} is one, add "
                "--selection roulette"
            )
    return algorithm


def _unused(name: str) -> ValueError:
    kinds = [k.kind for k in Algorithm.members() if name in inspect.signature(k).parameters]
    needs = f"is for --algorithm {kinds[0]}, and " if len(kinds) == 1 else ""
    return ValueError(f"{options.flag(name)} {needs}changes none of these algorithms")
