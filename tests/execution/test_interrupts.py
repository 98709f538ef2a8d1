"""Ctrl-C and the progress bar."""

import _thread
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numba
import pytest
import ssga_fast as sg
from helpers import assert_same

pytestmark = pytest.mark.filterwarnings("ignore:These results are incomplete")


@contextmanager
def ctrl_c(after=0.4):
    """Presses Ctrl-C, which must take effect within a second."""
    timer, started = threading.Timer(after, _thread.interrupt_main), time.monotonic()
    timer.start()
    try:
        with pytest.raises(sg.Interrupted) as caught:
            yield caught
    finally:
        timer.cancel()
    assert time.monotonic() - started < after + 1


def slow(bits):
    time.sleep(0.01)
    return bits.sum(axis=-1)


@pytest.mark.parametrize("algorithm", [sg.SteadyState(500), sg.Generational(500)], ids=str)
@pytest.mark.parametrize(
    "problem",
    [
        sg.OneMax(64),
        sg.NK(5000, 6),
        sg.Function(slow, 64),
        sg.Function(slow, 64, vectorized=True, name="batched"),
        sg.Function(numba.njit(lambda bits: bits.sum()), 64, name="numba"),
    ],
    ids=str,
)
def test_one_long_replicate_gives_back_its_best_so_far(algorithm, problem, tmp_path):
    # This loads and compiles what the run will need.
    sg.run(sg.SteadyState(1), problem, generations=0, out=tmp_path / "warm")
    with ctrl_c() as caught:
        sg.run(algorithm, problem, evaluations=10**12, seed=1, out=tmp_path)
    results = caught.value.results
    assert isinstance(caught.value, KeyboardInterrupt)
    assert (list(results.runs.stopped), results.missing) == (["interrupted"], 1)
    assert problem.evaluate(results.best_genome) == results.runs.best[0]
    assert results.summary().empty
    assert results.trace.empty
    assert sg.load(tmp_path).runs.empty


def test_an_interrupted_study_resumes_to_the_same_results(tmp_path):
    calls = 0

    def tiring(bits):
        nonlocal calls
        if (calls := calls + 1) == 1234:
            raise KeyboardInterrupt
        return bits.sum()

    def run(**options):
        algorithms = [sg.SteadyState(10), sg.Generational(10)]
        return sg.run(
            algorithms, sg.Function(tiring, 30), evaluations=100, replicates=9, seed=1, **options
        )

    with pytest.raises(sg.Interrupted) as caught:
        run(out=tmp_path)
    assert caught.value.results.runs.stopped.value_counts().to_dict() == {
        "budget": 12,
        "interrupted": 1,
        "target": 0,
        "stagnation": 0,
    }
    assert caught.value.results.summary().replicates.sum() == len(sg.load(tmp_path).runs) == 12
    assert_same(run(out=tmp_path), run())


def test_early_solvers_of_an_interrupted_batch_do_not_count(tmp_path):
    calls = itertools.count()

    def tiring(batch):
        if next(calls) == 270:
            raise KeyboardInterrupt
        return batch.sum(axis=1)

    problem, options = sg.Function(tiring, 32, vectorized=True), {"target": 32, "replicates": 256}
    with pytest.raises(sg.Interrupted) as caught:
        sg.run(sg.SteadyState(10), problem, evaluations=300, seed=1, out=tmp_path, **options)
    assert caught.value.results.best_genome.all()
    assert caught.value.results.missing == sg.load(tmp_path).missing == 256


def test_a_pool_of_threads_is_told_to_stop():
    with ctrl_c(), ThreadPoolExecutor(1) as pool:
        sg.run(sg.SteadyState(), sg.OneMax(64), evaluations=10**12, executor=pool)


def test_a_long_takeover_stops():
    neutral = sg.Takeover(10**6, "random-elitist", "tournament:size=1")
    with ctrl_c() as caught:
        sg.simulate(neutral, replicates=64, seed=1)
    assert caught.value.results.missing == 64


@pytest.mark.parametrize("progress", [True, None, False])
def test_the_bar_shows_when_asked_for(progress, capsys):
    sg.run(sg.SteadyState(10), sg.Function(slow, 8), generations=4, progress=progress)
    assert ("%" in capsys.readouterr().err) == bool(progress)
