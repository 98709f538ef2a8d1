"""Islands, cellular GAs, asynchronous evaluation and measures, against the plain algorithm."""

import subprocess
import sys

import pytest
import ssga_fast as sg
from workloads import NK, Workload, search, steady

on_both_problems = pytest.mark.parametrize("problem", ["trap:n=64", NK], ids=["trap", "nk"])


@on_both_problems
@pytest.mark.parametrize("make", [sg.SteadyState, sg.Generational])
@pytest.mark.parametrize("replicates", [1, 64])
def test_8_islands_against_one(make, replicates, problem, times_as_long):
    algorithm, generations = make(128), 2000 if replicates == 1 else 50
    islands = search(sg.Islands(algorithm, sg.Ring(8)), problem, generations, replicates)
    alone = search(algorithm, problem, generations, 8 * replicates if replicates > 1 else 1)
    times_as_long(islands, alone, at_most=1.5)


@on_both_problems
@pytest.mark.parametrize(
    "update", ["synchronous", "line-sweep", "fixed-sweep", "new-sweep", "uniform"]
)
def test_cellular_against_oldest(update, problem, times_as_long):
    cellular = search(sg.Cellular(sg.Torus(20, 25), update=update), problem, 40, 128)
    times_as_long(cellular, steady(problem), at_most=3)


@on_both_problems
def test_a_million_cells_against_ten_thousand(problem, times_as_long):
    large = search(sg.Cellular(sg.Torus(1000, 1000)), problem, 10, 1)
    small = search(sg.Cellular(sg.Torus(100, 100)), problem, 10, 100)
    times_as_long(large, small, at_most=4, rounds=3)


#: Prints the most memory that a run adds to the process, in bytes a cell. The run is long enough
#: to be watched, and the allocator gives its memory back when it ends.
WATCH_MEMORY = """
import sys, threading, psutil, ssga_fast as sg
problem, side = sys.argv[1], int(sys.argv[2])
def run(side, generations):
    algorithm = sg.Cellular(sg.Torus(side, side))
    sg.run(algorithm, problem, generations=generations, seed=1, threads=1, progress=False)
run(3, 2000)
sizes = [psutil.Process().memory_info().rss]
worker = threading.Thread(target=run, args=[side, 2 * 10**7 // side**2])
worker.start()
while worker.is_alive():
    sizes.append(psutil.Process().memory_info().rss)
    worker.join(0.005)
print((max(sizes) - sizes[0]) / side**2)
"""


@on_both_problems
def test_memory_of_a_million_cells_against_ten_thousand(problem, benchmark, target):
    def bytes_a_cell(side):
        return float(subprocess.check_output([sys.executable, "-c", WATCH_MEMORY, problem, side]))

    large = benchmark.pedantic(bytes_a_cell, ["1000"])
    target(large, "bytes a cell")
    target(large / bytes_a_cell("100"), "times the memory a cell", at_most=4)


@pytest.mark.parametrize("replacement", ["oldest", "worst"])
def test_32_workers_against_none(replacement, times_as_long):
    asynchronous = steady(NK, replacement, 64, asynchronous=sg.Asynchronous(32))
    times_as_long(asynchronous, steady(NK, replacement, 64), at_most=6)


def test_all_measures_against_none(times_as_long):
    """The runs of `ssga-fast compare`, with fewer replicates."""
    algorithms = sg.grid(sg.SteadyState, population=500, replacement=sg.REPLACEMENTS)
    options = {"evaluations": 50_000, "replicates": 64, "seed": 1, "threads": 1, "progress": False}

    def compare(*measures):
        return Workload(lambda: sg.run(algorithms, NK, measures=measures, **options), units=1)

    measured = compare("diversity", "distinct", "fixed", "fitness_sd")
    times_as_long(measured, compare(), at_most=2, rounds=3)
