"""Whole runs against independent programs, mathematics and the literal twin."""

import random

import numpy as np
import pytest
import ssga_fast as sg
import twin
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


SEQUENTIAL = sg.SecondChance(1, 0.7, sequential=True)


@pytest.mark.parametrize(
    "algorithm",
    [
        sg.SteadyState(7, "tournament:p=0.7", "two-point", replacement="worst:unless_worse=true"),
        sg.SteadyState(7, "tournament:size=3", "uniform", replacement="conservative"),
        sg.SteadyState(7, "tournament:p=0.6", replacement="conservative", second_chance=SEQUENTIAL),
        sg.SteadyState(3, mutation="bit-flip:rate=0.3", replacement="oldest-elitist"),
        sg.SteadyState(7, replacement="oldest-elitist", second_chance=sg.SecondChance(2, 0.5)),
        sg.SteadyState(
            4, mutation="bit-flip:rate=0.2", replacement="kill-tournament-elitist:p=0.6"
        ),
        sg.SteadyState(7, replacement="kill-tournament:size=3", second_chance=SEQUENTIAL),
        sg.SteadyState(7, "tournament:size=1", None, replacement="random-elitist"),
        sg.SteadyState(7, second_chance=sg.SecondChance(3, 0.75)),
        sg.Generational(7, "tournament:p=0.8", "two-point:probability=0.5", elites=2),
        sg.Generational(
            6, "tournament:size=1", "uniform", None, elites=1, second_chance=SEQUENTIAL
        ),
    ],
    ids=str,
)
def test_agrees_with_the_twin(algorithm):
    def trap(genome):
        return sum(4 if (ones := sum(genome[at : at + 4])) == 4 else 3 - ones for at in (0, 4, 8))

    rng = random.Random(1)
    literal = np.array([twin.search(rng, algorithm, trap, 12, 3) for _ in range(2500)])
    results = sg.run(
        algorithm, sg.Trap(12), generations=3, replicates=50_000, seed=1, diversity=True
    )
    last = results.trace.iloc[-1]
    for column, name in enumerate(["best", "current_best", "current_mean", "diversity"]):
        assert_mean(literal[:, column], last[name], last[f"{name}_se"])
    assert last.current_mean_se == pytest.approx(stats.sem(results.runs.final_mean))
