"""What the benchmarks time: calls of the public API, on one thread, with default recording.

`test_versions.py` runs this module on other versions too, so the workloads that it lists use only
what 0.1.0 has.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from pathlib import Path

import numpy as np
import ssga_fast as sg

PAPER_GA = sg.Generational(128, selection=sg.Tournament(4), mutation=sg.BitFlip(0.05), elites=0)
LONG_GA = sg.Generational(128, selection=sg.Tournament(4), elites=0)
NK = "nk:n=64,k=6"


@dataclass(frozen=True)
class Workload:
    call: Callable[[], object]
    #: The steps or evaluations in one call.
    units: int


def search(algorithm, problem, generations, replicates):
    def call():
        options = {"generations": generations, "replicates": replicates, "threads": 1}
        return sg.run(algorithm, problem, seed=1, progress=False, **options)

    return Workload(call, (algorithm.population + generations * algorithm.children) * replicates)


def steady(problem="trap:n=64", replacement="oldest", replicates=128, generations=40, **options):
    algorithm = sg.SteadyState(**{"population": 500, "replacement": replacement} | options)
    return search(algorithm, problem, generations, replicates)


def generational(problem, replicates=128):
    return search(PAPER_GA, problem, 100, replicates)


@cache
def takeover(replacement="oldest", population=500, replicates=32_768):
    def call():
        values = sg.Takeover(population, replacement)
        return sg.simulate(values, replicates=replicates, seed=1, threads=1, progress=False)

    return Workload(call, int(call().runs.steps.sum()))


def sweep(seed=1, out=None):
    """Runs so short that the cost of each configuration is most of the time."""
    algorithms = sg.grid(sg.SteadyState, population=range(10, 35), replacement=sg.REPLACEMENTS)
    problems = sg.grid(sg.OneMax, n=range(20, 30))
    options = {"evaluations": 300, "replicates": 8, "threads": 1, "progress": False}
    return Workload(
        lambda: sg.run(algorithms, problems, seed=seed, out=out, **options),
        len(algorithms) * len(problems) * 8 * 300,
    )


def stored_sweep():
    def call():
        with tempfile.TemporaryDirectory() as folder:
            return sweep(out=folder).call()

    return Workload(call, sweep().units)


def resumed_sweep():
    """Each call finds a folder that is complete, and that the call before did not read."""
    folders = [tempfile.TemporaryDirectory() for _ in range(2)]
    for seed, folder in enumerate(folders):
        sweep(out=folder.name, seed=seed).call()
    in_turns = cycle(folders)
    return Workload(lambda: sweep(out=next(in_turns).name, seed=None).call(), sweep().units)


def evaluation(problem, genomes=200_000):
    bits = np.random.default_rng(1).random((genomes, problem.n)) < 0.5
    return Workload(lambda: problem.evaluate(bits), genomes)


def weighted_sum(bits, values):
    total = 0.0
    for locus in range(len(bits)):
        total += bits[locus] * values[locus]
    return total


@cache
def unchecked_numba_function():
    import numba

    values = np.random.default_rng(1).random(64)
    return sg.Function(numba.njit(boundscheck=False)(weighted_sum), 64, args=(values,))


def random_edges(nodes, count):
    """Distinct edges, counted from 0 and sorted."""
    pairs = np.column_stack(np.triu_indices(nodes, 1))
    return pairs[np.sort(np.random.default_rng(1).choice(len(pairs), count, replace=False))]


@cache
def graph(nodes=800, edges=19_176, fractional=False, heaviest=1):
    """By default, a random graph of the size of Gset's G1."""
    rng = np.random.default_rng(2)
    weights = rng.random(edges) if fractional else rng.integers(1, heaviest + 1, edges)
    rows = np.column_stack([random_edges(nodes, edges) + 1, weights])
    return _read(partial(np.savetxt, X=rows, fmt="%g", header=f"{nodes} {edges}", comments=""))


@cache
def formula(variables):
    """Random clauses of three literals, 4.26 for each variable."""
    rng, count = np.random.default_rng(1), round(4.26 * variables)
    literals = rng.integers(1, variables + 1, (count, 3)) * rng.choice([-1, 1], (count, 3))
    header = f"p cnf {variables} {count}"
    return _read(partial(np.savetxt, X=literals, fmt="%d %d %d 0", header=header, comments=""))


@cache
def tables():
    return _read(sg.NK(40, 4).write)


def _read(write):
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "problem.txt"))
        return sg.read_problem(path)


MAIN = {
    "takeover-oldest": takeover,
    "steady-oldest-trap": lambda: steady(replicates=256),
    "steady-worst-trap": lambda: steady(replacement="worst"),
    "generational-onemax": lambda: generational("onemax:n=64", 512),
    "steady-oldest-nk": lambda: steady(NK, "oldest", 64, 99),
    "steady-worst-nk": lambda: steady(NK, "worst", 64, 99),
    "generational-nk": lambda: generational(NK),
    "generational-onemax1000": lambda: search(LONG_GA, "onemax:n=1000", 30, 512),
}

#: The rows of the README's table.
HEADLINES = {
    **{name: MAIN[name] for name in ("steady-worst-trap", "generational-onemax")},
    "generational-onemax1000": MAIN["generational-onemax1000"],
    "generational-nk1000": lambda: search(LONG_GA, "nk:n=1000,k=4,instance=per-replicate", 30, 64),
    "generational-maxcut": lambda: search(LONG_GA, graph(), 30, 128),
}

#: Problems that take most of a step's time.
LARGE = {
    "nk1000": lambda: "nk:n=1000,k=4",
    "nk500-k10": lambda: "nk:n=500,k=10",
    "cnf1000": lambda: formula(1000),
    "cut": lambda: graph(800, 4700),
    "weighted-cut": lambda: graph(500, 12_000, heaviest=100),
    "fractional-cut": lambda: graph(500, 2000, fractional=True),
}

#: Ways to run one, which fill a batch to different degrees.
FILLS = {
    "64-replicates": lambda problem: steady(problem, replicates=64, generations=3),
    "30-replicates": lambda problem: steady(problem, replicates=30, generations=6),
    "1-replicate": lambda problem: steady(problem, replicates=1, generations=100),
    "generational": lambda problem: search(sg.Generational(128), problem, 400, 2),
}

#: All that is timed against other versions.
VERSIONED = {
    **MAIN,
    **HEADLINES,
    **{
        f"{name}-{way}": lambda fill=fill, problem=problem: fill(problem())
        for name, problem in LARGE.items()
        for way, fill in FILLS.items()
    },
    "any-trap": lambda: steady("trap:n=64,z=2", replicates=64),
    "dense-cut": lambda: steady(graph(100, 4950, heaviest=100), replicates=64, generations=10),
    "nk-k8": lambda: steady("nk:n=64,k=8", replicates=64),
    "tables": lambda: steady(tables(), replicates=64, generations=20),
    "small-population-nk1000": lambda: steady("nk:n=1000,k=4", "worst", 1, 5000, population=10),
    "small-population-nk": lambda: steady(NK, "worst", 1, 50_000, population=10),
    "large-population-nk": lambda: steady(NK, "worst", 64, 1, population=20_000),
    "long-onemax": lambda: steady("onemax:n=1000", replicates=64),
    "default-generational": lambda: search(sg.Generational(500), "trap:n=100", 100, 64),
    "one-plus-one": lambda: search(sg.Generational(2), "onemax:n=64", 20_000, 16),
    "small-generational": lambda: search(sg.Generational(10), "onemax:n=64", 5000, 16),
    "short-runs": lambda: steady("onemax:n=20", "worst", 20_000, 2, population=10),
    "many-configurations": sweep,
    "many-configurations-stored": stored_sweep,
    "many-configurations-resumed": resumed_sweep,
    "numba-unchecked": lambda: steady(unchecked_numba_function(), replicates=16),
    "evaluate-nk": lambda: evaluation(sg.NK(64, 6)),
}

if __name__ == "__main__":
    # Serves `test_versions.py`: answers each name with the processor time of one call.
    import sys
    import time

    print(sg.__file__, flush=True)
    prepare = cache(lambda name: VERSIONED[name]())
    for line in sys.stdin:
        workload, started = prepare(line.strip()), time.process_time()
        workload.call()
        print(time.process_time() - started, flush=True)
