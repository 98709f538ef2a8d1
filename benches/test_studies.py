"""Whole commands, storage and large models, each in a process of its own."""

import importlib
import os
import subprocess
import sys
import time
from unittest.mock import patch

import pytest
import ssga_fast as sg
from ssga_fast.storage.store import Store

SWEEP = """
import sys, ssga_fast as sg
algorithms = sg.grid(sg.SteadyState, population=range(10, 135), replacement=sg.REPLACEMENTS)
problems = sg.grid(sg.OneMax, n=range(20, 20 + int(sys.argv[1]) // 1000))
results = sg.run(algorithms, problems, generations=20, replicates=16, seed=1, out=sys.argv[2])
assert len(results.runs) == 16 * int(sys.argv[1])
"""
MODEL = """
import ssga_fast as sg
model = sg.model(sg.Takeover(100_000, "random-elitist"))
model.probability, model.mean(), model.std()
assert (model.quantile(0.5), model.quantile(0.99)) == (2_384_656, 3_096_862)
"""


def megabytes(*arguments):
    """Runs Python, and returns its peak memory."""
    # A child's peak includes what it inherited, so a small process must start it.
    launch = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launch, sys.executable, *map(os.fspath, arguments)]
    return int(subprocess.check_output(command)) / (1e6 if sys.platform == "darwin" else 1e3)


@pytest.mark.long
@pytest.mark.parametrize(
    ("command", "most_seconds"),
    [("compare", 30), ("reproduce smith-vavak", 30), ("reproduce second-chance", 300)],
)
def test_command(command, most_seconds, in_turns, target, tmp_path):
    arguments = ["-m", "ssga_fast", *command.split(), "--out", tmp_path]
    peak, seconds, _ = in_turns(lambda: megabytes(*arguments), rounds=1)
    assert any(tmp_path.rglob("*.parquet"))
    target(seconds, "s", at_most=most_seconds)
    target(peak, "MB", at_most=1000)


def test_model_of_100000(in_turns, target):
    peak, seconds, _ = in_turns(lambda: megabytes("-c", MODEL), rounds=3)
    target(seconds, "s", at_most=5)
    target(peak, "MB", at_most=200)


@pytest.mark.long
def test_storage_share(in_turns, target, tmp_path):
    """The cost is far below the noise between two runs, so the store's own calls are timed."""
    # The command loads pandas for its table in any case, and pyarrow would load it here.
    importlib.import_module("pandas")
    spent = []

    def timed(method):
        def call(*arguments, **options):
            started = time.perf_counter()
            method(*arguments, **options)
            spent.append(time.perf_counter() - started)

        return call

    methods = {
        name: timed(getattr(Store, name))
        for name in ("__init__", "require_writable", "add", "flush")
    }
    algorithms = sg.grid(sg.SteadyState, population=500, replacement=sg.REPLACEMENTS)
    options = {"evaluations": 50_000, "replicates": 1000, "out": tmp_path}
    with patch.multiple(Store, **methods):
        _, seconds, _ = in_turns(lambda: sg.run(algorithms, "nk:n=64,k=6", **options), rounds=1)
    assert len(sg.load(tmp_path).runs) == 8000
    target(100 * sum(spent) / seconds, "% of compare", at_most=5)


def test_resuming_10000_configurations(in_turns, target, tmp_path):
    megabytes("-c", SWEEP, "10000", tmp_path)
    parts = set(tmp_path.rglob("*.parquet"))
    _, seconds, _ = in_turns(lambda: megabytes("-c", SWEEP, "10000", tmp_path), rounds=3)
    assert set(tmp_path.rglob("*.parquet")) == parts
    target(seconds, "s", at_most=10)


def test_10000_configurations_against_1000(in_turns, target, tmp_path_factory):
    peaks = {}

    def sweep(count):
        peaks[count] = megabytes("-c", SWEEP, count, tmp_path_factory.mktemp("sweep"))

    _, large, small = in_turns(lambda: sweep("10000"), lambda: sweep("1000"), rounds=3)
    target(large / small, "times the time", at_most=10)
    target(peaks["10000"] / peaks["1000"], "times the memory", at_most=10)


def test_a_million_rows_stored_and_loaded(in_turns, target, tmp_path_factory):
    """Runs that do next to nothing, so that only the cost of a row is left."""

    def run(**where):
        options = {"generations": 0, "replicates": 10**6, "seed": 1, "threads": 1}
        return sg.run(sg.SteadyState(2), sg.OneMax(8), **options, **where)

    def stored():
        run(out=(folder := tmp_path_factory.mktemp("rows")))
        return len(sg.load(folder).runs)

    rows, with_store, without = in_turns(stored, lambda: run().runs, rounds=3)
    assert rows == 10**6
    target(with_store / without, "times the time without a store", at_most=4)


def test_many_calls_into_one_folder(in_turns, target, tmp_path_factory):
    """As a race makes them."""
    algorithms = sg.grid(sg.SteadyState, population=range(10, 60), replacement=sg.REPLACEMENTS)

    def rounds(out):
        for start in range(0, 96, 8):
            wanted = range(start, start + 8)
            sg.run(algorithms, "trap:n=32", evaluations=2000, replicates=wanted, seed=1, out=out)
        return out

    folder, with_store, without = in_turns(
        lambda: rounds(tmp_path_factory.mktemp("rounds")), lambda: rounds(None), rounds=3
    )
    assert len(sg.load(folder).runs) == 400 * 96
    target(with_store / without, "times the time without a store", at_most=2)
