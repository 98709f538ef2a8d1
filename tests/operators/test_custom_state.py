"""The clock and the state of custom operators, custom variation, and users' measures."""

import itertools
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numba
import numpy as np
import pytest
import ssga_fast as sg
from helpers import FIVE_SIGMA, OUTCOMES, assert_frequencies, assert_same, evaluated
from scipy import stats

PLAIN_AND_NUMBA = pytest.mark.parametrize(
    "form", [lambda fn: fn, numba.njit], ids=["plain", "numba"]
)
ONES = sg.Function(lambda bits: bits.sum(), 24, name="ones")


def run(algorithm, problem="onemax:n=24", **options):
    return sg.run(algorithm, problem, **{"evaluations": 300, "replicates": 4, "seed": 1} | options)


def assert_alike(ours, theirs):
    assert ours.runs[OUTCOMES].equals(theirs.runs[OUTCOMES])
    np.testing.assert_array_equal(ours.genomes, theirs.genomes)


@numba.njit
def in_turn(step):
    step.state[0] += 1 + step.member_state[step.oldest, 0]
    return int(step.state[0] + 5 * step.random[0]) % len(step.fitness)


@numba.njit
def from_a_moving_cut(step):
    step.child_state[1] = step.member_state[step.parents[1], 0]
    for at in range(int(step.state[0] + step.evaluations) % len(step.child), len(step.child)):
        step.child[at] = step.genomes[step.parents[1], at]


@numba.njit
def self_adaptive(step):
    step.child_state[0] += step.random[0] - 0.4
    for at in range(len(step.child)):
        step.child[at] ^= step.random[at] < 0.05 * abs(step.child_state[0]) * (1 - step.progress)


@numba.njit
def by_inherited_age(step):
    step.member_state[step.parents[0], 1] += 1
    step.state[2] += step.child_state[1]
    return -1 if int(step.state[2]) % 7 == 3 else step.member_state[:, 1].argmax()


def stateful(jit=True, name=""):
    def own(kind, fn, **settings):
        return kind(fn if jit else fn.py_func, name=fn.__name__ + name, **settings)

    variation = {
        "crossover": own(sg.CustomCrossover, from_a_moving_cut, member_state=2, state=1),
        "mutation": own(sg.CustomMutation, self_adaptive, draws="n", member_state=1),
    }
    selection = own(sg.CustomSelection, in_turn, state=1, member_state=1)
    replacement = own(sg.CustomReplacement, by_inherited_age, state=3)
    steady = sg.SteadyState(12, selection=selection, replacement=replacement, **variation)
    return [
        steady,
        sg.Generational(11, selection=selection, second_chance="second-chance", **variation),
        sg.Cellular(sg.Torus(3, 4), **variation),
        sg.Islands(steady, sg.Ring(3), every=2),
    ]


def test_state_gives_the_same_bits_however_the_work_is_done(tmp_path):
    expected = run(stateful(), ONES, threads=1)
    assert expected.runs.final_mean.nunique() > 12
    assert_same(run(stateful(jit=False), ONES), expected)
    assert_alike(run(stateful(), threads=2), expected)
    vectorized = sg.Function(lambda batch: batch.sum(axis=1), 24, vectorized=True)
    for jit in True, False:
        assert_alike(run(stateful(jit), vectorized), expected)
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(1, spawn) as processes:
        assert_same(run(stateful(), ONES, executor=threads), expected)
        assert_same(run(stateful(jit=False), ONES, executor=processes), expected)
    run(stateful(), ONES, replicates=range(1, 3), out=tmp_path)
    assert_same(run(stateful(), ONES, out=tmp_path), expected)


def test_the_clock_and_the_state_are_what_they_say():
    """A member's state counts its ancestors, and the replicate's state counts the children."""
    seen = []

    def count(step):
        if step.state[0] == 0:
            assert not step.member_state.any()
        assert step.child_state[0] == step.member_state[step.parents[0], 0]
        assert (step.state.shape, step.member_state.shape) == ((2,), (10, 3))
        step.state[0] += 1
        step.child_state[0] += 1
        step.child_state[1] = step.births.max() + 1

    def oldest(step):
        born = step.member_state[:, 0] > 0
        np.testing.assert_array_equal(step.member_state[born, 1], step.births[born])
        if step.state[0]:  # A trial run calls each operator alone.
            seen.append((step.state[0], step.evaluations, step.progress))
        return step.oldest

    mutation = sg.CustomMutation(count, state=2, member_state=1)
    replacement = sg.CustomReplacement(oldest, member_state=3)
    run(
        sg.SteadyState(10, mutation=mutation, replacement=replacement), evaluations=50, replicates=2
    )
    assert seen == 2 * [(child, 10 + child, (10 + child) / 50) for child in range(1, 41)]


def test_optimize_has_state_and_no_progress():
    def flip_next(step):
        step.child[int(step.state[0]) % len(step.child)] |= np.isnan(step.progress)
        step.state[0] += 1

    mutation = sg.CustomMutation(flip_next, state=1)
    algorithm = sg.SteadyState(4, crossover=None, mutation=mutation, initial="0" * 8)
    assert sg.optimize(sg.Function(np.sum, 8), algorithm=algorithm, calls=30, seed=1).best >= 4


def one_point(step):
    cut = 1 + int(step.random[0] * (len(step.child) - 1))
    step.child[cut:] = step.genomes[step.parents[1], cut:]


def bit_flip(step, rate):
    step.child[:] ^= step.random < rate


def children(**operators):
    """The children of a first generation of two kinds of member, as numbers."""
    settings = {"elites": 0, "selection": "tournament:size=1", "initial": ["0000", "1111"] * 2000}
    (_, bred), _ = evaluated(sg.Generational(4000, **settings, **operators), 4, generations=1)
    return bred @ 2 ** np.arange(4)


def test_a_custom_crossover_and_mutation_have_the_laws_of_the_built_in_ones():
    crossed = np.zeros(16)
    crossed[[0, 15]] = 0.25 + 0.25 * 0.3
    crossed[[1, 3, 7, 8, 12, 14]] = 0.25 * 0.7 / 3
    distance = np.array([[(a ^ b).bit_count() for a in range(16)] for b in range(16)])
    mutated = crossed @ (0.2**distance * 0.8 ** (4 - distance))
    crossovers = sg.CustomCrossover(one_point, draws=1, probability=0.7), sg.OnePointCrossover(0.7)
    mutations = sg.CustomMutation(bit_flip, draws="n", rate=0.2), sg.BitFlip(0.2)
    for crossover in crossovers:
        # The two children of a pair are not independent.
        for half in children(crossover=crossover, mutation=None).reshape(-1, 2).T:
            assert_frequencies(half, crossed)
        for mutation in mutations:
            assert_frequencies(children(crossover=crossover, mutation=mutation)[::2], mutated)
    pairs = children(crossover=crossovers[0], mutation=None).reshape(-1, 2)
    assert set(pairs.sum(axis=1)) == {0, 15, 30}


def test_whole_runs_with_them_match_the_built_in_ones():
    crossover = sg.CustomCrossover(numba.njit(one_point), draws=1)
    mutation = sg.CustomMutation(numba.njit(bit_flip), draws="n", rate=1 / 24)
    ours, theirs = (
        run(sg.SteadyState(20, **operators), replicates=3000, seed=seed).runs.final_mean
        for seed, operators in [(1, {"crossover": crossover, "mutation": mutation}), (2, {})]
    )
    assert stats.ks_2samp(ours, theirs).pvalue > FIVE_SIGMA


def past_the_child(step):
    step.child[len(step.child)] = True


def past_the_state(step):
    step.state[0] += 1
    step.child_state[int(step.state[0] == 50)] = 1


def returns_a_child(step):
    return ~step.child


@PLAIN_AND_NUMBA
@pytest.mark.parametrize("fn", [past_the_child, past_the_state, returns_a_child])
def test_a_faulty_mutation_is_an_error_that_names_it(fn, form):
    mutation = sg.CustomMutation(form(fn), state=1, member_state=1)
    with pytest.raises((RuntimeError, TypeError), match=f"mutation rule '{fn.__name__}'"):
        run(sg.SteadyState(10, mutation=mutation))


@PLAIN_AND_NUMBA
def test_assigning_to_a_field_is_told_how_to_write_it(form):
    def assigns(step):
        step.child ^= step.random < 0.1

    with pytest.raises((RuntimeError, TypeError), match=r"as in step.child\[:\]"):
        run(sg.SteadyState(10, mutation=sg.CustomMutation(form(assigns), draws="n")))


class Schedule:
    """It changes its mind after so many calls, of whichever replicates."""

    def __init__(self, calls):
        self.left = calls

    def __call__(self, step):
        self.left -= 1
        return step.oldest if self.left > 0 else step.fitness.argmin()


UNREPEATABLE = {
    "soon": lambda: Schedule(30),
    "late": lambda: Schedule(1000),
    "cycle": lambda: (lambda turns: lambda step: next(turns))(itertools.cycle(range(10))),
    "numpy": lambda: lambda step: np.random.randint(10),  # noqa: NPY002
    "random": lambda: lambda step: random.randrange(10),
    "numba, random": lambda: numba.njit(lambda step: random.randrange(10)),
    "numba": lambda: numba.njit(lambda step: np.random.randint(10)),  # noqa: NPY002
}


@pytest.mark.parametrize("make", UNREPEATABLE.values(), ids=UNREPEATABLE)
def test_state_or_chance_from_elsewhere_is_refused_and_nothing_is_kept(make, tmp_path, monkeypatch):
    monkeypatch.setattr("ssga_fast.storage.store.FLUSH_SECONDS", 0)
    algorithm = sg.SteadyState(10, replacement=sg.CustomReplacement(make(), name="mine"))
    with pytest.raises(ValueError, match=r"(?s)'mine' .*step\.state.*step\.random") as caught:
        run(algorithm, out=tmp_path)
    assert not list(tmp_path.glob("parts/*.parquet"))
    assert not hasattr(caught.value, "results") or caught.value.results.runs.empty


def test_a_worker_checks_its_own_copy():
    algorithm = sg.SteadyState(10, replacement=sg.CustomReplacement(Schedule(400), name="mine"))
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="other answers"):
        run(algorithm, executor=pool)


def test_a_counter_that_decides_nothing_is_no_state():
    rule = Schedule(10**9)
    ours = run(sg.SteadyState(10, replacement=sg.CustomReplacement(rule)))
    assert_alike(ours, run(sg.SteadyState(10, replacement="oldest")))
    assert rule.left <= 10**9 - 4 * 290


def test_settings_are_in_labels_and_text_forms():
    text = "test_custom_state:bit_flip:rate=0.5,draws=n,member_state=2"
    mutation = sg.SteadyState(mutation=text).mutation
    assert mutation == sg.CustomMutation(bit_flip, "n", member_state=2, rate=0.5)
    assert str(mutation) == "custom-bit_flip:rate=0.5,draws=n,member_state=2"
    for name, value in ("state", -1), ("member_state", 1.5), ("draws", "m"), ("probability", 2):
        with pytest.raises((TypeError, ValueError), match=f"{name} must be"):
            sg.CustomCrossover(one_point, **{name: value})


def spread(population):
    youngest = population.births.argmax()
    return population.fitness.max() - population.fitness.min() + population.genomes[youngest, 0]


def mean_fitness(population):
    return population.fitness.mean()


def test_a_measure_is_the_same_in_python_and_numba_and_changes_nothing():
    algorithms = [sg.SteadyState(10), sg.Islands(sg.Generational(6), sg.Ring(3))]
    plain = run(algorithms, measures=[spread, mean_fitness])
    assert_same(run(algorithms, measures=[numba.njit(spread), numba.njit(mean_fitness)]), plain)
    assert_alike(plain, run(algorithms))
    np.testing.assert_allclose(plain.runs.final_mean_fitness, plain.runs.final_mean)
    np.testing.assert_allclose(plain.trace.mean_fitness, plain.trace.current_mean)


@PLAIN_AND_NUMBA
@pytest.mark.parametrize("value", [None, np.nan, "high"])
def test_a_measure_that_returns_no_number_is_an_error_that_names_it(value, form):
    def odd(population):
        return value

    with pytest.raises((TypeError, ValueError), match=r"measure 'odd' .*must return a real number"):
        run(sg.SteadyState(10), measures=form(odd))


def test_what_was_finished_before_a_measure_failed_is_kept(tmp_path):
    def until_solved(population):
        return None if len(population.fitness) == 12 else 1

    with pytest.raises(TypeError, match="until_solved"):
        run([sg.SteadyState(10), sg.SteadyState(12)], measures=until_solved, out=tmp_path)
    assert sg.load(tmp_path).runs.final_until_solved.tolist() == [1] * 4


def test_a_store_refuses_a_changed_measure_and_takes_a_harmless_edit(tmp_path):
    def attempt(scale, offset):
        def level(population):
            return scale * population.fitness.max() + offset

        return run(sg.SteadyState(10), measures=level, out=tmp_path)

    assert_same(attempt(1, 0), attempt(1.0, 0))
    with pytest.raises(ValueError, match=r"measure 'level' has changed.* offset.* final_level was"):
        attempt(1, 2)
