"""Times workloads in turns with their references, and lists each target at the end."""

import json
import math
import shlex
import subprocess
import time

import pytest

TARGETS = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption(
        "--yardstick",
        metavar="COMMAND",
        help='a program to compare with, which prints {"workload": ..., "ns_per_unit": ...} lines',
    )
    parser.addoption("--against", metavar="REF", help="a git ref to time this checkout against")
    parser.addoption(
        "--installed",
        action="store_true",
        help="with --against, time the installed package in place of building this checkout",
    )


def pytest_terminal_summary(terminalreporter, config):
    if lines := config.stash.get(TARGETS, []):
        terminalreporter.section("targets")
        terminalreporter.write_line("\n".join(lines))


@pytest.fixture(scope="session")
def list_lines(pytestconfig):
    """Adds lines to the list at the end."""
    return pytestconfig.stash.setdefault(TARGETS, []).extend


@pytest.fixture
def target(request, benchmark):
    """Lists a figure beside its limit. Timings are noisy, so a miss is shown and does not fail."""

    def report(value, unit, at_most=math.inf, at_least=0):
        benchmark.extra_info[unit] = value
        limit = f">= {at_least:g}" if at_least else f"<= {at_most:g}" if at_most < math.inf else ""
        verdict = "" if at_least <= value <= at_most else "MISSED"
        name = request.node.name.removeprefix("test_")
        line = f"{name:<56}{value:>9.3g} {unit:<28}{limit:<9}{verdict}"
        request.config.stash.setdefault(TARGETS, []).append(line.rstrip())

    return report


@pytest.fixture
def in_turns(benchmark):
    """Benchmarks `call`, and runs `reference` between its rounds so that both meet the same noise.

    Returns the last result, and the fastest time of each.
    """

    def measure(call, reference=lambda: None, rounds=25):
        references = []

        def setup():
            started = time.perf_counter()
            reference()
            references.append(time.perf_counter() - started)

        result = benchmark.pedantic(call, setup=setup, rounds=rounds)
        return result, benchmark.stats["min"], min(references)

    return measure


@pytest.fixture
def times_as_long(in_turns, target):
    """Lists the cost of a workload's unit over that of a reference's."""

    def compare(workload, reference, at_most, rounds=7):
        results, ours, theirs = in_turns(workload.call, reference.call, rounds)
        assert results.missing == 0
        target((ours / workload.units) / (theirs / reference.units), "times as long", at_most)

    return compare


@pytest.fixture(scope="session")
def yardstick(pytestconfig):
    """The nanoseconds a unit of each workload, or none without `--yardstick`."""
    if not (command := pytestconfig.getoption("--yardstick")):
        return {}
    lines = subprocess.check_output(shlex.split(command), text=True).splitlines()
    return {row["workload"]: row["ns_per_unit"] for row in map(json.loads, lines)}
