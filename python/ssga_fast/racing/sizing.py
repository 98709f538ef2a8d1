"""`smallest_population`: the least population that solves a problem often enough."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm, Cellular, Islands
from ssga_fast.api import StrPath
from ssga_fast.documents import Document, Grid, Printable
from ssga_fast.execution.stopping import rule_for
from ssga_fast.problems import Problem, as_problem
from ssga_fast.racing.rounds import Rounds
from ssga_fast.racing.size_search import SizeSearch, Trial
from ssga_fast.records import Record

if TYPE_CHECKING:
    import pandas as pd


#: Where the doubling ends by default, if no budget of evaluations ends it.
LARGEST = 2**14
#: A size gets this many replicates at first, and twice as many until it fails or has them all.
FIRST_REPLICATES = 64


def smallest_population(
    algorithm: Algorithm | str,
    problem: Problem | StrPath,
    success: float = 0.98,
    *,
    evaluations: int | str | None = None,
    generations: int | None = None,
    target: float | str = "optimum",
    stagnation: int | None = None,
    replicates: int = 500,
    largest: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    vouch: bool = False,
    executor: Any = None,
    progress: bool | None = None,
) -> "Sizing":
    """Finds the least population with which a share `success` of the runs reach the target.

    It doubles the size until one passes, then bisects. Under a fixed budget success rises and then
    falls with the size, and the sizes that pass can all lie between two doublings. So it also
    climbs each peak that the doublings show below the first size that passes, or if none does.

    Args:
        algorithm: Its own population is ignored. Sizes that it does not allow are passed over.
            For `Islands`, the size is the total, which the islands share equally.
        problem: One problem.
        success: The share of the runs that must reach the target, above 0 and up to 1.
        evaluations: The budget of a run, as for `run`.
        generations: The budget instead.
        target: The fitness that counts as success.
        stagnation: Stops a run after so many generations without a better best.
        replicates: The runs that a size needs to pass. One that can no longer pass gets fewer.
        largest: The greatest size to try. By default `evaluations`, or else 16,384.
        seed: Fixes the result. `None` draws one, or reuses that in `out`.
        threads: By default all cores.
        out: A folder in which to store every run, and from which the same call resumes.
        vouch: Resumes without checking that your functions are those that made the stored runs.
        executor: A `concurrent.futures.Executor` or a Dask `Client`.
        progress: Whether to show a bar for each size. `None` does for one that takes a while.

    Examples:
        >>> import ssga_fast as sg
        >>> algorithm = sg.SteadyState(crossover="uniform", mutation=None)
        >>> sized = sg.smallest_population(algorithm, sg.OneMax(10), 0.9, generations=20, seed=1)
        >>> 10 < sized.population < 40
        True
    """
    from ssga_fast.analysis.samples import Sample

    template, problem = Algorithm.parse(algorithm), as_problem(problem)
    if isinstance(template, Cellular):
        raise ValueError("a cellular population is set by its graph; run a grid of graphs instead")
    success = check.above("success", success, 0, 1)
    if target is None:
        raise TypeError('success needs a target: a fitness, or "optimum"')
    replicates = check.integer("replicates", replicates, 1, limits.ROWS)
    # This refuses a bad rule, or a problem that has no target, before any size is tried.
    budget = cast(
        int | None, rule_for(problem, evaluations, generations, target, stagnation).evaluations
    )
    template.check_on(problem)
    if largest is None:
        largest = min(budget or LARGEST, limits.POPULATION)
    largest = min(
        check.integer("largest", largest, 1, limits.POPULATION), budget or limits.POPULATION
    )
    rule = {"evaluations": evaluations, "generations": generations, "target": target}
    resources = {"threads": threads, "executor": executor, "progress": progress, "vouch": vouch}
    rounds = Rounds(problem, seed, out, stagnation=stagnation, **rule, **resources)
    samples: dict[int, Sample] = {}

    def measure(size: int) -> Trial:
        """Runs a size in doubling rounds, until it has all its replicates or cannot pass."""
        sized, done = _with_population(template, size), 0
        while True:
            total = min(max(2 * done, FIRST_REPLICATES), replicates)
            rounds.add(rounds.run([sized], range(done, total)))
            sample = samples[size] = Sample(list(rounds.records[sized.label].values()), False)
            solved, done = int(sample.solved.sum()), total
            can_pass = (solved + replicates - done) / replicates >= success
            if done == replicates or not can_pass:
                return Trial(can_pass, solved / done, sample.sign * sample.estimate("best").value)

    def allowed(size: int) -> bool:
        try:
            _with_population(template, size).check_on(problem, evaluations=budget)
        except ValueError:
            return False
        return True

    found = SizeSearch(measure, allowed).smallest(largest)
    if not samples:
        raise ValueError(f"{template} allows no population up to {largest:,}")
    chosen = None if found is None else _with_population(template, found)
    records = [samples[size].records[0] for size in sorted(samples)]
    return Sizing(found, chosen, success, rounds.seed or 0, records)


def _with_population(algorithm: Algorithm, size: int) -> Algorithm:
    """The algorithm with this many members in all. It is a `ValueError` if it cannot have them."""
    if isinstance(algorithm, Islands):
        each, left_over = divmod(size, algorithm.graph.size)
        if left_over:
            raise ValueError(f"{algorithm.graph.size} islands cannot share {size} members")
        changed: dict[str, Any] = {"algorithm": _with_population(algorithm.algorithm, each)}
    else:
        changed = {"population": size}
    return type(algorithm)(**algorithm.parameters | changed)


@dataclass(frozen=True, repr=False, eq=False)
class Sizing(Printable):
    """What `smallest_population` found. Printing it shows every size tried.

    Attributes:
        population: The least size that passed, or `None` if none did.
        algorithm: The algorithm with that population, or `None`.
        success: The share of runs that had to reach the target.
        seed: The seed that was given, drawn or stored.

    Examples:
        >>> import ssga_fast as sg
        >>> sized = sg.smallest_population("generational", sg.Trap(40), evaluations=64, seed=1)
        >>> print(sized.population, sized.table.success_rate.max())
        None 0.0
    """

    population: int | None
    algorithm: Algorithm | None
    success: float
    seed: int
    _records: list[Record]

    @cached_property
    def table(self) -> "pd.DataFrame":
        """Each size tried, with its success rate and expected evaluations, and 95% intervals."""
        import pandas as pd

        from ssga_fast.analysis.samples import Sample

        rows = []
        for record in self._records:
            sample = Sample([record], pooled=False)
            rate, time = sample.estimate("success_rate"), sample.estimate("evaluations")
            passed = rate.value >= self.success
            rows.append((record.parameters["population"], len(record), passed, *rate, *time))
        columns = ["population", "replicates", "passed"]
        columns += ["success_rate", "success_low", "success_high"]
        columns += ["expected_evaluations", "expected_low", "expected_high"]
        return pd.DataFrame(rows, columns=columns)

    def document(self) -> Document:
        from ssga_fast.results.ranking import success_columns

        table, problem = self.table, self._records[0].parameters["problem"]
        demand = f"solves {problem} in {100 * self.success:g}% of runs"
        if self.population:
            found = f"The smallest population that {demand} is {self.population:,}"
        else:
            found = f"No population tried, up to {table.population.max():,}, {demand}"
        shown: dict[str, Any] = {"population": table.population, "replicates": table.replicates}
        shown |= success_columns(table)
        shown["passed"] = ["yes" if passed else "" for passed in table.passed]
        is_close = (table.success_low <= self.success) & (self.success <= table.success_high)
        sizes = "; ".join(f"{size:,}" for size in table.population[is_close])
        doubts = (
            [f"With more replicates, these sizes could pass or fail: {sizes}."] if sizes else []
        )
        return Document(f"{found}; seed {self.seed}.", [Grid(shown)], warnings=doubts)

    def __repr__(self) -> str:
        return f"<Sizing: population={self.population}, {len(self._records)} sizes tried>"
