"""Changing and noisy problems: their masks, their noise, and what is reported of them."""

import numpy as np
import pytest
import ssga_fast as sg
from helpers import FIVE_SIGMA, assert_frequencies
from scipy import stats

BITS = 30
PLACES = 2 ** np.arange(BITS)
#: A fitness that spells out the genome that it was given.
BINARY = sg.Function(lambda batch: batch @ PLACES, BITS, vectorized=True, name="binary")


def still(n, genome="0", **options):
    """An algorithm that evaluates one genome again and again."""
    return sg.SteadyState(1, 1, None, None, "oldest", initial=genome * n, **options)


def masks(algorithm, problem, evaluations, replicates=20):
    """Each replicate's mask at the last evaluation: `best` is its genome XOR that."""
    results = sg.run(algorithm, problem, evaluations=evaluations, replicates=replicates, seed=1)
    return results.runs.best.to_numpy(int) ^ (results.genomes @ PLACES)


def test_each_mask_differs_from_the_last_in_its_count_of_bits():
    problem = sg.Changing(BINARY, every=5, fraction=0.25)
    seen = np.array([masks(still(BITS), problem, evaluations) for evaluations in range(1, 18)])
    assert not seen[0].any()
    moved = np.bitwise_count(seen[1:] ^ seen[:-1])
    assert moved.T.tolist() == [[0, 0, 0, 0, 8] * 3 + [0]] * 20


def test_a_change_moves_any_bit_alike_whatever_moved_before():
    problem = sg.Changing(BINARY, every=1, fraction=0.01)
    first, second = (masks(still(BITS), problem, evaluations, 20_000) for evaluations in (2, 3))
    pairs = BITS * np.log2(first).astype(int) + np.log2(first ^ second).astype(int)
    assert_frequencies(pairs, np.full(BITS**2, BITS**-2.0))


def test_a_cycle_comes_back_to_its_masks():
    problem = sg.Changing(BINARY, every=2, fraction=0.2, cycle=3)
    seen = np.array([masks(still(BITS), problem, 2 * epoch + 1) for epoch in range(8)])
    np.testing.assert_array_equal(seen[3:], seen[:-3])
    assert (np.bitwise_count(seen[1:3] ^ seen[:2]) == 6).all()


@pytest.mark.parametrize(
    "algorithm",
    [
        sg.SteadyState(10),
        sg.SteadyState(7, "roulette", replacement="crowding", offspring=3, unique=True),
        sg.SteadyState(
            5, hypermutation="hypermutation", immigrants="immigrants", reevaluate="change"
        ),
        sg.Generational(12, elites=0, second_chance="second-chance"),
    ],
    ids=str,
)
def test_all_algorithms_meet_the_same_changes(algorithm):
    problem = sg.Changing(BINARY, every=25)
    expected = masks(still(BITS), problem, 120)
    assert len(set(expected)) == 20
    np.testing.assert_array_equal(masks(algorithm, problem, 120), expected)
    np.testing.assert_array_equal(masks(algorithm, sg.Noisy(problem, flip=0.5), 120), expected)


def test_online_and_offline_average_the_truth_of_each_epoch():
    # Each child is its parent's complement, and so is each mask: 0 4 0 | 0 4 0 | 0 4.
    algorithm = sg.SteadyState(1, 1, None, sg.BitFlip(1), "oldest", initial="0000")
    problem = sg.Noisy(sg.Changing(sg.OneMax(4), every=3, fraction=1), sd=5)
    run = sg.run(algorithm, problem, evaluations=8, seed=1).runs.iloc[0]
    assert (run.online, run.offline, run.best) == (12 / 8, 20 / 8, 4)


def test_a_member_keeps_its_stale_fitness_until_it_is_evaluated_again():
    problem = sg.Changing(sg.OneMax(4), every=3, fraction=1)
    for reevaluate, believed, evaluations in ("never", 4, 4), ("change", 0, 5):
        algorithm = sg.SteadyState(
            1, 1, None, None, "worst:unless_worse=true", initial="1111", reevaluate=reevaluate
        )
        run = sg.run(algorithm, problem, generations=3, seed=1).runs.iloc[0]
        assert (run.best, run.best_observed, run.evaluations) == (0, believed, evaluations)


@pytest.mark.parametrize("make", [sg.SteadyState, sg.Generational])
def test_responses_are_paid_for(make):
    algorithm = make(10, immigrants=sg.Immigrants(0.25), reevaluate="always")
    problem = sg.Noisy(sg.OneMax(20), sd=1)
    spent = sg.run(algorithm, problem, generations=4, seed=1).runs.evaluations[0]
    assert spent == 10 + 4 * (algorithm.children + 3 + 10)
    for budget in (spent - 1, spent - 12):
        assert sg.run(algorithm, problem, evaluations=budget, seed=1).runs.evaluations[0] == budget


def test_added_noise_is_normal_far_into_its_tails():
    problem = sg.Noisy(sg.OneMax(8), sd=3)
    runs = sg.run(still(8, "1"), problem, evaluations=3, replicates=200_000, seed=1).runs
    noise = (runs.best_observed.to_numpy() - 8) / 3
    assert stats.kstest(noise, "norm").pvalue > FIVE_SIGMA
    edges = np.array([-np.inf, -4, -3.5, -3, -2, 0, 2, 3, 3.5, 4, np.inf])
    assert_frequencies(np.digitize(noise, edges) - 1, np.diff(stats.norm.cdf(edges)))


def test_the_luckiest_of_many_evaluations_follows_the_law_of_normal_extremes():
    """It lies near 4 standard deviations, and would show draws that depend on each other."""
    hoarder = sg.SteadyState(1, 1, None, None, "worst:unless_worse=true", initial="0")
    problem = sg.Noisy(sg.OneMax(1), sd=1)
    runs = sg.run(hoarder, problem, evaluations=20_000, replicates=400, seed=1).runs
    assert stats.kstest(stats.norm.cdf(runs.best_observed) ** 20_000, "uniform").pvalue > FIVE_SIGMA


def test_a_flip_hits_any_one_bit_for_one_evaluation():
    problem = sg.Noisy(sg.LeadingOnes(70), flip=0.3)
    results = sg.run(still(70, "1"), problem, evaluations=5, replicates=50_000, seed=1)
    assert_frequencies(results.runs.best_observed.astype(int), [*[0.3 / 70] * 70, 0.7])
    assert results.genomes.all()
    assert (results.runs[["best", "online", "offline"]] == 70).all(axis=None)


def test_luck_is_never_reported_as_fitness():
    algorithms = sg.grid(sg.SteadyState, population=50, replacement=sg.REPLACEMENTS)
    problem = sg.Noisy(sg.OneMax(100), sd=10)
    results = sg.run(
        algorithms, problem, evaluations=10_000, replicates=40, seed=1, improvements=True
    )
    runs = results.runs
    assert runs.best_observed.max() > 100
    assert runs[["best", "final_best", "final_mean", "online", "offline"]].max(axis=None) <= 100
    assert results.trace[["best", "current_best", "current_mean"]].max(axis=None) <= 100
    assert results.improvements.best.max() <= 100
    assert runs.best_at.isna().all()
    true = runs.assign(ones=results.genomes.sum(axis=1))
    assert true.best.equals(true.ones.astype(float))
    means = true.groupby("algorithm", observed=True)[["ones", "best_observed"]].mean()
    ranked = means.loc[results.ranking.algorithm]
    assert ranked.ones.is_monotonic_decreasing
    assert not ranked.best_observed.is_monotonic_decreasing


def test_a_noisy_problem_reaches_a_target_by_its_true_fitness():
    problem = sg.Noisy(sg.OneMax(12), sd=4)
    options = {"evaluations": 50, "target": "optimum", "replicates": 50, "seed": 1}
    assert not sg.run(still(12, "0"), problem, **options).runs.solved.any()
    assert (sg.run(still(12, "1"), problem, **options).runs.solved_at == 1).all()


def test_a_wrapped_function_gives_the_bits_of_the_built_in_problem():
    ones = sg.Function(lambda batch: batch.sum(axis=1), 70, vectorized=True)
    algorithms = [make(8, reevaluate="change") for make in (sg.SteadyState, sg.Generational)]
    own, built_in = (
        sg.run(
            algorithms,
            sg.Noisy(sg.Changing(problem, 30), 1, 0.2),
            generations=9,
            replicates=9,
            seed=1,
        ).runs
        for problem in (ones, sg.OneMax(70))
    )
    columns = ["best", "best_observed", "final_mean", "online", "offline", "evaluations"]
    assert own[columns].equals(built_in[columns])
