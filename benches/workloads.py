"""What the benchmarks time. Each workload goes through the public API with default recording."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

import ssga_fast as sg
from ssga_fast.problems.base import compiled_once

PAPER_GA = sg.Generational(128, selection=sg.Tournament(4), mutation=sg.BitFlip(0.05), elites=0)


@dataclass(frozen=True)
class Workload:
    call: Callable[[], object]
    #: The steps or children in one call.
    units: int


def search(algorithm, problem, generations, replicates, isa=""):
    def call():
        options = {"generations": generations, "replicates": replicates, "threads": 1}
        return sg.run(algorithm, problem, seed=1, progress=False, **options)

    def call_on_isa():
        with patch.dict(os.environ, SSGA_FAST_ISA=isa):
            # A compiled problem has its instruction set built in.
            compiled_once.cache_clear()
            results = call()
        compiled_once.cache_clear()
        return results

    return Workload(call_on_isa if isa else call, generations * algorithm.children * replicates)


def steady(replacement="oldest", problem="trap:n=64", population=500, replicates=512, isa=""):
    return search(sg.SteadyState(population, replacement=replacement), problem, 40, replicates, isa)


def generational(problem, replicates=128, isa=""):
    return search(PAPER_GA, problem, 100, replicates, isa)


@cache
def takeover(replacement="oldest", population=500, replicates=32_768):
    def call():
        values = sg.Takeover(population, replacement)
        return sg.simulate(values, replicates=replicates, seed=1, threads=1, progress=False)

    return Workload(call, int(call().runs.steps.sum()))
