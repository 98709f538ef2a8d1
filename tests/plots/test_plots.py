"""What the plots draw."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
import ssga_fast as sg

GRID = sg.grid(
    sg.SteadyState,
    population=20,
    selection=sg.grid(sg.Tournament, size=[1, 2, 3, 4, 5]),
    mutation=sg.grid(sg.BitFlip, rate=np.arange(1, 9) / 100),
)


@pytest.fixture(scope="module")
def results():
    options = {"replicates": 8, "seed": 1, "diversity": True, "improvements": True}
    return sg.run(GRID, sg.OneMax(20), generations=6, **options)


@pytest.mark.parametrize("metric", ["best", "current_mean", "diversity"])
def test_curves_are_the_trace_with_a_distinct_style_each(results, metric):
    _, ax = plt.subplots()
    assert results.plot(ax, metric=metric) is ax
    np.testing.assert_array_equal(
        [line.get_ydata() for line in ax.lines], results.trace[metric].to_numpy().reshape(40, 7)
    )
    assert len({(line.get_color(), str(line._unscaled_dash_pattern)) for line in ax.lines}) == 40
    assert len(ax.collections) == len(ax.get_legend().texts) == 40


def test_distributions_put_the_best_at_the_top(results):
    labels = [label.get_text() for label in results.plot(kind="distribution").get_yticklabels()]
    means = results.summary()["mean"]
    leaders = {
        f"{GRID[at].selection}, {GRID[at].mutation}" for at in means.index[means == means.max()]
    }
    assert len(labels) == 40
    assert labels[-1] in leaders


def test_a_heat_map_finds_the_two_swept_parameters(results):
    ax = results.plot(kind="heatmap")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("selection_size", "mutation_rate")
    np.testing.assert_array_equal(ax.images[0].get_array().T.ravel(), results.summary()["mean"])
    with pytest.raises(ValueError, match="mutation_rate also varies"):
        results.plot(kind="heatmap", x="selection_size", y="population")


def test_the_fixed_target_curve_ends_at_the_expected_evaluations(results):
    solved = results.summary().query("0 < success_rate < 1").iloc[0]
    line = results.select(algorithm=solved.algorithm).plot(kind="fixed-target").lines[0]
    assert line.get_xydata()[-1] == pytest.approx([20, solved.expected_evaluations])


def test_the_ecdf_counts_runs_and_targets(results):
    one = results.select(algorithm=GRID[9])
    first = one.improvements.query("evaluation == 1").best
    targets = np.arange(np.ceil(first.median()), one.runs.best.max() + 1)
    shares = one.plot(kind="ecdf").lines[0].get_ydata()
    assert (shares[0], shares[-1]) == tuple(
        np.mean(v.to_numpy()[:, None] >= targets) for v in (first, one.runs.best)
    )


def test_each_problem_gets_a_panel_and_its_name_stays_text():
    problems = [sg.OneMax(8), sg.Function(np.sum, 8, name=r"$\broken{$ _cost")]
    results = sg.run(GRID[:2], problems, generations=2, seed=1)
    axes = results.plot()
    axes[0].figure.savefig(io.BytesIO())
    assert [ax.get_title("left") for ax in axes] == ["onemax:n=8", r"\$\broken{\$ _cost"]
    assert len(results.plot(plt.subplots()[1]).lines) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "diversity"}, "diversity=True"),
        ({"kind": "ecdf"}, "improvements=True"),
        ({"kind": "pie"}, "pie"),
    ],
)
def test_what_was_not_recorded_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sg.run(GRID[0], sg.OneMax(8), generations=1).plot(**options)


@pytest.mark.parametrize("kind", ["takeover", "growth"])
def test_a_model_and_a_simulation_share_axes(kind):
    takeover = sg.Takeover(30, "random")
    ax = sg.simulate(takeover, seed=1).plot(sg.model(takeover).plot(kind=kind), kind=kind)
    assert [line.get_ydata()[-1] for line in ax.lines] == pytest.approx([31 / 60] * 2, abs=0.08)
    assert len({line.get_color() for line in ax.lines}) == len(ax.get_legend().texts) == 2
