"""What the engines do, seen from outside: through the genomes that they evaluate."""

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_frequencies, assert_mean, evaluated, output_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

ENGINES = [sg.SteadyState, sg.Generational]
NEUTRAL = sg.Tournament(1)


def first_children(engine, initial, fitness=lambda batch: np.zeros(len(batch)), **operators):
    """Children of a known population, which is all that each replicate has bred from."""
    size, n = np.shape(initial)
    operators = {"crossover": None, "mutation": None} | operators
    if engine is sg.Generational:
        algorithm, budget = engine(size, initial=initial, elites=0, **operators), 2 * size
    else:
        algorithm, budget = engine(size, initial=initial, **operators), size + 1
    batches, _ = evaluated(algorithm, n, fitness, evaluations=budget, replicates=20_000)
    children = np.concatenate(batches[1::2])
    # Twins depend on each other.
    return children[::2] if engine is sg.Generational else children


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("probability", [0.1, 0.5, 0.95, 1])
def test_one_point_crossover_mixes_its_share_at_an_even_cut(engine, probability):
    crossover = sg.OnePointCrossover(probability)
    children = first_children(engine, [[0] * 70, [1] * 70], selection=NEUTRAL, crossover=crossover)
    changes = children[:, 1:] != children[:, :-1]
    assert changes.sum(axis=1).max() == 1
    cuts = np.where(changes.any(axis=1), changes.argmax(axis=1) + 1, 0)
    # Half of the matings are of one parent with itself.
    assert_frequencies(cuts, [1 - probability / 2, *[probability / 2 / 69] * 69])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rate", [0, 1e-6, 0.05, 1, None])
def test_flips_are_binomial(engine, rate):
    children = first_children(engine, np.zeros((2, 100)), mutation=sg.BitFlip(rate))
    chances = stats.binom.pmf(range(101), 100, 0.01 if rate is None else rate)
    assert_frequencies(children.sum(axis=1), chances)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("size", [1, 2, 4, 8])
def test_a_winners_rank_follows_the_closed_form(engine, size):
    ranks = np.tri(10, k=-1)
    children = first_children(engine, ranks, lambda b: b.sum(axis=1), selection=sg.Tournament(size))
    assert_frequencies(children.sum(axis=1), np.diff((np.arange(11) / 10) ** size))


def test_without_elites_the_current_best_can_fall():
    algorithm = sg.Generational(10, mutation=sg.BitFlip(0.2), elites=0)
    trace = sg.run(algorithm, sg.OneMax(40), generations=100, seed=1).trace
    assert trace.best.is_monotonic_increasing
    assert (trace.current_best.diff() < 0).any()


@pytest.mark.parametrize(
    "algorithm",
    [
        *sg.grid(sg.Generational, population=9, mutation=sg.BitFlip(0.4), elites=[1, 3]),
        *(
            sg.SteadyState(9, mutation=sg.BitFlip(0.4), replacement=name)
            for name in sg.REPLACEMENTS
            if name == "worst" or name.endswith("elitist")
        ),
    ],
    ids=str,
)
def test_with_elitism_the_current_best_never_falls(algorithm):
    for seed in range(20):
        trace = sg.run(algorithm, sg.NK(20, 3), generations=100, seed=seed).trace
        assert trace.current_best.equals(trace.best)


def test_a_child_can_be_a_parent_at_the_next_step():
    algorithm = sg.SteadyState(
        2, sg.Tournament(60), None, sg.BitFlip(1), "oldest", initial=["0"] * 2
    )
    batches, _ = evaluated(algorithm, 1, lambda batch: batch[:, 0], evaluations=4)
    assert [batch.ravel().tolist() for batch in batches] == [[0, 0], [1], [0]]


def test_equal_members_leave_in_birth_order():
    # Under conservative the oldest wins every tie, so each child shows who left.
    algorithm = sg.SteadyState(5, crossover=None, mutation=None, replacement="conservative")
    batches, _ = evaluated(algorithm, 40, generations=2)
    np.testing.assert_array_equal(np.concatenate(batches[1:]), np.tile(batches[0], (2, 1)))


@pytest.mark.parametrize("population", [1, 2, 3, 9])
@pytest.mark.parametrize("n", [1, 63, 64, 65])
def test_edge_sizes_run_or_say_why_not(population, n):
    algorithms = []
    for crossover in ("one-point", "two-point", "uniform"):
        shared = {"population": population, "crossover": crossover, "mutation": sg.BitFlip(0.9)}
        algorithms.append(sg.Generational(elites=0, **shared))
        for name in sg.REPLACEMENTS:
            if population == 1 and name.endswith("elitist"):
                with pytest.raises(ValueError, match="needs a population of 2 or more"):
                    sg.SteadyState(replacement=name, **shared)
            else:
                algorithms.append(sg.SteadyState(replacement=name, **shared))
    results = sg.run(algorithms, sg.OneMax(n), generations=30, replicates=3, seed=1)
    # The engine counts whole words, so a bit past n would show here.
    np.testing.assert_array_equal(results.genomes.sum(axis=1), results.runs.best)


@pytest.mark.parametrize(
    ("algorithm", "calls"),
    [(sg.SteadyState(64), 1001), (sg.Generational(64), 946), (sg.Generational(64, elites=0), 960)],
)
def test_the_budget_is_never_exceeded(algorithm, calls):
    batches, results = evaluated(algorithm, 10, evaluations=1001)
    assert sum(map(len, batches)) == results.runs.evaluations[0] == calls
    assert results.trace.evaluations.iloc[-1] == calls


@given(
    st.sampled_from(
        [
            sg.Generational(7, elites=2),
            *sg.grid(sg.SteadyState, population=7, replacement=sg.REPLACEMENTS),
        ]
    ),
    st.integers(7, 200),
    st.none() | st.integers(5, 20),
    st.integers(0, 2**20),
)
def test_the_record_matches_the_evaluations(algorithm, evaluations, target, replicate):
    options = {"evaluations": evaluations, "target": target, "improvements": True}
    replicates = range(replicate, replicate + 1)
    batches, results = evaluated(
        algorithm, 20, lambda b: b.sum(axis=1), replicates=replicates, **options
    )
    genomes, run = np.concatenate(batches), results.runs.iloc[0]
    values = genomes.sum(axis=1)
    assert (run.best, run.best_at, run.evaluations) == (
        values.max(),
        values.argmax() + 1,
        len(values),
    )
    np.testing.assert_array_equal(results.best_genome, genomes[values.argmax()])
    records = np.flatnonzero(np.diff(np.maximum.accumulate(values), prepend=-1))
    assert results.improvements.evaluation.tolist() == (records + 1).tolist()
    reached = target is not None and values.max() >= target
    assert run.stopped == ("target" if reached else "budget")
    if reached:
        assert run.solved_at == np.argmax(values >= target) + 1 > len(values) - len(batches[-1])
        assert results.trace.best.iloc[-1] == run.best


def test_a_target_is_reached_within_rounding():
    problem = sg.Function(lambda bits: 0.1 + 0.7, 4)
    for target, solved in (0.8, True), (0.8 + 1e-11, False):
        assert (
            sg.run(sg.SteadyState(2), problem, generations=1, target=target).runs.solved[0]
            == solved
        )


def test_initial_genomes_take_the_last_slots():
    (plain,), _ = evaluated(sg.SteadyState(5), 6, generations=0)
    (seeded,), _ = evaluated(sg.SteadyState(5, initial=["111111", "000001"]), 6, generations=0)
    np.testing.assert_array_equal(seeded, [*plain[:3], [1] * 6, [0] * 5 + [1]])


def test_the_first_population_is_uniform():
    results = sg.run(
        sg.SteadyState(9), sg.OneMax(70), generations=0, replicates=9999, seed=1, diversity=True
    )
    assert_mean(results.runs.final_mean, 35)
    assert abs(results.trace.diversity[0] - 0.5) < 5 * results.trace.diversity_se[0]


def test_genomes_score_their_best_and_never_change():
    problems = [
        sg.OneMax(70),
        sg.LeadingOnes(70),
        sg.Trap(70, 5),
        sg.Trap(70, 7, 2.5, 9, 3),
        sg.NK(70, 4),
    ]
    results = sg.run(
        [sg.SteadyState(), sg.Generational()], problems, generations=9, replicates=5, seed=1
    )
    genomes = results.genomes
    sg.run(sg.SteadyState(), problems, generations=9, replicates=5, seed=2)
    np.testing.assert_array_equal(results.genomes, genomes)
    for problem in problems:
        part = results.select(problem=problem)
        np.testing.assert_array_equal(problem.evaluate(part.genomes), part.runs.best)


def test_memory_stays_flat_over_a_billion_steps():
    growth = output_of("""
        import psutil, threading, ssga_fast as sg
        def run(evaluations):
            algorithm = sg.SteadyState(500, replacement="oldest")
            sg.run(algorithm, sg.OneMax(64), evaluations=evaluations)
        run(10**6)
        sizes = [psutil.Process().memory_info().rss]
        worker = threading.Thread(target=run, args=[10**9])
        worker.start()
        while worker.is_alive():
            sizes.append(psutil.Process().memory_info().rss)
            worker.join(0.1)
        print(max(sizes) - sizes[0])
    """)
    assert int(growth) < 5e6
