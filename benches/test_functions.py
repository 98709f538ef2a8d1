"""What the package adds to each call of a user's fitness or operator, at 64 bits."""

import numba
import numpy as np
import pytest
import ssga_fast as sg
from workloads import search, steady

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


def weighted_sum(bits, values):
    total = 0.0
    for at in range(len(bits)):
        total += bits[at] * values[at]
    return total


def table_lookups(bits, links, tables):
    total = 0.0
    for at in range(len(bits)):
        row = 0
        for link in range(links.shape[1]):
            row = 2 * row + bits[links[at, link]]
        total += tables[at, row]
    return total


def count_ones(bits):
    total = 0
    for at in range(len(bits)):
        total += bits[at]
    return total


GENERATOR = np.random.default_rng(1)
#: Each function, with its bits and its args.
INDEXED = {
    "weighted-sum": (weighted_sum, 64, (VALUES,)),
    "nk": (table_lookups, 64, (GENERATOR.integers(64, size=(64, 5)), GENERATOR.random((64, 32)))),
    "ones-1000": (count_ones, 1000, ()),
}


@pytest.mark.parametrize("name", INDEXED)
def test_index_checks(name, times_as_long):
    """What the checked build costs. The manual quotes this."""
    fn, bits, args = INDEXED[name]
    checked, unchecked = (
        steady(sg.Function(numba.njit(boundscheck=checks)(fn), bits, args=args), replicates=4)
        for checks in (None, False)
    )
    times_as_long(checked, unchecked, at_most=4)


def test_a_trivial_numba_mutation(times_as_long):
    @numba.njit
    def flip_one(step):
        step.child[int(step.random[0] * len(step.child))] ^= True

    custom = steady("nk:n=64,k=6", mutation=sg.CustomMutation(flip_one, draws=1), replicates=32)
    times_as_long(custom, steady("nk:n=64,k=6"), at_most=10)


@pytest.mark.parametrize("kept_in", ["store", "journal"])
def test_calls_of_a_probe(kept_in, tmp_path, benchmark, target):
    calls = []

    def counted(bits):
        calls.append(1)
        return bits.sum()

    problem = sg.Function(counted, 64)

    def resume():
        calls.clear()
        if kept_in == "journal":
            return sg.optimize(problem, calls=500, seed=1, out=tmp_path, progress=False)
        return sg.run(sg.SteadyState(20), problem, generations=5, replicates=50, out=tmp_path)

    resume()
    benchmark.pedantic(resume, rounds=3)
    target(len(calls), "calls to resume", at_most=4)
