"""The built-in problems, against their definitions and known facts."""

import ioh
import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_mean


def every_genome(n):
    return (np.arange(2**n)[:, None] >> np.arange(n)) & 1 == 1


@pytest.mark.parametrize(
    ("problem", "name", "scale"),
    [
        (sg.OneMax(70), "OneMax", 1),
        (sg.LeadingOnes(70), "LeadingOnes", 1),
        (sg.Trap(70, 5), "ConcatenatedTrap", 5),
    ],
)
def test_agrees_with_ioh(problem, name, scale):
    oracle = ioh.get_problem(name, 1, 70, ioh.ProblemClass.PBO)
    genomes = np.random.default_rng(1).random((300, 70)) < np.linspace(0, 1, 300)[:, None] ** 0.2
    expected = [scale * oracle(genome.astype(int).tolist()) for genome in genomes]
    np.testing.assert_allclose(problem.evaluate(genomes), expected)


def test_one_genome_gives_a_float_in_any_notation():
    for genome in (
        "1101",
        [1, 1, 0, 1],
        np.array([1.0, 1, 0, 1]),
        np.array([1, 0, 1, 1], bool)[::-1],
    ):
        assert repr(sg.LeadingOnes(4).evaluate(genome)) == "2.0"
    assert sg.OneMax(4).evaluate(np.array([2, 255, 0, 0], "u1").view(bool)) == 2
    with pytest.raises(ValueError, match="4 bits, not 3"):
        sg.OneMax(4).evaluate("101")


def test_the_counting_problems_follow_their_formulas():
    genomes = np.random.default_rng(1).random((500, 130)) < np.linspace(0, 1, 500)[:, None] ** 0.3
    ones = genomes.sum(axis=1)
    jump = np.where((ones <= 130 - 5) | (ones == 130), 5 + ones, 130 - ones)
    assert (sg.Jump(130, 5).evaluate(genomes) == jump).all()
    assert (sg.TwoMax(130).evaluate(genomes) == np.maximum(ones, 130 - ones)).all()
    for block in 1, 2, 13, 65, 130:
        full = genomes.reshape(500, -1, block).all(axis=2).sum(axis=1)
        assert (sg.RoyalRoad(130, block).evaluate(genomes) == block * full).all()


@pytest.mark.parametrize("n", [1, 7, 8, 63, 64, 65, 128, 203])
def test_an_array_of_any_layout_scores_as_its_rows_do(n):
    genomes, problem = np.random.default_rng(n).random((70, 2 * n)) < 0.5, sg.NK(n, 0)
    rows = ["".join(map(str, row.astype(int))) for row in genomes[:, ::2]]
    for batch in genomes[:, ::2], np.asfortranarray(genomes[:, ::2]), genomes[:, ::2].copy():
        assert problem.evaluate(batch).tolist() == [problem.evaluate(row) for row in rows]


def test_a_trap_follows_its_formula():
    by_ones = sg.Trap(6, 6, a=2, b=3, z=4).evaluate(np.tri(7, 6, -1))
    assert by_ones.tolist() == [2, 1.5, 1, 0.5, 0, 1.5, 3]


@pytest.mark.parametrize(
    "problem",
    [
        sg.NK(12, 2),
        sg.NK(12, 3, "adjacent", 5),
        sg.NK(9, 8),
        sg.Trap(12),
        sg.Trap(12, 6, a=9, z=2),
        sg.Jump(9, 3),
        sg.Jump(9, 9),
        sg.TwoMax(9),
        sg.RoyalRoad(12, 4),
    ],
    ids=str,
)
def test_the_optimum_is_the_maximum(problem):
    assert problem.optimum == problem.evaluate(every_genome(problem.n)).max()


def test_the_optimum_is_known_only_where_it_can_be_found():
    assert sg.NK(21, 2).optimum is sg.NK(65, 10, "adjacent").optimum is None
    assert sg.NK(8, 2, instance="per-replicate").optimum is None
    ring = sg.NK(40, 2, "adjacent")
    best = sg.run(sg.SteadyState(300), ring, generations=60, replicates=30, seed=1).runs.best
    assert best.max() == ring.optimum


def test_a_landscape_for_each_replicate_cannot_be_evaluated():
    with pytest.raises(ValueError, match="instance=i"):
        sg.NK(4, 1, instance="per-replicate").evaluate("0000")


def test_a_fully_rugged_landscape_has_the_expected_local_optima():
    def local_optima(instance):
        values = sg.NK(8, 7, instance=instance).evaluate(every_genome(8))
        neighbours = values[np.arange(256)[:, None] ^ (1 << np.arange(8))]
        return (values > neighbours.max(axis=1)).sum()

    assert_mean([local_optima(instance) for instance in range(2000)], 2**8 / 9)


def test_a_smooth_landscapes_optimum_averages_two_thirds():
    assert_mean([sg.NK(10, 0, instance=instance).optimum for instance in range(4000)], 2 / 3)
