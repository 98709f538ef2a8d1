import math
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ssga_fast as sg
from searches import calls_of
from ssga_fast.operators import CustomCrossover, CustomMutation

LANDSCAPE = sg.NK(20, 3)
SMALL = sg.SteadyState(10)
RANDOM = np.random.default_rng(1)
UNREPEATABLE = sg.CustomReplacement(lambda step: int(RANDOM.integers(9)), name="any")
UPDATES = ["synchronous", "line-sweep", "fixed-sweep", "new-sweep", "uniform"]


def oldest_or_drop(step):
    return step.oldest if step.random[0] < 0.5 else -1


def uniform_crossover(step):
    step.child[:] = np.where(step.random < 0.5, step.child, step.genomes[step.parents[1]])


def self_adapting(step):
    """A mutation whose rate is inherited, and whose effect also depends on the steps so far."""
    step.state[0] += 1
    step.child_state[0] = (step.child_state[0] + step.state[0]) % 3
    step.child[:] ^= step.random < (1 + step.child_state[0]) / 20


def no_first_bit(bits):
    return np.r_[False, bits[1:]]


ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=10, replacement=list(sg.ALL_REPLACEMENTS)),
    sg.SteadyState(1, crossover=None, replacement="worst:unless_worse=true"),
    sg.SteadyState(10, "linear-rank", "uniform", "heavy-tailed", unique=True, density=0.2),
    sg.SteadyState(10, offspring=5, second_chance="second-chance", immigrants="immigrants"),
    sg.SteadyState(10, replacement=sg.CustomReplacement(oldest_or_drop, draws=1)),
    sg.Generational(11, second_chance="second-chance", initial="1" * 20),
    sg.Generational(10, sampling="universal", offspring=30, elites=0),
    sg.SteadyState(
        10,
        crossover=CustomCrossover(uniform_crossover, draws="n"),
        mutation=CustomMutation(self_adapting, draws="n", state=1, member_state=1),
    ),
    *sg.grid(sg.Cellular, graph=sg.Torus(3, 4), update=UPDATES),
    sg.Islands(sg.SteadyState(5, second_chance="second-chance"), sg.Ring(3), every=2),
    sg.Islands(sg.Generational(5), sg.Star(3), every=1, migrants=2),
]


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
@pytest.mark.parametrize("options", [{}, {"minimize": True, "repair": no_first_bit}], ids=len)
def test_with_batches_of_one_it_is_replicate_zero_without_its_repeats(algorithm, options):
    seen = []

    def logged(bits):
        seen.append(bits.tobytes())
        return LANDSCAPE.evaluate(bits)

    problem = sg.Function(logged, 20, **options)
    run = sg.run(algorithm, problem, generations=12, seed=5)
    distinct = list(dict.fromkeys(seen))
    firsts = [seen.index(genome) + 1 for genome in distinct]
    seen.clear()
    found = sg.optimize(problem, algorithm, calls=len(distinct), batch=1, seed=5)
    assert seen.pop() == found.best_genome.tobytes()
    assert seen == distinct == [genome.tobytes() for genome in found.genomes]
    assert found.history.evaluation.tolist() == firsts
    assert found.best == run.runs.best[0]
    assert (found.best_genome == run.best_genome).all()
    assert found.top(1).evaluation.iloc[0] == run.runs.best_at[0]


@pytest.mark.parametrize("algorithm", [SMALL, sg.Generational(10), *ALGORITHMS[-8:]], ids=str)
def test_larger_limits_go_on_as_one_run_without_repeating_a_call(algorithm, tmp_path):
    calls = []

    def counted(bits):
        calls.append(bits.tobytes())
        return LANDSCAPE.evaluate(bits)

    problem = sg.Function(counted, 20)
    sg.optimize(problem, algorithm, calls=0, out=tmp_path)
    sg.optimize(problem, algorithm, calls=13, batch=4, out=tmp_path)
    for limit in 13, 5, 14, 101:
        repeats = len(calls) - len(set(calls))
        found = sg.optimize(problem, algorithm, calls=limit, out=tmp_path)
        assert (found.calls, found.stopped) == (max(limit, 13), "calls")
        # Two probes, and a new best once more.
        assert len(calls) - len(set(calls)) - repeats in (2, 3)
    assert len(set(calls)) == 101
    unbroken = sg.optimize(problem, algorithm, calls=101, batch=4, seed=found.seed)
    assert calls_of(found) == calls_of(unbroken)
    assert found.population.equals(unbroken.population)
    members = found.population
    assert len(members) == algorithm.population
    assert members.fitness.tolist() == LANDSCAPE.evaluate(list(members.genome)).tolist()


@pytest.mark.parametrize("algorithm", ALGORITHMS[-7:], ids=str)
def test_a_structured_population_takes_large_batches_and_noise(algorithm):
    problem = sg.Noisy(LANDSCAPE, sd=0.01)
    for calls in 7, 150:
        found = sg.optimize(problem, algorithm, calls=calls, batch=40, seed=1)
        assert (found.calls, len(found.population) <= calls) == (calls, True)
        assert found.best == LANDSCAPE.evaluate(found.best_genome)
    assert found.best_observed == found.population.fitness[0]


def test_each_limit_stops_the_run_where_it_should():
    def stop(problem=LANDSCAPE, **limits):
        return sg.optimize(problem, SMALL, seed=1, **limits)

    found = stop(stagnation=40)
    assert (found.stopped, found.calls) == ("stagnation", found.top(1).call.iloc[0] + 40)
    found = stop(sg.OneMax(20), target="optimum")
    assert (found.stopped, found.history.fitness.tolist().index(20)) == ("target", found.calls - 1)
    found = stop(sg.Function(np.sum, 20, minimize=True), target=3)
    assert (found.stopped, found.history.fitness[:-1].min() > 3) == ("target", True)
    shown = []
    found = stop(callback=lambda so_far: shown.append(so_far) or so_far.calls > 10, batch=5)
    assert (found.stopped, [len(each.history) for each in shown]) == ("callback", [5, 10, 15])
    found = stop(sg.OneMax(4), calls=100)
    assert (found.stopped, found.calls) == ("exhausted", 16)
    found = stop(sg.Function(lambda bits: time.sleep(0.02) or 1, 20), seconds=0.05, batch=10)
    assert (found.stopped, found.calls <= 3) == ("seconds", True)


def test_the_result_agrees_with_its_history():
    problem = sg.Function(lambda bits: LANDSCAPE.evaluate(bits), 20, minimize=True)
    found = sg.optimize(problem, SMALL, calls=200, batch=3, seed=1)
    history = found.history
    assert history.fitness.tolist() == LANDSCAPE.evaluate(found.genomes).tolist()
    assert history.best.tolist() == history.fitness.cummin().tolist()
    assert found.top(7).fitness.tolist() == sorted(history.fitness)[:7]
    assert (found.genomes[found.top(1).index[0]] == found.best_genome).all()
    members = found.population
    assert members.fitness.tolist() == LANDSCAPE.evaluate(list(members.genome)).tolist()
    assert (len(members), members.fitness[0]) == (10, found.best)
    assert history.genome[history.fitness.idxmin()] in str(found)
    dots, line = found.plot().lines
    assert (len(dots.get_ydata()), dots.get_markevery()) == (200, None)
    assert line.get_ydata()[-1] == found.best


def test_no_set_of_parameters_is_evaluated_twice_and_results_show_them():
    seen = []

    def score(depth, fitness):
        seen.append((depth, fitness))
        return depth + (fitness is None)

    space = sg.Space(depth=sg.Integer(1, 5), fitness=sg.Choice([1, None, "x"]))
    found = sg.optimize(sg.Function(score, space), SMALL, calls=100, seed=1)
    assert seen.pop() == (5, None)
    assert len(seen) == len(set(seen)) == 15
    assert found.best_parameters == {"depth": 5, "fitness": None}
    assert list(zip(found.history.depth, found.history.parameter_fitness, strict=True)) == seen
    assert "depth = 5" in str(found)


def flaky(bits):
    if bits[0] and bits[1]:
        raise KeyError("both, =1+1\nsecond line")
    return math.nan if bits[2] and bits[3] else float(bits.sum())


def flaky_batch(genomes):
    return [flaky(bits) for bits in genomes]


@pytest.mark.parametrize("minimize", [False, True])
def test_failures_can_be_scored_as_the_worst_and_are_counted(minimize, tmp_path):
    options = {"calls": 60, "batch": 6, "on_error": "worst", "seed": 1}
    found = sg.optimize(sg.Function(flaky, 20, minimize), SMALL, out=tmp_path, **options)
    failed = found.genomes[:, :2].all(axis=1) | found.genomes[:, 2:4].all(axis=1)
    assert found.errors == failed.sum() > 0
    assert (found.history.error != "").tolist() == failed.tolist()
    assert set(found.history.fitness[failed]) == {math.inf if minimize else -math.inf}
    assert len(found.top(60)) == 60 - found.errors
    again = sg.optimize(sg.Function(flaky, 20, minimize), SMALL, out=tmp_path, **options)
    assert calls_of(again) == calls_of(found)
    batched = sg.optimize(sg.Function(flaky_batch, 20, minimize, True), SMALL, **options)
    assert batched.history.fitness.equals(found.history.fitness)


def test_when_nothing_is_finite_there_is_no_best():
    found = sg.optimize(sg.Function(lambda bits: 1 / 0, 20), calls=5, on_error="worst")
    assert (found.best, found.best_genome, len(found.top())) == (None, None, 0)
    assert "No finite fitness" in str(found)
    assert "ZeroDivisionError" in str(found)


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt, SystemExit])
def test_an_exception_carries_what_was_found(kind):
    seen = []

    def late(bits):
        seen.append(bits)
        if len(seen) == 30:
            raise kind
        return bits.sum()

    with pytest.raises(sg.Interrupted if kind is KeyboardInterrupt else kind) as raised:
        sg.optimize(sg.Function(late, 20), SMALL, calls=100, batch=4)
    results = raised.value.results
    assert (results.calls, results.best) == (29, max(bits.sum() for bits in seen[:29]))
    assert kind is not KeyError or (raised.value.genome == seen[-1]).all()


def test_a_noisy_function_is_asked_again_and_its_best_is_free_of_luck(tmp_path):
    random, calls = np.random.default_rng(1), []

    def noisy(bits):
        calls.append(1)
        return bits.sum() + 3 * random.standard_normal()

    problem = sg.Function(noisy, 5, noisy=True)
    found = sg.optimize(problem, SMALL, calls=600, batch=4, seed=1, out=tmp_path)
    truth = found.best_genome.sum()
    assert (found.calls, len(calls)) == (600, 632)
    assert found.best == pytest.approx(truth, abs=4 * 3 / math.sqrt(32))
    assert found.best_observed == found.population.fitness[0] > truth + 4
    assert found.top(50).genome.is_unique
    again = sg.optimize(problem, SMALL, calls=600, out=tmp_path)
    assert (again.best, len(calls)) == (found.best, 632 + 16)


def test_added_noise_has_its_size_and_is_fixed_by_the_seed(tmp_path):
    problem = sg.Noisy(sg.OneMax(30), sd=2, flip=0.5)
    sg.optimize(problem, SMALL, calls=333, batch=4, seed=1, out=tmp_path)
    found = sg.optimize(problem, SMALL, calls=1500, out=tmp_path)
    noise = found.history.fitness - found.genomes.sum(axis=1)
    assert np.square(noise).mean() == pytest.approx(2**2 + 0.5, rel=0.12)
    assert found.best == found.best_genome.sum()
    assert calls_of(found) == calls_of(sg.optimize(problem, SMALL, calls=1500, batch=4, seed=1))


def test_a_function_that_is_noisy_without_saying_so_reports_a_fresh_score(tmp_path):
    random, scores = np.random.default_rng(1), []

    def lucky(bits):
        scores.append(bits.sum() + 5 * random.standard_normal())
        return scores[-1]

    with pytest.warns(UserWarning, match="noisy or has changed.*noisy=True"):
        found = sg.optimize(sg.Function(lucky, 20), SMALL, calls=200, seed=1, out=tmp_path)
    assert (found.calls, len(scores)) == (200, 201)
    assert (found.best, found.best_observed) == (scores[-1], max(scores[:-1]))
    assert "noisy or has changed" in str(found)
    assert sg.Search(SMALL, n=20, out=tmp_path).result.best == found.best


def test_a_noisy_best_is_the_mean_of_the_calls_that_worked(tmp_path):
    scores = []

    def unreliable(bits):
        scores.append(None if len(scores) % 8 == 3 else bits.sum() + math.sin(len(scores)))
        if scores[-1] is None:
            raise ConnectionError("down")
        return scores[-1]

    problem = sg.Function(unreliable, 8, noisy=True)
    found = sg.optimize(problem, SMALL, calls=40, on_error="worst", seed=1, out=tmp_path)
    assert found.best == pytest.approx(np.mean([each for each in scores[40:] if each is not None]))
    assert (found.errors, found.best_errors) == (5, ["ConnectionError: down"] * 4)
    assert "4 fresh calls on the best genome failed" in str(found)
    assert sg.Search(SMALL, n=8, noisy=True, out=tmp_path).result.best == found.best


def test_a_noisy_best_is_estimated_within_the_time_limit(monkeypatch):
    clock = [0.0]

    def slow(bits):
        clock[0] += 0.1
        return bits.sum() + math.sin(clock[0] * 1000)

    for name in "monotonic", "perf_counter":
        monkeypatch.setattr(time, name, lambda: clock[0])
    for seconds, fresh in (1, 5), (60, 32):
        started = clock[0]
        found = sg.optimize(sg.Function(slow, 20, noisy=True), SMALL, seconds=seconds, seed=1)
        spent = round((clock[0] - started) / 0.1)
        assert 10 * seconds - 1 <= spent <= 10 * seconds + 1
        assert spent - found.calls == pytest.approx(fresh, abs=1)
        assert found.history.seconds.tolist() == [0.1] * found.calls


def test_failed_calls_can_be_retried_and_then_count(tmp_path):
    seen = []

    def ones(bits):
        seen.append(bits.sum())
        if bits.sum() > 4 and not (tmp_path / "mended").exists():
            raise NameError("typo")
        return bits.sum()

    def go(calls, **options):
        problem = sg.Function(ones, 6)
        return sg.optimize(problem, SMALL, calls=calls, on_error="worst", out=tmp_path, **options)

    broken = go(64, seed=1)
    assert (broken.best, broken.errors) == (4, 7)
    assert go(64, retry=True).errors == 7
    (tmp_path / "mended").touch()
    assert go(64).errors == 7
    seen.clear()
    mended = go(64, retry=True, vouch=True)
    assert sorted(seen) == [5] * 6 + [6, 6]
    assert (mended.best, mended.errors, mended.calls) == (6, 0, 64)
    assert mended.top(2).fitness.tolist() == [6, 5]
    assert mended.population.equals(broken.population)
    # The search now breeds only repeats, and those get the new scores.
    assert go(65).population.fitness[0] == 6
    assert calls_of(go(65)) == calls_of(mended)


def test_a_function_that_always_fails_is_an_error_and_starts_afresh_once_mended(tmp_path):
    options = {"calls": 50, "on_error": "worst", "out": tmp_path}
    with pytest.raises(RuntimeError, match=r"first 20 calls all failed.*ZeroDivision") as raised:
        sg.optimize(sg.Function(lambda bits: 1 / 0, 20), **options)
    assert raised.value.results.calls == 20
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    found = sg.optimize(sg.Function(lambda bits: bits.sum(), 20), **options)
    assert (found.calls, found.errors) == (50, 0)


def test_the_history_of_many_parameters_gives_no_warning():
    space = sg.Space(**{f"x{i}": sg.Integer(0, 3) for i in range(300)}, seconds=sg.Integer(7, 8))
    found = sg.optimize(sg.Function(lambda **values: values["x9"], space), calls=3, seed=1)
    with warnings.catch_warnings(action="error"):
        history = found.history
    assert history.x9.tolist() == history.fitness.tolist()
    assert set(history.parameter_seconds) <= {7, 8}


def test_the_bar_shows_the_calls_and_the_best(capsys):
    sg.optimize(sg.OneMax(8), target=8, progress=True, seed=1)
    assert "calls, best 8" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        (LANDSCAPE, {"calls": None}, "give a limit"),
        (LANDSCAPE, {"calls": 10**9}, "calls must be"),
        (LANDSCAPE, {"seconds": -1}, "seconds must be"),
        (LANDSCAPE, {"batch": 0}, "batch must be"),
        (LANDSCAPE, {"workers": 2, "executor": ThreadPoolExecutor()}, "either workers or"),
        (LANDSCAPE, {"algorithm": sg.SteadyState(replacement=UNREPEATABLE)}, "step.random"),
        (LANDSCAPE, {"timeout": 0}, "timeout must be above 0"),
        (LANDSCAPE, {"timeout": 1, "executor": ThreadPoolExecutor()}, "cannot end a call"),
        (LANDSCAPE, {"asynchronous": True, "algorithm": "generational"}, "needs a SteadyState"),
        (LANDSCAPE, {"on_error": "skip"}, "unknown on_error"),
        (LANDSCAPE, {"algorithm": sg.SteadyState(initial="01")}, "initial genomes have 2 bits"),
        (sg.Changing(LANDSCAPE, 100), {}, "changes"),
        (sg.NK(8, 2, instance="per-replicate"), {}, "many landscapes"),
        (sg.Function(sum, 8), {"target": "optimum"}, "not known"),
        (sg.Function(sum, 8, noisy=True), {"target": 8}, "is noisy"),
        (sg.Function(max, 8, args=(threading.Lock(),)), {"workers": 1}, "cannot be sent"),
    ],
)
def test_mistakes_are_refused_before_any_work(problem, options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        sg.optimize(problem, **{"calls": 5, "out": tmp_path / "run"} | options)
    assert not (tmp_path / "run").exists()
