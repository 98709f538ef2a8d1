"""The pages, for stored results and for the papers."""

import re

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from ssga_fast.papers.verdicts import Estimate, every, some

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
            sg.Function(lambda bits: next(countdown), 9),
            evaluations=50,
            replicates=5,
            out=tmp_path,
        )
    assert cli("report . --out page").returncode == 0
    assert f"they lack {20 - calls // 50} replicates" in page(tmp_path / "page")


def test_a_verdict_needs_the_whole_interval():
    near, far, wide = Estimate(1, 0.99, 1.01), Estimate(2, 1.9, 2.1), Estimate(1.5, 0.9, 2.5)
    assert [near.below(far), far.below(near), near.below(wide)] == [True, False, None]
    assert [near.near(other, 0.1) for other in (near, far, wide)] == [True, False, None]
    assert [every([True, None]), every([None, False]), some([None, True]), some([False])] == [
        None,
        False,
        True,
        False,
    ]


def test_smith_and_vavak(cli, tmp_path):
    assert cli("reproduce smith-vavak --out . --replicates 20000").returncode == 0
    exact = (
        pd.read_csv(tmp_path / "table-1.csv").query("source == 'exact model'").difference.dropna()
    )
    assert sorted(exact) == [2] * 24 + [3, 5, 27]
    verdicts = pd.read_csv(tmp_path / "claims.csv").set_index("claim").verdict
    assert verdicts["From a youngest start, oldest takes over in 91.6% of runs."] == "fails"
    assert verdicts["From a random start, it does in 51.1%."] == "holds"
    assert {"worst, s = 0.5", "worst, s = 0.6"} < set(pd.read_csv(tmp_path / "figure-2.csv"))
    assert page(tmp_path).count("<img") == len(list(tmp_path.glob("*.png"))) == 2


def test_too_few_runs_leave_claims_undecided(cli, tmp_path):
    assert cli("reproduce smith-vavak --out . --replicates 2").returncode == 0
    verdicts = pd.read_csv(tmp_path / "claims.csv").set_index("claim").verdict
    assert verdicts["The starting age makes no difference to conservative."] == "undecided"


def test_second_chance(cli, tmp_path):
    assert cli("reproduce second-chance --out . --replicates 24").returncode == 0
    assert "What we had to assume" in page(tmp_path)
    assert pd.read_csv(tmp_path / "summary.csv").groupby("metric").size().tolist() == [608, 608]
    comparisons = pd.read_csv(tmp_path / "comparisons.csv")
    onemax = comparisons.query("n == 64 and problem == 'OneMax' and said_to_lose == 'standard'")
    rows = onemax.query("said_to_win == 'second-chance'").drop_duplicates("measure")
    assert rows.outcome.tolist() == [1, 1, 1]
    shared = {"selection": "tournament:size=4", "mutation": "bit-flip:rate=0.05", "elites": 0}
    pair = sg.grid(sg.Generational, population=128, second_chance=[None, "second-chance"], **shared)
    views = (100, "final_best"), (99, "final_best"), (100, "best")
    tests = [
        sg.run(pair, "onemax:n=64", generations=g, replicates=24, seed=1).compare(m)
        for g, m in views
    ]
    np.testing.assert_allclose(rows.mean_difference, [test.mean_difference[0] for test in tests])
