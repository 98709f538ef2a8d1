"""Calls in other processes and threads, and what happens when they hang or die."""

import atexit
import importlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
import zlib
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import ssga_fast as sg
from helpers import posix_only, python, wait_for
from searches import calls_of, forking

LANDSCAPE = sg.NK(20, 3)
SMALL = sg.SteadyState(10)
SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def lot(bits):
    """A number from 0 to 99 that has nothing to do with fitness."""
    return zlib.crc32(bits.tobytes()) % 100


@pytest.fixture(scope="module")
def client():
    from distributed import Client

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    local["worker_dashboard_address"] = "127.0.0.1:0"
    with Client(processes=False, n_workers=1, threads_per_worker=4, **local) as client:
        yield client


@forking
def test_neither_workers_nor_an_executor_change_the_result():
    weights = np.arange(20.0)

    def closure(bits):
        # Calls end out of order.
        time.sleep(0.002 * bits[0])
        return math.nan if bits[1] and bits[2] else bits @ weights

    def history(**means):
        options = {"calls": 50, "batch": 6, "seed": 1, "on_error": "worst"}
        return calls_of(sg.optimize(sg.Function(closure, 20), SMALL, **options, **means))

    alone = history()
    assert history(workers=2) == alone
    for pool in ThreadPoolExecutor, ProcessPoolExecutor:
        with pool(3) as executor:
            assert history(executor=executor) == alone


@pytest.mark.parametrize("asynchronous", [False, True])
def test_no_two_threads_share_a_scratch_array(asynchronous, client):
    def through_scratch(bits, scratch):
        scratch[:] = bits
        time.sleep(0.003)
        return scratch.sum()

    problem = sg.Function(through_scratch, 20, args=(np.zeros(20),))
    with ThreadPoolExecutor(4) as threads:
        for executor in client, threads:
            found = sg.optimize(problem, calls=40, executor=executor, asynchronous=asynchronous)
            assert found.history.fitness.tolist() == found.genomes.sum(axis=1).tolist()


def test_each_worker_draws_its_own_noise():
    random = np.random.default_rng(1)
    problem = sg.Function(lambda bits: random.random(), 20, noisy=True)
    assert sg.optimize(problem, calls=40, workers=2).history.fitness.is_unique


def test_on_dask_the_calls_that_run_at_the_deadline_are_kept(client):
    problem = sg.Function(lambda bits: time.sleep(0.7) or 1, 20)
    assert sg.optimize(problem, SMALL, seconds=0.6, batch=9, executor=client).calls == 4


def test_calls_in_flight_beside_a_failure_are_kept(tmp_path):
    first = sg.optimize(LANDSCAPE, SMALL, calls=1, seed=1).genomes[0]

    def one_fails(bits):
        if (bits == first).all():
            raise KeyError("first")
        return time.sleep(0.5) or 1.0

    with ThreadPoolExecutor(3) as pool, pytest.raises(KeyError) as raised:
        sg.optimize(sg.Function(one_fails, 20), SMALL, calls=3, seed=1, executor=pool)
    assert (raised.value.results.calls, (raised.value.genome == first).all()) == (2, True)


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_run_ends_unattended_and_blames_the_genomes_that_hang_or_kill(asynchronous, tmp_path):
    def treacherous(bits):
        ticket = zlib.crc32(bits.tobytes()) % 100
        if ticket < 3:
            child = subprocess.Popen(SLEEPER, start_new_session=ticket == 0)
            (tmp_path / f"{child.pid}.pid").touch()
            if ticket == 2:
                os._exit(7)
            time.sleep(600)
        return bits.sum()

    before = {child.pid for child in psutil.Process().children()}
    options = {"workers": 3, "timeout": 1, "on_error": "worst", "seed": 1}
    found = sg.optimize(
        sg.Function(treacherous, 60), calls=500, asynchronous=asynchronous, **options
    )
    hung = "TimeoutError: the call was ended after 1 s"
    errors = {0: hung, 1: hung, 2: "RuntimeError: its worker died (exit status 7)"}
    lots = [lot(bits) for bits in found.genomes]
    assert found.history.error.tolist() == [errors.get(each, "") for each in lots]
    assert (found.calls, found.errors > 0) == (500, True)
    assert (found.history.seconds[found.history.error == hung] >= 1).all()
    assert {child.pid for child in psutil.Process().children()} <= before
    started = [int(path.stem) for path in tmp_path.glob("*.pid")]
    assert len(started) == found.errors + lots.count(2)
    if sys.platform != "win32":  # Windows does not say what a dead process had started.
        wait_for(lambda: all(map(has_ended, started)))


def test_a_worker_that_dies_once_costs_nothing_and_one_that_dies_twice_is_an_error(tmp_path):
    fatal = sg.optimize(LANDSCAPE, SMALL, calls=12, batch=4, seed=1).genomes[-1]

    def crashing(batch):
        if (batch == fatal).all(axis=1).any() and (lives := sorted(tmp_path.glob("*.life"))):
            lives[0].unlink()
            os._exit(1)
        return LANDSCAPE.evaluate(batch)

    def go(deaths):
        for death in range(deaths):
            (tmp_path / f"{death}.life").touch()
        problem = sg.Function(crashing, 20, vectorized=True)
        return sg.optimize(problem, SMALL, calls=20, batch=4, seed=1, workers=1)

    assert calls_of(go(1)) == calls_of(sg.optimize(LANDSCAPE, SMALL, calls=20, batch=4, seed=1))
    with pytest.raises(RuntimeError, match="its worker died") as raised:
        go(2)
    assert (raised.value.genome == fatal).all()
    assert raised.value.results.calls >= 10


def test_on_dask_only_the_call_that_dies_alone_is_blamed(client, monkeypatch):
    """A stand-in for one worker dies with all its tasks, and comes back at another address."""
    address, threads = [0], ThreadPoolExecutor(4)

    def submit(worker, fn, parcel, genomes):
        def run():
            if worker == address[0] and genomes[0].startswith("111"):
                address[0] += 1
            time.sleep(0.01)
            scores = fn(parcel, genomes)
            if worker == address[0] and future.set_running_or_notify_cancel():
                future.set_result(scores)

        future = Future()
        threads.submit(run)
        return future

    def get_executor(pure, workers):
        return SimpleNamespace(submit=partial(submit, *workers))

    monkeypatch.setattr("ssga_fast.optimizing.calling.cluster.POLL_SECONDS", 0)
    monkeypatch.setattr(client, "nthreads", lambda: {address[0]: 4})
    monkeypatch.setattr(client, "get_executor", get_executor)
    with threads:
        problem = sg.Function(np.sum, 20, minimize=True)
        found = sg.optimize(problem, calls=24, on_error="worst", seed=1, executor=client)
    assert (found.history.error != "").tolist() == found.genomes[:, :3].all(axis=1).tolist()
    assert found.errors > 0


@forking
def test_a_broken_executor_is_an_error_that_names_workers():
    problem = sg.Function(lambda bits: os._exit(1) if bits[:3].all() else 1, 20)
    with ProcessPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="workers=") as raised:
        sg.optimize(problem, calls=200, on_error="worst", seed=1, executor=pool)
    assert (raised.value.results.calls > 0, raised.value.results.errors) == (True, 0)


def test_a_fitness_that_workers_cannot_load_is_an_error_and_no_failed_call():
    class Unloadable:
        def __reduce__(self):
            return eval, (f"1 / (__import__('os').getpid() == {os.getpid()})",)

    problem = sg.Function(lambda bits, _: 1, 20, args=(Unloadable(),))
    with pytest.raises(RuntimeError, match=r"could not load.*ZeroDivision") as raised:
        sg.optimize(problem, calls=5, workers=1, on_error="worst")
    assert raised.value.results.calls == 0


@forking
def test_an_error_that_only_the_worker_can_load_is_a_failed_call(tmp_path):
    (tmp_path / "only_in_workers.py").write_text("class Diverged(Exception): pass")

    def diverging(bits):
        sys.path.append(str(tmp_path))
        if bits[:3].all():
            raise importlib.import_module("only_in_workers").Diverged("step 7")
        return 1

    options = {"calls": 20, "on_error": "worst", "seed": 1}
    with ProcessPoolExecutor(1) as pool:
        for means in {"workers": 1}, {"executor": pool}:
            found = sg.optimize(sg.Function(diverging, 20), **options, **means)
            assert set(found.history.error) == {"", "RuntimeError: Diverged('step 7')"}


def test_a_worker_that_cannot_be_replaced_costs_no_other_call(tmp_path):
    """One call kills its worker, and the other ends only once the replacement has failed."""
    first = sg.optimize(LANDSCAPE, calls=1, seed=1).genomes[0]
    running, died, refused = (tmp_path / name for name in ("running", "died", "refused"))

    def load():
        if died.exists():
            refused.touch()
            raise OSError("no licence")

    class Licence:
        def __reduce__(self):
            return load, ()

    def licensed(bits, _):
        is_fatal = (bits == first).all()
        if not is_fatal:
            running.touch()
        while not (running if is_fatal else refused).exists():
            time.sleep(0.01)
        if is_fatal:
            died.touch()
            os._exit(1)
        return time.sleep(0.3) or 5

    with pytest.raises(RuntimeError, match=r"could not load.*no licence") as raised:
        sg.optimize(sg.Function(licensed, 20, args=(Licence(),)), calls=2, seed=1, workers=2)
    assert raised.value.results.history.fitness.tolist() == [5]


def test_a_worker_closes_its_files_and_leaves_no_process_when_the_run_ends(tmp_path):
    kept = {}

    def logging_to_a_buffer(bits):
        if not kept:
            kept["log"] = (tmp_path / "log").open("w")
            atexit.register(kept["log"].close)
            server = kept["server"] = subprocess.Popen(SLEEPER, start_new_session=True)
            (tmp_path / "pid").write_text(str(server.pid))
        kept["log"].write("x")
        return 1

    sg.optimize(sg.Function(logging_to_a_buffer, 20), calls=9, workers=1)
    assert (tmp_path / "log").read_text() == "x" * 10
    wait_for(lambda: has_ended(int((tmp_path / "pid").read_text())), seconds=20)


def test_an_exit_in_a_worker_keeps_the_results():
    problem = sg.Function(lambda bits: sys.exit(3) if bits[:3].all() else 1, 20)
    with pytest.raises(SystemExit) as raised:
        sg.optimize(problem, calls=200, seed=1, workers=1)
    assert (raised.value.code, raised.value.results.calls > 0) == (3, True)


STUCK = """
import ctypes, os, subprocess, sys, ssga_fast as sg

def stuck(bits):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
    os.write(1, f"{os.getpid()} {child.pid}\\n".encode())
    # Like compiled code, this gives no other thread of the worker a turn.
    ctypes.PyDLL(None).sleep(600) if os.name == "posix" else child.wait()

sg.optimize(sg.Function(stuck, 20), calls=9, workers=2)
"""


def test_workers_and_what_they_started_end_when_their_parent_is_killed():
    with python(STUCK) as parent:
        pids = [int(pid) for _ in range(2) for pid in parent.stdout.readline().split()]
        pids += [child.pid for child in psutil.Process(parent.pid).children()]
        parent.kill()
    wait_for(lambda: all(map(has_ended, pids)), seconds=20)


FAST = """
import psutil, ssga_fast as sg

def announce(so_far):
    if so_far.calls == 50:
        print(flush=True)

try:
    sg.optimize(sg.Function(sum, 200), workers=2, callback=announce)
except sg.Interrupted as interrupted:
    print(interrupted.results.calls, len(psutil.Process().children()))
"""


@posix_only
@pytest.mark.parametrize("delay", [0, 0.013, 0.05])
def test_ctrl_c_ends_busy_workers_without_a_word(delay):
    with python(FAST, stderr=subprocess.PIPE, start_new_session=True) as parent:
        parent.stdout.readline()
        time.sleep(delay)
        os.killpg(parent.pid, signal.SIGINT)
        output, errors = parent.communicate(timeout=60)
    calls, children = map(int, output.split())
    assert (calls >= 50, children, errors) == (True, 0, "")


class OfUnknownSize(Executor):
    def __init__(self, threads):
        self.submit = threads.submit


def test_workers_that_would_get_no_work_bring_a_notice_that_names_batch(tmp_path):
    sg.optimize(LANDSCAPE, calls=3, out=tmp_path)
    with ThreadPoolExecutor(8) as threads:
        with pytest.warns(UserWarning, match="give batch=8") as notices:
            sg.optimize(LANDSCAPE, calls=6, out=tmp_path, executor=threads)
        assert [notice.filename for notice in notices] == [__file__]
        for asynchronous in False, True:
            with pytest.warns(UserWarning, match="give their number as batch"):
                sg.optimize(
                    LANDSCAPE, calls=6, executor=OfUnknownSize(threads), asynchronous=asynchronous
                )


def test_the_default_batch_grows_with_a_cluster_and_does_not_shrink():
    sizes, counts = iter([4, 2, 5, 5]), []
    with ThreadPoolExecutor(5) as threads:
        cluster = OfUnknownSize(threads)
        cluster._max_workers = 1

        def resize(found):
            counts.append(found.calls)
            cluster._max_workers = next(sizes)

        sg.optimize(LANDSCAPE, calls=14, executor=cluster, callback=resize)
    assert counts == [1, 5, 9, 14]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_each_worker_gets_its_share_of_a_vectorized_batch(asynchronous):
    problem = sg.Function(lambda batch: np.full(len(batch), len(batch)), 60, vectorized=True)
    with ThreadPoolExecutor(4) as threads, warnings.catch_warnings(action="ignore"):
        options = {"batch": 32, "executor": threads, "asynchronous": asynchronous}
        found = sg.optimize(problem, sg.SteadyState(64), calls=320, **options)
    assert set(found.history.fitness) == {8}


def test_a_batched_run_that_idles_its_workers_names_the_remedy():
    problem = sg.Function(lambda bits: time.sleep(0.05 * bits[:3].all()) or 1, 20)
    with ThreadPoolExecutor(8) as threads:
        found = sg.optimize(problem, calls=40, seed=1, executor=threads)
        cellular = sg.optimize(
            problem, sg.Cellular(sg.Ring(16)), calls=40, seed=1, executor=threads
        )
    assert found.busy < 0.5
    assert "with asynchronous=True none" in str(found)
    assert "asynchronous=True and a SteadyState" in str(cellular)
    assert "idle" not in str(sg.optimize(problem, calls=4, seed=1))


def test_one_slow_call_holds_up_no_other_in_an_asynchronous_run():
    """The very first call ends only once 60 others have, which is three first populations."""
    first, released = sg.optimize(LANDSCAPE, calls=1, seed=1).genomes[0], threading.Event()

    def blocked(bits):
        assert not (bits == first).all() or released.wait(60)
        return LANDSCAPE.evaluate(bits)

    def release(found):
        if found.calls == 60:
            assert found.history.evaluation.min() > 1
            released.set()

    with ThreadPoolExecutor(2) as threads:
        options = {"executor": threads, "asynchronous": True, "callback": release}
        found = sg.optimize(sg.Function(blocked, 20), calls=80, seed=1, **options)
    assert (found.calls, found.errors) == (80, 0)
