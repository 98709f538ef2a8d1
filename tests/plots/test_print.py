"""Figures for print: their size, their names and their styles."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from ssga_fast.plots import text

ALGORITHMS = sg.grid(sg.SteadyState, population=20, replacement=sg.REPLACEMENTS)
AWKWARD = {
    "worst": r"_50% & $\broken{$ a^b ~ naïve μ+λ",
    "oldest": "W" * 60,
    "random": "a name that goes on for much longer than any column is wide, and then goes on",
    "onemax:n=20": "some/very/long/path/to/an/instance/of/a/problem/that/came/from/a/file.cnf",
}


@pytest.fixture(scope="module")
def results():
    problems = sg.grid(sg.OneMax, n=range(20, 27))
    return sg.run(ALGORITHMS, problems, evaluations=300, replicates=5, seed=1)


def assert_fits(figure, inches, data_share=0.2):
    """Nothing leaves the figure, the footer is clear of the panels, and the data have room."""
    figure.canvas.draw()
    width, height = figure.get_size_inches()
    box = figure.get_tightbbox()
    assert width == inches
    assert min(box.x0, box.y0, width - box.x1, height - box.y1) >= 0
    footer = [artist.get_window_extent() for artist in [*figure.legends, *figure.texts]]
    assert not any(ax.get_tightbbox().overlaps(each) for ax in figure.axes for each in footer)
    assert (
        sum(ax.get_position().width * ax.get_position().height for ax in figure.axes) > data_share
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kind": "distribution"},
        {"kind": "ranks"},
        {"kind": "scaling"},
        {"kind": "heatmap", "x": "replacement", "y": "n"},
        {"kind": "heatmap", "x": "n", "y": "replacement"},
    ],
    ids=str,
)
def test_awkward_names_fit_a_column(results, options):
    shown = (
        results if options.get("kind") in ("ranks", "scaling", "heatmap") else results.select(n=20)
    )
    assert_fits(shown.plot(width="column", labels=AWKWARD, **options).figure, 3.3, 0.15)


def test_the_legend_leaves_the_data_room(results):
    ax = results.select(n=20).plot(width="column")
    assert_fits(ax.figure, 3.3, data_share=0.45)
    assert len(ax.figure.legends[0].texts) == len(ALGORITHMS)


def test_many_problems_make_a_grid_with_one_legend(results):
    axes = results.plot(width="page")
    assert axes[0].get_gridspec().get_geometry() == (3, 3)
    assert_fits(axes[0].figure, 7)
    assert len(axes[0].figure.legends) == 1


def test_past_what_a_column_can_name_the_rest_are_grey():
    algorithms = sg.grid(sg.SteadyState, population=range(10, 40))
    results = sg.run(algorithms, sg.NK(30, 2), evaluations=200, replicates=3, seed=1)
    names = [text.get_text() for text in results.plot(width="column").figure.legends[0].texts]
    assert (set(names[:-1]), names[-1]) == (set(results.ranking.label[:8]), "22 others")


def test_labels_rename_algorithms_problems_and_axes(results):
    labels = {"worst": "W", ALGORITHMS[1]: "R", sg.OneMax(20): "Ones", "evaluations": "cost"}
    ax = results.select(n=20).plot(labels=labels)
    assert [line.get_label() for line in ax.lines[:3]] == ["W", "R", "random-elitist"]
    assert (ax.get_title("left"), ax.get_xlabel()) == ("Ones", "cost")
    with pytest.raises(TypeError, match="labels must map"):
        results.plot(labels=["W"])


def style_of(line):
    return line.get_color(), line.get_marker(), str(line._unscaled_dash_pattern)


@pytest.mark.parametrize("kind", ["curve", "success", "scaling"])
def test_a_strategy_keeps_its_style_after_select(results, kind):
    def styles(shown):
        lines = shown.select(n=20).plot(kind=kind, **{"x": "n"} if kind == "scaling" else {}).lines
        return {line.get_label(): style_of(line) for line in lines if line.get_label()[0] != "_"}

    some = styles(results.select(replacement=["oldest", "conservative"]))
    assert len(some) == 2
    assert some.items() <= styles(results).items()


def test_twins_both_show_in_grey():
    twins = sg.grid(
        sg.Takeover, population=200, replacement=["kill-tournament", "kill-tournament-elitist"]
    )
    ax = sg.simulate(twins, replicates=200, seed=1).plot(width="column")
    under, over = ax.lines
    under.set_data(*over.get_data())
    for line in ax.lines:
        line.set_color("black")

    def pixels():
        ax.figure.canvas.draw()
        return np.array(ax.figure.canvas.buffer_rgba())[..., 0] < 128

    both = pixels()
    for line in ax.lines:
        line.set_visible(False)
        assert (both & ~pixels()).sum() > 30
        line.set_visible(True)


def test_matplotlibs_settings_are_obeyed(results):
    chosen = {
        "font.size": 12,
        "font.family": "serif",
        "lines.linewidth": 3,
        "axes.prop_cycle": plt.cycler(color=["#111111", "#222222"]),
        "image.cmap": "gray",
        "figure.figsize": (5, 4),
    }
    before = dict(plt.rcParams)
    with plt.rc_context(chosen):
        ax = results.select(n=20).plot()
        cells = results.plot(kind="heatmap", x="n", y="replacement", metric="best")
        assert_fits(ax.figure, 5)
    assert [to_hex(line.get_color()) for line in ax.lines[:2]] == ["#111111", "#222222"]
    assert {line.get_linewidth() for line in ax.lines} == {3}
    texts = ax.xaxis.label, ax.get_yticklabels()[0], ax.figure.legends[0].texts[0]
    assert {(each.get_size(), *each.get_family()) for each in texts} == {(12, "serif")}
    assert cells.images[0].cmap.name == "gray"
    assert dict(plt.rcParams) == before


def test_a_later_plot_joins_the_legend_of_a_figure_for_print():
    takeover = sg.Takeover(30, "random")
    ax = sg.model(takeover).plot(width="column")
    sg.simulate(takeover, seed=1).plot(ax, labels={takeover: "simulated"})
    (legend,) = ax.figure.legends
    assert [each.get_text() for each in legend.texts][1:] == ["simulated"]
    assert_fits(ax.figure, 3.3)


@settings(max_examples=50)
@given(st.text("iW ,:/=_1é-", max_size=80), st.floats(0.3, 3))
def test_wrapped_text_fits_and_loses_nothing(name, inches):
    wrapped = text.fitted(name, inches, 8)
    assert text.width(wrapped, 8) <= inches
    assert "".join(wrapped.split()) == "".join(name.split())


def footer(figure):
    return " ".join(each.get_text().replace("\n", " ") for each in figure.texts)


def test_a_figure_can_go_without_its_notes(results):
    one = results.select(n=20)
    assert "Whiskers" in footer(one.plot(kind="distribution").figure)
    assert footer(one.plot(kind="distribution", notes=False).figure) == ""
    assert not one.plot(plt.subplots()[1], notes=False).texts


def test_only_the_given_names_become_maths():
    problem = sg.Function(np.sum, 9, name="from $1 to $2")
    results = sg.run(ALGORITHMS[:2], problem, generations=1, seed=1)
    formula = r"$(\mu + 1)$ with $\lambda = 1, \; p = 1/n$"
    ax = results.plot(labels={"worst": formula}, escape=False, width=2)
    ax.figure.canvas.draw()
    shown = ax.figure.legends[0].texts[0].get_text()
    assert shown.replace("\n", " ") == formula
    assert all(line.count("$") % 2 == 0 for line in shown.splitlines())
    assert ax.get_title("left") == r"from \$1 to \$2"
    assert results.plot(labels={"worst": "$x$"}).lines[0].get_label() == r"\$x\$"


@pytest.mark.parametrize("kind", ["curve", "distribution"])
def test_titles_break_between_words(kind):
    names = [f"simulation_of_the_turbine_{number}" for number in range(3)]
    problems = [sg.Changing(sg.LeadingOnes(64), every=20)]
    problems += [sg.Function(np.sum, 8, name=name) for name in names]
    results = sg.run(ALGORITHMS, problems, evaluations=40, seed=1)
    axes = results.plot(kind=kind, width="page" if kind == "distribution" else "column")
    lines = [ax.get_title("left").splitlines() for ax in axes]
    assert lines[1:] == [[name] for name in names]
    assert all(line[-1] in ":,=(" for line in lines[0][:-1])


def test_a_note_names_the_panels_that_it_is_about():
    problems = [sg.OneMax(8), sg.LeadingOnes(200)]
    results = sg.run(ALGORITHMS[0], problems, evaluations=3000, replicates=3, seed=1)
    assert footer(results.plot()[0].figure).startswith("[onemax:n=8] Curves stay level")
    assert footer(results.select(n=8).plot().figure).startswith("Curves stay level")


def test_every_legend_is_in_the_order_of_the_study(results):
    one = results.select(n=20)
    axes = [one.plot(), one.plot(metric="current_mean"), one.plot(kind="success")]
    for ax in [*axes, results.plot(kind="scaling")]:
        assert [each.get_text() for each in ax.get_legend().texts] == list(sg.REPLACEMENTS)


@pytest.mark.parametrize("kind", ["takeover", "growth"])
def test_a_slow_takeover_leaves_the_others_room(kind):
    fast = sg.grid(sg.Takeover, population=60, replacement=["worst", "oldest", "conservative"])
    slow = sg.Takeover(60, "random-elitist", selection=1)
    assert sg.simulate(fast, seed=1).plot(kind=kind).get_xscale() == "linear"
    results = sg.simulate([*fast, slow], seed=1)
    overlaid = results[slow].plot(sg.model(fast[0]).plot(kind=kind), kind=kind)
    for ax in results.plot(kind=kind), overlaid:
        points = ax.lines[0].get_xydata()
        steps = points[points[:, 1].searchsorted([0.02, 0.98])]
        start, end = (ax.transScale + ax.transLimits).transform(steps)[:, 0]
        assert 0 < start < end - 0.1
