import math
import os
import shutil
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import ssga_fast as sg

LANDSCAPE = sg.NK(20, 3)
SMALL = sg.SteadyState(10)


def oldest_or_drop(step):
    return step.oldest if step.random[0] < 0.5 else -1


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
    assert seen == distinct == [genome.tobytes() for genome in found.genomes]
    assert found.history.evaluation.tolist() == firsts
    assert found.best == run.runs.best[0]
    assert (found.best_genome == run.best_genome).all()
    assert found.top(1).evaluation.iloc[0] == run.runs.best_at[0]


@pytest.mark.parametrize("algorithm", [SMALL, sg.Generational(10)], ids=str)
def test_larger_limits_go_on_as_one_run_without_repeating_a_call(algorithm, tmp_path):
    calls = []

    def counted(bits):
        calls.append(bits.tobytes())
        return LANDSCAPE.evaluate(bits)

    problem = sg.Function(counted, 20)
    sg.optimize(problem, algorithm, calls=0, out=tmp_path)
    sg.optimize(problem, algorithm, calls=13, batch=4, out=tmp_path)
    for limit in 13, 5, 14, 101:
        found = sg.optimize(problem, algorithm, calls=limit, out=tmp_path)
        assert (found.calls, found.stopped) == (max(limit, 13), "calls")
    assert len(calls) == len(set(calls)) == 101
    unbroken = sg.optimize(problem, algorithm, calls=101, batch=4, seed=found.seed)
    assert found.history.equals(unbroken.history)
    assert found.population.equals(unbroken.population)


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
    assert len(seen) == len(set(seen)) == 15
    assert found.best_parameters == {"depth": 5, "fitness": None}
    assert list(zip(found.history.depth, found.history.parameter_fitness, strict=True)) == seen
    assert "depth = 5" in str(found)


def test_a_changed_function_or_args_is_refused_until_vouched_for(tmp_path):
    def go(fn, weights, **options):
        problem = sg.Function(fn, 3, args=(np.array(weights),), name="f")
        return sg.optimize(problem, SMALL, out=tmp_path, **options)

    with pytest.raises(ZeroDivisionError):
        go(lambda bits, w: 1 / 0, [1, 2, 3], calls=2)
    go(lambda bits, w: bits @ w, [1, 2, 3], calls=2)
    before = (tmp_path / "journal.csv").read_bytes()
    for fn, weights in (lambda bits, w: bits @ w, [1, 2, 4]), (np.dot, [1, 2, 3]):
        with pytest.raises(ValueError, match="vouch=True"):
            go(fn, weights, calls=4)
    assert (tmp_path / "journal.csv").read_bytes() == before
    assert go(np.dot, [1, 2, 3], calls=4, vouch=True).calls == 4
    assert go(np.dot, [1, 2, 3], calls=6).calls == 6


FOLDER = "data"


@pytest.mark.parametrize(
    "read",
    [
        lambda: np.loadtxt("data/weights.txt"),
        lambda: np.loadtxt(f"{FOLDER}/weights.txt"),
        lambda: np.array((Path(FOLDER) / "weights.txt").read_text().split(), float),
        partial(lambda path: np.loadtxt(path), Path("data", "weights.txt")),
        partial(np.loadtxt, "data/weights.txt"),
    ],
    ids=["text", "formatted", "joined", "path", "library"],
)
def test_a_changed_data_file_is_refused_until_vouched_for(read, tmp_path, monkeypatch):
    def go(weights, calls, **options):
        Path("data/weights.txt").write_text(weights)
        problem = sg.Function(lambda bits: bits @ read(), 4)
        return sg.optimize(problem, SMALL, calls=calls, out="run", **options).calls

    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    assert (go("1 2 3 4", 2), go("1 2 3 4", 3)) == (2, 3)
    with pytest.raises(ValueError, match=r"the file 'data/weights.txt' has changed.*vouch=True"):
        go("1 2 3 5", 4)
    assert (go("1 2 3 4\n", 3, vouch=True), go("1 2 3 4\n", 5)) == (3, 5)


@pytest.mark.parametrize(
    "spoil", [Path.unlink, lambda path: path.write_text("")], ids=["gone", "empty"]
)
def test_a_data_file_is_followed_through_folders_until_it_is_lost(spoil, tmp_path, monkeypatch):
    def scale(bits):
        path = Path("~/data").expanduser() / "latest" / "scale.txt"
        return bits.sum() * float((path.exists() and path.read_text()) or 1)

    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "data/latest").mkdir(parents=True)
    (tmp_path / "data/latest/scale.txt").write_text("2")
    sg.optimize(sg.Function(scale, 20), calls=3, out=tmp_path / "run")
    spoil(tmp_path / "data/latest/scale.txt")
    with pytest.raises(ValueError, match=r"the file .* has changed"):
        sg.optimize(sg.Function(scale, 20), calls=6, out=tmp_path / "run")


def test_a_file_that_is_written_late_is_no_data_file_after_a_kill(tmp_path):
    best = tmp_path / "best.txt"

    def keeping(bits):
        time.sleep(0.03)
        if bits.sum() > int(best.read_text()):
            best.write_text(str(bits.sum()))
        return bits.sum()

    def copy_as_if_killed(found):
        if found.calls == 8:
            shutil.copytree(tmp_path / "run", tmp_path / "killed")
        elif found.calls == 4:
            best.write_text("0")

    best.write_text("99")
    problem = sg.Function(keeping, 20)
    sg.optimize(problem, calls=9, seed=1, out=tmp_path / "run", callback=copy_as_if_killed)
    assert sg.optimize(problem, calls=10, out=tmp_path / "killed").calls == 10


def test_a_file_that_the_function_writes_is_no_data_file(tmp_path):
    log = tmp_path / "log"
    log.write_text("start\n")

    def logged(bits):
        with log.open("a") as file:
            print(bits.sum(), file=file)
        return bits.sum()

    for limit in 3, 6, 9:
        sg.optimize(sg.Function(logged, 20), calls=limit, out=tmp_path)
    assert len(log.read_text().split()) == 10
    assert "\nfiles," not in (tmp_path / "journal.csv").read_text()


def test_another_built_in_problem_is_refused(tmp_path):
    sg.optimize(LANDSCAPE, calls=3, out=tmp_path)
    with pytest.raises(ValueError, match="is not the fitness"):
        sg.optimize(sg.NK(20, 3, instance=1), calls=6, out=tmp_path)


def test_a_function_that_fills_a_cache_is_still_itself(tmp_path):
    cache = {}
    problem = sg.Function(lambda bits: cache.setdefault(bits.tobytes(), bits.sum()), 20)
    for limit in 5, 10:
        assert sg.optimize(problem, calls=limit, out=tmp_path).calls == len(cache) == limit
    cache.clear()
    assert sg.optimize(problem, calls=15, out=tmp_path).calls == 15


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
    assert again.history.equals(found.history)
    batched = sg.optimize(sg.Function(flaky_batch, 20, minimize, True), SMALL, **options)
    assert batched.history.fitness.equals(found.history.fitness)


def test_when_nothing_is_finite_there_is_no_best():
    found = sg.optimize(sg.Function(lambda bits: 1 / 0, 20), calls=5, on_error="worst")
    assert (found.best, found.best_genome, len(found.top())) == (None, None, 0)
    assert "No finite fitness" in str(found)
    assert "ZeroDivisionError" in str(found)


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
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
    assert kind is KeyboardInterrupt or (raised.value.genome == seen[-1]).all()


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
    assert (again.best, len(calls)) == (found.best, 632)


def test_added_noise_has_its_size_and_is_fixed_by_the_seed(tmp_path):
    problem = sg.Noisy(sg.OneMax(30), sd=2, flip=0.5)
    sg.optimize(problem, SMALL, calls=333, batch=4, seed=1, out=tmp_path)
    found = sg.optimize(problem, SMALL, calls=1500, out=tmp_path)
    noise = found.history.fitness - found.genomes.sum(axis=1)
    assert np.square(noise).mean() == pytest.approx(2**2 + 0.5, rel=0.12)
    assert found.best == found.best_genome.sum()
    assert found.history.equals(sg.optimize(problem, SMALL, calls=1500, batch=4, seed=1).history)


def test_neither_workers_nor_an_executor_change_the_result():
    weights = np.arange(20.0)

    def closure(bits):
        # Calls end out of order.
        time.sleep(0.002 * bits[0])
        return math.nan if bits[1] and bits[2] else bits @ weights

    def history(**means):
        options = {"calls": 50, "batch": 6, "seed": 1, "on_error": "worst"}
        return sg.optimize(sg.Function(closure, 20), SMALL, **options, **means).history

    alone = history()
    assert history(workers=2).equals(alone)
    for pool in ThreadPoolExecutor, ProcessPoolExecutor:
        with pool(3) as executor:
            assert history(executor=executor).equals(alone)


def test_on_dask_the_calls_that_run_at_the_deadline_are_kept():
    from distributed import Client

    def slow(bits):
        return time.sleep(0.7) or LANDSCAPE.evaluate(bits)

    local = {"processes": False, "n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with Client(**local) as client:
        options = {"batch": 6, "seed": 1, "executor": client}
        assert sg.optimize(sg.Function(slow, 20), SMALL, seconds=0.6, **options).calls == 2
        history = sg.optimize(
            sg.Function(LANDSCAPE.evaluate, 20), SMALL, calls=20, **options
        ).history
    assert history.equals(sg.optimize(LANDSCAPE, SMALL, calls=20, batch=6, seed=1).history)


def test_a_worker_that_dies_loses_only_the_calls_in_flight(tmp_path):
    fatal = sg.optimize(LANDSCAPE, SMALL, calls=21, batch=2, seed=1).genomes[-1]
    armed = str(tmp_path / "armed")

    def crashing(bits):
        if (bits == fatal).all() and os.access(armed, os.F_OK):
            os._exit(1)
        return LANDSCAPE.evaluate(bits)

    problem, options = sg.Function(crashing, 20), {"calls": 30, "seed": 1, "out": tmp_path}
    (tmp_path / "armed").touch()
    with pytest.raises(RuntimeError, match="a worker died") as raised:
        sg.optimize(problem, SMALL, workers=2, on_error="worst", **options)
    assert raised.value.results.calls in (20, 21)
    (tmp_path / "armed").unlink()
    unbroken = sg.optimize(LANDSCAPE, SMALL, calls=30, batch=2, seed=1)
    assert sg.optimize(problem, SMALL, **options).history.equals(unbroken.history)


def test_calls_in_flight_beside_a_failure_are_kept():
    first = sg.optimize(LANDSCAPE, SMALL, calls=1, seed=1).genomes[0]
    together = threading.Barrier(3)

    def one_fails(bits):
        together.wait(10)
        if (bits == first).all():
            raise KeyError("first")
        return time.sleep(0.05) or 1.0

    with ThreadPoolExecutor(3) as pool, pytest.raises(KeyError) as raised:
        sg.optimize(sg.Function(one_fails, 20), SMALL, calls=9, seed=1, executor=pool)
    assert (raised.value.results.calls, (raised.value.genome == first).all()) == (2, True)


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
