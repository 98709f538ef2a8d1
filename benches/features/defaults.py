"""Ranks candidates for the default of `optimize`: `python benches/features/defaults.py`."""

import numpy as np
import pandas as pd
import ssga_fast as sg
import task

SEEDS = range(20)
BUDGETS = (200, 1000)
VALUES, WEIGHTS = np.random.default_rng(0).integers(1, 100, (2, 50))


def knapsack(bits):
    return bits @ VALUES - 5 * max(0, bits @ WEIGHTS - 0.3 * WEIGHTS.sum())


def rastrigin(**place):
    return -sum(x * x + 10 - 10 * np.cos(2 * np.pi * x) for x in place.values())


PROBLEMS = [
    sg.Function(task.quick_score, task.N, name="features"),
    sg.Function(knapsack, 50),
    sg.Function(rastrigin, sg.Space(**dict.fromkeys("abcd", sg.Real(-4, 6, bits=10)))),
    sg.NK(40, 4),
    sg.OneMax(100),
]
CANDIDATES = [
    sg.SteadyState(),
    sg.SteadyState(20),
    sg.SteadyState(20, crossover="uniform"),
    *sg.grid(sg.SteadyState, population=[5, 10, 20, 40], crossover="uniform", unique=True),
    *sg.grid(sg.SteadyState, population=[10, 20], selection=4, crossover="uniform", unique=True),
    *sg.grid(sg.SteadyState, population=10, crossover="uniform", mutation="2/n", unique=True),
]

rows = []
for problem in PROBLEMS:
    for algorithm in CANDIDATES:
        for seed in SEEDS:
            best = sg.optimize(problem, algorithm, calls=max(BUDGETS), seed=seed).history.best
            rows += [(str(problem), str(algorithm), b, best[:b].iloc[-1]) for b in BUDGETS]
table = pd.DataFrame(rows, columns=["problem", "algorithm", "calls", "best"])
means = table.pivot_table("best", "algorithm", ["calls", "problem"])
print(means.round(4).to_string())
print(means.rank(ascending=False).mean(axis=1).sort_values().rename("mean rank").to_string())
