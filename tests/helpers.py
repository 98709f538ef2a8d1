"""Assertions and tools that the tests share."""

import subprocess
import sys
import textwrap
import time

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from scipy import stats

#: A chi-square or Kolmogorov p this small is as rare as five standard errors.
FIVE_SIGMA = 6e-7
OUTCOMES = ["replicate", "best", "best_at", "final_best", "final_mean", "evaluations", "stopped"]

#: For a test that forks, sends a signal, or needs what else Windows lacks.
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
#: For a test that needs file names of any bytes, or limits on resources, which macOS lacks too.
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def assert_same(ours, theirs):
    """Bit for bit."""
    pd.testing.assert_frame_equal(ours.runs, theirs.runs, check_exact=True)
    if isinstance(ours, sg.Results):
        pd.testing.assert_frame_equal(ours.trace, theirs.trace, check_exact=True)
        for n in set(ours.runs.n):
            np.testing.assert_array_equal(ours.select(n=n).genomes, theirs.select(n=n).genomes)
    else:
        for takeover in ours.takeovers:
            growths = ours[takeover].growth(), theirs[takeover].growth()
            pd.testing.assert_frame_equal(*growths, check_exact=True)


def assert_mean(values, expected, error=0.0):
    """Within five standard errors, counting that of the expected value."""
    values = np.asarray(values, float)
    assert abs(values.mean() - expected) <= 5 * np.hypot(stats.sem(values), error) + 1e-12


def assert_frequencies(samples, chances):
    """The samples, which are indices, follow these chances. Rare outcomes are pooled."""
    counts = np.bincount(samples, minlength=len(chances))
    expected = np.asarray(chances) * len(samples)
    assert len(counts) == len(expected)
    assert not counts[expected == 0].any()
    rare = expected < 10
    counts, expected = (np.append(c[~rare], c[rare].sum()) for c in (counts, expected))
    seen = expected > 0.5
    statistic = ((counts - expected)[seen] ** 2 / expected[seen]).sum()
    assert stats.chi2.sf(statistic, max(1, seen.sum() - 1)) > FIVE_SIGMA


def evaluated(algorithm, n, fitness=lambda batch: np.zeros(len(batch)), minimize=False, **options):
    """Every batch that the fitness was given, with the results."""
    batches = []

    def spy(batch):
        batches.append(batch.copy())
        return fitness(batch)

    results = sg.run(algorithm, sg.Function(spy, n, minimize, vectorized=True), seed=1, **options)
    return batches, results


def python(code, *arguments, **options):
    """Starts a new interpreter on this code."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def output_of(code, *arguments, **options):
    with python(code, *arguments, **options) as process:
        output, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    return output.strip()


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
