"""The engine on one thread: against a hand-specialised program, and against itself."""

import itertools

import pytest
import ssga_fast as sg
from ssga_fast import _core
from workloads import generational, steady, takeover

#: Each workload, the yardstick's that it is set against, and the most that their ratio may be.
MAIN = {
    "takeover-oldest": (takeover, "takeover-oldest", 1.25),
    "steady-oldest-trap": (steady, "steady-oldest-trap", 1.25),
    "steady-worst-trap": (lambda: steady("worst"), "steady-oldest-trap", 5),
    "generational-onemax": (lambda: generational("onemax:n=64", 1024), "generational-onemax", 1.25),
    "generational-nk": (lambda: generational("nk:n=64,k=6", 256), "generational-nk", 1.25),
}
OTHERS = [name for name in sg.REPLACEMENTS if name != "oldest"]


@pytest.mark.parametrize("name", MAIN)
def test_main(name, in_turns, yardstick, target):
    make, counterpart, limit = MAIN[name]
    workload, theirs, rounds = make(), [], itertools.count()

    def now_and_then():
        if next(rounds) % 12 == 6:
            theirs.append(yardstick().get(counterpart))

    results, seconds, _ = in_turns(workload.call, now_and_then, rounds=60)
    assert results.missing == 0
    ours = 1e9 * seconds / workload.units
    target(ours, "ns a unit")
    if all(theirs):
        target(ours / min(theirs), "times the yardstick", at_most=limit)


@pytest.fixture
def no_cliff(in_turns, target):
    def compare(workload, reference, limit):
        results, ours, theirs = in_turns(workload.call, reference.call)
        assert results.missing == 0
        target((ours / workload.units) / (theirs / reference.units), "times", at_most=limit)

    return compare


@pytest.mark.parametrize("replacement", OTHERS)
def test_takeover_against_oldest(replacement, no_cliff):
    no_cliff(takeover(replacement, replicates=16_384), takeover(), 2.5)


@pytest.mark.parametrize("replacement", OTHERS[1:])
def test_steady_against_oldest(replacement, no_cliff):
    no_cliff(steady(replacement), steady(), 2.5)


@pytest.mark.parametrize("replacement", sg.REPLACEMENTS)
def test_population_50000_against_500(replacement, no_cliff):
    no_cliff(
        steady(replacement, population=50_000, replicates=2), steady(replacement, replicates=200), 3
    )


def test_takeover_50000_against_500(no_cliff):
    no_cliff(takeover(population=50_000, replicates=256), takeover(), 3)


@pytest.mark.parametrize("engine", ["steady", "generational"])
@pytest.mark.parametrize(
    ("problem", "reference", "limit"),
    [
        ("onemax:n=65", "onemax:n=64", 2),
        ("onemax:n=6400", "onemax:n=640", 10),
        ("nk:n=128,k=6", "nk:n=64,k=6", 3),
    ],
    ids=["onemax-65-64", "onemax-6400-640", "nk-128-64"],
)
def test_longer_genomes(engine, problem, reference, limit, no_cliff):
    make = generational if engine == "generational" else steady
    no_cliff(make(problem=problem, replicates=64), make(problem=reference, replicates=64), limit)


@pytest.mark.parametrize("isa", ["avx2-no-pext", "portable"])
def test_nk_without_pext(isa, no_cliff):
    if "avx2" not in _core.instruction_sets():
        pytest.skip("this processor has no fast pext")
    no_cliff(generational("nk:n=64,k=6", isa=isa), generational("nk:n=64,k=6", isa="avx2"), 2.5)
