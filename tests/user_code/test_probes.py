"""The tests of a noisy function hold their level under any noise, and notice a gross change."""

import numpy as np
import pytest
import ssga_fast as sg
from ssga_fast import user_code
from ssga_fast.user_code import probes

NOISES = {
    "normal": lambda generator, size: generator.normal(size=size),
    "log-normal": lambda generator, size: generator.lognormal(0, 2, size),
    "rare failures": lambda generator, size: 1.0 * (generator.random(size) < 0.97),
    "rare windfalls": lambda generator, size: (
        generator.normal(size=size) + 100 * (generator.random(size) < 0.02)
    ),
}


def refusals(noise, trials, genomes, shift=0):
    """Of stores with so many genomes, each the luckiest of 20 calls and then scored 32 times."""
    generator, count = np.random.default_rng(1), 0
    for _ in range(trials):
        means = np.resize(noise(generator, (genomes, 32)).mean(axis=1), 4)
        observed = np.resize(noise(generator, (genomes, 20)).max(axis=1), 4)
        fresh = probes.has_left_means(means, observed, lambda: noise(generator, 4) + shift, 20)
        count += fresh is not None
    return count


@pytest.mark.parametrize("genomes", [1, 4])
@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_a_store_is_seldom_refused_by_chance(noise, genomes):
    # At a level of 1 in 10,000, more than 1 in 500 has a chance of 0.001.
    assert refusals(noise, 500, genomes) <= 1


@pytest.mark.parametrize("shift", [-5, 5])
def test_a_store_notices_a_shift_of_five_standard_deviations(shift):
    assert refusals(NOISES["normal"], 30, 4, shift) == 30


def check_journal(function, genomes, scores):
    now = function.identify()
    user_code.check_journal(function, now, [now.text], genomes, scores, "the journal")


def test_a_journal_is_refused_only_if_nearly_all_differences_share_a_sign():
    """Of the 65,536 equally likely patterns of signs, a level of 1 in 10,000 allows six."""
    function, sizes = sg.Function(lambda bits: 0.0, 1, noisy=True), np.arange(1.0, 17)
    for flipped, is_refused in ([], True), ([0], True), ([1], True), ([2], False), ([0, 1], False):
        stored = sizes.copy()
        stored[flipped] *= -1
        if is_refused:
            with pytest.raises(ValueError, match="have shifted alike"):
                check_journal(function, ["1"] * 16, stored)
        else:
            check_journal(function, ["1"] * 16, stored)


def test_a_journal_scores_its_best_genome_and_the_one_farthest_from_it():
    seen = []
    function = sg.Function(lambda bits: seen.append(bits.tolist()) or bits.sum(), 3)
    check_journal(function, ["010", "110", "001", "100"], [1, 2, 1, 1])
    assert seen == [[1, 1, 0], [0, 0, 1]]
    with pytest.raises(ValueError, match=r"genome 001 scored 0.0, and now scores 1.0"):
        check_journal(function, ["110", "001"], [2, 0])


@pytest.mark.parametrize(
    ("stored", "fresh", "is_same"),
    [
        (0.1 + 0.2, 0.3, True),
        (np.float32(0.3), np.nextafter(np.float32(0.3), 1), True),
        (-np.inf, -np.inf, True),
        (0.3, 0.3000001, False),
        (10**6, 10**6 + 1, False),
        (10**12, 10**12 + 1, False),
        (1, np.nan, False),
    ],
)
def test_only_rounding_is_forgiven(stored, fresh, is_same):
    assert user_code.same_score(sg.Function(sum, 1), stored, fresh) == is_same
