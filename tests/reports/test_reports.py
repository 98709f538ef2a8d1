"""The page for stored results."""

import re

import pandas as pd
import pytest
import ssga_fast as sg

ALGORITHMS = sg.grid(sg.SteadyState, population=[10, 20], replacement=["worst", "oldest"])


def page(folder, name="report.html"):
    html = (folder / name).read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!data:)', html), "the page is not self-contained"
    return html


def test_users_text_stays_text(cli, tmp_path):
    name = '=SUM(1)<script>"$\\x$'
    options = {"replicates": 5, "diversity": True, "improvements": True, "out": tmp_path}
    sg.run(
        ALGORITHMS, sg.Function(lambda bits: -bits.sum(), 9, name=name), evaluations=90, **options
    )
    assert cli("report .").stdout == "report.html\n"
    assert "<script>" not in page(tmp_path)
    assert "=SUM(1)&lt;script&gt;" in page(tmp_path)
    assert page(tmp_path).count("<img") == 6
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert (set(summary.problem), summary["mean"].dtype) == ({"'" + name}, float)


def test_a_report_replaces_only_its_own_files(cli, tmp_path):
    sg.simulate([sg.Takeover(9), sg.Takeover(30, "oldest")], out=tmp_path)
    for name in "report.html", "summary.csv":
        (tmp_path / name).write_text("mine")
    assert cli("report .").stdout == cli("report .").stdout == "report.2.html\n"
    assert "exact model" in page(tmp_path, "report.2.html")
    assert (
        (tmp_path / "report.html").read_text() == (tmp_path / "summary.csv").read_text() == "mine"
    )
    assert len(list(tmp_path.glob("summary*"))) == 2


@pytest.mark.parametrize("calls", [60, 330])
def test_incomplete_results_say_so(cli, tmp_path, calls):
    countdown = iter(range(calls))
    with pytest.raises(StopIteration):
        sg.run(
            ALGORITHMS,
            sg.Function(lambda bits: 0 * next(countdown) + bits.sum(), 9),
            evaluations=50,
            replicates=5,
            out=tmp_path,
        )
    assert cli("report . --out page").returncode == 0
    assert f"they lack {20 - calls // 50} replicates" in page(tmp_path / "page")


def questions(folder):
    return re.findall("<h2>(.*?)</h2>", page(folder))


def test_it_opens_with_the_ranks_and_the_scaling_and_shows_time_where_there_is_a_target(
    cli, tmp_path
):
    problems = sg.grid(sg.OneMax, n=[10, 20])
    options = {"evaluations": 2000, "target": "optimum", "replicates": 5, "seed": 1}
    best = sg.run(ALGORITHMS, problems, out=tmp_path, **options).ranks().table.iloc[0]
    assert cli("report .").returncode == 0
    assert questions(tmp_path)[:2] == ["What was found", "How does it scale?"]
    assert f"best mean rank is {best.mean_rank:.2f}, for {best.label}" in page(tmp_path)
    # Two problems can tell no pair apart, so each speaks for itself.
    assert page(tmp_path).count("ranks first, with") == 2
    assert "Not told apart from that" not in page(tmp_path)
    figures = {path.stem for path in tmp_path.glob("*.png")}
    assert figures == {
        "ranks",
        "scaling",
        "ranks-by-problem",
        "heatmap",
        "success",
        "distribution",
    }


def test_a_large_study_has_no_more_figures_than_a_small_one(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("ssga_fast.reports.searches.MOST_PANELS", 2)
    monkeypatch.setattr("ssga_fast.reports.searches.MOST_DETAILED_PANELS", 1)
    algorithms = sg.grid(sg.SteadyState, mutation=[rate / 500 for rate in range(1, 111)])
    problems = sg.grid(sg.NK, n=12, k=2, instance=range(4))
    sg.run(algorithms, problems, generations=1, replicates=2, seed=1, out=tmp_path)
    assert cli("report .").returncode == 0
    assert (page(tmp_path).count("<img"), page(tmp_path).count("<details>")) == (4, 4)
    assert "ranks.csv has the other 10 rows" in page(tmp_path)
    assert [len(pd.read_csv(tmp_path / name)) for name in ("ranks.csv", "summary.csv")] == [
        110,
        440,
    ]


def test_changing_and_noisy_problems_are_reported_by_their_own_metrics(cli, tmp_path):
    problems = [sg.Changing(sg.OneMax(20), every=100), sg.Noisy(sg.OneMax(20), sd=2)]
    sg.run(ALGORITHMS[:2], problems, evaluations=400, replicates=5, seed=1, out=tmp_path)
    assert cli("report .").returncode == 0
    assert (
        pd.read_csv(tmp_path / "summary.csv").ranked_by.tolist() == ["offline"] * 2 + ["best"] * 2
    )
    assert "How does the search progress?" in questions(tmp_path)


def test_structures_clocks_and_measures_get_their_figures(cli, tmp_path):
    def tallest(population):
        return population.fitness.max()

    algorithms = [
        sg.SteadyState(16, asynchronous=4),
        sg.Cellular(sg.Torus(4, 4)),
        sg.Islands(sg.Generational(4), sg.Ring(4)),
    ]
    options = {"evaluations": 200, "replicates": 3, "seed": 1, "out": tmp_path}
    sg.run(algorithms, sg.NK(20, 2), measures=["distinct", tallest], **options)
    assert cli("report .").returncode == 0
    assert {"time", "distinct", "measure-2"} < {path.stem for path in tmp_path.glob("*.png")}
    assert "How does tallest change?" in questions(tmp_path)
