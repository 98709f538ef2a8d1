"""A search that breeds at each ask, and inserts at each tell."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ssga_fast as sg
from helpers import posix_only
from hypothesis import given, settings
from hypothesis import strategies as st
from searches import calls_of, forking, in_a_fork
from ssga_fast.operators import CustomMutation

LANDSCAPE = sg.NK(14, 3)


def counting_descent(step):
    step.child_state[0] += 1
    step.child[int(step.child_state[0] + 14 * step.random[0]) % 14] ^= True


ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=6, replacement=list(sg.ALL_REPLACEMENTS)),
    sg.SteadyState(1, crossover=None),
    sg.SteadyState(6, second_chance="second-chance"),
    sg.SteadyState(6, mutation=CustomMutation(counting_descent, draws=1, member_state=1)),
    sg.SteadyState(6, unique=True, initial=["1" * 14] * 4),
    sg.SteadyState(6, second_chance="second-chance", immigrants="immigrants"),
]


def digits(genomes):
    return ["".join(map(str, row.astype(int))) for row in genomes]


def no_first_bit(bits):
    return np.r_[False, bits[1:]]


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_one_worker_gives_the_bits_of_the_plain_algorithm(algorithm):
    plain, ours = (
        sg.optimize(LANDSCAPE, algorithm, calls=60, seed=3, asynchronous=asynchronous)
        for asynchronous in (False, True)
    )
    assert calls_of(ours) == calls_of(plain)
    assert ours.population.equals(plain.population)


@pytest.mark.parametrize("seed", range(4))
def test_the_population_is_the_latest_told_under_replace_oldest(seed):
    """At this length and rate no child is a repeat, so the rule can be followed by hand."""
    algorithm, order = sg.SteadyState(5, mutation=0.5, replacement="oldest"), random.Random(seed)
    search, waiting, told = sg.Search(algorithm, n=80, seed=seed, asynchronous=True), [], []
    for _ in range(40):
        waiting += digits(search.ask(9 - len(waiting)))
        assert digits(search.waiting) == waiting
        assert len(waiting) == 9
        told.append(waiting.pop(order.randrange(9)))
        search.tell(told[-1], len(told))
        members = search.result.population
        assert members.genome.tolist() == told[:-6:-1]
        assert members.fitness.tolist() == [told.index(each) + 1 for each in members.genome]


def test_a_child_is_bred_from_the_population_as_it_now_is():
    algorithm = sg.SteadyState(1, crossover=None, mutation=sg.FlipExactly(1), replacement="oldest")
    search = sg.Search(algorithm, n=500, seed=1, asynchronous=True)
    search.tell(search.ask(), 0)
    first, second, third = search.ask(3)
    search.tell(second, 1)
    assert [(search.ask()[0] != each).sum() for each in (first, second, third)] == [3, 1, 3]


@settings(max_examples=60)
@given(st.sampled_from(ALGORITHMS), st.booleans(), st.booleans(), st.integers(0, 10**6))
def test_any_order_of_asks_tells_and_modes_replays(
    tmp_path_factory, algorithm, noisy, repairs, seed
):
    options = {"n": 14, "noisy": noisy, "repair": no_first_bit if repairs else None, "seed": 1}
    options["out"], moves, asked = tmp_path_factory.mktemp("journal"), random.Random(seed), 0
    for asynchronous in moves.choices([True, True, False], k=4):
        with sg.Search(algorithm, asynchronous=asynchronous, **options) as search:
            for _ in range(moves.randint(1, 12)):
                search.ask(moves.randint(1, 5))
                waiting = list(search.waiting)
                asked = search.result.calls + len(waiting)
                if part := moves.sample(waiting, moves.randint(0, len(waiting))):
                    search.tell(part, LANDSCAPE.evaluate(part))
            found, waiting = search.result, digits(search.waiting)
        assert found.calls + len(waiting) == asked
        assert noisy or found.history.genome.is_unique
        if len(members := found.population):
            assert members.fitness.tolist() == LANDSCAPE.evaluate(list(members.genome)).tolist()
        with sg.Search(algorithm, **options) as replayed:
            assert replayed.result.history.equals(found.history)
            assert replayed.result.population.equals(members)
            assert digits(replayed.waiting) == waiting


def test_a_wrong_tell_changes_nothing(tmp_path):
    search = sg.Search(n=14, seed=1, out=tmp_path, asynchronous=True)
    asked = search.ask(3)
    search.tell(asked[1], 1)
    before = (tmp_path / "journal.csv").read_bytes()
    with pytest.raises(ValueError, match="told already"):
        search.tell(asked[:2], [1, 2])
    assert (tmp_path / "journal.csv").read_bytes() == before
    assert digits(search.waiting) == digits(asked[[0, 2]])


def test_a_small_space_is_exhausted_only_once_nothing_waits():
    with ThreadPoolExecutor(12) as threads:
        found = sg.optimize(sg.OneMax(3), calls=99, executor=threads, asynchronous=True)
    assert (found.calls, found.stopped) == (8, "exhausted")


def test_limits_keep_the_calls_in_flight():
    problem = sg.Function(lambda bits: time.sleep(0.001) or bits.sum(), 20, optimum=20)
    with ThreadPoolExecutor(4) as threads:

        def go(**limits):
            return sg.optimize(problem, seed=1, executor=threads, asynchronous=True, **limits)

        assert go(calls=37).calls == 37
        found = go(callback=lambda so_far: so_far.calls >= 30)
        assert (found.stopped, found.calls) == ("callback", 33)
        found = go(target="optimum")
        assert (found.stopped, found.best) == ("target", 20)
        found = go(stagnation=25)
        assert (found.stopped, found.calls >= 26) == ("stagnation", True)


@posix_only
@forking
def test_a_run_killed_at_random_moments_repeats_only_the_calls_in_flight(tmp_path):
    log, journal, workers = tmp_path / "calls.txt", tmp_path / "journal.csv", 4

    def logged(bits):
        descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.write(descriptor, bits.astype(np.uint8).tobytes().hex()[1::2].encode() + b"\n")
        os.close(descriptor)
        time.sleep(0.002 * bits[0] * bits[1])
        return bits @ np.cos(np.arange(200))

    def go():
        options = {"asynchronous": True, "executor": ThreadPoolExecutor(workers), "vouch": True}
        sg.optimize(sg.Function(logged, 200), "steady-state", calls=10**6, out=tmp_path, **options)

    def replayed():
        with sg.Search(n=200, out=tmp_path, asynchronous=True) as search:
            return search.result, set(digits(search.waiting))

    moments, (found, _) = random.Random(1), replayed()
    for _ in range(50):
        log.write_text("")
        size, process = journal.stat().st_size, in_a_fork(go)
        while journal.stat().st_size < size + 500:
            assert process.is_alive()
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.004))
        process.kill()
        process.join()
        earlier, (found, in_flight) = set(found.history.genome), replayed()
        begun = log.read_text().split()
        assert len(begun) == len(set(begun))
        assert not earlier & set(begun)
        assert set(begun) - in_flight == set(found.history.genome) - earlier
        assert len(in_flight) <= workers
        assert earlier <= set(found.history.genome)
        assert replayed()[0].population.equals(found.population)
    assert found.calls > 50
