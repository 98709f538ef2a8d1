"""What `optimize` costs beyond the fitness, and what workers save."""

import subprocess
import sys
import time

import pytest
import ssga_fast as sg


def cheap(bits):
    return bits.sum()


def busy(bits):
    """Takes 20 ms of a core."""
    end = time.process_time() + 0.02
    while time.process_time() < end:
        pass
    return bits.sum()


def waiting(bits):
    """Takes 20 ms elsewhere, so that other load on this machine does not count."""
    time.sleep(0.02)
    return bits.sum()


@pytest.mark.long
@pytest.mark.parametrize("fn", [busy, waiting])
def test_two_workers(fn, in_turns, target):
    def go(workers):
        return sg.optimize(sg.Function(fn, 100), calls=600, workers=workers, seed=1)

    _, two, one = in_turns(lambda: go(2), lambda: go(None), rounds=2)
    target(one / two, "x as fast as no workers", at_least=1.8)


@pytest.mark.parametrize("n", [30, 100, 1000])
def test_own_cost_of_a_call(n, in_turns, target, tmp_path_factory):
    def go():
        out = tmp_path_factory.mktemp("journal")
        return sg.optimize(sg.Function(cheap, n), calls=10_000, seed=1, out=out)

    genomes = go().genomes
    found, ours, theirs = in_turns(go, lambda: [cheap(bits) for bits in genomes], rounds=3)
    target(1e6 * (ours - theirs) / found.calls, "microseconds", at_most=50)


RESUME = """
import sys, time, psutil, ssga_fast as sg
process, started = psutil.Process(), time.perf_counter()
before = process.memory_info().rss
found = sg.optimize(sys.argv[2], calls=0, out=sys.argv[1])
print(time.perf_counter() - started, process.memory_info().rss - before)
"""


@pytest.mark.long
@pytest.mark.parametrize("problem", [sg.OneMax(100), sg.NK(1000, 2)], ids=str)
def test_resuming_a_million_calls(problem, benchmark, target, tmp_path):
    """Asked one at a time. On OneMax the population has converged, and breeds mostly repeats."""

    def resume():
        command = [sys.executable, "-c", RESUME, tmp_path, str(problem)]
        return [*map(float, subprocess.check_output(command, text=True).split())]

    sg.optimize(problem, calls=10**5, seed=1, out=tmp_path)
    tenth = resume()
    assert sg.optimize(problem, calls=10**6, out=tmp_path).calls == 10**6
    seconds, memory = benchmark.pedantic(resume)
    target(seconds, "seconds", at_most=10)
    target(seconds / tenth[0], "x the time of 10^5", at_most=13)
    target(memory / tenth[1], "x the memory of 10^5", at_most=13)
