"""The paper's grid, and our runs of it."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from ssga_fast.algorithms import Generational
from ssga_fast.analysis.samples import Sample
from ssga_fast.operators import BitFlip, SecondChance, Tournament
from ssga_fast.problems import NK, OneMax, Problem, Trap
from ssga_fast.results import Results

#: Genome lengths, each with a population of twice as many.
SIZES = (32, 64)
PRESSURES = (0.25, 0.5, 0.75)
RATES = (2, 5, 10, 15, 20, 25)
MODES = (False, True)
TRAPS = ("single trap", "4-bit traps")
LANDSCAPES = tuple(f"NK, K = {k}" for k in (2, 4, 6, 8, 10))
PROBLEMS = ("OneMax", *TRAPS, *LANDSCAPES)
GENERATIONS, EARLY = 100, 20

#: One of the two baselines, or a second chance added to the standard GA.
Method = SecondChance | str
BASELINES = ("standard", "elitist")
CHANCES = [SecondChance(k, p, mode) for mode, p, k in itertools.product(MODES, PRESSURES, RATES)]
METHODS: list[Method] = [*BASELINES, *CHANCES]
#: The one claim about early generations compares these.
_EARLY_METHODS: list[Method] = [*BASELINES, *(SecondChance(2, 0.75, mode) for mode in MODES)]


class Case(NamedTuple):
    n: int
    problem: str
    method: Method


@cache
def problem_of(n: int, name: str) -> Problem:
    landscapes = (NK(n, k, instance="per-replicate") for k in (2, 4, 6, 8, 10))
    return [OneMax(n), Trap(n, block=n), Trap(n), *landscapes][PROBLEMS.index(name)]


@cache
def algorithm_of(n: int, method: Method) -> Generational:
    return Generational(
        2 * n,
        selection=Tournament(4),
        mutation=BitFlip(0.05),
        elites=int(method == "elitist"),
        second_chance=method if isinstance(method, SecondChance) else None,
    )


#: Runs algorithms on problems for some generations. The name is for the folder that stores them.
Runner = Callable[[str, list[Generational], list[Problem], int], Results]


class Study:
    """A run is the start of any longer one, so a run of 99 generations shows generation 99."""

    def __init__(self, run: Runner) -> None:
        self._samples: dict[tuple[int, str, str], Sample] = {}
        #: The runs of full length.
        self.results = [self._add(run, n, METHODS, PROBLEMS, GENERATIONS) for n in SIZES]
        for n in SIZES:
            self._add(run, n, METHODS, PROBLEMS, GENERATIONS - 1)
            for generations in (EARLY, EARLY - 1):
                self._add(run, n, _EARLY_METHODS, TRAPS, generations)

    def _add(
        self, run: Runner, n: int, methods: Sequence[Method], names: Sequence[str], generations: int
    ) -> Results:
        algorithms = [algorithm_of(n, method) for method in methods]
        problems = [problem_of(n, name) for name in names]
        results = run(f"{n}-bits-{generations}-generations", algorithms, problems, generations)
        for record in results._records:
            key = generations, record.parameters["algorithm"], record.parameters["problem"]
            self._samples[key] = Sample([record], pooled=False)
        return results

    def sample(self, case: Case, generations: int = GENERATIONS) -> Sample:
        algorithm, problem = algorithm_of(case.n, case.method), problem_of(case.n, case.problem)
        return self._samples[generations, algorithm.label, problem.label]
