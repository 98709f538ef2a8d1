"""What the package adds to each call of a user's fitness, at 64 bits."""

import numba
import numpy as np
import pytest
import ssga_fast as sg
from workloads import search

ALGORITHMS = {
    "worst": sg.SteadyState(500),
    "oldest": sg.SteadyState(500, replacement="oldest"),
    "generational": sg.Generational(256, elites=0),
}
#: Fitness values at no cost. Whole numbers are quicker for replace-worst than these are.
VALUES = np.random.default_rng(1).random(256)


@numba.njit
def native(bits):
    return VALUES[bits[0] + 2 * bits[20] + 4 * bits[40] + 8 * bits[63]]


@pytest.fixture(params=ALGORITHMS)
def overhead(request, in_turns, target):
    """All the time counts as ours, the function's own included."""

    def measure(problem, replicates, limit):
        algorithm = ALGORITHMS[request.param]
        workload = search(algorithm, problem, 10, replicates)
        results, seconds, _ = in_turns(workload.call, rounds=9)
        assert results.runs.best.max() <= VALUES.max()
        target(1e9 * seconds / results.runs.evaluations.sum(), "ns an evaluation", at_most=limit)

    return measure


def test_numba(overhead):
    overhead(sg.Function(native, 64), 256, 40)


def test_vectorized(overhead):
    def first_eight(batch):
        return batch.view(np.int64)[:, 0] * 2.0**-63

    overhead(sg.Function(first_eight, 64, vectorized=True), 256, 60)


def test_plain(overhead):
    value = float(VALUES[0])
    overhead(sg.Function(lambda bits: value, 64), 64, 400)
