"""A run that failed is never drawn as a time, and a figure says what its results lack."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import ssga_fast as sg

BUDGET = 1500
ALGORITHMS = sg.grid(sg.SteadyState, population=[4, 60], replacement=["worst", "oldest"])


@pytest.fixture(scope="module")
def results():
    problems = sg.grid(sg.Trap, n=[8, 20])
    found = sg.run(
        ALGORITHMS, problems, evaluations=BUDGET, target="optimum", replicates=30, seed=1
    )
    rates = found.select(n=20).summary().success_rate
    assert rates.min() == 0 < rates.max() < 1
    return found


@pytest.mark.parametrize("metric", [None, "evaluations"])
def test_a_heat_map_shows_expected_evaluations_and_marks_failures(results, metric):
    hard = results.select(n=20)
    ax, summary = hard.plot(kind="heatmap", metric=metric), hard.summary()
    cells = ax.images[0].get_array().T.ravel().filled(np.inf)
    np.testing.assert_allclose(cells, summary.expected_evaluations)
    hatched, cut = (len(marks.get_paths()) for marks in ax.collections)
    assert (hatched, cut) == ((summary.success_rate == 0).sum(), (summary.success_rate > 0).sum())
    assert any(f"{summary.success_rate.max():.0%}" in text.get_text() for text in ax.texts)


def test_boxes_hold_only_solved_runs_and_count_the_rest(results):
    hard = results.select(n=20)
    ax, summary = hard.plot(kind="distribution"), hard.summary()
    times = np.concatenate([line.get_xdata() for line in ax.lines if line.get_gid() != "centre"])
    assert times.max() == hard.runs.solved_at.max() < BUDGET
    centres = [line.get_xdata()[0] for line in ax.lines if line.get_gid() == "centre"]
    assert sorted(centres) == sorted(summary.query("success_rate > 0").expected_evaluations)
    counts = {f"{round(30 * (1 - rate))} of 30" for rate in summary.success_rate}
    assert {text.get_text() for text in ax.texts} == counts


def test_scaling_has_an_arrow_in_place_of_a_point_where_none_was_solved(results):
    ax, summary = results.plot(kind="scaling"), results.summary()
    for line in ax.get_legend().get_lines():
        (drawn,) = (each for each in ax.lines if each.get_label() == line.get_label())
        expected = summary.expected_evaluations[summary.label == line.get_label()]
        np.testing.assert_allclose(drawn.get_ydata(), expected.replace(np.inf, np.nan))
    arrows = [line.get_xdata()[0] for line in ax.lines if line.get_gid() == "unsolved"]
    assert arrows.count(20) == len(arrows) == (summary.success_rate == 0).sum()


def test_success_is_the_share_solved_by_each_budget(results):
    one = results.select(algorithm=ALGORITHMS[2], n=8)
    budgets, shares = one.plot(kind="success").lines[0].get_xydata().T
    solved_at = one.runs.solved_at.to_numpy(float, na_value=np.inf)
    np.testing.assert_allclose(shares, (solved_at[:, None] <= budgets).mean(axis=0))
    assert shares[-1] == one.runs.solved.mean()


def test_a_curve_ends_where_nothing_more_happens():
    options = {"evaluations": 50_000, "target": "optimum", "replicates": 10, "seed": 1}
    results = sg.run(ALGORITHMS[2:], sg.OneMax(30), **options)
    assert (
        results.runs.solved_at.median()
        < results.plot().get_xlim()[1]
        < 2 * results.runs.solved_at.max()
    )


@pytest.mark.parametrize("kind", ["curve", "success", "distribution", "heatmap", "scaling"])
def test_a_target_that_nothing_reaches_is_drawn(kind):
    results = sg.run(
        ALGORITHMS, sg.OneMax(300), evaluations=70, target="optimum", replicates=2, seed=1
    )
    metric = None if kind in ("curve", "success") else "evaluations"
    ax = results.plot(kind=kind, metric=metric)
    ax.figure.canvas.draw()
    if metric:
        assert not any(
            np.isfinite(line.get_ydata()).any() for line in ax.lines if line.get_gid() != "unsolved"
        )


@pytest.mark.parametrize("kind", ["curve", "distribution", "ranks"])
def test_incomplete_results_say_so_on_the_figure(kind, tmp_path):
    calls = iter(range(500))
    function = sg.Function(lambda bits: next(calls) * 0 + bits.sum(), 9)
    with pytest.raises(StopIteration):
        sg.run(ALGORITHMS[:2], function, evaluations=70, replicates=5, seed=1, out=tmp_path)
    results = sg.load(tmp_path)
    assert "incomplete" in results.plot(kind=kind).figure.texts[0].get_text()
    assert "incomplete" in results.plot(plt.subplots()[1], kind=kind).texts[-1].get_text()
