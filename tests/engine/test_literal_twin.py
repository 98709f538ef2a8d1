"""Combinations of schemes against the literal twin, in small populations where ties are common."""

import random

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import assert_mean
from literal import Run, World
from scipy import stats
from spy import evaluated_genomes

TRAP = sg.Trap(12)
SCORES = TRAP.evaluate(np.arange(2**12)[:, None] >> np.arange(12) & 1).tolist()
CHANGING = sg.Changing(TRAP, every=11, fraction=0.5)
CYCLIC = sg.Changing(TRAP, every=7, fraction=0.3, cycle=3)
NOISY = sg.Noisy(TRAP, sd=2, flip=0.5)
SEQUENTIAL = sg.SecondChance(1, 0.7, sequential=True)
HALF = sg.SecondChance(2, 0.5)
HYPER = sg.Hypermutation(0.4)
ELITE_IMMIGRANTS = sg.Immigrants(0.4, rate=0.1)
steady, generational = sg.SteadyState, sg.Generational

FIXED = [
    steady(7, "tournament:p=0.7", "two-point", replacement="worst:unless_worse=true"),
    steady(7, 3, "uniform", replacement="conservative"),
    steady(7, "tournament:p=0.6", replacement="conservative", second_chance=SEQUENTIAL),
    steady(3, mutation=0.3, replacement="oldest-elitist"),
    steady(7, replacement="oldest-elitist", second_chance=HALF),
    steady(4, mutation=0.2, replacement="kill-tournament-elitist:p=0.6"),
    steady(7, replacement="kill-tournament:size=3", second_chance=SEQUENTIAL),
    steady(7, 1, None, replacement="random-elitist"),
    steady(7, second_chance=sg.SecondChance(3, 0.75)),
    generational(7, "tournament:p=0.8", "two-point:probability=0.5", elites=2),
    generational(6, 1, "uniform", None, elites=1, second_chance=SEQUENTIAL),
    steady(6, "roulette:scaling=window", replacement="conservative", offspring=6),
    steady(6, "boltzmann:temperature=1", replacement="rank:base=0.5", second_chance=HALF),
    steady(5, 1, "uniform", replacement="deterministic-crowding", offspring=8),
    steady(6, replacement="crowding:size=2", offspring=3, unique=True, density=0.2),
    steady(4, "truncation", None, "heavy-tailed", "rank-elitist:base=0.8", offspring=3),
    steady(6, replacement="restricted-tournament:size=3", immigrants=ELITE_IMMIGRANTS),
    generational(5, "tournament:p=0.9", sampling="universal", offspring=9, second_chance=HALF),
    generational(7, "roulette:scaling=sigma", mutation="flip-exactly", sampling="universal"),
]
CASES = [
    *((algorithm, TRAP, {"generations": 3}) for algorithm in FIXED),
    (generational(6, hypermutation=HYPER, reevaluate="change"), CHANGING, {"generations": 4}),
    (steady(4, offspring=3, hypermutation=HYPER), CHANGING, {"evaluations": 36}),
    (
        steady(4, replacement="oldest-elitist", immigrants=ELITE_IMMIGRANTS, reevaluate="change"),
        CYCLIC,
        {"evaluations": 37},
    ),
    (
        generational(5, second_chance=HALF, immigrants="immigrants", reevaluate="always"),
        sg.Noisy(CYCLIC, sd=1),
        {"evaluations": 43},
    ),
    (
        steady(5, "exponential-rank:base=0.6", replacement="parent", reevaluate="always"),
        NOISY,
        {"evaluations": 33},
    ),
    (
        steady(4, "boltzmann:temperature=2", None, unique=True, immigrants=ELITE_IMMIGRANTS),
        sg.Noisy(CHANGING, flip=0.8),
        {"generations": 4},
    ),
]


@pytest.mark.parametrize(("algorithm", "problem", "budget"), CASES, ids=str)
def test_agrees_with_the_twin(algorithm, problem, budget, twins=1500, replicates=20_000):
    rng = random.Random(1)
    literal = pd.DataFrame(
        Run(
            rng,
            algorithm,
            World(rng, problem, SCORES.__getitem__),
            budget.get("evaluations", np.inf),
        )
        .evolve(budget.get("generations", np.inf))
        .outcome()
        for _ in range(twins)
    )
    results = sg.run(algorithm, problem, replicates=replicates, seed=1, diversity=True, **budget)
    runs, last = results.runs, results.trace.iloc[-1]
    assert_mean(literal.pop("diversity"), last.diversity, last.diversity_se)
    for name in literal:
        assert_mean(literal[name], runs[name].mean(), stats.sem(runs[name]))
    assert last.current_mean == pytest.approx(runs.final_mean.mean())
    assert last.current_mean_se == pytest.approx(stats.sem(runs.final_mean))


class Replay(Run):
    """The twin, given the engine's genomes in place of its own. Survival is then exact."""

    def __init__(self, algorithm, genomes):
        self.genomes = iter(genomes)
        super().__init__(
            random.Random(1), algorithm, World(None, TRAP, SCORES.__getitem__), len(genomes)
        )

    def flips(self, rate):
        return next(self.genomes)

    def mutate(self, genome):
        return next(self.genomes)


@pytest.mark.parametrize("sign", [1, -1], ids=["maximised", "minimised"])
@pytest.mark.parametrize(
    "algorithm",
    [
        *sg.grid(
            steady,
            population=6,
            replacement=["worst", "worst:unless_worse=true", "oldest-elitist", "conservative"],
            offspring=[1, 4],
            unique=[False, True],
        ),
        steady(6, offspring=50, replacement="worst:unless_worse=true"),
        *sg.grid(generational, population=6, elites=[0, 2], offspring=[None, 6, 17]),
    ],
    ids=str,
)
def test_the_survivors_are_exactly_the_twins(algorithm, sign):
    bits, results = evaluated_genomes(
        algorithm,
        12,
        lambda batch: sign * TRAP.evaluate(batch),
        minimize=sign < 0,
        evaluations=203,
        diversity=True,
    )
    genomes = (bits @ 2 ** np.arange(12)).tolist()
    expected = Replay(algorithm, genomes).evolve().outcome()
    run = results.runs.iloc[0]
    assert expected.pop("evaluations") == run.evaluations == len(genomes)
    assert expected.pop("diversity") == pytest.approx(results.trace.diversity.iloc[-1])
    assert expected == pytest.approx({name: sign * run[name] for name in expected})
