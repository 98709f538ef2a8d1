"""The report on a large study, from its folder to its page."""

import subprocess
import sys

import pytest
import ssga_fast as sg


def store(folder, algorithms, problems, replicates):
    sizes = range(10, 10 + algorithms // 4)
    grid = sg.grid(sg.SteadyState, population=sizes, replacement=sg.REPLACEMENTS[:4])
    landscapes = sg.grid(sg.NK, n=[24, 32, 40], k=3, instance=range(problems // 3))
    sg.run(grid, landscapes, evaluations=300, replicates=replicates, seed=1, out=folder)
    return folder


def report(folder):
    command = [sys.executable, "-m", "ssga_fast", "report", folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return store(tmp_path_factory.mktemp("usual"), algorithms=100, problems=30, replicates=100)


@pytest.mark.long
def test_report(usual, in_turns, target):
    _, seconds, _ = in_turns(lambda: report(usual), rounds=2)
    assert "What was found" in (usual / "report.html").read_text(encoding="utf-8")
    target(seconds, "s", at_most=10)


@pytest.mark.long
@pytest.mark.parametrize("larger", ["algorithms", "problems", "replicates"])
def test_report_on_ten_times_the(larger, usual, in_turns, target, tmp_path):
    sizes = {"algorithms": 100, "problems": 30, "replicates": 100}
    store(tmp_path, **sizes | {larger: 10 * sizes[larger]})
    _, seconds, usual_seconds = in_turns(lambda: report(tmp_path), lambda: report(usual), rounds=1)
    target(seconds / usual_seconds, "times as long", at_most=10)
