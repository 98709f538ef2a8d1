"""`ssga-fast takeover`."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from typer import Option

from ssga_fast.algorithms import Takeover
from ssga_fast.cli import options, running
from ssga_fast.cli.algorithms import AlgorithmOptions
from ssga_fast.cli.catalogue import AxisValue, Combinations, choices
from ssga_fast.cli.options import axis, whole
from ssga_fast.cli.output_options import OutputOptions
from ssga_fast.execution import arguments

_OF_ALGORITHM = ("algorithm", "graph", "population", "replacement", "selection")


@dataclass(frozen=True)
class TakeoverOptions:
    heading: ClassVar[str] = "Takeovers"

    algorithm: Annotated[
        list[str] | None, axis("Run this whole algorithm, such as generational:elites=1.")
    ] = None
    graph: options.Graphs = None
    population: options.Populations = None
    replacement: Annotated[
        list[str] | None,
        axis("Such as rank, generational or module:function; or all.", "paper, its eight"),
    ] = None
    selection: options.Selections = None
    copies: Annotated[list[int] | None, whole("Members that start as the best.", "1", "N...")] = (
        None
    )
    start: Annotated[list[str] | None, axis("Their ages: youngest or random.", "youngest")] = None
    advantage: Annotated[
        list[float] | None, axis("Their fitness, where the others have 1.", 2, "FITNESS...")
    ] = None
    max_steps: Annotated[
        list[int] | None, whole("Leave a run unfinished after so many steps.", False, "N...")
    ] = None

    def values(self) -> list[Takeover]:
        given = options.given(**vars(self))
        if self.algorithm or self.graph:
            # These options then describe the algorithm, as they do in `compare`.
            own: dict[str, Any] = {name: given.pop(name, None) for name in _OF_ALGORITHM}
            given["algorithm"] = AlgorithmOptions(**own).values()
        else:
            given = options.given(population=[500], replacement=["paper"]) | given
        axes = {name: choices(name, values) for name, values in given.items()}
        if "all" in given.get("replacement", []):
            generational = AxisValue("replacement", "generational", from_catalogue=True)
            axes["replacement"].append(generational)
        combinations = Combinations[Takeover]()
        combinations.add(
            list(axes.values()),
            lambda chosen: Takeover(**{name: choice.value for name, choice in chosen.items()}),
        )
        return combinations.finish()


def takeover(
    takeovers: TakeoverOptions,
    outputs: OutputOptions,
    linear: Annotated[bool, Option("--linear", help="Add the paper's approximation.")] = False,
    replicates: options.Replicates = 10_000,
    seed: options.Seed = None,
    threads: options.Threads = None,
    out: options.Out = None,
    vouch: options.Vouch = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Simulate takeover by a best member, beside its model.

    An option that ends in ... may repeat, to form an axis.
    """
    plan = arguments.simulations(takeovers.values(), replicates=replicates, seed=seed)
    outputs.check(plan)
    results = running.execute(plan, out, scheduler, threads=threads, vouch=vouch)
    from ssga_fast.cli import output

    methods = ["exact", "branching"]
    output.simulations(results, outputs, [*methods, "linear"] if linear else methods)
