"""This checkout against a git ref: `pytest benches/test_versions.py --against REF`.

Each version has a process of its own. They take turns on one core, so both meet the same noise, and
a trial's ratio is the median over its turns. A process can be unlucky for life, in where its memory
lies. So trials are repeated in fresh processes until the verdict is clear. Their median decides.
"""

import math
import shutil
from pathlib import Path
from statistics import median

import pytest
import ssga_fast as sg
import versions
from workloads import LARGE, VERSIONED

#: Our time over the ref's, past which the test fails.
TOO_SLOW = 1.10
#: By the number of trials so far, the ratio that all must be under for no more to be needed.
CLEARLY_FINE = {1: 0.7, 2: 1.05, 3: 1.05, 4: 1.05, 5: math.inf}
SECONDS_A_TRIAL, FEWEST_TURNS = 0.6, 2

#: Release 0.1.0, and how many times as fast as it each workload is meant to be.
FIRST_RELEASE = "4b1d14a"
GAINS = {"64-replicates": 10, "30-replicates": 8, "1-replicate": 4, "generational": 10}
SINCE_FIRST_RELEASE = {f"{name}-{way}": gain for name in LARGE for way, gain in GAINS.items()}
SINCE_FIRST_RELEASE |= {"any-trap": 3, "tables": 3}


@pytest.fixture(scope="session")
def commit(pytestconfig):
    if not (ref := pytestconfig.getoption("--against")):
        pytest.skip("it needs --against REF")
    return versions.git("rev-parse", "--verify", f"{ref}^{{commit}}")


@pytest.fixture(scope="session")
def folders(pytestconfig, commit):
    """Where our build is, and the ref's."""
    installed = pytestconfig.getoption("--installed")
    ours = Path(sg.__file__).parents[1] if installed else versions.build_checkout()
    return ours, versions.build_commit(commit)


def trial(folders, name):
    """Our time over theirs, and our least seconds."""
    with versions.timer(folders[0], name) as ours, versions.timer(folders[1], name) as theirs:
        turns = []
        while len(turns) < FEWEST_TURNS or sum(a + b for a, b in turns) < SECONDS_A_TRIAL:
            # Whoever goes second finds the caches as the other left them, so the order alternates.
            turns.append((ours(), theirs()) if len(turns) % 2 else (theirs(), ours())[::-1])
    return median(mine / other for mine, other in turns), min(mine for mine, _ in turns)


@pytest.mark.parametrize("name", VERSIONED)
def test_against(name, folders, commit, benchmark, target):
    trials = [benchmark.pedantic(trial, (folders, name))]
    while max(ratio for ratio, _ in trials) > CLEARLY_FINE[len(trials)]:
        trials.append(trial(folders, name))
    ratios, seconds = zip(*trials, strict=True)
    gain = SINCE_FIRST_RELEASE.get(name) if commit.startswith(FIRST_RELEASE) else None
    target(1e9 * min(seconds) / VERSIONED[name]().units, "ns a unit")
    target(1 / median(ratios), f"times as fast as {commit[:7]}", at_least=gain or 0)
    assert median(ratios) <= TOO_SLOW, f"it takes {median(ratios):.2f} times as long as the ref"


@pytest.mark.long
@pytest.mark.parametrize(
    ("command", "most", "rounds"), [("compare", 0.5, 5), ("reproduce second-chance", 0.6, 1)]
)
def test_command(command, most, rounds, folders, commit, in_turns, target, tmp_path):
    def run(side):
        # A second round must not resume the first.
        shutil.rmtree(tmp_path / str(side), ignore_errors=True)
        versions.run_command(folders[side], [*command.split(), "--out", tmp_path / str(side)])

    _, ours, theirs = in_turns(lambda: run(0), lambda: run(1), rounds=rounds)
    assert any((tmp_path / "0").rglob("*.parquet"))
    limit = most if commit.startswith(FIRST_RELEASE) else math.inf
    target(ours, "s")
    target(ours / theirs, f"of the time of {commit[:7]}", at_most=limit)
