"""Runs the same workloads on ssga_fast and its peers, checks the outcomes, and prints the ratios.

Each `with_*` module maps a workload to a function of a seed. That returns a call which does one
run and gives its outcome and units, so that setting up is not timed.
"""

import argparse
import sys
import time
from importlib.metadata import version

import numpy as np
import ssga_fast as sg
import with_deap
import with_genoxide
import with_numba
import with_numba_long
from landscape import GRAPH
from scipy.stats import sem

#: Each peer's workloads, and its runs in a round.
PEERS = {
    "numba": (with_numba.WORKLOADS | with_numba_long.WORKLOADS, 100),
    "genoxide": (with_genoxide.WORKLOADS, 20),
    "deap": (with_deap.WORKLOADS, 4),
}
PAPER_GA = sg.Generational(128, selection=sg.Tournament(4), mutation=sg.BitFlip(0.05), elites=0)
SEARCHES = {
    "steady-oldest-trap": (sg.SteadyState(500, replacement="oldest"), sg.Trap(64), 40),
    "steady-worst-trap": (sg.SteadyState(500), sg.Trap(64), 40),
    "generational-onemax": (PAPER_GA, sg.OneMax(64), 100),
    # genoxide cannot be given our landscape, so every run of every library has a new one.
    "generational-nk": (PAPER_GA, sg.NK(64, 6, instance="per-replicate"), 100),
}
LONG_GA = sg.Generational(128, selection=sg.Tournament(4), elites=0)
LONG = {
    "onemax1000": (LONG_GA, sg.OneMax(1000), 30),
    "nk1000": (LONG_GA, sg.NK(1000, 4, instance="per-replicate"), 30),
    "maxcut": (LONG_GA, GRAPH, 30),
}
SEARCHES |= LONG
SEARCHES |= {
    "islands-nk": (
        sg.Islands(PAPER_GA, sg.Ring(8, directed=True), every=10, migrants=2),
        sg.NK(64, 6, instance="per-replicate"),
        30,
    ),
    "cellular-trap": (sg.Cellular(sg.Torus(32, 32)), sg.Trap(64), 20),
}
#: Every peer is meant to take at least twice our time, and on these workloads more.
LEAST_RATIOS = {"islands-nk": 20}


def ours(workload, round):
    """The outcomes, and the seconds a unit. An outcome is the best fitness, or a run's steps."""
    options, started = {"seed": 1, "threads": 1, "progress": False}, time.process_time()
    count = 128 if workload in LONG else 512 if workload in SEARCHES else 32_768
    options["replicates"] = range(round * count, (round + 1) * count)
    if workload not in SEARCHES:
        results = sg.simulate(sg.Takeover(500, "oldest"), **options)
        seconds = time.process_time() - started
        return results.runs.steps, seconds / results.runs.steps.sum()
    algorithm, problem, generations = SEARCHES[workload]
    results = sg.run(algorithm, problem, generations=generations, **options)
    seconds = time.process_time() - started
    return results.runs.best, seconds / (count * generations * algorithm.children)


def theirs(prepare, runs, round):
    calls = [prepare(seed) for seed in range(round * runs, (round + 1) * runs)]
    started = time.process_time()
    outcomes, units = zip(*(call() for call in calls), strict=True)
    return outcomes, (time.process_time() - started) / sum(units)


def compare(workload, rounds):
    """Prints a row for each library, and returns whether their outcomes agree with ours."""
    found = {}
    for round in range(rounds):
        found.setdefault("ssga-fast", []).append(ours(workload, round))
        for name, (workloads, runs) in PEERS.items():
            if workload in workloads:
                count = runs // 4 if workload in LONG else runs
                found.setdefault(name, []).append(theirs(workloads[workload], count, round))
    outcomes = {name: np.concatenate([o for o, _ in each]) for name, each in found.items()}
    fastest = {name: min(seconds for _, seconds in each) for name, each in found.items()}
    reference, agreed = outcomes["ssga-fast"], True
    for name, values in outcomes.items():
        error = np.hypot(sem(reference), reference.std() / len(values) ** 0.5)
        same = abs(values.mean() - reference.mean()) <= 5 * error
        agreed &= same
        ratio = fastest[name] / fastest["ssga-fast"]
        verdict = "same" if same else "DIFFERENT"
        if name in PEERS and ratio < LEAST_RATIOS.get(workload, 2):
            verdict += "  MISSED"
        library = f"{name} {version(name) if name in PEERS else sg.__version__}"
        print(
            f"{workload:<21}{library:<18}{1e9 * fastest[name]:>10,.2f}"
            f"{ratio:>9,.1f}{values.mean():>11.5g}"
            f"{sem(values):>9.2g}  {verdict}",
            flush=True,
        )
    return agreed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=4, help="the first one warms up (default 4)")
    parser.add_argument("workloads", nargs="*", default=["takeover-oldest", *SEARCHES])
    arguments = parser.parse_args()
    print(
        f"{'workload':<21}{'library':<18}{'ns a unit':>10}{'ratio':>9}{'outcome':>11}{'error':>9}"
    )
    agreed = [compare(workload, arguments.rounds) for workload in arguments.workloads]
    sys.exit(not all(agreed))
