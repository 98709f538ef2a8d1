"""The paper's grid, and our runs of it."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ssga_fast.algorithms import Generational
from ssga_fast.analysis.samples import Sample
from ssga_fast.operators import BitFlip, SecondChance, Tournament
from ssga_fast.problems import NK, OneMax, Problem, Trap
from ssga_fast.records import Block, Record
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

#: The paper's size is 4. The others raise or lower the standard GA's selection pressure.
TOURNAMENTS = (3, 4, 5, 6)

#: One of the two baselines, or the standard GA with a second chance or with this tournament size.
Method = SecondChance | str | int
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
        selection=Tournament(method if isinstance(method, int) else 4),
        mutation=BitFlip(0.05),
        elites=int(method == "elitist"),
        second_chance=method if isinstance(method, SecondChance) else None,
    )


#: Takes the name of a folder to store in, algorithms, problems, the generations to run them for,
#: and whether to trace diversity.
Runner = Callable[[str, list[Generational], list[Problem], int, bool], Results]


def _one_generation_earlier(record: Record) -> Record:
    """The record with the `final_best` of the generation before. Its other columns are the same."""
    rows = (block.rows | {"final_best": block.rows["previous_best"]} for block in record.blocks)
    return Record(record.description, [Block(each, None) for each in rows])


class Study:
    """Our runs of the paper's grid. Each is sampled at its last generation, and the one before."""

    def __init__(self, run: Runner) -> None:
        self._run = run
        self._samples: dict[tuple[int, str, str], Sample] = {}
        #: The runs of full length.
        self.results = [self._add(n, METHODS, PROBLEMS, GENERATIONS) for n in SIZES]
        for n in SIZES:
            self._add(n, _EARLY_METHODS, TRAPS, EARLY)

    def add_tournaments(self, n: int) -> None:
        """Runs the standard GA with the other `TOURNAMENTS`, which the paper did not."""
        algorithms = [algorithm_of(n, size) for size in TOURNAMENTS if size != 4]
        problems = [problem_of(n, name) for name in PROBLEMS]
        results = self._run(f"{n}-bits-tournaments", algorithms, problems, GENERATIONS, False)
        self._keep(results.dataset.records, GENERATIONS)

    def _add(
        self, n: int, methods: Sequence[Method], names: Sequence[str], generations: int
    ) -> Results:
        algorithms = [algorithm_of(n, method) for method in methods]
        problems = [problem_of(n, name) for name in names]

        def run_for(count: int) -> Results:
            name = f"{n}-bits-{count}-generations"
            return self._run(name, algorithms, problems, count, count == GENERATIONS)

        results = run_for(generations)
        earlier = [*map(_one_generation_earlier, results.dataset.records)]
        if any(np.isnan(record["final_best"]).any() for record in earlier):
            # Format 1 kept only the last generation. A run is the start of any longer one.
            earlier = run_for(generations - 1).dataset.records
        self._keep(results.dataset.records, generations)
        self._keep(earlier, generations - 1)
        return results

    def _keep(self, records: Sequence[Record], generations: int) -> None:
        for record in records:
            key = generations, record.parameters["algorithm"], record.parameters["problem"]
            self._samples[key] = Sample([record], pooled=False)

    def sample(self, case: Case, generations: int = GENERATIONS) -> Sample:
        algorithm, problem = algorithm_of(case.n, case.method), problem_of(case.n, case.problem)
        return self._samples[generations, algorithm.label, problem.label]
