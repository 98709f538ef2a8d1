"""A replicate depends on the values, the budget, the seed and its index, and on nothing else."""

import functools
import hashlib
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import OUTCOMES, assert_same, evaluated, output_of
from ssga_fast import _core
from ssga_fast.problems.base import compiled_once

ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=33, replacement=sg.REPLACEMENTS),
    sg.SteadyState(
        20, "tournament:p=0.8", "two-point", "bit-flip:rate=0.1", "random", "second-chance"
    ),
    sg.Generational(
        21, "tournament:size=3", "uniform", second_chance="second-chance:sequential=true"
    ),
]
PROBLEMS = [sg.OneMax(64), sg.Trap(130, 5), sg.NK(40, 4), sg.NK(100, 9, instance="per-replicate")]
TAKEOVERS = sg.grid(
    sg.Takeover, population=30, replacement=sg.REPLACEMENTS, start=["youngest", "random"]
)


def run(algorithms=ALGORITHMS, problems=PROBLEMS, **options):
    return sg.run(
        algorithms, problems, **{"generations": 12, "replicates": 21, "seed": 7} | options
    )


def simulate(**options):
    return sg.simulate(TAKEOVERS, **{"replicates": 1500, "seed": 7} | options)


@pytest.fixture(scope="module")
def usual():
    return run()


def test_the_streams_are_those_of_this_stream_version(usual):
    """If a change alters these, raise STREAM_VERSION and say so in the changelog."""
    columns = [usual.runs[name] for name in OUTCOMES[:-1]] + [usual.trace.current_mean_se]
    search = hashlib.sha256(np.concatenate(columns).tobytes()).hexdigest()[:16]
    takeover = hashlib.sha256(simulate().runs.steps.to_numpy().tobytes()).hexdigest()[:16]
    assert (_core.STREAM_VERSION, search, takeover) == (1, "de54860fefb34f6f", "fbf2233f7f8bfc56")


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_threads_change_nothing(usual, threads):
    assert_same(run(threads=threads), usual)
    assert_same(simulate(threads=threads), simulate())


@pytest.mark.parametrize("name", _core.instruction_sets())
def test_instruction_sets_change_nothing(usual, name, monkeypatch):
    takeovers = simulate()
    monkeypatch.setenv("SSGA_FAST_ISA", name)
    compiled_once.cache_clear()
    assert_same(run(), usual)
    assert_same(simulate(), takeovers)


def test_the_size_of_jobs_changes_nothing(usual, monkeypatch):
    takeovers = simulate()
    monkeypatch.setattr("ssga_fast.execution.threads.JOB_SECONDS", 1e-9)
    monkeypatch.setattr("ssga_fast.execution.takeover_spec.job_sizes", lambda _: (1, 9))
    assert_same(run(), usual)
    assert_same(simulate(), takeovers)


def test_the_rest_of_the_sweep_changes_nothing(usual):
    alone = run(ALGORITHMS[::-3], PROBLEMS[::-1])
    for algorithm in ALGORITHMS[::-3]:
        for problem in PROBLEMS:
            pick = {"algorithm": algorithm, "problem": problem}
            assert_same(alone.select(**pick), usual.select(**pick))


@pytest.mark.parametrize("replicates", [range(5, 18), range(1, 21, 4)])
def test_a_replicate_needs_none_before_it(usual, replicates):
    pd.testing.assert_frame_equal(
        run(replicates=replicates).runs, usual.select(replicate=replicates).runs
    )


def test_recording_changes_nothing(usual):
    recorded = run(diversity=True, improvements=True)
    pd.testing.assert_frame_equal(
        recorded.runs.drop(columns="final_diversity"), usual.runs, check_exact=True
    )
    pd.testing.assert_frame_equal(
        recorded.trace[usual.trace.columns], usual.trace, check_exact=True
    )


def test_a_longer_run_begins_as_a_shorter_one(usual):
    start = run(generations=40).trace.query("generation <= 12").reset_index(drop=True)
    pd.testing.assert_frame_equal(start, usual.trace, check_exact=True)


def test_algorithms_of_one_size_share_their_first_population():
    algorithms = [*ALGORITHMS[:8], sg.Generational(33, crossover="uniform")]
    firsts = [evaluated(algorithm, 70, generations=1)[0][0] for algorithm in algorithms]
    assert all((first == firsts[0]).all() for first in firsts)


def test_constant_fitness_repeats():
    flat = sg.Function(lambda bits: 1.0, 20)
    assert_same(run(problems=flat, replicates=2), run(problems=flat, replicates=2, threads=8))


def test_replicate_i_has_landscape_i(usual):
    fixed = run(problems=sg.NK(100, 9, instance=5), replicates=range(5, 6)).runs
    assert fixed[OUTCOMES].equals(usual.select(n=100, replicate=5).runs[OUTCOMES])


def test_a_drawn_seed_is_recorded():
    first, second = run(seed=None), run(seed=None)
    assert first.provenance["seed"] != second.provenance["seed"]
    assert_same(run(seed=first.provenance["seed"]), first)


def test_no_two_replicates_share_a_stream_across_processes():
    code = """
        import sys, ssga_fast as sg
        index, seed = map(eval, sys.argv[1:])
        replicates = range(100 * index, 100 * index + 100)
        options = {"generations": 0, "replicates": replicates, "seed": seed}
        results = sg.run(sg.SteadyState(1), sg.OneMax(128), **options)
        print(*(bytes(genome).hex() for genome in results.genomes))
    """
    calls = [(0, 1), (1, 1), (0, 2), (0, None), (0, None)]
    assert len({genome for call in calls for genome in output_of(code, *call).split()}) == 500


def best_of_a_run():
    return run().runs.best.tolist()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_run(usual):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(best_of_a_run).get(60) == usual.runs.best.tolist()


SCHEMES = [
    *sg.grid(sg.SteadyState, population=12, replacement=sg.ALL_REPLACEMENTS[8:]),
    *sg.grid(
        sg.SteadyState,
        population=12,
        selection=[
            *sg.SELECTIONS[1:4],
            "roulette:scaling=window",
            "roulette:scaling=sigma",
            "boltzmann:temperature=0.7",
        ],
        replacement="oldest",
    ),
    sg.SteadyState(
        12, "truncation", mutation="heavy-tailed", replacement="conservative", offspring=5
    ),
    sg.SteadyState(12, mutation="flip-exactly:bits=2", unique=True, density=0.2),
    sg.Generational(12, "boltzmann:temperature=0.7", sampling="universal", offspring=19),
    sg.Generational(12, "linear-rank", second_chance="second-chance", immigrants="immigrants"),
]
RESPONSES = [
    sg.SteadyState(12, "roulette:scaling=sigma", offspring=3, reevaluate="always"),
    *(
        make(12, hypermutation="hypermutation", immigrants="immigrants", reevaluate="change")
        for make in (sg.SteadyState, sg.Generational)
    ),
]
STRUCTURES = [
    sg.SteadyState(12, replacement="worst:unless_worse=true,ties=random"),
    sg.SteadyState(12, replacement="conservative", asynchronous=sg.Asynchronous(5, 0.7, 30)),
    sg.SteadyState(12, "truncation", unique=True, second_chance="second-chance", asynchronous=20),
    sg.Cellular(sg.Torus(3, 5)),
    sg.Cellular(sg.Ring(11, 2), "boltzmann:temperature=0.7", update="new-sweep"),
    sg.Cellular(sg.Star(9), "exponential-rank", update="uniform", unless_worse=False),
    sg.Islands(sg.SteadyState(6, replacement="random"), sg.Ring(3), 1, 2, "linear-rank", "rank"),
    sg.Islands(sg.Generational(7, second_chance="second-chance"), sg.Star(4), every=2),
]
OBSERVED = {
    "fixed": (SCHEMES, [sg.Trap(64), sg.NK(150, 3)]),
    "noisy": (
        SCHEMES + RESPONSES[:1],
        [sg.Noisy(sg.NK(70, 3, instance="per-replicate"), 0.02, 0.3)],
    ),
    "changing": (
        SCHEMES[::3] + RESPONSES,
        [sg.Changing(sg.Trap(64), 25), sg.Noisy(sg.Changing(sg.NK(150, 3), 17, cycle=3), sd=0.01)],
    ),
    "structured": (STRUCTURES, [sg.Trap(64), sg.NK(150, 3), sg.Noisy(sg.NK(64, 6), 0.02, 0.3)]),
}


@pytest.fixture(scope="module", params=OBSERVED)
def catalogue(request):
    """A call that runs the further schemes on one sort of problem, and its usual results."""
    call = functools.partial(run, *OBSERVED[request.param], generations=4, replicates=66)
    return call, call()


@pytest.mark.parametrize("catalogue", ["fixed", "noisy", "changing"], indirect=True)
def test_every_scheme_has_the_streams_of_this_stream_version(catalogue):
    """If a change alters these, raise STREAM_VERSION and say so in the changelog."""
    rows = catalogue[1].runs[["replicate", "best", "final_mean"]].to_numpy(float)
    digest = hashlib.sha256(rows.tobytes()).hexdigest()[:16]
    assert digest in ("d8438f9161ec7861", "7f1820713dd3e8f9", "4dfef69b799016af")


@pytest.mark.parametrize("name", _core.instruction_sets())
def test_every_scheme_repeats_on_any_threads_and_instruction_set(catalogue, name, monkeypatch):
    call, expected = catalogue
    monkeypatch.setenv("SSGA_FAST_ISA", name)
    compiled_once.cache_clear()
    assert_same(call(threads=1 if name == "portable" else 5), expected)


@pytest.mark.parametrize("catalogue", ["structured"], indirect=True)
def test_structures_and_their_takeovers_repeat_in_other_processes(catalogue):
    call, expected = catalogue
    takeovers = [sg.Takeover(algorithm=one) for one in STRUCTURES if "unique" not in str(one)]
    options = {"replicates": 200, "seed": 7}
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same(call(executor=pool), expected)
        elsewhere = sg.simulate(takeovers, executor=pool, **options)
    assert_same(elsewhere, sg.simulate(takeovers, threads=1, **options))


@pytest.mark.parametrize("replicates", [range(65, 66), range(3, 6), range(20, 50)])
def test_every_scheme_repeats_however_replicates_are_grouped(catalogue, replicates):
    call, expected = catalogue
    part = call(replicates=replicates, diversity=True, improvements=True).runs
    pd.testing.assert_frame_equal(
        part.drop(columns="final_diversity"),
        expected.select(replicate=replicates).runs,
        check_exact=True,
    )


def test_every_scheme_begins_a_longer_run_as_a_shorter_one(catalogue):
    call, expected = catalogue
    start = call(generations=5).trace.query("generation <= 4").reset_index(drop=True)
    pd.testing.assert_frame_equal(start, expected.trace, check_exact=True)
