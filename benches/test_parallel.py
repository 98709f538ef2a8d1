"""Two threads against two processes, and two Dask workers against two threads."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
import ssga_fast as sg

#: Algorithms, problems, the budget and the replicates.
SWEEPS = {
    "even": (sg.grid(sg.SteadyState, replacement=sg.REPLACEMENTS), ["nk:n=64,k=6"], 20_000, 256),
    "many-small": (
        sg.grid(sg.SteadyState, population=range(10, 135), replacement=sg.REPLACEMENTS),
        sg.grid(sg.OneMax, n=[32, 64]),
        2000,
        16,
    ),
    "very-unequal": (
        sg.grid(sg.SteadyState, population=[10, 100, 10_000], replacement=["oldest", "worst"]),
        ["onemax:n=16", "trap:n=64", "nk:n=400,k=8"],
        50_000,
        4,
    ),
}


def sweep(name, threads, half=None):
    algorithms, problems, evaluations, replicates = SWEEPS[name]
    if half is not None and name == "many-small":
        # Splitting each small configuration would make both processes set up all of them.
        algorithms = algorithms[half * len(algorithms) // 2 :][: len(algorithms) // 2]
    elif half is not None:
        replicates = range(half * replicates // 2, (half + 1) * replicates // 2)
    options = {"evaluations": evaluations, "replicates": replicates, "threads": threads}
    return sg.run(algorithms, problems, seed=1, progress=False, **options).missing


@pytest.mark.parametrize("name", SWEEPS)
def test_two_threads(name, in_turns, target):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        missing, threads, processes = in_turns(
            lambda: sweep(name, 2),
            lambda: list(pool.map(sweep, [name] * 2, [1, 1], [0, 1])),
            rounds=9,
        )
    assert missing == 0
    target(processes / threads, "of two processes' speed", at_least=0.9)


@pytest.mark.long
def test_two_dask_workers(in_turns, target):
    from distributed import Client

    algorithms = sg.grid(sg.SteadyState, population=[500, 1000], replacement=sg.REPLACEMENTS)

    def minute(**where):
        problems = sg.grid(sg.NK, n=64, k=[2, 4, 6, 8])
        return sg.run(algorithms, problems, evaluations=50_000, replicates=1000, seed=1, **where)

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    options["worker_dashboard_address"] = "127.0.0.1:0"
    with Client(host="127.0.0.1", **options) as client:
        results, dask, local = in_turns(
            lambda: minute(executor=client), lambda: minute(threads=2), rounds=1
        )
    assert results.missing == 0
    target(local, "s on two threads")
    target(local / dask, "of two threads' speed", at_least=0.8)
