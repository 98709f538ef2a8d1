"""Compares `optimize` with random search, TPE and CMA-ES, at equal calls and default settings.

`python benches/tuners` prints the median of the best loss over the seeds, as a Markdown table.
TPE takes nearly all the time, so it stops at 300 calls.
"""

import cma
import numpy as np
import optuna
import ssga_fast as sg
from problems import PROBLEMS

BUDGETS = (100, 300, 1000)
SEEDS = range(1, 10)


def ours(problem, seed):
    if problem.is_subset:
        function = sg.Function(problem.loss, problem.size, minimize=True)
    else:
        space = sg.Space(**{f"x{index}": sg.Real(0, 1) for index in range(problem.size)})
        function = sg.Function(
            lambda **values: problem.loss(np.array([*values.values()])), space, minimize=True
        )
    return sg.optimize(function, calls=BUDGETS[-1], seed=seed).history.fitness.tolist()


def random_search(problem, seed):
    points = np.random.default_rng(seed).random((BUDGETS[-1], problem.size))
    return [*map(problem.loss, points < 0.5 if problem.is_subset else points)]


def tpe(problem, seed):
    def suggest(trial, name):
        if problem.is_subset:
            return trial.suggest_categorical(name, [False, True])
        return trial.suggest_float(name, 0, 1)

    def objective(trial):
        return problem.loss(np.array([suggest(trial, f"x{i}") for i in range(problem.size)]))

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=BUDGETS[1])
    return [trial.value for trial in study.trials]


def cma_es(problem, seed):
    """It starts at the centre, and again at a random point whenever it has converged."""
    losses, random = [], np.random.default_rng(seed)
    start = np.full(problem.size, 0.5)
    while not problem.is_subset and len(losses) < BUDGETS[-1]:
        options = {"bounds": [0, 1], "seed": int(random.integers(1, 2**31)), "verbose": -9}
        strategy = cma.CMAEvolutionStrategy(start, 0.25, options)
        while len(losses) < BUDGETS[-1] and not strategy.stop():
            points = strategy.ask()
            losses += map(problem.loss, points)
            strategy.tell(points, losses[-len(points) :])
        start = random.random(problem.size)
    return losses


METHODS = {"ssga_fast": ours, "Random": random_search, "TPE": tpe, "CMA-ES": cma_es}


def median_best(runs, calls):
    if len(runs[0]) < calls:
        return ""
    return f"{np.median([min(losses[:calls]) for losses in runs]):.3g}"


optuna.logging.set_verbosity(optuna.logging.WARNING)
print(f"| Problem | Calls | {' | '.join(METHODS)} |\n|{'---|' * (len(METHODS) + 2)}")
for problem in PROBLEMS:
    runs = [[method(problem, seed) for seed in SEEDS] for method in METHODS.values()]
    for calls in BUDGETS:
        cells = " | ".join(median_best(each, calls) for each in runs)
        print(f"| {problem.name}, {problem.size} | {calls:,} | {cells} |", flush=True)
