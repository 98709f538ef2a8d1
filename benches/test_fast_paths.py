"""What each kernel and each fast path of the engine gains, on a workload that it is there for.

`SSGA_FAST_WITHOUT` turns one off. It is read once, so each side runs in a process of its own.
"""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
import ssga_fast as sg
from workloads import NK, formula, graph, search, steady, tables

LEAST_GAIN = 1.5


def generational(problem, generations=400):
    return search(sg.Generational(128), problem, generations, 2)


def one_small_population(problem, generations=1000):
    return steady(problem, replicates=1, generations=generations, population=30)


WORKLOADS = {
    "pext": lambda: one_small_population(NK, 10_000),
    "row-finder": lambda: steady("nk:n=1000,k=4", replicates=1, selection="roulette"),
    "gathered": lambda: generational(tables(), 2000),
    "permuted": lambda: generational("nk:n=1000,k=4"),
    "pairs": lambda: generational("nk:n=1000,k=8"),
    "bitsets": lambda: one_small_population(formula(100), 5000),
    "bit-sliced": lambda: generational(graph(500, 2000, fractional=True), 200),
    # This formula has too many clauses to be tabulated.
    "counter": lambda: generational(formula(40_000), 10),
    "tabulated": lambda: generational(graph(500, 12_000, heaviest=100)),
    "near": lambda: steady("nk:n=10000,k=4", "worst:unless_worse=true", 1, 10_000, population=1),
    "windows": lambda: generational("trap:n=1000,block=5,z=3"),
    "one-block": lambda: generational("trap:n=1000,block=1000,z=600", 2000),
    "predrawn": steady,
    "duels": steady,
    "short-genomes": steady,
    "inlining": steady,
    "incremental": lambda: one_small_population("nk:n=10000,k=4", 1000),
    "worst-queues": lambda: steady(replacement="worst"),
    "narrow-tree": lambda: steady(NK, "worst"),
}

#: The instruction set that a fast path needs, where it needs one.
NEEDS = {"pext": "avx2", "pairs": "avx512"}


@contextmanager
def running(name, without):
    """Yields a function that runs the named workload once, in another process."""
    environment = os.environ | {"SSGA_FAST_WITHOUT": without}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__, name], env=environment, **pipes) as process:

        def call():
            print(file=process.stdin, flush=True)
            return process.stdout.readline()

        yield call


@pytest.mark.parametrize("name", WORKLOADS)
def test_gain(name, in_turns, target):
    if NEEDS.get(name, "portable") not in sg._core.instruction_sets():
        pytest.skip(f"it needs {NEEDS[name]}")
    with running(name, without="") as fast, running(name, without=name) as slow:
        best = fast()
        assert best
        assert slow() == best
        _, ours, theirs = in_turns(fast, slow, rounds=7)
    target(theirs / ours, "times as fast", at_least=LEAST_GAIN)


def test_gain_of_counting_full_blocks(in_turns, target):
    """The usual trap has a kernel of its own. A trap of the same size with another z has not."""
    usual, other = steady("trap:n=64"), steady("trap:n=64,z=2")
    _, ours, theirs = in_turns(usual.call, other.call, rounds=7)
    target(theirs / ours, "times as fast", at_least=LEAST_GAIN)


if __name__ == "__main__":
    workload = WORKLOADS[sys.argv[1]]()
    for _ in sys.stdin:
        print(workload.call().runs.best.sum(), flush=True)
