"""The engine against the literal twin: in distribution, and exactly where no chance is involved."""

import json
import random

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_mean
from literal import Run, World
from literal_structures import CellularRun, IslandsRun
from scipy import stats
from spy import evaluated_genomes
from twin_cases import CASES, MEANS, SCORES, TRAP, name_of

MEASURES = ["diversity", "distinct", "fixed", "fitness_sd"]


def column_of(outcome):
    return f"final_{outcome}" if outcome in MEASURES else outcome


@pytest.mark.parametrize(("algorithm", "problem", "budget"), CASES, ids=str)
def test_agrees_with_the_twin(algorithm, problem, budget):
    means = json.loads(MEANS.read_text())[name_of(algorithm, problem, budget)]
    results = sg.run(algorithm, problem, replicates=20_000, seed=1, measures=MEASURES, **budget)
    runs, last = results.runs, results.trace.iloc[-1]
    for name, (mean, error) in means.items():
        assert_mean(runs[column_of(name)], mean, error)
    assert last.current_mean == pytest.approx(runs.final_mean.mean())
    assert last.current_mean_se == pytest.approx(stats.sem(runs.final_mean))


def replay(algorithm, genomes):
    """The twin, given the engine's genomes in place of its own. Survival is then exact."""
    given = iter(genomes)

    class Given:
        def flips(self, rate):
            return next(given)

        def usual_mutation(self, genome):
            return next(given)

    class PlainReplay(Given, Run):
        pass

    class CellularReplay(Given, CellularRun):
        pass

    arguments = random.Random(1), algorithm, World(None, TRAP, SCORES.__getitem__), len(genomes)
    if isinstance(algorithm, sg.Islands):
        return IslandsRun(*arguments, make_island=PlainReplay)
    return (CellularReplay if isinstance(algorithm, sg.Cellular) else PlainReplay)(*arguments)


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
        *sg.grid(
            sg.Cellular,
            graph=sg.Torus(2, 3),
            update=["synchronous", "line-sweep"],
            unless_worse=[False, True],
        ),
        *sg.grid(
            sg.Islands,
            algorithm=[
                sg.SteadyState(4, replacement="oldest", unique=True),
                sg.Generational(4, mutation=0.3),
            ],
            graph=[sg.Star(4), sg.Ring(3, directed=True)],
            every=2,
            migrants=2,
            replacement=["worst", "worst:unless_worse=true", "oldest-elitist"],
        ),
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
        measures=MEASURES,
    )
    genomes = (bits @ 2 ** np.arange(12)).tolist()
    expected = replay(algorithm, genomes).evolve().outcome()
    run = results.runs.iloc[0]
    assert expected.pop("evaluations") == run.evaluations == len(genomes)
    for name in MEASURES:
        assert expected.pop(name) == pytest.approx(run[column_of(name)])
    assert expected == pytest.approx({name: sign * run[name] for name in expected})
