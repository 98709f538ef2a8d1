"""Executors of threads and of processes."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
import ssga_fast as sg
from helpers import assert_same
from small_sweeps import run, simulate
from ssga_fast.execution.errors import users_traceback

SPAWN = multiprocessing.get_context("spawn")


@pytest.mark.parametrize(
    "make", [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, SPAWN)]
)
def test_an_executor_gives_the_same_results(make, tmp_path):
    (graph := tmp_path / "graph.txt").write_text("3 2\n1 2 5\n2 3 1\n")
    problems = [sg.Trap(16), sg.read_problem(graph), sg.Function(sum, 9)]
    graph.unlink()
    with make(2) as executor:
        assert_same(run(problems, executor=executor, out=tmp_path), run(problems))
        assert_same(run(executor=executor, threads=2), run())
        assert_same(simulate(executor=executor), simulate())
        with pytest.raises(ZeroDivisionError):
            run(sg.Function(divide, 4), executor=executor)
    assert_same(sg.load(tmp_path), run(problems))


def divide(bits):
    return 1 / int(bits.sum())


def test_a_process_pool_takes_closures_and_returns_errors_whole():
    class OverloadError(Exception):
        def __init__(self, ones, limit):
            super().__init__(f"{ones} past {limit}")
            self.ones = ones

    def capped(limit):
        def fitness(bits):
            if bits.sum() > limit:
                raise OverloadError(bits.sum(), limit)
            return bits.sum()

        return sg.Function(fitness, 40)

    with ProcessPoolExecutor(1, SPAWN) as pool:
        assert_same(run(capped(40), executor=pool), run(capped(40)))
        with pytest.raises(OverloadError, match="past 32") as caught:
            run(capped(32), executor=pool)
    assert caught.value.ones > 32
    assert "interrupted" in set(caught.value.results.runs.stopped)
    assert "in fitness" in users_traceback(caught.value)


def test_a_worker_with_another_stream_version_is_refused():
    other = "import ssga_fast; ssga_fast._core.STREAM_VERSION = 99"
    with (
        ProcessPoolExecutor(1, SPAWN, exec, [other]) as pool,
        pytest.raises(ValueError, match="stream version 99"),
    ):
        run(executor=pool)
