"""Results with chosen outcomes, for tests that must know the truth."""

from dataclasses import replace

import numpy as np
import ssga_fast as sg
from ssga_fast.records import Block, Description, ProblemDescription, Record, Stopping
from ssga_fast.results import results_of as results_from
from ssga_fast.values import Form

BUDGET = 10_000
ORIGIN = replace(
    sg.run("steady-state", "onemax:n=8", evaluations=BUDGET, seed=1).dataset.origin, requests=[]
)


def record(algorithm, best, problem="p", *, solved_at=None, start=0, minimize=False, **parameters):
    """One algorithm's runs. With `solved_at`, which is 0 for a failure, they stop at a target."""
    best = np.asarray(best, float)
    timed = solved_at is not None
    solved_at = np.asarray(solved_at if timed else np.zeros(len(best)), np.int64)
    rows = {
        "replicate": start + np.arange(len(best)),
        **dict.fromkeys(["best", "final_best", "final_mean"], best),
        "best_at": np.ones(len(best), np.int64),
        "evaluations": np.where(solved_at > 0, solved_at, BUDGET),
        "solved_at": solved_at,
        "stopped": (solved_at > 0).astype(np.uint8),
    }
    goal = 1.0 if timed else None
    problem = Form("problem", "function", problem, parameters, parameters)
    stopping = Stopping(BUDGET, target=goal)
    posed = ProblemDescription(problem.label, problem, 8, stopping, minimize=minimize, goal=goal)
    form = Form("algorithm", "steady-state", algorithm, {"population": 100}, {})
    description = Description(f"{algorithm} on {problem}", form, algorithm, posed, BUDGET)
    return Record(description, [Block(rows, None)])


def results_of(records):
    return results_from(list(records), ORIGIN)


def from_means(means):
    """Results with a problem for each row, and an algorithm for each column."""
    return results_of(
        record(f"a{column}", [mean, mean], f"p{row}")
        for (row, column), mean in np.ndenumerate(np.asarray(means))
    )


def times(rng, count, success, scale=500):
    """The `solved_at` of runs that are either trapped or succeed after a skewed time."""
    drawn = 1 + rng.gamma(2, scale / 2, count).astype(int)
    return np.where((rng.random(count) < success) & (drawn <= BUDGET), drawn, 0)


def assert_rate_at_most(hits, level):
    assert np.mean(hits) <= level + 3 * np.sqrt(level * (1 - level) / len(hits))
