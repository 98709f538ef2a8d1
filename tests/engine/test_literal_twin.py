"""The engine against the literal twin: in distribution, and exactly where no chance is involved."""

import json
import random

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_mean
from literal import Run, World
from scipy import stats
from spy import evaluated_genomes
from twin_cases import CASES, MEANS, SCORES, TRAP, name_of


@pytest.mark.parametrize(("algorithm", "problem", "budget"), CASES, ids=str)
def test_agrees_with_the_twin(algorithm, problem, budget):
    means = json.loads(MEANS.read_text())[name_of(algorithm, problem, budget)]
    results = sg.run(algorithm, problem, replicates=20_000, seed=1, diversity=True, **budget)
    runs, last = results.runs, results.trace.iloc[-1]
    diversity, error = means.pop("diversity")
    assert abs(last.diversity - diversity) < 5 * np.hypot(last.diversity_se, error)
    for name, (mean, error) in means.items():
        assert_mean(runs[name], mean, error)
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
            sg.SteadyState,
            population=6,
            replacement=["worst", "worst:unless_worse=true", "oldest-elitist", "conservative"],
            offspring=[1, 4],
            unique=[False, True],
        ),
        sg.SteadyState(6, offspring=50, replacement="worst:unless_worse=true"),
        *sg.grid(sg.Generational, population=6, elites=[0, 2], offspring=[None, 6, 17]),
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
