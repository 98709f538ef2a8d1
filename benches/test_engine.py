"""The engine on one thread: against a hand-specialised program, and against itself."""

import pytest
import ssga_fast as sg
from workloads import MAIN, generational, graph, steady, takeover

WORKLOADS = MAIN | {
    "steady-oldest-nk1000": lambda: steady("nk:n=1000,k=4", "oldest", 64, 39),
    "steady-oldest-maxcut": lambda: steady(graph(), "oldest", 64, 39),
}


@pytest.mark.parametrize("name", WORKLOADS)
def test_main(name, in_turns, yardstick, target):
    workload = WORKLOADS[name]()
    results, seconds, _ = in_turns(workload.call, rounds=7)
    assert results.missing == 0
    ours = 1e9 * seconds / workload.units
    target(ours, "ns a unit")
    # The yardstick has no replace-worst on the trap.
    counterpart, limit = (
        ("steady-oldest-trap", 2.25) if name == "steady-worst-trap" else (name, 1.25)
    )
    if counterpart in yardstick:
        target(ours / yardstick[counterpart], "times the yardstick", at_most=limit)


@pytest.mark.parametrize("replacement", [name for name in sg.REPLACEMENTS if name != "oldest"])
def test_takeover_against_oldest(replacement, times_as_long):
    times_as_long(takeover(replacement, replicates=8192), takeover(replicates=8192), at_most=2.5)


def test_takeover_50000_against_500(times_as_long):
    times_as_long(takeover(population=50_000, replicates=256), takeover(), at_most=3, rounds=3)


@pytest.mark.parametrize("make", [steady, generational])
@pytest.mark.parametrize(
    ("problem", "reference", "limit"),
    [
        ("onemax:n=65", "onemax:n=64", 2),
        ("onemax:n=6400", "onemax:n=640", 10),
        ("nk:n=128,k=6", "nk:n=64,k=6", 3),
    ],
    ids=["onemax-65-64", "onemax-6400-640", "nk-128-64"],
)
def test_longer_genomes(make, problem, reference, limit, times_as_long):
    longer, shorter = make(problem, replicates=64), make(reference, replicates=64)
    times_as_long(longer, shorter, at_most=limit, rounds=3)
