"""The fixed costs."""

import subprocess
import sys

import ssga_fast as sg


def test_tiny_run(in_turns, target):
    def tiny():
        return sg.run(sg.SteadyState(20), sg.OneMax(16), generations=5, seed=1)

    results, seconds, _ = in_turns(tiny, rounds=200)
    assert len(results.runs) == 1
    target(1000 * seconds, "ms", at_most=5)


def test_import(in_turns, target):
    code, seconds, _ = in_turns(lambda: subprocess.call([sys.executable, "-c", "import ssga_fast"]))
    assert code == 0
    target(seconds, "s, Python's start included", at_most=0.2)
