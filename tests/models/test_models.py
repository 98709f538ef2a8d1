"""The Markov models, against known values and plain linear algebra."""

import itertools
import math

import numpy as np
import pytest
import ssga_fast as sg
from expected import EXACT, LINEAR
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

BY_COUNT = [
    *("worst", "random", "random-elitist", "kill-tournament", "kill-tournament-elitist:p=0.6"),
    *("kill-tournament:size=4", "kill-tournament:p=0.5"),
]
SELECTIONS = [
    *sg.grid(sg.Tournament, size=[1, 2, 3, 50]),
    sg.Tournament(2, 0.5),
    sg.Tournament(2, 0.7),
]


@pytest.mark.parametrize(
    ("method", "key", "row"),
    [
        (method, *item)
        for method, rows in (("exact", EXACT), ("linear", LINEAR))
        for item in rows.items()
    ],
)
def test_known_values(method, key, row):
    replacement, population, start = key
    model = sg.model(sg.Takeover(population, replacement, start=start), method)
    found = (
        round(model.probability, 9),
        model.quantile(0.5),
        model.quantile(0.99),
        round(model.mean(), 5),
    )
    assert (model.method, found) == (method, row)


@pytest.mark.parametrize(
    ("replacement", "quantiles"),
    [("worst", (628_628, 840_306)), ("random-elitist", (2_384_656, 3_096_862))],
)
def test_quantiles_of_a_hundred_thousand(replacement, quantiles):
    model = sg.model(sg.Takeover(100_000, replacement))
    assert (model.quantile(0.5), model.quantile(0.99)) == quantiles
    assert model.transition_matrix().nnz < 300_003


@pytest.mark.parametrize("size", [2, 3, 50, 1000, 100_000])
def test_rudolphs_closed_forms(size):
    harmonic = math.fsum(1 / k for k in range(1, 2 * size))
    assert sg.model(sg.Takeover(size)).mean() == pytest.approx(
        size / 2 * (harmonic - 1 / size), rel=1e-10
    )
    assert sg.model(sg.Takeover(size, "random")).probability == pytest.approx(
        (size + 1) / (2 * size), rel=1e-10
    )


@pytest.mark.parametrize("size", [2, 10, 100_000])
def test_neutral_drift_is_the_moran_process(size):
    model = sg.model(sg.Takeover(size, "random", "tournament:size=1"))
    assert model.probability == pytest.approx(1 / size)
    assert model.mean() == pytest.approx(size * (size - 1), rel=1e-8)
    assert model.quantile(1 / size) is None
    if size == 100_000:
        # Kimura's diffusion limit for the time to fixation.
        tau, j = model.quantile(0.5, given_takeover=True) / size**2, np.arange(1, 30)
        limit = 1 + ((2 * j + 1) * (-1.0) ** j * np.exp(-j * (j + 1) * tau)).sum()
        assert limit == pytest.approx(0.5, abs=1e-4)


def test_one_outsider_among_a_hundred_thousand():
    # Given takeover, the last outsider of a neutral process dies as a branching process does.
    model = sg.model(sg.Takeover(100_000, "random", "tournament:size=1", copies=99_999))
    for q in 0.01, 0.5, 0.99:
        assert model.quantile(q) == pytest.approx(100_000 * q / (1 - q), rel=2e-3)


def test_a_quantile_that_is_met_exactly():
    model = sg.model(sg.Takeover(2))
    assert model.cdf([-1, 0, 1, 1.9, 2, np.inf]).tolist() == [0, 0, 0.75, 0.75, 0.9375, 1]
    assert [model.quantile(q) for q in (0, 0.75, 0.7500001, 0.9375, 1)] == [0, 1, 2, 2, None]


def by_enumeration(takeover):
    """The count chain's matrix, from every draw of the entrants."""
    size, rule = takeover.population, takeover.replacement

    def chance(members, tournament, favoured, other):
        draws = list(itertools.product(members, repeat=tournament.size))
        return sum(tournament.p * favoured(d) + (1 - tournament.p) * other(d) for d in draws) / len(
            draws
        )

    matrix = np.eye(size + 1)
    for count in range(1, size):
        members = [1] * count + [0] * (size - count)
        child = chance(members, takeover.selection, max, min)
        exposed = members[1:] if rule.elitist and count == 1 else members
        kill = rule if isinstance(rule, sg.KillTournament) else sg.Tournament(1)
        victim = 0 if rule.kind == "worst" else chance(exposed, kill, min, max)
        down, up = (1 - child) * victim, child * (1 - victim)
        matrix[count, count - 1 : count + 2] = down, 1 - down - up, up
    return matrix


@pytest.mark.parametrize("replacement", BY_COUNT)
def test_the_rates_are_those_of_the_definitions(replacement):
    for selection in [s for s in SELECTIONS if s.size < 5]:
        takeover = sg.Takeover(5, replacement, selection)
        matrix = sg.model(takeover).transition_matrix()
        assert sparse.issparse(matrix)
        np.testing.assert_allclose(matrix.toarray(), by_enumeration(takeover), atol=1e-15)


@given(
    st.sampled_from([2, 3, 17, 60, 250]),
    st.sampled_from(BY_COUNT),
    st.sampled_from(SELECTIONS),
    st.sampled_from([0, 0.5, 1]),
)
def test_the_recurrences_agree_with_matrix_powers(size, replacement, selection, share):
    copies = 1 + round(share * (size - 2))
    model = sg.model(sg.Takeover(size, replacement, selection, copies))
    matrix = model.transition_matrix().toarray()
    visits = np.linalg.inv(np.eye(size - 1) - matrix[1:-1, 1:-1])
    chance = visits @ matrix[1:-1, -1]
    first, second = visits @ chance, 2 * visits @ visits @ chance - visits @ chance
    mean, square = (moment[copies - 1] / chance[copies - 1] for moment in (first, second))
    assert (model.probability, model.mean()) == pytest.approx((chance[copies - 1], mean), rel=1e-8)
    assert model.std() ** 2 == pytest.approx(square - mean**2, rel=1e-6, abs=1e-7)

    def after(steps):
        return np.linalg.matrix_power(matrix, steps)[copies]

    for q in 0.001, 0.5, 0.999:
        steps = model.quantile(q, given_takeover=True)
        assert model.cdf(steps) == pytest.approx(after(steps)[-1], abs=2e-9)
        assert (
            model.cdf(steps - 1, given_takeover=True) < q <= model.cdf(steps, given_takeover=True)
        )
    growth = model.growth()
    for steps, expected in growth.iloc[[0, len(growth) // 2, -1]].itertuples(index=False):
        assert after(steps) @ np.linspace(0, 1, size + 1) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    "takeover",
    [
        sg.Takeover(3000, copies=1500),
        sg.Takeover(3000, selection=sg.Tournament(300)),
        sg.Takeover(900, "random"),
    ],
    ids=str,
)
def test_sharp_curves_are_inverted_at_every_step(takeover):
    model = sg.model(takeover)
    backward, now = (
        model.transition_matrix().T,
        np.eye(1, takeover.population + 1, takeover.copies)[0],
    )
    stepped = [(now := backward @ now)[-1] for _ in range(3 * round(model.mean()))]
    curve = model.cdf(np.arange(1, len(stepped) + 1))
    np.testing.assert_allclose(curve, stepped, atol=2e-9)
    assert (np.diff(curve) >= 0).all()


@pytest.mark.parametrize("s", [0.5, 0.7, 1])
def test_linear_oldest_is_a_kill_tournament(s):
    oldest = sg.model(sg.Takeover(40, "oldest", sg.Tournament(2, s)), "linear")
    kill = sg.model(sg.Takeover(40, sg.KillTournament(2, s), sg.Tournament(2, s)))
    assert abs(oldest.transition_matrix() - kill.transition_matrix()).max() < 1e-15


def test_the_printed_conservative_row_follows_from_equation_15():
    for size, printed in {50: (307, 529), 100: (721, 1166), 500: (4821, 7061)}.items():
        x, now, curve = np.arange(size + 1) / size, np.eye(1, size + 1, 1)[0], [0]
        while curve[-1] < 0.99:
            moved = now * x * (1 - x**2)
            now = now - moved + np.roll(moved, 1)
            curve.append(now[-1])
        assert tuple(np.searchsorted(curve, (0.5, 0.99)) - 2) == printed


@pytest.mark.parametrize(
    ("takeover", "method", "message"),
    [
        (sg.Takeover(21, "oldest"), "exact", 'simulate.*method="linear"'),
        (sg.Takeover(50), "linear", 'worst has method="exact"'),
        (sg.Takeover(50, "oldest", start="random"), "linear", "youngest"),
        (sg.Takeover(50, "oldest", "tournament:size=3"), "linear", "size 2"),
        (sg.Takeover(50, "conservative", "tournament:p=0.9"), "linear", r"Tournament\(2, 1.0\)"),
        (sg.Takeover(50), "approximate", "exact, branching, linear"),
    ],
)
def test_what_has_no_model_is_refused(takeover, method, message):
    with pytest.raises(ValueError, match=message):
        sg.model(takeover, method)
