"""Tables for papers, in each of their forms."""

import csv
import io

import numpy as np
import pytest
import ssga_fast as sg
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
