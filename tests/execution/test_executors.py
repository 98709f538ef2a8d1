"""Executors and a real Dask cluster on loopback."""

import json
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import numba
import pytest
import ssga_fast as sg
from distributed import Client
from helpers import assert_same, wait_for

ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=50, replacement=sg.REPLACEMENTS),
    sg.Generational(50),
]
SPAWN = multiprocessing.get_context("spawn")


def run(problems="nk:n=64,k=6", **options):
    return sg.run(
        ALGORITHMS, problems, **{"evaluations": 300, "replicates": 13, "seed": 1} | options
    )


def simulate(**options):
    return sg.simulate(
        sg.grid(sg.Takeover, population=40, replacement=sg.REPLACEMENTS), seed=1, **options
    )


@pytest.mark.parametrize(
    "make", [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, SPAWN)]
)
def test_an_executor_gives_the_same_results(make, tmp_path):
    (graph := tmp_path / "graph.txt").write_text("3 2\n1 2 5\n2 3 1\n")
    problems = [sg.Trap(16), sg.read_problem(graph), sg.Function(sum, 9)]
    graph.unlink()
    with make(2) as executor:
        assert_same(run(problems, executor=executor, out=tmp_path), run(problems))
        assert_same(run(executor=executor, threads=2), run())
        assert_same(simulate(executor=executor), simulate())
        with pytest.raises(ZeroDivisionError):
            run(sg.Function(divide, 4), executor=executor)
    assert_same(sg.load(tmp_path), run(problems))


def divide(bits):
    return 1 / int(bits.sum())


def test_a_worker_with_another_stream_version_is_refused():
    other = "import ssga_fast; ssga_fast._core.STREAM_VERSION = 99"
    with (
        ProcessPoolExecutor(1, SPAWN, exec, [other]) as pool,
        pytest.raises(ValueError, match="stream version 99"),
    ):
        run(executor=pool)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and the two workers' processes."""
    folder = tmp_path_factory.mktemp("dask")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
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
                subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(folder / "at.json"), timeout=90))
        client.wait_for_workers(2, timeout=90)
        yield client, workers


def test_dask_runs_functions_that_the_workers_cannot_import(cluster, cli, tmp_path):
    client, _ = cluster
    problems = [
        sg.Function(lambda bits: bits.sum(), 20, name="plain"),
        sg.Function(lambda batch: batch.sum(axis=1), 20, vectorized=True, name="vectorized"),
        sg.Function(numba.njit(lambda bits: bits.sum()), 20, name="numba"),
    ]
    assert_same(run(problems, executor=client), run(problems))
    assert_same(simulate(executor=client), simulate())

    (tmp_path / "only_here.py").write_text("def fitness(bits):\n    return bits[::2].sum()\n")
    command = "compare --problem only_here:fitness --n 30 --generations 1 --seed 1 --format json"
    remote = cli(command, "--scheduler", client.scheduler.address)
    assert json.loads(remote.stdout) == json.loads(cli(command).stdout)


def test_dask_survives_a_killed_worker(cluster, monkeypatch):
    client, workers = cluster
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
