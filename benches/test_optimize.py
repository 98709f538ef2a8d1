"""What `optimize` costs beyond the fitness, and what workers save."""

import random
import subprocess
import sys
import time

import numpy as np
import pytest
import ssga_fast as sg


def cheap(bits):
    return bits.sum()


def busy(bits):
    """Takes 20 ms of a core."""
    end = time.process_time() + 0.02
    while time.process_time() < end:
        pass
    return bits.sum()


def waiting(bits):
    """Takes 20 ms elsewhere, so that other load on this machine does not count."""
    time.sleep(0.02)
    return bits.sum()


@pytest.mark.long
@pytest.mark.parametrize("fn", [busy, waiting])
def test_two_workers(fn, in_turns, target):
    def go(workers):
        return sg.optimize(sg.Function(fn, 100), calls=600, workers=workers, seed=1)

    _, two, one = in_turns(lambda: go(2), lambda: go(None), rounds=2)
    target(one / two, "x as fast as no workers", at_least=1.8)


def uneven(log):
    """Sleeps for a log-normal time, with a median of 0.1 s and a sigma of 1, and logs when."""
    began = time.time()
    time.sleep(0.1 * random.SystemRandom().lognormvariate(0, 1))
    with log.open("a") as file:
        print(began, time.time(), file=file)


def with_ssga_fast(log, calls, **options):
    problem = sg.Function(lambda bits: uneven(log) or bits.sum(), 30)
    sg.optimize(problem, calls=calls, workers=8, seed=1, **options)


def with_optuna(log, calls):
    """Its default sampler on the same 30 bits, in threads, which suit a function that sleeps."""
    optuna = pytest.importorskip("optuna")
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    def objective(trial):
        ones = sum(trial.suggest_categorical(f"bit{index}", [0, 1]) for index in range(30))
        return uneven(log) or ones

    optuna.create_study(direction="maximize").optimize(objective, n_trials=calls, n_jobs=8)


@pytest.mark.long
@pytest.mark.parametrize(
    ("run", "options", "at_least"),
    [(with_ssga_fast, {"asynchronous": True}, 95), (with_ssga_fast, {}, 0), (with_optuna, {}, 0)],
    ids=["asynchronous", "batched", "optuna"],
)
def test_eight_workers_with_uneven_calls(run, options, at_least, benchmark, target, tmp_path):
    """The share of the time from the first call until the last one begins."""
    log, calls = tmp_path / "calls.txt", 400
    benchmark.pedantic(run, (log, calls), options)
    # Our check of the best comes after the calls, and is none of them.
    began, ended = np.array(sorted(np.loadtxt(log).tolist())[:calls]).T
    busy = (np.minimum(ended, began[-1]) - began).sum() / (8 * (began[-1] - began[0]))
    target(100 * busy, "% busy", at_least=at_least)


def test_a_probe_adds_few_calls_to_a_resume(benchmark, target, tmp_path):
    made = []
    problem = sg.Function(lambda bits: made.append(1) or bits.sum(), 200)
    sg.optimize(problem, calls=100, seed=1, out=tmp_path)
    made.clear()
    benchmark.pedantic(sg.optimize, (problem,), {"calls": 200, "out": tmp_path})
    target(len(made) - 100, "further calls", at_most=4)


def test_the_history_of_many_parameters(in_turns, target):
    def table(parameters):
        space = sg.Space(**{f"x{index}": sg.Real(0, 1) for index in range(parameters)})
        found = sg.optimize(sg.Function(lambda **values: values["x0"], space), calls=200, seed=1)
        return lambda: found.top(200)

    _, many, few = in_turns(table(1000), table(100), rounds=3)
    target(many / few, "x the time of a tenth", at_most=12)


@pytest.mark.parametrize("asynchronous", [False, True])
def test_own_cost_of_a_call_in_a_worker(asynchronous, benchmark, target, tmp_path):
    """The processor time of the calling process."""
    options = {"workers": 2, "asynchronous": asynchronous, "out": tmp_path, "seed": 1}
    sg.optimize(sg.Function(cheap, 100), calls=2, **options)
    started = time.process_time()
    benchmark.pedantic(sg.optimize, (sg.Function(cheap, 100),), {"calls": 10_000, **options})
    target(1e6 * (time.process_time() - started) / 10_000, "microseconds", at_most=50)


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("n", [30, 100, 1000])
def test_own_cost_of_a_call(n, asynchronous, in_turns, target, tmp_path_factory):
    def go():
        out = tmp_path_factory.mktemp("journal")
        options = {"seed": 1, "out": out, "asynchronous": asynchronous}
        return sg.optimize(sg.Function(cheap, n), calls=10_000, **options)

    genomes = go().genomes
    found, ours, theirs = in_turns(go, lambda: [cheap(bits) for bits in genomes], rounds=3)
    target(1e6 * (ours - theirs) / found.calls, "microseconds", at_most=50)


RESUME = """
import sys, time, psutil, ssga_fast as sg
process, started = psutil.Process(), time.perf_counter()
before = process.memory_info().rss
found = sg.optimize(sys.argv[2], calls=0, out=sys.argv[1])
print(time.perf_counter() - started, process.memory_info().rss - before)
"""


@pytest.mark.long
@pytest.mark.parametrize("problem", [sg.OneMax(100), sg.NK(1000, 2)], ids=str)
def test_resuming_a_million_calls(problem, benchmark, target, tmp_path):
    """Asked one at a time. On OneMax the population has converged, and breeds mostly repeats."""

    def resume():
        command = [sys.executable, "-c", RESUME, tmp_path, str(problem)]
        return [*map(float, subprocess.check_output(command, text=True).split())]

    sg.optimize(problem, calls=10**5, seed=1, out=tmp_path)
    tenth = resume()
    assert sg.optimize(problem, calls=10**6, out=tmp_path).calls == 10**6
    seconds, memory = benchmark.pedantic(resume)
    target(seconds, "seconds", at_most=10)
    target(seconds / tenth[0], "x the time of 10^5", at_most=13)
    target(memory / tenth[1], "x the memory of 10^5", at_most=13)
