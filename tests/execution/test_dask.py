"""Real Dask clusters, on loopback."""

import importlib
import json
import os
import pickle
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import numba
import numpy as np
import pytest
import ssga_fast as sg
from distributed import Client
from helpers import assert_same, output_of, wait_for
from small_sweeps import ALGORITHMS, run, simulate
from ssga_fast.execution.cluster import ClusterError
from ssga_fast.execution.errors import users_traceback


@contextmanager
def started(folder, count):
    """A client, its workers' processes, and the scheduler's."""
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}
    with ExitStack() as stack:

        def start(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                *local,
                "--scheduler-file",
                "at.json",
            ]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(count)]
        client = stack.enter_context(Client(scheduler_file=str(folder / "at.json"), timeout=90))
        client.wait_for_workers(count, timeout=90)
        yield client, workers, scheduler


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The tests that use it destroy it bit by bit, so their order matters."""
    with started(tmp_path_factory.mktemp("dask"), 2) as all_of_it:
        yield all_of_it


def test_dask_runs_functions_that_the_workers_cannot_import(cluster, cli, tmp_path):
    client, *_ = cluster
    problems = [
        sg.Function(lambda bits: bits.sum(), 20, name="plain"),
        sg.Function(lambda batch: batch.sum(axis=1), 20, vectorized=True, name="vectorized"),
        sg.Function(numba.njit(lambda bits: bits.sum()), 20, name="numba"),
    ]
    assert_same(run(problems, executor=client), run(problems))
    assert_same(simulate(executor=client), simulate())

    (tmp_path / "only_here.py").write_text("def fitness(bits):\n    return bits[::2].sum()\n")
    command = "compare --problem only_here:fitness --n 30 --generations 1 --seed 1"
    command += " --replicates 4 --format json"
    remote = cli(command, "--scheduler", client.scheduler.address)
    assert json.loads(remote.stdout) == json.loads(cli(command).stdout)


def test_dask_is_sent_an_imported_module_and_its_sibling(cluster, tmp_path, monkeypatch):
    (tmp_path / "far_sibling.py").write_text("def count(bits):\n    return bits[1::2].sum()\n")
    (tmp_path / "far_fit.py").write_text(
        "import far_sibling\ndef one(bits):\n    return far_sibling.count(bits) + 1\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    problem = sg.Function(importlib.import_module("far_fit").one, 8)
    assert_same(run(problem, executor=cluster[0]), run(problem))


def test_dask_is_sent_a_large_problem_once(cluster, tmp_path, monkeypatch):
    client, *_ = cluster
    clauses = np.random.default_rng(1).integers(1, 300, (20_000, 3))
    (file := tmp_path / "large.cnf").write_text(
        "p cnf 300 20000\n" + "".join(f"{a} -{b} {c} 0\n" for a, b, c in clauses)
    )
    sizes, submit = [], client.submit

    def measured(function, *arguments, **options):
        sizes.append(len(pickle.dumps(arguments)))
        return submit(function, *arguments, **options)

    monkeypatch.setattr(client, "submit", measured)
    monkeypatch.setattr("ssga_fast.execution.executors.BATCH_SECONDS", 1e-6)
    assert_same(run(file, evaluations=60, executor=client), run(file, evaluations=60))
    assert len(sizes) > 3
    assert sum(size > 50_000 for size in sizes) == 1


def test_dask_survives_a_killed_worker(cluster, monkeypatch):
    client, workers, _ = cluster
    monkeypatch.setattr("ssga_fast.execution.executors.BATCH_SECONDS", 0.1)
    busy_when_killed = []

    def kill():
        wait_for(lambda: all(client.processing().values()))
        workers[0].kill()
        busy_when_killed.append(any(client.processing().values()))

    options = {"evaluations": 30_000, "replicates": 200}
    (killer := threading.Thread(target=kill)).start()
    results = run(executor=client, **options)
    killer.join()
    assert busy_when_killed == [True]
    assert len(client.nthreads()) == 1
    assert_same(results, run(**options))


def test_a_task_that_kills_workers_is_one_line_that_says_to_resume(tmp_path):
    fatal = sg.Function(lambda bits: os._exit(1), 4)
    with started(tmp_path, 2) as (client, *_), pytest.raises(ClusterError) as caught:
        sg.run(ALGORITHMS[0], fatal, generations=1, executor=client)
    assert re.fullmatch("2 Dask workers in turn died on one task.* to resume", str(caught.value))
    assert users_traceback(caught.value) is None


def test_no_workers_bring_a_notice_and_a_lost_scheduler_one_line(cluster, capsys, monkeypatch):
    client, workers, scheduler = cluster
    monkeypatch.setattr("ssga_fast.execution.cluster.COUNT_SECONDS", 0.1)
    for worker in workers:
        worker.kill()
    wait_for(lambda: not client.nthreads())
    threading.Timer(1, scheduler.kill).start()
    with pytest.raises(ClusterError, match=r"^the Dask scheduler was lost.* to resume$"):
        run(executor=client)
    assert capsys.readouterr().err.count("has no workers") == 1


def test_the_threads_of_a_worker_have_their_own_copies_and_stay_on_loopback():
    code = """
        import sys, time
        import numpy as np, ssga_fast as sg
        from distributed import Client

        elsewhere = []

        def only_loopback(event, arguments):
            host = "127.0.0.1"
            if event in ("socket.bind", "socket.connect") and type(arguments[1]) is tuple:
                host = arguments[1][0]
            elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
                host = arguments[0]
            if host != "127.0.0.1":
                elsewhere.append(host)
                raise OSError(f"{host} is not loopback")

        def through(bits, scratch):
            scratch[0] = bits.sum()
            time.sleep(1e-3)
            return scratch[0]

        sys.addaudithook(only_loopback)
        local = dict(host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0")
        local["worker_dashboard_address"] = "127.0.0.1:0"
        with Client(processes=False, n_workers=1, threads_per_worker=4, **local) as client:
            problem = sg.Function(through, 30, args=(np.zeros(1),))
            calls = sg.optimize(problem, calls=60, executor=client, seed=1).history
            print((calls.fitness == calls.genome.str.count("1")).all())
            noise = np.random.default_rng()
            problem = sg.Function(lambda bits: noise.normal(), 4, noisy=True)
            options = dict(generations=1, replicates=20, executor=client)
            found = sg.run(sg.SteadyState(4), problem, **options)
            print(found.runs.best.nunique(), elsewhere)
    """
    assert output_of(code).split() == ["True", "20", "[]"]
