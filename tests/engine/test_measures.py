"""The built-in measures against NumPy and closed forms. Recording them changes no result."""

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import assert_mean
from scipy.spatial.distance import pdist

MEASURES = ["diversity", "distinct", "fixed", "fitness_sd"]


def numpy_diversity(population):
    return pdist(population.genomes, "hamming").mean()


def numpy_distinct(population):
    return len({genome.tobytes() for genome in population.genomes})


def numpy_fixed(population):
    return (population.genomes == population.genomes[0]).all(axis=0).mean()


def numpy_fitness_sd(population):
    return population.fitness.std()


IN_NUMPY = [numpy_diversity, numpy_distinct, numpy_fixed, numpy_fitness_sd]
ALGORITHMS = [
    sg.SteadyState(2),
    sg.SteadyState(70, 4, mutation="0.2/n"),
    sg.SteadyState(300, 8, None, None, "oldest", second_chance="second-chance"),
    sg.Generational(9, immigrants="immigrants:rate=0.01"),
    "steady-state:population=9,asynchronous=(asynchronous:workers=4)",
    "cellular:graph=(torus:rows=3,columns=4)",
    "islands:algorithm=(generational:population=5),graph=(ring:size=3),every=2",
]
PROBLEMS = [
    sg.OneMax(3),
    sg.Trap(64),
    sg.NK(130, 2),
    sg.Function(lambda batch: 1e9 + batch.sum(axis=1), 65, minimize=True, vectorized=True),
]


@pytest.mark.parametrize("problem", PROBLEMS, ids=str)
def test_each_measure_agrees_with_numpy(problem):
    options = {"generations": 6, "replicates": 3, "seed": 1}
    results = sg.run(ALGORITHMS, problem, measures=MEASURES + IN_NUMPY, **options)
    runs, trace = results.runs, results.trace
    for name in MEASURES:
        close = {"rtol": 1e-9, "atol": 1e-6 if name == "fitness_sd" else 1e-12}
        np.testing.assert_allclose(runs[f"final_{name}"], runs[f"final_numpy_{name}"], **close)
        np.testing.assert_allclose(trace[name], trace[f"numpy_{name}"], **close)
        last = trace.query("generation == 6")
        finals = runs[f"final_{name}"].to_numpy(float).reshape(-1, 3)
        np.testing.assert_allclose(last[name], finals.mean(axis=1), **close)
        np.testing.assert_allclose(last[f"{name}_se"], finals.std(axis=1, ddof=1) / 3**0.5, **close)


def test_a_first_population_has_the_expected_measures():
    size, n = 6, 4
    options = {"generations": 0, "replicates": 50_000, "seed": 1, "measures": MEASURES}
    runs = sg.run(sg.SteadyState(size), sg.OneMax(n), **options).runs
    assert_mean(runs.final_diversity, 0.5)
    assert_mean(runs.final_distinct, 2**n * (1 - (1 - 2**-n) ** size))
    assert_mean(runs.final_fixed, 2 * 2**-size)
    assert_mean(runs.final_fitness_sd**2, n / 4 * (size - 1) / size)


@pytest.mark.parametrize("problem", [sg.NK(64, 6), sg.Noisy(sg.Trap(64), 1, 0.2)], ids=str)
@pytest.mark.parametrize("measures", [MEASURES, [numpy_fixed]], ids=["built in", "a function"])
def test_recording_changes_no_result(problem, measures):
    options = {"generations": 5, "replicates": 20, "seed": 1}
    plain = sg.run(ALGORITHMS, problem, **options)
    recorded = sg.run(ALGORITHMS, problem, measures=measures, **options)
    for ours, theirs in (recorded.runs, plain.runs), (recorded.trace, plain.trace):
        pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_exact=True)
    np.testing.assert_array_equal(recorded.genomes, plain.genomes)
