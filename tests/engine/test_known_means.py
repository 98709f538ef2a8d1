"""Whole runs against independent programs and mathematics."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
import ssga_fast as sg
from expected import GENERATIONAL, STEADY_STATE
from helpers import assert_mean
from scipy import stats


def assert_means(runs, expected):
    for metric, (mean, error) in zip(("best", "final_best", "final_mean"), expected, strict=True):
        assert_mean(runs[metric], mean, error)


@pytest.mark.parametrize(("replacement", "chance"), STEADY_STATE)
def test_steady_state(replacement, chance):
    second_chance = chance and sg.SecondChance(*chance)
    algorithm = sg.SteadyState(50, replacement=replacement, second_chance=second_chance)
    results = sg.run(algorithm, sg.Trap(64), generations=20, replicates=16_000, seed=1)
    assert_means(results.runs, STEADY_STATE[replacement, chance])


@pytest.mark.parametrize(("problem", "elites", "chance"), GENERATIONAL)
def test_generational(problem, elites, chance):
    options = {"elites": elites, "second_chance": chance and sg.SecondChance(*chance)}
    algorithm = sg.Generational(128, sg.Tournament(4), mutation=sg.BitFlip(0.05), **options)
    results = sg.run(algorithm, f"{problem}:n=64", generations=100, replicates=2000, seed=1)
    assert_means(results.runs, GENERATIONAL[problem, elites, chance])


@pytest.mark.parametrize(
    ("problem", "evaluations", "replicates"),
    [
        (sg.OneMax(100), 1070.54, 20_000),
        # Böttcher, Doerr and Neumann (2010).
        (sg.LeadingOnes(100), 1 + (0.99**-99 - 0.99) / (2 * 0.01**2), 3000),
    ],
)
def test_runtime_of_the_one_plus_one_ea(problem, evaluations, replicates):
    ea = sg.SteadyState(1, crossover=None, replacement=sg.ReplaceWorst(unless_worse=True))
    results = sg.run(
        ea, problem, evaluations=10**6, target="optimum", replicates=replicates, seed=1
    )
    assert set(results.runs.stopped) == {"target"}
    assert_mean(results.runs.evaluations, evaluations)
    assert results.summary().expected_evaluations[0] == pytest.approx(results.runs.best_at.mean())


def test_runtime_of_random_local_search():
    search = sg.SteadyState(1, 1, None, sg.FlipExactly(1), "worst:unless_worse=true")
    results = sg.run(
        search, sg.OneMax(100), evaluations=10**6, target="optimum", replicates=20_000, seed=1
    )
    # With z zeros at the start, the coupon collector needs n times the z-th harmonic number.
    waits = 100 * np.cumsum(1 / np.arange(1, 101))
    expected = 1 + stats.binom.pmf(range(1, 101), 100, 0.5) @ waits
    assert expected == pytest.approx(450.42, abs=0.005)
    assert_mean(results.runs.evaluations, expected)


LITERAL_REPLICATES = 8000
LITERAL = tomllib.loads(Path(__file__).with_name("literal_means.toml").read_text())["case"]


@pytest.mark.parametrize("case", LITERAL, ids="{0[algorithm]} on {0[problem]}".format)
def test_every_scheme_agrees_with_an_independent_program(case):
    options = {"generations": case["generations"], "replicates": LITERAL_REPLICATES, "seed": 1}
    runs = sg.run(case["algorithm"], case["problem"], **options).runs
    for metric, (mean, error) in case["means"].items():
        assert_mean(runs[metric], mean, error)
