"""The options that describe genetic algorithms."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from typer import Option

from ssga_fast import check
from ssga_fast.algorithms import Algorithm, Islands
from ssga_fast.cli import options
from ssga_fast.cli.catalogue import AxisValue, Combinations, choices
from ssga_fast.cli.options import axis, each_in_ranges, whole
from ssga_fast.problems import Function, Problem

Texts = list[str] | None
Counts = list[int] | None

#: The options that set parameters of `Islands`. Any other goes to the algorithm on each island.
_OF_ISLANDS = {
    "graph": "graph",
    "migrants": "migrants",
    "migration_every": "every",
    "migration_selection": "selection",
    "migration_replacement": "replacement",
}


@dataclass(frozen=True)
class AlgorithmOptions:
    heading: ClassVar[str] = "Algorithms"

    algorithm: Annotated[
        Texts, axis("steady-state, generational, cellular or islands.", "steady-state")
    ] = None
    population: options.Populations = None
    replacement: options.Replacements = None
    selection: options.Selections = None
    crossover: Annotated[Texts, axis("Such as uniform or none.", "one-point")] = None
    mutation: Annotated[Texts, axis("Such as 0.05, 2/n or heavy-tailed.", "1/n")] = None
    offspring: Annotated[Counts, whole("Children bred at once.", False, "N...")] = None
    unique: Annotated[bool, Option("--unique", help="Drop children that are duplicates.")] = False
    elites: Annotated[Counts, whole("For generational.", "1", "N...")] = None
    sampling: Annotated[Texts, axis("For generational: independent or universal.")] = None
    density: Annotated[list[float] | None, axis("Of ones at the start.", 0.5, "P...")] = None
    initial: Annotated[Texts, axis("Genomes to start from, as 0110/1001.")] = None
    second_chance: Annotated[Texts, axis("Such as second-chance:every=5.")] = None
    hypermutation: Annotated[Texts, axis("Such as hypermutation:rate=0.1.")] = None
    immigrants: Annotated[Texts, axis("Such as immigrants:fraction=0.1.")] = None
    reevaluate: Annotated[Texts, axis("never, change or always.", "never")] = None
    asynchronous: Annotated[
        Texts, axis("Simulated workers: 32, or asynchronous:workers=32,slowdown=4.")
    ] = None
    graph: options.Graphs = None
    update: Annotated[Texts, axis("For cellular, such as line-sweep.", "synchronous")] = None
    migrants: Annotated[Counts, whole("For islands: how many each picks.", "1", "N...")] = None
    migration_every: Annotated[Counts, whole("Generations between migrations.", "10", "N...")] = (
        None
    )
    migration_selection: Annotated[Texts, axis("Draws the migrants.", "the fittest")] = None
    migration_replacement: Annotated[Texts, axis("Makes room for a migrant.", "worst")] = None

    def values(self, problems: Sequence[Problem] = (), **defaults: list[Any]) -> list[Algorithm]:
        """Every combination that suits the problems. `defaults` serve options that were not typed.

        Each `--algorithm` takes the options that it has a parameter for and does not set itself.
        """
        typed = options.given(**vars(self) | {"unique": [True] if self.unique else None})
        axes: dict[str, list[Any]] = {"population": [500], "replacement": ["paper"]}
        axes |= defaults | typed
        combinations, unused = Combinations[Algorithm](), set(typed) - {"algorithm"}
        for form in each_in_ranges(axes.pop("algorithm", ["steady-state"])):
            template = _Template.read(form)
            names = [name for name in axes if name in template.options]
            unused -= set(names)
            each = [[AxisValue("algorithm", form)], *(choices(name, axes[name]) for name in names)]
            combinations.add(each, functools.partial(_build, template, problems))
        if unused:
            raise _unused(min(unused))
        return combinations.finish()


@dataclass(frozen=True)
class _Template:
    """An algorithm's text form, whose unset parameters the options may fill."""

    kind: type[Algorithm]
    fixed: Mapping[str, Any]
    #: By the name of each option that it takes, the parameter which that sets.
    unset: Mapping[str, str]
    #: For islands, the algorithm on each.
    island: "_Template | None" = None

    @classmethod
    def read(cls, form: str) -> Self:
        kind, fixed = Algorithm.read(form)
        known = inspect.signature(kind).parameters
        for name in fixed:
            check.choice(f"parameter of {kind.kind}", name, known)
        parameters, island = {name: name for name in known}, None
        if kind is Islands:
            parameters, island = _OF_ISLANDS, cls.read(str(fixed.pop("algorithm", "steady-state")))
        unset = {option: name for option, name in parameters.items() if name not in fixed}
        return cls(kind, fixed, unset, island)

    @property
    def options(self) -> set[str]:
        return {*self.unset, *(self.island.options if self.island else ())}

    def fill(self, values: Mapping[str, Any]) -> Algorithm:
        """The algorithm with these values of options."""
        if "graph" in self.unset and "graph" not in values:
            raise TypeError(f"--algorithm {self.kind.kind} needs a --graph, such as ring:size=8")
        given = {name: values[option] for option, name in self.unset.items() if option in values}
        if self.island:
            given["algorithm"] = self.island.fill(values)
        return self.kind(**self.fixed, **given)


def _build(
    template: _Template, problems: Sequence[Problem], chosen: Mapping[str, AxisValue]
) -> Algorithm:
    if "replacement" in chosen and chosen["replacement"].value == "generational":
        raise TypeError("a generational GA is no --replacement; add --algorithm generational")
    algorithm = template.fill({name: choice.value for name, choice in chosen.items()})
    selection = chosen.get("selection")
    is_unasked_roulette = selection == AxisValue("selection", "roulette", from_catalogue=True)
    for problem in problems:
        algorithm.check_on(problem)
        # Only the run would show whether a function is ever negative, and that would end it.
        if is_unasked_roulette and isinstance(problem.landscape, Function):
            raise ValueError(
                f"roulette needs a fitness that is never negative; if {problem} is one, add "
                "--selection roulette"
            )
    return algorithm


def _unused(name: str) -> ValueError:
    kinds = [each.kind for each in Algorithm.members() if name in _Template.read(each.kind).unset]
    needs = f"is for --algorithm {' or '.join(kinds)}, and " if len(kinds) <= 2 else ""
    return ValueError(f"{options.flag(name)} {needs}changes none of these algorithms")
