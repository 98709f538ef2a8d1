"""With uniform selection and no variation, diversity is lost at rates that are known exactly."""

import numpy as np
import pytest
import ssga_fast as sg

SIZE = 20
NEUTRAL = {"population": SIZE, "selection": 1, "crossover": None, "mutation": None}


def diversity_trace(algorithm):
    options = {"generations": 10, "replicates": 20_000, "seed": 1, "diversity": True}
    return sg.run(algorithm, sg.OneMax(64), **options).trace


@pytest.mark.parametrize(
    ("algorithm", "kept_a_generation"),
    [
        (sg.Generational(elites=0, **NEUTRAL), 1 - 1 / SIZE),
        (sg.SteadyState(replacement="random", **NEUTRAL), (1 - 2 / SIZE**2) ** SIZE),
    ],
    ids=["Wright-Fisher", "Moran"],
)
def test_diversity_shrinks_geometrically(algorithm, kept_a_generation):
    trace = diversity_trace(algorithm)
    assert trace.generation.tolist() == list(range(11))
    expected = 0.5 * kept_a_generation**trace.generation
    assert (abs(trace.diversity - expected) < 5 * trace.diversity_se).all()


def test_diversity_under_oldest_follows_the_recursion_of_distances():
    # The expected distance between each two members. A child has the distances of a uniform parent.
    distances, expected = 0.5 * (1 - np.eye(SIZE)), []
    for _ in range(11):
        expected.append(distances.sum() / (SIZE * (SIZE - 1)))
        for slot in range(SIZE):
            distances[slot] = distances[:, slot] = distances.mean(axis=0)
            distances[slot, slot] = 0
    assert expected[-1] == pytest.approx(0.07655, abs=5e-6)
    trace = diversity_trace(sg.SteadyState(replacement="oldest", **NEUTRAL))
    assert (abs(trace.diversity - expected) < 5 * trace.diversity_se).all()
