"""Combinations of schemes for the literal twin, in small populations where ties are common.

The twin is slow, so its means are kept. Run as a script, this adds any that twin_means.json lacks.
"""

import json
import math
import random
from pathlib import Path

import numpy as np
import pandas as pd
import ssga_fast as sg
from literal import Run, World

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
]


def name_of(algorithm, problem, budget):
    return f"{algorithm} on {problem} for {budget}"


def twin_means(algorithm, problem, budget):
    """The mean and standard error of each outcome."""
    rng = random.Random(1)
    evaluations, generations = (budget.get(k, math.inf) for k in ("evaluations", "generations"))
    worlds = (World(rng, problem, SCORES.__getitem__) for _ in range(TWINS))
    runs = (Run(rng, algorithm, world, evaluations).evolve(generations) for world in worlds)
    outcomes = pd.DataFrame(run.outcome() for run in runs)
    return {name: [round(c.mean(), 5), round(c.sem(), 5)] for name, c in outcomes.items()}


if __name__ == "__main__":
    kept = json.loads(MEANS.read_text()) if MEANS.exists() else {}
    for case in reversed(CASES):
        if name_of(*case) not in kept:
            kept[name_of(*case)] = twin_means(*case)
            lines = (f"{json.dumps(name)}: {json.dumps(means)}" for name, means in kept.items())
            MEANS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
