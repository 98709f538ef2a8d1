"""The large-N model of the strategies that go by age, against simulation and closed forms."""

import math

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import lambertw
from ssga_fast.models import methods

BY_AGE = ["oldest", "oldest-elitist", "conservative"]


def branching(*arguments, **options):
    return sg.model(sg.Takeover(*arguments, **options), "branching")


def assert_like_simulation(takeover, replicates, error):
    """Within the model's relative `error`, and four standard errors of the simulation."""
    model = sg.model(takeover, "branching")
    simulated = sg.simulate(takeover, replicates=replicates, seed=1)
    chance, successes = simulated.probability, simulated.probability * replicates
    sampling = math.sqrt(chance * (1 - chance) / replicates)
    assert abs(model.probability - chance) <= 0.002 + 4 * sampling
    sampling = simulated.std() / math.sqrt(successes)
    assert abs(model.mean() - simulated.mean()) <= error * model.mean() + 4 * sampling
    for q in 0.1, 0.5, 0.9, 0.99:
        steps = model.quantile(q, given_takeover=True)
        early, late = simulated.cdf([steps * (1 - error), steps * (1 + error)], given_takeover=True)
        sampling = math.sqrt(q * (1 - q) / successes)
        assert early - 4 * sampling <= q <= late + 4 * sampling
    return model, simulated


@pytest.mark.parametrize("start", ["youngest", "random"])
@pytest.mark.parametrize("selection", [2, 3, 4, "tournament:p=0.8"])
@pytest.mark.parametrize("replacement", BY_AGE)
def test_one_copy_among_500_is_like_simulation(replacement, selection, start):
    takeover = sg.Takeover(500, replacement, selection, start=start)
    error = 0.01 if takeover.selection.p < 1 else 0.005
    model, simulated = assert_like_simulation(takeover, 10_000, error)
    both = model.growth().merge(simulated.growth(), on="step")
    assert len(both) > 20
    np.testing.assert_allclose(both.share_x, both.share_y, atol=0.02)
    assert model.std() == pytest.approx(simulated.std(), rel=0.06)


@pytest.mark.parametrize("start", ["youngest", "random"])
@pytest.mark.parametrize("copies", [3, 40, 500])
@pytest.mark.parametrize("replacement", BY_AGE)
def test_several_copies_are_like_simulation(replacement, copies, start):
    assert_like_simulation(sg.Takeover(1000, replacement, 2, copies, start), 2000, error=0.015)


@pytest.mark.parametrize("size", [2, 3, 4, 16])
def test_the_probability_is_that_a_poisson_process_survives(size):
    survival = 1 + lambertw(-size * math.exp(-size)).real / size
    assert branching(10**4, "oldest", size).probability == pytest.approx(survival, abs=1e-8)
    several = branching(10**4, "oldest", size, copies=3)
    assert several.probability == pytest.approx(1 - (1 - survival) ** 3, abs=1e-8)
    # The mean of 1 - exp(-size * survival * life) over a uniform life.
    at_random = branching(10**4, "oldest", size, start="random")
    assert at_random.probability == pytest.approx(1 - 1 / size, abs=1e-4)


def test_ten_times_the_members_cost_the_time_in_which_the_copies_grow_tenfold():
    # Under conservative they grow as e^t. The last outsiders, whose share is squared in each
    # generation, need one generation more each time that ln N doubles.
    small, large = (branching(size, "conservative").mean() / size for size in (10**6, 10**7))
    assert large - small == pytest.approx(math.log(10) + math.log2(7 / 6), abs=0.03)


@settings(max_examples=30)
@given(
    st.sampled_from([2, 7, 400, 10**5, 10**7]),
    st.sampled_from(BY_AGE),
    st.sampled_from([2, 5, 32, "tournament:p=0.7"]),
    st.sampled_from([0, 0.001, 0.5]),
    st.sampled_from(["youngest", "random"]),
)
def test_the_model_is_a_distribution(size, replacement, selection, share, start):
    size = max(size, 100) if isinstance(selection, str) else size
    copies = max(1, int(share * size))
    model = branching(size, replacement, selection, copies, start)
    steps = np.linspace(0, model.mean() + 40 * model.std(), 4000)
    curve = model.cdf(steps, given_takeover=True)
    assert (np.diff(curve) >= 0).all()
    assert (model.cdf(size - copies - 1), curve[-1]) == pytest.approx((0, 1), abs=1e-5)
    assert np.trapezoid(1 - curve, steps) == pytest.approx(model.mean(), rel=0.005, abs=1)
    shares = model.growth().share
    assert shares.iloc[0] == pytest.approx(copies / size)
    assert shares.iloc[-1] == pytest.approx(model.probability, abs=1e-3)


def test_it_is_the_default_from_a_hundred_members_and_says_what_it_is():
    model = sg.model(sg.Takeover(100, "oldest"))
    assert model.method == "branching"
    assert "large-N approximation" in repr(model)
    assert "large-N approximation" in model.caption
    assert sg.model(sg.Takeover(100, "random")).method == "exact"
    assert sg.model(sg.Takeover(10, "oldest")).method == "exact"
    with pytest.raises(ValueError, match='method="branching" for a large-N'):
        sg.model(sg.Takeover(99, "oldest"))
    with pytest.raises(ValueError, match="no transition matrix"):
        model.transition_matrix()
    assert methods(sg.Takeover(20, "oldest")) == ["exact", "linear"]
    assert methods(sg.Takeover(21, "oldest")) == ["branching", "linear"]


@pytest.mark.parametrize(
    ("takeover", "message"),
    [
        (sg.Takeover(500), 'worst has method="exact"'),
        (sg.Takeover(500, "oldest", "linear-rank"), "tournament of 2 to 32, not linear-rank"),
        (sg.Takeover(500, "oldest", 1), "tournament of 2 to 32"),
        (sg.Takeover(500, "oldest", 33), "tournament of 2 to 32"),
        (sg.Takeover(500, "oldest", "tournament:p=0.5"), "p of at least 0.55"),
        (sg.Takeover(199, "conservative", "tournament:p=0.6"), "at least 200 for p=0.6"),
        (sg.Takeover(500, "oldest", copies=251), "half of the members"),
    ],
    ids=str,
)
def test_what_it_would_get_wrong_is_refused(takeover, message):
    with pytest.raises(ValueError, match=message):
        sg.model(takeover, "branching")
