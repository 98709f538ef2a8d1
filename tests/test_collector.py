"""Sparing the cycle collector must leave a program's own garbage as Python would treat it."""

import gc
from dataclasses import dataclass

import pytest
import ssga_fast as sg
from helpers import output_of

COMMAND = """
import atexit, gc, os, sys
from ssga_fast.cli import main

usual = gc.get_threshold()
atexit.register(lambda: print(gc.get_threshold() == usual, gc.get_freeze_count() == frozen))
frozen = gc.get_freeze_count()
os.chdir(sys.argv.pop(1))
main()
"""


@pytest.mark.parametrize("enabled", [True, False])
def test_calls_leave_the_collector_as_they_found_it(enabled, tmp_path):
    gc.enable() if enabled else gc.disable()
    try:
        for _ in "stored", "resumed":
            sg.run("steady-state", "onemax:n=8", generations=1, out=tmp_path).summary()
            assert gc.isenabled() == enabled
        with pytest.raises(ValueError, match="evaluations"):
            sg.run("steady-state", "onemax:n=8", evaluations=1)
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_a_fitness_runs_with_the_collector_on(tmp_path):
    problem = sg.Function(lambda bits: float(gc.isenabled()), 8)
    for replicates in 1, 2:
        results = sg.run(
            sg.SteadyState(4), problem, generations=2, replicates=replicates, out=tmp_path
        )
        assert (results.runs.final_mean == 1).all()


@pytest.mark.parametrize(
    ("choice", "untouched"),
    [
        ("--problem onemax:n=4", False),
        ("--problem mine:ones --n 4", True),
        ("--problem onemax:n=4 --replacement mine:first", True),
    ],
)
def test_a_command_relaxes_it_only_without_code_of_the_users(choice, untouched, tmp_path):
    (tmp_path / "mine.py").write_text("def ones(b): return b.sum()\ndef first(step): return 0\n")
    words = f"compare --population 4 --evaluations 9 --replicates 2 {choice}".split()
    assert output_of(COMMAND, tmp_path, *words).split()[-2:] == [str(untouched)] * 2


def test_a_frozen_exception_from_a_generator_of_algorithms_arrives_as_it_is():
    @dataclass(frozen=True)
    class FrozenError(Exception):
        pass

    def algorithms():
        yield sg.SteadyState()
        raise FrozenError

    with pytest.raises(FrozenError):
        sg.run(algorithms(), "onemax:n=8", generations=1)
