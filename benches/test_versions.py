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
from workloads import HEADLINES, VERSIONED

#: Our time over the ref's, past which the test fails.
TOO_SLOW = 1.10
#: By the number of trials so far, the share of the limit that all must be under for no more to be
#: needed.
CLEARLY_FINE = {1: 0.75, 2: 0.95, 3: 0.95, 4: 0.95, 5: math.inf}
SECONDS_A_TRIAL, FEWEST_TURNS = 0.6, 2

#: Release 0.2.0 had fast paths that were not worth their code. Against it, only the commands, the
#: README's table and an unchecked numba fitness are held to `TOO_SLOW`.
SECOND_RELEASE = "1089797"
LONE_REPLICATES = [name for name in VERSIONED if "1-replicate" in name or "small-pop" in name]


def limit_for(name, commit):
    if name in [*HEADLINES, "numba-unchecked"] or not commit.startswith(SECOND_RELEASE):
        return TOO_SLOW
    return 2 if name in LONE_REPLICATES else 1.5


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
    limit = limit_for(name, commit)
    trials = [benchmark.pedantic(trial, (folders, name))]
    while max(ratio for ratio, _ in trials) > limit * CLEARLY_FINE[len(trials)]:
        trials.append(trial(folders, name))
    ratios, seconds = zip(*trials, strict=True)
    target(1e9 * min(seconds) / VERSIONED[name]().units, "ns a unit")
    target(median(ratios), f"times as long as {commit[:7]}", at_most=limit)
    assert median(ratios) <= limit, f"it takes {median(ratios):.2f} times as long as the ref"


@pytest.mark.long
@pytest.mark.parametrize(
    ("command", "rounds"),
    [("compare", 3), ("reproduce smith-vavak", 3), ("reproduce second-chance", 1)],
)
def test_command(command, rounds, folders, commit, benchmark, target, tmp_path):
    def seconds(side):
        # A second round must not resume the first.
        shutil.rmtree(tmp_path / str(side), ignore_errors=True)
        arguments = [*command.split(), "--out", tmp_path / str(side)]
        return versions.time_command(folders[side], arguments)

    turns = benchmark.pedantic(lambda: [(seconds(0), seconds(1)) for _ in range(rounds)])
    assert any((tmp_path / "0").rglob("*.parquet"))
    ours, theirs = map(min, zip(*turns, strict=True))
    target(ours, "s of processor time")
    target(ours / theirs, f"times as long as {commit[:7]}", at_most=TOO_SLOW)
