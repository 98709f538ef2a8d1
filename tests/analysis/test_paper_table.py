"""Tables for papers, in each of their forms."""

import csv
import io
import re

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from synthetic import record, results_of

AWKWARD = r"[a]_b & 5% #1 {x} $y$ ^~\ <i>|--*λ"


@pytest.fixture(scope="module")
def results():
    algorithms = sg.grid(sg.SteadyState, population=[10, 40], replacement=["worst", "random"])
    problems = [sg.OneMax(100), sg.LeadingOnes(50)]
    return sg.run(algorithms, problems, evaluations=500, replicates=20, seed=1)


def cells(table):
    lines = [line for line in table.to_markdown().splitlines() if line.startswith("|")]
    return [line[2:-2].split(" | ") for line in lines[:1] + lines[2:]]


def test_cells_are_the_rankings_means_and_bold_its_contenders(results):
    keys = ["problem", "algorithm"]
    data = results.table().data.set_index(keys)
    ranking = results.ranking.set_index(keys).loc[data.index]
    np.testing.assert_array_equal(
        data[["value", "low", "high", "bold"]],
        ranking[["mean", "mean_low", "mean_high", "contender"]],
    )
    assert 2 <= data.bold.sum() < len(data)
    assert results.table().to_latex().count(r"\textbf") == data.bold.sum()
    assert results.table().to_markdown().count("**") == 2 * data.bold.sum()
    assert results.table()._repr_html_().count("<b>") == data.bold.sum()


def test_any_parameters_can_be_the_rows_and_columns(results):
    one = results.select(problem="onemax:n=100")
    head, worst, random = cells(one.table(rows="replacement", columns="population"))
    assert head == ["replacement", "population=10", "population=40"]
    assert [cell.startswith("**") for cell in worst[1:] + random[1:]] == [True] + [False] * 3
    _, worst, _ = cells(one.table(rows="replacement", columns="population", by="population"))
    assert all(cell.startswith("**") for cell in worst[1:])
    assert [row[:2] for row in cells(one.table(by="population"))[1:3]] == [
        ["10", "worst"],
        ["10", "random"],
    ]
    transposed = cells(results.table(rows="problem", columns="algorithm"))
    assert [row[1:] for row in transposed[1:]] == [
        list(column[1:]) for column in zip(*cells(results.table()), strict=True)
    ][1:]
    with pytest.raises(ValueError, match="population varies within a cell"):
        results.table(rows="replacement")


def test_equal_cells_are_equally_bold():
    slow, quick = (record(f"t{at}", [1] * 9, solved_at=[at] * 9) for at in (900, 90))
    assert results_of([slow, quick]).table("best").data.bold.all()


@pytest.mark.parametrize(("instances", "replicates"), [(5, 30), (2, 9), (0, 5), (0, 1)])
def test_where_no_test_can_succeed_only_the_best_is_bold_and_the_page_says_why(
    instances, replicates
):
    rng = np.random.default_rng(1)
    results = results_of(
        record(name, rng.normal(mean, 1, replicates), instance=instance)
        for instance in range(instances or 1)
        for name, mean in [("poor", 0), ("good", 9)]
    )
    table = results.table(over="instance" if instances else None)
    assert table.data.bold.tolist() == [False, True]
    printed = "\n".join(line for line in table.to_latex().splitlines() if line[0] != "%")
    for text in printed, str(table), table.to_markdown(), table._repr_html_():
        assert "only the best is in bold" in text
        assert "not shown to be worse" not in text


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([0, 1e-3, 1e-7, 1e-10, 0.4, -np.inf]), min_size=2, max_size=4),
    st.sampled_from([None, 0]),
    st.sampled_from([3, 12]),
)
def test_cells_that_differ_in_boldness_differ_in_print(shifts, digits, count):
    # A steady shift is significant however small it is beside the spread of the runs.
    runs = np.linspace(0, 30, count)
    records = [
        record(
            f"a{at}", runs + shift if np.isfinite(shift) else np.where(runs > at * 9, runs, shift)
        )
        for at, shift in enumerate(shifts)
    ]
    table = results_of(records).table(**({} if digits is None else {"digits": digits}))
    shown = [re.sub(r" \[.*", "", row[1]) for row in cells(table)[1:]]
    bold = {cell.replace("**", "") for cell in shown if cell.startswith("**")}
    assert bold
    assert not bold & {cell for cell in shown if not cell.startswith("**")}


def test_a_cell_can_hold_a_deviation_or_a_median(results):
    runs = results.runs.best.to_numpy()[:20]

    def first(**options):
        return cells(results.table(digits=2, **options))[1][1].replace("**", "")

    assert first(spread="sd") == f"{runs.mean():.2f} ± {runs.std(ddof=1):.2f}"
    assert first(spread="none") == f"{runs.mean():.2f}"
    assert first(statistic="median", spread="quartiles") == "{:.2f} [{:.2f}, {:.2f}]".format(
        *np.quantile(runs, [0.5, 0.25, 0.75])
    )
    # Of 20 runs, the 6th and 15th bound the median with 95.9%.
    low, high = np.sort(runs)[[5, 14]]
    assert first(statistic="median") == f"{np.median(runs):.2f} [{low:.2f}, {high:.2f}]"
    assert r"{\scriptsize $\pm$ " in results.table(spread="sd").to_latex()
    assert results.table(spread="sd").data.sd[0] == pytest.approx(runs.std(ddof=1))
    for mistake in {"spread": "std"}, {"statistic": "mode"}, {"digits": -1}:
        with pytest.raises(ValueError, match=next(iter(mistake))):
            results.table(**mistake)


def test_a_table_of_medians_is_ordered_and_tested_by_them():
    often, steady = np.array([-900.0, *range(2, 21)]), np.zeros(20)
    results = results_of([record("often", often), record("steady", steady)])
    assert results.table().data["rank"].tolist() == [2, 1]
    medians = results.table(statistic="median")
    assert stats.wilcoxon(often, steady).pvalue < 0.05
    assert medians.data[["rank", "bold"]].values.tolist() == [[1, True], [2, False]]
    assert "Wilcoxon" in str(medians)


def test_only_the_users_names_are_left_unescaped():
    results = results_of([record("a_b", [1, 2]), record("c_d", [1, 2])])
    names = {"a_b": r"$\mu_1$"}
    latex = results.table(labels=names, escape=False).to_latex()
    assert "\n" + r"$\mu_1$ & " in latex
    assert r"c\_d" in latex
    assert r"\$\textbackslash{}mu\_1\$" in results.table(labels=names).to_latex()


def test_mixed_problems_name_their_statistic_and_gaps_are_dashes():
    timed = [record(a, [1] * 2, "timed", solved_at=[5, 7]) for a in "ab"]
    results = results_of([*timed, record("a", [-1, -2], "plain")])
    head, _, last = cells(results.table())
    assert head[1:] == ["timed (expected evaluations)", "plain (mean best)"]
    assert last[-1] == "-"
    assert "& $-$2 " in results.table().to_latex()
    assert "not known there: plain" in results.table("evaluations").notes[0]


def test_awkward_names_stay_text():
    table = results_of([record(AWKWARD, [1, 2]), record("=1+1", [1, 2])]).table()
    latex = (
        r"{}[a]\_b \& 5\% \#1 \{x\} \$y\$ \textasciicircum{}\textasciitilde{}\textbackslash{} "
        r"\textless{}i\textgreater{}\textbar{}-{}-*$\lambda$ & "
    )
    assert f"\n{latex}" in table.to_latex()
    markdown = r"\[a\]\_b &amp; 5% #1 {x} &#36;y&#36; ^&#126;\\ &lt;i&gt;\|--\*λ"
    assert cells(table)[1][0] == markdown
    rows = list(csv.DictReader(io.StringIO(table.to_csv())))
    assert [row["label"] for row in rows] == [AWKWARD, "'=1+1"]


def test_labels_rename_parts_values_and_headings(results):
    names = {"worst": "Worst", sg.OneMax(100): "OneMax", "algorithm": "GA"}
    head, first, *_ = cells(results.table(labels=names))
    assert (head[:2], first[0]) == (["GA", "OneMax"], "N=10, Worst")


def test_a_caption_makes_a_float_that_carries_the_notes(results):
    latex = results.table().to_latex("With $N$ members.", "tab:main")
    assert r"\caption{With $N$ members. Cells are the mean best with a 95\% interval" in latex
    assert r"\label{tab:main}" in latex


def test_a_caveat_beneath_a_tabular_is_escaped(results):
    picked = results.select(final_best=results.runs.final_best.unique())
    printed = [line for line in picked.table().to_latex().splitlines() if "multicolumn" in line]
    assert len(printed) == 1
    assert r"selected by final\_best" in printed[0]
