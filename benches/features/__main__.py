"""Selects features with three libraries at equal calls: `python benches/features`.

Each script is what a user might write, with a population of 20 and no tuning. A library runs past
the budget, and is judged by the best of its first calls. The last column spares it its repeats, as
a cache of the user's own would.
"""

import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import task
import with_deap
import with_pygad
import with_ssga_fast

SEEDS = range(20)
BUDGETS = (200, 1000)


class Spent(BaseException):
    """Ends a library's run once it has made enough distinct calls."""


def calls_of(library, seed):
    scores, distinct = [], {}

    def counted(bits):
        if len(distinct) == max(BUDGETS):
            raise Spent
        scores.append(distinct.setdefault(bits.tobytes(), task.quick_score(bits)))
        return scores[-1]

    with suppress(Spent):
        library.select(counted, task.N, 20 * max(BUDGETS), seed)
    return scores, list(distinct.values())


def mean(values):
    return f"{np.mean(values):.4f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.4f}"


warnings.simplefilter("ignore")
for bits in np.random.default_rng(0).random((20, task.N)) < 0.4:
    assert np.isclose(task.quick_score(bits), task.score(bits))
print("library    lines  calls  best ± standard error  with a cache")
for library in with_ssga_fast, with_pygad, with_deap:
    lines = sum(bool(line) for line in Path(library.__file__).read_text().splitlines())
    runs = [calls_of(library, seed) for seed in SEEDS]
    for budget in BUDGETS:
        plain, cached = ([max(run[at][:budget]) for run in runs] for at in (0, 1))
        print(
            f"{library.__name__[5:]:<10} {lines:>5} {budget:>6}  {mean(plain):<22} {mean(cached)}"
        )
