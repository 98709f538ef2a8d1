"""Results with chosen outcomes, for tests that must know the truth."""

import numpy as np
import ssga_fast as sg
from ssga_fast.records import Block, Description, Origin, Record, Settings, Stopping

BUDGET = 10_000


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
    labels = {"algorithm": algorithm, "problem": problem, "algorithm_kind": "steady-state"}
    goal = 1.0 if timed else None
    description = Description(
        id=f"{algorithm} on {problem}",
        parameters=labels | {"mutation": "bit-flip", "problem_kind": "function"} | parameters,
        budget=BUDGET,
        goal=goal,
        minimize=minimize,
        stopping=Stopping(BUDGET, target=goal),
    )
    return Record(description, [Block(rows, None)])


def results_of(records):
    return sg.Results(list(records), Origin(Settings(1, BUDGET), []))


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
