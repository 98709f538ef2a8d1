"""What a fitness function may return or raise, and noise that it does not declare."""

import functools
import threading
import time

import numba
import numpy as np
import pytest
import ssga_fast as sg
from helpers import OUTCOMES
from ssga_fast import user_code


def run(problem, algorithm="steady-state:population=20", **options):
    return sg.run(algorithm, problem, **{"evaluations": 300, "replicates": 3, "seed": 1} | options)


@numba.njit
def ones(bits):
    return bits.sum()


NOISE = np.random.default_rng(1)
NOISY = {
    "plain": (lambda bits: bits.sum() + 10 * NOISE.normal(), False),
    "slight": (lambda bits: bits.sum() + 1e-3 * NOISE.normal(), False),
    "offset": (lambda bits: 1e6 + bits.sum() + NOISE.normal(), False),
    "whole": (lambda bits: bits.sum() + NOISE.integers(2), False),
    "vectorized": (lambda batch: batch.sum(axis=1) + NOISE.normal(size=len(batch)), True),
    "numba": (numba.njit(lambda bits: bits.sum() + 10 * np.random.randn()), False),  # noqa: NPY002
}


@pytest.mark.parametrize(("fn", "vectorized"), NOISY.values(), ids=NOISY)
@pytest.mark.parametrize("replicates", [1, 300])
def test_noise_is_refused_even_in_a_short_run(fn, vectorized, replicates, tmp_path):
    problem = sg.Function(fn, 100, vectorized=vectorized)
    with pytest.raises(ValueError, match=r"not deterministic.*noisy=True") as caught:
        run(problem, "steady-state", evaluations=1000, replicates=replicates, out=tmp_path)
    assert len(caught.value.genome) == 100
    assert not list(tmp_path.glob("parts/*.parquet"))


def test_noticing_noise_takes_no_extra_call():
    calls = []
    run(sg.Function(lambda bits: calls.append(1) or bits.sum(), 10))
    assert len(calls) == 3 * 300


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("vectorized", [False, True])
def test_rounding_is_not_noise_even_where_terms_cancel(dtype, vectorized):
    weights = NOISE.normal(size=50).astype(dtype)

    def imbalance(bits):
        order = NOISE.permutation(50)
        return np.abs(bits[..., order] @ weights[order])

    results = run(sg.Function(imbalance, 50, True, vectorized), evaluations=2000)
    assert results.runs.best.max() < 0.1


def test_a_noisy_function_runs_when_it_says_so():
    results = run(sg.Function(NOISY["plain"][0], 20, noisy=True))
    assert (results.runs.best_observed > results.runs.best).all()


@pytest.mark.parametrize(
    ("fn", "vectorized"),
    [
        (lambda bits: 2**53 + int(bits.sum()), False),
        (lambda bits: 2**53 + bits.sum(), False),
        (lambda bits: 10**400, False),
        (lambda batch: 2**53 + batch.sum(axis=1), True),
        (lambda batch: [2**70 + int(row.sum()) for row in batch], True),
        (numba.njit(lambda bits: 2**53 + bits[0]), False),
    ],
)
def test_an_integer_that_a_float_cannot_hold_is_refused(fn, vectorized):
    with pytest.raises(ValueError, match="a float cannot hold"):
        run(sg.Function(fn, 8, vectorized=vectorized))


def test_a_large_integer_that_a_float_holds_is_exact():
    assert sg.Function(lambda bits: -(10**18), 1).evaluate("1") == -1e18
    powers = 2 ** np.arange(50)
    problem = sg.Function(lambda bits: int(bits @ powers), 50)
    runs = run(problem, evaluations=20_000, target=2**50 - 1).runs
    assert set(runs.best) == {2**50 - 1}


@pytest.mark.parametrize("kind", [LookupError, BrokenPipeError, SystemExit])
def test_an_exception_carries_its_genome(kind):
    def fragile(bits):
        total = bits.sum()
        bits[:] = False
        if total == 8:
            raise kind("mine")
        return total

    with pytest.raises(kind, match="mine") as caught:
        run(sg.Function(fragile, 8))
    error = user_code.unpack(user_code.pack(caught.value))
    assert error.genome.tolist() == [True] * 8
    assert user_code.raised_by_user(error)


def test_an_exception_from_numba_has_its_cause():
    with pytest.raises(RuntimeError, match="for genome 111") as caught:
        run(sg.Function(numba.njit(lambda bits: 1 // (3 - bits[0] - bits[1] - bits[2])), 3))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert caught.value.genome.all()


def test_a_slow_callable_in_c_lets_other_threads_run():
    # `sum` keeps the GIL, and starts from the array that it is given.
    slow = functools.partial(sum, [0.0] * 3000)
    ticks, stop = [], threading.Event()

    def tick():
        while not stop.wait(0.001):
            ticks.append(time.monotonic())

    score = sg.Function(slow, 1).scorer()
    thread = threading.Thread(target=tick)
    thread.start()
    started = time.monotonic()
    score(np.ones((100, 1), bool))
    ended = time.monotonic()
    stop.set()
    thread.join()
    assert sum(started < at < ended for at in ticks) >= 4


@pytest.mark.parametrize(
    "problem",
    [
        sg.Function(lambda bits: (int(bits.sum()),), 20),
        sg.Function(lambda bits: np.ones((1, 20)) @ bits, 20),
        sg.Function(lambda batch: batch.sum(axis=1, keepdims=True), 20, vectorized=True),
        sg.Function(lambda batch: [(row.sum(),) for row in batch], 20, vectorized=True),
        sg.Function(numba.njit(lambda bits: (ones(bits),)), 20),
        sg.Function(numba.jit(forceobj=True)(lambda bits: bits.sum()), 20),
        sg.Function(type("Own", (), {"meta_data": "mine", "__call__": staticmethod(sum)})(), 20),
        sg.Function(lambda bits: functools.reduce(np.add, bits), 20, dtype=int),
    ],
    ids=["tuple", "array", "column", "tuples", "numba", "forceobj", "meta_data", "dtype"],
)
def test_ordinary_ways_to_write_onemax_work(problem):
    assert run(problem).runs[OUTCOMES].equals(run(sg.OneMax(20)).runs[OUTCOMES])
