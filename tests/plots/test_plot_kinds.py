"""What the plots draw."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
import ssga_fast as sg
from scipy import stats

GRID = sg.grid(
    sg.SteadyState,
    population=20,
    selection=sg.grid(sg.Tournament, size=[1, 2, 3, 4, 5]),
    mutation=sg.grid(sg.BitFlip, rate=np.arange(1, 9) / 100),
)


def footer(ax):
    return " ".join(text.get_text().replace("\n", " ") for text in ax.figure.texts)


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
    summary = results.summary()
    leaders = set(summary.label[summary["mean"] == summary["mean"].max()])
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
        ({"metric": "evaluations"}, 'use kind="success"'),
        ({"y": "n"}, "y= is for kind='heatmap'"),
        ({"kind": "scaling"}, "needs one number"),
        ({"kind": "scaling", "x": "replacement"}, "which replacement is not"),
        ({"kind": "scaling", "x": "populaton"}, "did you mean 'population'"),
        ({"kind": "distribution", "metric": "offline"}, "has no offline"),
        ({"kind": "distribution", "metric": "success_rate"}, "unknown metric"),
        ({"width": "colum"}, "did you mean 'column'"),
        ({"width": 800}, "inches"),
        ({"top": 0}, "top must be"),
    ],
)
def test_what_cannot_be_drawn_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sg.run(GRID[0], sg.OneMax(8), generations=1).plot(**options)
    assert not plt.get_fignums()


@pytest.mark.parametrize("kind", ["takeover", "growth"])
def test_a_model_and_a_simulation_share_axes(kind):
    takeover = sg.Takeover(30, "random")
    ax = sg.simulate(takeover, seed=1).plot(sg.model(takeover).plot(kind=kind), kind=kind)
    assert [line.get_ydata()[-1] for line in ax.lines] == pytest.approx([31 / 60] * 2, abs=0.08)
    assert len({line.get_color() for line in ax.lines}) == len(ax.get_legend().texts) == 2


def test_a_heat_map_averages_success_over_what_every_cell_has():
    whole = sg.grid(
        sg.SteadyState, population=[10, 20], selection=[2, 4], replacement=["worst", "random"]
    )
    extra = sg.SteadyState(population=10, replacement="oldest")
    results = sg.run([*whole, extra], sg.OneMax(16), evaluations=150, replicates=20, seed=1)
    ax = results.plot(kind="heatmap", metric="success_rate", average="replacement")
    runs = results.runs.query("replacement != 'oldest'")
    rates = runs.pivot_table("solved", ax.get_ylabel(), ax.get_xlabel())
    np.testing.assert_allclose(ax.images[0].get_array(), rates.to_numpy(float))
    assert "every cell has" in footer(ax)


@pytest.mark.parametrize(
    ("algorithms", "x", "lines"),
    [
        (
            sg.grid(sg.Generational, population=[10, 20, 40], elites=[0, 1]),
            "population",
            ["elites=0", "elites=1"],
        ),
        (
            sg.grid(sg.SteadyState, selection=[2, 4, 8], population=[10, 20]),
            "selection_size",
            ["N=10", "N=20"],
        ),
    ],
)
def test_scaling_joins_the_algorithms_that_differ_only_in_x(algorithms, x, lines):
    results = sg.run(algorithms, sg.NK(30, 2), evaluations=200, replicates=5, seed=1)
    ax = results.plot(kind="scaling", x=x)
    assert [line.get_label() for line in ax.lines] == lines
    summary = results.summary()
    for at, (line, bars) in enumerate(zip(ax.lines, ax.collections, strict=True)):
        assert list(line.get_xdata()) == sorted(set(results.runs[x]))
        rows = summary.set_index("mean").loc[line.get_ydata()]
        assert all(lines[at] in label for label in rows.label)
        np.testing.assert_allclose(
            np.array(bars.get_segments())[:, :, 1], rows[["mean_low", "mean_high"]]
        )
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")


def test_scaling_gives_each_family_of_problems_a_panel():
    sizes = [8, 16]
    problems = [*sg.grid(sg.NK, n=sizes, k=[1, 2], instance=[0, 1]), *sg.grid(sg.OneMax, n=sizes)]
    results = sg.run(GRID[:2], problems, evaluations="5*n", replicates=2, seed=1)
    axes = results.plot(kind="scaling", over="instance", metric="best")
    assert [ax.get_title("left") for ax in axes] == ["nk:k=1", "nk:k=2", "onemax"]
    assert all(list(line.get_xdata()) == sizes for ax in axes for line in ax.lines)
    single_traps = [sg.Trap(n, block=n) for n in sizes]
    ax = sg.run(GRID[0], single_traps, generations=1).plot(kind="scaling", metric="best")
    assert list(ax.lines[0].get_xdata()) == sizes


def test_the_diagram_of_ranks_has_a_bar_over_each_group():
    algorithms = sg.grid(sg.SteadyState, population=20, replacement=sg.REPLACEMENTS)
    results = sg.run(
        algorithms, sg.grid(sg.OneMax, n=range(60, 76)), evaluations=300, replicates=5, seed=1
    )
    ranks, ax = results.ranks(), results.plot(kind="ranks")
    mean_rank = ranks.table.set_index("label").mean_rank
    assert {text.get_text() for text in ax.texts} == {
        f"{k} ({v:.2f})" for k, v in mean_rank.items()
    }
    bars = [line.get_xdata() for line in ax.lines if line.get_gid() == "group"]
    groups = [mean_rank[[group[0], group[-1]]] for group in ranks.groups if len(group) > 1]
    assert len(groups) > 1
    np.testing.assert_allclose(bars, groups, atol=0.07)


def test_a_changing_problem_shows_each_fall_and_recovery():
    problem = sg.Changing(sg.OneMax(40), every=1000, fraction=0.3)
    algorithms = sg.grid(sg.SteadyState, population=20, replacement=["oldest", "random"])
    results = sg.run(algorithms, problem, evaluations=4000, replicates=10, seed=1)
    ax = results.plot()
    (marks,) = (each for each in ax.collections if each.get_gid() == "changes")
    assert [segment[0, 0] for segment in marks.get_segments()] == [1000, 2000, 3000]
    x, y = ax.lines[0].get_xydata().T
    for change in 1000, 2000, 3000:
        assert y[x > change][0] + 5 < min(y[x <= change][-1], y[x <= change + 1000][-1])
    assert results.plot(kind="distribution").get_xlabel() == "offline"


def test_noisy_curves_name_their_landscape_and_say_how_they_differ_from_the_ranking():
    problems = sg.grid(sg.Noisy, problem=sg.OneMax(20), sd=[1, 5])
    axes = sg.run(GRID[0], problems, generations=2, replicates=2, seed=1).plot()
    assert axes[1].get_title("left") == "noisy onemax, sd=5"
    assert "Rankings go by what a run returns" in footer(axes[0])


def test_a_noisy_function_is_drawn_as_boxes_and_not_as_empty_axes():
    problem = sg.Function(lambda bits: bits.sum(), 9, noisy=True)
    ax = sg.run(GRID[:2], problem, generations=1, replicates=2, seed=1).plot()
    assert (ax.get_xlabel(), len(ax.get_yticklabels())) == ("best", 2)


def test_a_takeover_that_stands_still_does_not_stretch_the_growth_plot():
    still = sg.Takeover(10, sg.CustomReplacement(lambda step: -1), max_steps=2000)
    ax = sg.simulate([still, sg.Takeover(10)], replicates=2, seed=1).plot(kind="growth")
    assert ax.get_xlim()[1] < 100


def test_a_scaling_plot_gives_each_lines_fitted_exponent():
    sizes, keeps_the_best = [16, 32, 64], sg.ReplaceWorst(unless_worse=True)
    algorithms = sg.grid(sg.SteadyState, population=[1, 4], replacement=keeps_the_best)
    options = {"evaluations": 10**5, "target": "optimum", "replicates": 50, "seed": 1}
    results = sg.run(algorithms, sg.grid(sg.LeadingOnes, n=sizes), **options)
    means = results.runs.pivot_table("solved_at", "n", "population").to_numpy(float)
    slopes = [stats.linregress(np.log(sizes), np.log(each)).slope for each in means.T]
    legend = results.plot(kind="scaling", exponent=True).get_legend()
    expected = [f"N={n} (exponent {slope:.2f})" for n, slope in zip((1, 4), slopes, strict=True)]
    assert [each.get_text() for each in legend.texts] == expected
    assert slopes[0] == pytest.approx(2, abs=0.2)


def test_the_bars_of_solved_runs_do_not_depend_on_the_cap():
    def bars(cap):
        options = {"evaluations": cap, "target": "optimum", "replicates": 30, "seed": 1}
        results = sg.run("steady-state", sg.grid(sg.Jump, n=[10, 20], k=2), **options)
        assert results.runs.solved.all()
        return np.array(results.plot(kind="scaling").collections[0].get_segments())

    np.testing.assert_array_equal(bars(10**5), bars(10**9))


@pytest.mark.parametrize("test", [None, "nemenyi"])
def test_no_bar_joins_ranks_that_nemenyis_test_tells_apart(test):
    algorithms = sg.grid(sg.SteadyState, population=20, mutation=np.geomspace(0.01, 0.5, 16))
    results = sg.run(algorithms, sg.grid(sg.OneMax, n=range(60, 71)), generations=20, seed=1)
    ax = results.plot(kind="ranks", **{"test": test} if test else {})
    critical = stats.studentized_range.ppf(0.95, 16, np.inf) * np.sqrt(16 * 17 / 12 / 11)
    spans = [np.ptp(line.get_xdata()) for line in ax.lines if line.get_gid() == "group"]
    assert 0 < max(spans) - 2 * 0.008 * 16 <= critical
    assert "Nemenyi" in footer(ax)


def test_measures_are_drawn_as_curves_boxes_and_cells():
    results = sg.run(GRID[:16], sg.TwoMax(12), generations=3, replicates=4, measures=["distinct"])
    curves = [line.get_ydata() for line in results.plot(metric="distinct").lines]
    np.testing.assert_array_equal(np.ravel(curves), results.trace.distinct)
    means = results.runs.final_distinct.to_numpy().reshape(16, 4).mean(axis=1)
    cells = results.plot(kind="heatmap", metric="final_distinct").images[0].get_array()
    np.testing.assert_allclose(cells.T.ravel(), means)
    boxes = results.plot(kind="distribution", metric="final_distinct")
    centres = [line.get_xdata()[0] for line in boxes.lines if line.get_gid() == "centre"]
    np.testing.assert_allclose(sorted(centres), sorted(means))
    with pytest.raises(ValueError, match=r'measures=\["fixed"\]'):
        results.plot(metric="fixed")


def test_a_curve_against_time_leaves_out_the_algorithms_that_have_none():
    algorithms = sg.grid(sg.SteadyState, population=20, asynchronous=[None, 2, 8])
    results = sg.run(algorithms, sg.OneMax(99), generations=5, replicates=4, seed=1)
    ax = results.plot(x="time")
    np.testing.assert_allclose(
        np.ravel([line.get_xdata() for line in ax.lines]), results.trace.time.dropna()
    )
    assert "Left out, as they have no time" in footer(ax)
    with pytest.raises(ValueError, match="needs an asynchronous algorithm"):
        results.select(algorithm=algorithms[0]).plot(x="time")


def test_runs_that_stop_early_do_not_slow_the_clock():
    algorithm = sg.SteadyState(10, asynchronous=sg.Asynchronous(1, spread=0))
    options = {"evaluations": 1000, "target": "optimum", "replicates": 20, "seed": 1}
    results = sg.run(algorithm, sg.OneMax(20), **options)
    evaluations = results.trace.evaluations.to_numpy()
    going = evaluations <= results.runs.evaluations.max()
    times = results.plot(x="time").lines[0].get_xdata()
    np.testing.assert_allclose(times[going], evaluations[going] - 10)


def test_a_heat_map_says_what_it_leaves_out():
    cells = sg.grid(sg.Cellular, graph=[sg.Ring(9), sg.Star(9)], selection=[2, 3])
    for others in [], [sg.SteadyState(9)]:
        results = sg.run([*cells, *others], sg.OneMax(40), evaluations=90, seed=1)
        ax = results.plot(kind="heatmap", x="graph", y="selection")
        assert ("have no graph or no selection" in footer(ax)) == bool(others)


def test_structures_are_swept_by_their_own_parameters():
    rings, options = sg.grid(sg.Ring, size=[4, 8]), {"evaluations": 400, "seed": 1}
    islands = sg.grid(sg.Islands, algorithm=sg.SteadyState(10), graph=rings, every=[1, 3])
    ax = sg.run(islands, sg.OneMax(40), **options).plot(kind="heatmap")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("graph_size", "migration_every")
    tori = [sg.Cellular(sg.Torus(side, side)) for side in (3, 5)]
    ax = sg.run([*islands, *tori], sg.OneMax(40), **options).plot(kind="scaling", x="population")
    assert [list(line.get_xdata()) for line in ax.lines] == [[40, 80], [40, 80], [9, 25]]
