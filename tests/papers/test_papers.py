"""The two papers' studies, and their verdicts."""

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from ssga_fast.papers.verdicts import Quantity, every, some


def page(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def test_a_verdict_needs_the_whole_interval():
    near, far, wide = Quantity(1, 0.99, 1.01), Quantity(2, 1.9, 2.1), Quantity(1.5, 0.9, 2.5)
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
    assert page(tmp_path).count("<img") == len(list(tmp_path.glob("*.png"))) == 3
    sampling = verdicts[verdicts.index.str.contains("Conservative (?:samples|never)")]
    assert sampling.tolist() == ["holds", "holds", "fails", "fails"]
    takeovers = pd.read_csv(tmp_path / "takeovers.csv")
    oldest = takeovers[takeovers.takeover == str(sg.Takeover(500, "oldest"))]
    assert oldest.loss.tolist() == pytest.approx([0.203, 0.203, 0.001], abs=0.015)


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

    # The match lies between two whole tournament sizes, in its takeover and in its gain.
    row = pd.read_csv(tmp_path / "pressure.csv").query("problem == 'OneMax'").iloc[-1]
    plain = sg.grid(sg.Generational, population=128, **shared | {"selection": [4, 5]})
    takeovers = sg.simulate([sg.Takeover(algorithm=a) for a in plain], replicates=4000, seed=1)
    slow, fast = takeovers.summary().mean_given_takeover / 128
    weight = (slow - row.takeover_generations) / (slow - fast)
    means = sg.run(plain, "onemax:n=64", generations=100, replicates=24, seed=1).summary()["mean"]
    assert 0 < weight < 1
    assert [row.tournament_size, row["match"]] == pytest.approx(
        [4 + weight, weight * np.ptp(means)]
    )
    assert row.share == pytest.approx(row["match"] / row.gain)
