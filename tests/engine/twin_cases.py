"""Combinations of schemes for the literal twin, in small populations where ties are common.

The twin is slow, so its means are kept. Run as a script, this adds any that twin_means.json lacks.
"""

import json
import math
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import ssga_fast as sg
from literal import World
from literal_structures import twin_of

MEANS = Path(__file__).with_name("twin_means.json")
TWINS = 4000
TRAP = sg.Trap(12)
SCORES = TRAP.evaluate(np.arange(2**12)[:, None] >> np.arange(12) & 1).tolist()
CHANGING = sg.Changing(TRAP, every=11, fraction=0.5)
CYCLIC = sg.Changing(TRAP, every=7, fraction=0.3, cycle=3)
NOISY = sg.Noisy(TRAP, sd=2, flip=0.5)
SEQUENTIAL = sg.SecondChance(1, 0.7, sequential=True)
HALF = sg.SecondChance(2, 0.5)
HYPER = sg.Hypermutation(0.4)
ELITE_IMMIGRANTS = sg.Immigrants(0.4, rate=0.1)
steady, generational = sg.SteadyState, sg.Generational

FIXED = [
    steady(7, "tournament:p=0.7", "two-point", replacement="worst:unless_worse=true"),
    steady(7, 3, "uniform", replacement="conservative"),
    steady(7, "tournament:p=0.6", replacement="conservative", second_chance=SEQUENTIAL),
    steady(3, mutation=0.3, replacement="oldest-elitist"),
    steady(7, replacement="oldest-elitist", second_chance=HALF),
    steady(4, mutation=0.2, replacement="kill-tournament-elitist:p=0.6"),
    steady(7, replacement="kill-tournament:size=3", second_chance=SEQUENTIAL),
    steady(7, 1, None, replacement="random-elitist"),
    steady(7, second_chance=sg.SecondChance(3, 0.75)),
    generational(7, "tournament:p=0.8", "two-point:probability=0.5", elites=2),
    generational(6, 1, "uniform", None, elites=1, second_chance=SEQUENTIAL),
    steady(6, "roulette:scaling=window", replacement="conservative", offspring=6),
    steady(6, "boltzmann:temperature=1", replacement="rank:base=0.5", second_chance=HALF),
    steady(5, 1, "uniform", replacement="deterministic-crowding", offspring=8),
    steady(6, replacement="crowding:size=2", offspring=3, unique=True, density=0.2),
    steady(4, "truncation", None, "heavy-tailed", "rank-elitist:base=0.8", offspring=3),
    steady(6, replacement="restricted-tournament:size=3", immigrants=ELITE_IMMIGRANTS),
    generational(5, "tournament:p=0.9", sampling="universal", offspring=9, second_chance=HALF),
    generational(7, "roulette:scaling=sigma", mutation="flip-exactly", sampling="universal"),
]
RANDOM_TIES = [
    steady(6, 1, None, "flip-exactly", "worst:ties=random", density=0.05),
    steady(3, 1, None, "flip-exactly:bits=2", "worst:unless_worse=true,ties=random", density=0.1),
    steady(5, replacement="worst:unless_worse=true,ties=random", offspring=5, unique=True),
]
ASYNCHRONOUS = [
    steady(6, 3, replacement="conservative", asynchronous=sg.Asynchronous(4, 0.5)),
    steady(6, "truncation", replacement="conservative", asynchronous=sg.Asynchronous(6, 0)),
    steady(5, 4, "uniform", replacement="parent", asynchronous=sg.Asynchronous(9, 0.2, 1000)),
    steady(6, replacement="deterministic-crowding", asynchronous=sg.Asynchronous(3, 1, 0.01)),
    steady(6, 4, unique=True, second_chance=SEQUENTIAL, asynchronous=sg.Asynchronous(3)),
    steady(4, 3, replacement="oldest", second_chance=SEQUENTIAL, asynchronous=sg.Asynchronous(2)),
]
#: Node 4 is isolated, and node 3 draws from nobody.
DIRECTED = nx.DiGraph({0: [1, 2, 3], 1: [0], 2: [3], 3: [], 4: [], 5: [2, 0]})
CELLULAR = [
    sg.Cellular(sg.Torus(2, 3), 3),
    sg.Cellular(sg.Ring(6, directed=True), "truncation", update="line-sweep", unless_worse=False),
    sg.Cellular(sg.Star(6), "boltzmann:temperature=1", "uniform", update="uniform"),
    sg.Cellular(sg.Ring(7), 6, None, update="fixed-sweep", unless_worse=False),
    sg.Cellular(sg.Ring(7), 6, None, update="new-sweep", unless_worse=False),
    sg.Cellular(sg.Graph(DIRECTED), "linear-rank:pressure=2", unless_worse=False),
    sg.Cellular(sg.Graph(DIRECTED), "roulette:scaling=sigma", mutation="heavy-tailed"),
    sg.Cellular(sg.Torus(3, 4, diagonals=True), "exponential-rank:base=0.5", density=0.2),
    sg.Cellular(sg.Star(7), "truncation:fraction=0.3", update="new-sweep", unless_worse=False),
    sg.Cellular(sg.Ring(4, radius=2), "tournament:p=0.7", "two-point", "flip-exactly"),
]
ISLANDS = [
    sg.Islands(steady(4, replacement="oldest"), sg.Ring(3, directed=True), 1, 2, None, "oldest"),
    sg.Islands(steady(3, unique=True), sg.Star(4), every=1, migrants=3),
    sg.Islands(steady(4, second_chance=HALF), sg.Ring(2), 2, 3, "linear-rank", "random-elitist"),
    sg.Islands(generational(4), sg.Complete(3), 1, 1, 3, "oldest-elitist"),
    sg.Islands(generational(3, offspring=5), sg.Graph(DIRECTED), 2, 2, None, "kill-tournament"),
    sg.Islands(steady(4, offspring=2), sg.Ring(3), 1, 1, 1, "restricted-tournament:size=2"),
    sg.Islands(
        steady(4, replacement="conservative", immigrants=ELITE_IMMIGRANTS),
        sg.Ring(2),
        every=1,
        replacement="worst:unless_worse=true,ties=random",
    ),
]
CASES = [
    *((algorithm, TRAP, {"generations": 3}) for algorithm in FIXED),
    (generational(6, hypermutation=HYPER, reevaluate="change"), CHANGING, {"generations": 4}),
    (steady(4, offspring=3, hypermutation=HYPER), CHANGING, {"evaluations": 36}),
    (
        steady(4, replacement="oldest-elitist", immigrants=ELITE_IMMIGRANTS, reevaluate="change"),
        CYCLIC,
        {"evaluations": 37},
    ),
    (
        generational(5, second_chance=HALF, immigrants="immigrants", reevaluate="always"),
        sg.Noisy(CYCLIC, sd=1),
        {"evaluations": 43},
    ),
    (
        steady(5, "exponential-rank:base=0.6", replacement="parent", reevaluate="always"),
        NOISY,
        {"evaluations": 33},
    ),
    (
        steady(4, "boltzmann:temperature=2", None, unique=True, immigrants=ELITE_IMMIGRANTS),
        sg.Noisy(CHANGING, flip=0.8),
        {"generations": 4},
    ),
    *((algorithm, TRAP, {"generations": 3}) for algorithm in RANDOM_TIES + ASYNCHRONOUS),
    *((algorithm, TRAP, {"generations": 3}) for algorithm in CELLULAR + ISLANDS),
    *((algorithm, NOISY, {"evaluations": 43}) for algorithm in ASYNCHRONOUS[::4] + ISLANDS[::3]),
    *((algorithm, sg.Noisy(CYCLIC, sd=1), {"evaluations": 28}) for algorithm in CELLULAR[:3]),
]


def name_of(algorithm, problem, budget):
    return f"{algorithm} on {problem} for {budget}"


def twin_means(algorithm, problem, budget):
    """The mean and standard error of each outcome."""
    rng = random.Random(1)
    evaluations, generations = (budget.get(k, math.inf) for k in ("evaluations", "generations"))
    worlds = (World(rng, problem, SCORES.__getitem__) for _ in range(TWINS))
    twin = twin_of(algorithm)
    runs = (twin(rng, algorithm, world, evaluations).evolve(generations) for world in worlds)
    outcomes = pd.DataFrame(run.outcome() for run in runs)
    return {name: [round(c.mean(), 5), round(c.sem(), 5)] for name, c in outcomes.items()}


if __name__ == "__main__":
    kept = json.loads(MEANS.read_text()) if MEANS.exists() else {}
    for case in reversed(CASES):
        if name_of(*case) not in kept:
            kept[name_of(*case)] = twin_means(*case)
            lines = (f"{json.dumps(name)}: {json.dumps(means)}" for name, means in kept.items())
            MEANS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
