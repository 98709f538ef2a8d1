"""The models of every selection, of deletion by rank and of generational takeover."""

import itertools
import math

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from takeover_twin import SELECTIONS, deletion_weights, selection_weights


def chance_of_a_copy(weights, copies):
    return sum(weights[:copies]) / sum(weights)


@pytest.mark.parametrize("selection", [*SELECTIONS, "tournament:p=0.7", "tournament:size=3"])
def test_the_rates_are_those_of_the_members_weights(selection):
    size = 7
    for replacement in "rank:base=0.7", "rank-elitist:base=0.7", "rank:base=1", "generational":
        takeover = sg.Takeover(size, replacement, selection, advantage=3)
        expected = np.eye(size + 1)
        for copies in range(1, size):
            fitness = [3] * copies + [1] * (size - copies)
            child = chance_of_a_copy(selection_weights(takeover.selection, fitness), copies)
            if replacement == "generational":
                expected[copies] = stats.binom.pmf(range(size + 1), size, child)
                continue
            victim = chance_of_a_copy(deletion_weights(takeover.replacement, fitness), copies)
            down, up = (1 - child) * victim, child * (1 - victim)
            expected[copies, copies - 1 : copies + 2] = down, 1 - down - up, up
        found = sg.model(takeover).transition_matrix().toarray()
        np.testing.assert_allclose(found, expected, atol=1e-14)


@pytest.mark.parametrize(
    ("advantage", "size", "copies"),
    [(1.1, 100, 1), (2, 10, 3), (1.0001, 100_000, 40), (1e100, 5, 1)],
)
def test_roulette_with_random_replacement_is_morans_process(advantage, size, copies):
    moran = sg.model(sg.Takeover(size, "random", "roulette", copies, advantage=advantage))
    expected = (1 - advantage**-copies) / (1 - advantage**-size)
    assert moran.probability == pytest.approx(expected, rel=1e-9)


def test_boltzmann_is_roulette_on_another_scale():
    boltzmann = sg.Boltzmann(temperature=1 / math.log(1.1))
    assert round(sg.model(sg.Takeover(100, "random", boltzmann)).probability, 7) == 0.0909157
    assert sg.model(sg.Takeover(100, "random", sg.Boltzmann(1e-300))).probability == 1


@pytest.mark.parametrize(
    ("size", "entrants", "probability", "generations"),
    [(100, 2, 0.798754, 9.62780), (500, 2, 0.797200, 12.38755), (500, 4, 0.980251, 6.45361)],
)
def test_known_generational_takeovers(size, entrants, probability, generations):
    model = sg.model(sg.Takeover(size, "generational", entrants))
    assert (round(model.probability, 6), round(model.mean() / size, 5)) == (
        probability,
        generations,
    )
    median = model.quantile(0.5)
    assert median % size == 0
    assert model.cdf(median - size) == model.cdf(median - 1) < 0.5


@pytest.mark.parametrize(("selection", "copies"), [(1, 1), ("roulette", 1), ("roulette", 300)])
def test_a_slow_generational_takeover_agrees_with_linear_algebra(selection, copies):
    size = 400
    model = sg.model(sg.Takeover(size, "generational", selection, copies, advantage=1.01))
    matrix = model.transition_matrix().toarray()
    visits = np.linalg.inv(np.eye(size - 1) - matrix[1:-1, 1:-1])
    chance = visits @ matrix[1:-1, -1]
    first, second = visits @ chance, 2 * visits @ visits @ chance - visits @ chance
    mean, square = (moment[copies - 1] / chance[copies - 1] for moment in (first, second))
    assert (model.probability, model.mean() / size, model.std() / size) == pytest.approx(
        (chance[copies - 1], mean, math.sqrt(square - mean**2)), rel=1e-8
    )
    step, share = next(model.growth().query(f"step > {600 * size}").itertuples(index=False))
    later = np.linalg.matrix_power(matrix, step // size)[copies]
    assert model.cdf(step) == pytest.approx(later[-1], rel=1e-9)
    assert share == pytest.approx(later @ np.linspace(0, 1, size + 1), rel=1e-9)


def test_the_largest_generational_model_nears_the_branching_process():
    # While copies are rare, each has a Poisson number of children, with mean 2.
    model = sg.model(sg.Takeover(5000, "generational"))
    assert model.probability == pytest.approx(0.796812, abs=1e-4)
    with pytest.raises(ValueError, match=r"stops at population 5,000.*simulate"):
        sg.model(sg.Takeover(5001, "generational"))


@settings(max_examples=40)
@given(
    st.sampled_from([2, 3, 40, 300]),
    st.sampled_from(["worst", "random", "rank", "rank-elitist:base=0.5", "kill-tournament:size=9"]),
    st.sampled_from([*SELECTIONS[2:4], *SELECTIONS[5:], "truncation:fraction=0.01"]),
    st.sampled_from([0, 0.5, 1]),
)
def test_curves_agree_with_stepping_the_matrix(size, replacement, selection, share):
    copies = 1 + round(share * (size - 2))
    model = sg.model(sg.Takeover(size, replacement, selection, copies))
    matrix = model.transition_matrix().toarray()
    steps = [model.quantile(q, given_takeover=True) for q in (0.01, 0.5, 0.99)]
    growth = model.growth().iloc[[len(model.growth()) // 2, -1]]
    after = {t: np.linalg.matrix_power(matrix, t)[copies] for t in [*steps, *growth.step]}
    assert model.cdf(steps) == pytest.approx([after[t][-1] for t in steps], abs=2e-9)
    shares = [after[t] @ np.linspace(0, 1, size + 1) for t in growth.step]
    assert growth.share.tolist() == pytest.approx(shares, abs=1e-7)


@pytest.mark.parametrize("replacement", ["worst", "oldest", "conservative"])
def test_a_selection_that_always_picks_a_copy_takes_a_fixed_time(replacement):
    size = 2000 if replacement == "worst" else 12
    model = sg.model(sg.Takeover(size, replacement, "roulette:scaling=window", copies=2))
    assert (model.probability, model.mean(), model.std()) == (1, size - 2, 0)
    assert model.quantile(0.01) == model.quantile(0.99) == size - 2


def test_the_linear_approximation_is_offered_only_where_it_applies():
    takeover = sg.Takeover(50, "oldest", "linear-rank")
    with pytest.raises(ValueError, match=r"use simulate\(\)$"):
        sg.model(takeover)
    with pytest.raises(ValueError, match="needs a tournament of size 2"):
        sg.model(takeover, "linear")


@pytest.mark.parametrize("selection", [*SELECTIONS[:7], "tournament:p=0.7", 1, 3])
def test_pressure_gives_each_ranks_probability(selection):
    found = sg.pressure(selection, 9)
    weights = np.array(selection_weights(found.selection, list(range(9, 0, -1))))
    assert found.table["rank"].tolist() == list(range(1, 10))
    np.testing.assert_allclose(found.table.probability, weights / weights.sum(), atol=1e-15)


@pytest.mark.parametrize("s", [1, 1.3, 2])
def test_linear_rank_is_a_tournament_of_two_distinct_members(s):
    pairs, wins = list(itertools.combinations(range(8), 2)), np.zeros(8)
    for fitter, other in pairs:
        wins[[fitter, other]] += s / 2, 1 - s / 2
    found = sg.pressure(sg.LinearRank(s), 8)
    np.testing.assert_allclose(found.table.probability, wins / len(pairs), atol=1e-15)
    assert found.intensity == pytest.approx((s - 1) / math.sqrt(math.pi), abs=1e-10)


@pytest.mark.parametrize(
    ("selection", "intensity"),
    [(2, 0.5642), (3, 0.8463), (5, 1.1630), (sg.Truncation(0.1), 1.7550), ("truncation", 0.7979)],
)
def test_known_selection_intensities(selection, intensity):
    assert round(sg.pressure(selection, 100_000).intensity, 4) == intensity


def test_intensity_in_a_small_population_is_that_of_the_order_statistics():
    # The greatest of three standard normals has the mean 3 / (2 sqrt(pi)).
    best_of_three = sg.pressure(sg.Truncation(0.3), 3)
    assert best_of_three.intensity == pytest.approx(1.5 / math.sqrt(math.pi), abs=1e-10)


@pytest.mark.parametrize(("entrants", "share"), [(2, 0.4320), (3, 0.5041), (5, 0.6057)])
def test_known_shares_never_picked(entrants, share):
    assert round(sg.pressure(entrants, 500).never_picked, 4) == share


@pytest.mark.parametrize(
    ("selection", "population", "message"),
    [("roulette", 9, "does not go by rank"), (2, 1, "from 2 to"), ("turnament", 9, "did you mean")],
)
def test_what_has_no_pressure_is_refused(selection, population, message):
    with pytest.raises(ValueError, match=message):
        sg.pressure(selection, population)
