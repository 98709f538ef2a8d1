"""A genealogy of 64 bits, with its table and its summary."""

import subprocess
import sys

import pytest
import ssga_fast as sg

PEAK_GROWTH = """
import pathlib, re, sys
import pandas, ssga_fast as sg

def make(evaluations):
    run = sg.genealogy(sg.SteadyState(500), sg.NK(64, 6), evaluations=evaluations, seed=1)
    run.table, run.summary()
    return int(re.search("VmHWM:(.*)kB", pathlib.Path("/proc/self/status").read_text())[1])

before = make(1000)
print(make(int(sys.argv[1])) - before)
"""


def whole_genealogy(replacement, evaluations):
    algorithm = sg.SteadyState(500, replacement=replacement)
    run = sg.genealogy(algorithm, sg.NK(64, 6), evaluations=evaluations, seed=1)
    assert len(run.table) == evaluations
    return run.summary()


@pytest.mark.parametrize("replacement", ["worst", "oldest"])
def test_a_million_evaluations(replacement, in_turns, target):
    _, seconds, _ = in_turns(lambda: whole_genealogy(replacement, 10**6), rounds=3)
    target(seconds, "s", at_most=2)


def test_time_is_linear(in_turns, target):
    _, large, small = in_turns(
        lambda: whole_genealogy("oldest", 10**6), lambda: whole_genealogy("oldest", 10**5), rounds=3
    )
    target(large / small / 10, "times as long an evaluation", at_most=2)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_memory_is_linear(target):
    large, small = (
        int(subprocess.check_output([sys.executable, "-c", PEAK_GROWTH, str(evaluations)]))
        for evaluations in (10**6, 10**5)
    )
    target(1024 * large / 10**6, "bytes an evaluation")
    target(large / small / 10, "times the memory an evaluation", at_most=1.5)
