"""The engine's choice of driver, on random shapes of algorithm and problem.

More replicates must not make a child much slower, and the driver that a job chooses by timing must
be nearly as fast as the best one that `SSGA_FAST_DRIVER` can force.
"""

import math
import time
from itertools import combinations

import numpy as np
import pytest
import ssga_fast as sg
from ssga_fast import _core
from workloads import formula, graph

REPLICATES = (1, 2, 8, 32)
#: A lone replicate should take about this long, so that the call's own cost hardly counts.
SECONDS = 0.005


def shape(seed):
    """An algorithm and a problem. Sizes are spread evenly over their logarithms."""
    rng = np.random.default_rng([22, seed])

    def pick(*options):
        return options[rng.integers(len(options))]

    population = pick(1, 2, 5, 10, 30, 100, 500, 2000)
    bits = pick(20, 64, 100, 300, 1000, 3000, 10_000)
    problem = pick(
        lambda: sg.NK(bits, pick(1, 2, 4, 6)),
        lambda: sg.NK(bits, pick(4, 8)),
        lambda: formula(bits),
        lambda: graph(min(bits, 3000), 4 * min(bits, 3000), heaviest=pick(1, 100)),
        lambda: pick(sg.OneMax, sg.Trap)(bits),
    )()
    selection = pick(2, 2, 2, 4, 1, "linear-rank", "truncation")
    crossover = pick("one-point", "uniform", None)
    replacement = pick("worst", "worst:unless_worse=true", "oldest", "random", "crowding")
    if population >= 5 and rng.random() < 0.2:
        return sg.Generational(population, selection, crossover), problem
    return sg.SteadyState(population, selection, crossover, replacement=replacement), problem


def seconds_of(algorithm, problem, evaluations, replicates):
    options = {"seed": 1, "threads": 1, "progress": False}
    started = time.process_time()
    sg.run(algorithm, problem, evaluations=evaluations, replicates=replicates, **options)
    return time.process_time() - started


@pytest.mark.long
@pytest.mark.parametrize("seed", range(40))
def test_driver_choice(seed, benchmark, monkeypatch, target):
    algorithm, problem = shape(seed)
    benchmark.extra_info["shape"] = f"{algorithm} on {problem}"
    evaluations = 3 * algorithm.population + 500
    seconds_of(algorithm, problem, evaluations, 1)  # The problem is built on first use.
    while seconds_of(algorithm, problem, evaluations, 1) < SECONDS:
        evaluations *= 2

    # The time of a replicate, by the forced driver ("" for none) and by the number of replicates.
    times = dict.fromkeys(((d, r) for r in REPLICATES for d in ("", *_core.drivers())), math.inf)

    def time_all():
        for driver, replicates in times:
            monkeypatch.setenv("SSGA_FAST_DRIVER", driver)
            each = seconds_of(algorithm, problem, evaluations, replicates) / replicates
            times[driver, replicates] = min(times[driver, replicates], each)

    benchmark.pedantic(time_all, rounds=2)
    benchmark.extra_info["nanoseconds"] = {
        f"{driver or 'chosen'} x{replicates}": round(each / evaluations * 1e9, 1)
        for (driver, replicates), each in times.items()
    }
    pairs = combinations(REPLICATES, 2)
    target(
        max(times["", more] / times["", fewer] for fewer, more in pairs), "x fewer replicates", 1.5
    )
    best = {r: min(times[driver, r] for driver in _core.drivers()) for r in REPLICATES}
    target(max(times["", r] / best[r] for r in REPLICATES), "x the best driver", 1.25)
