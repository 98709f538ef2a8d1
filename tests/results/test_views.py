"""Selecting rows, and what results that are incomplete or selected say of themselves."""

import json
import traceback
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from ssga_fast.results import results_of

ALGORITHMS = [*sg.grid(sg.SteadyState, population=10, replacement=["worst", "random"])]


@pytest.fixture(scope="module")
def results():
    algorithms = [*ALGORITHMS, sg.Generational(10, mutation=sg.BitFlip(0.3))]
    problems = [sg.NK(12, 2, "adjacent"), sg.OneMax(12)]
    return sg.run(algorithms, problems, evaluations=100, replicates=8, seed=1, improvements=True)


@pytest.fixture
def incomplete(results):
    """The same, had 10 replicates been asked for."""
    requests = [
        request._replace(replicates=range(10)) for request in results.dataset.origin.requests
    ]
    return results_of(results.dataset.records, replace(results.dataset.origin, requests=requests))


@pytest.mark.parametrize(
    ("column", "error", "message"),
    [
        ({"neighbors": "adjacnt"}, ValueError, "choose from adjacent"),
        ({"problem_kind": "NK"}, ValueError, "choose from nk, onemax"),
        ({"problem_kind": ["nk", "one-max"]}, ValueError, "did you mean 'onemax'"),
        ({"problem_kind": 3}, ValueError, "choose from nk, onemax"),
        ({"problem": "nk"}, ValueError, "onemax:n=12"),
        ({"stopped": "Budget"}, ValueError, "choose from budget"),
        ({"solved": "True"}, TypeError, "True or False, not as the text 'True'"),
        ({"replacement_elitist": "false"}, TypeError, "True or False"),
        ({"solved_at": "5"}, TypeError, "as a number"),
        ({"population": "10"}, TypeError, "the rows have 10"),
    ],
)
def test_a_mistaken_selection_names_what_is_there(results, column, error, message):
    with pytest.raises(error, match=message):
        results.select(**column)


def test_a_sound_value_that_no_row_has_is_pointed_out(results):
    with pytest.warns(UserWarning, match="the rows have worst, random"):
        assert results.select(replacement="oldest").runs.empty


def test_select_takes_whatever_a_column_of_runs_gives(results):
    runs = results.runs
    for name in runs:
        assert len(results.select(**{name: runs[name].unique()}).runs) == len(runs), name
        for cell in runs[name].iloc[[0, -1]]:
            matching = runs[name].isna() if pd.isna(cell) else runs[name] == cell
            assert len(results.select(**{name: cell}).runs) == matching.sum(), name
    assert len(results.select(asynchronous=None).runs) == len(runs)
    assert len(results.select(mutation_rate=0.1 + 0.2, problem=sg.OneMax(12)).runs) == 8


def test_every_view_of_incomplete_results_says_so(incomplete, tmp_path):
    said = "incomplete: they lack 12 replicates"
    table, ranks = incomplete.table(), incomplete.ranks()
    texts = [
        *(str(view) for view in (incomplete, table, ranks)),
        *(view._repr_html_() for view in (incomplete, table, ranks)),
        *(table.to_markdown(), table.to_latex("Caption.")),
    ]
    assert [text.count(said) for text in texts] == [1] * len(texts)
    assert rf"{said}.}} \\" in table.to_latex()
    one = incomplete.select(problem_kind="nk")
    for view in (
        *(one.summary, one.compare, one.ranking_by, lambda: one.to_iohanalyzer(tmp_path)),
        *(lambda: one.ranking, lambda: one.winner, lambda: one.trace, one.table().to_csv),
    ):
        with pytest.warns(UserWarning, match="incomplete: they lack 6 replicates") as caught:
            view()
        assert caught[0].filename == __file__


def test_a_selection_remembers_what_its_source_lacked(incomplete, results):
    assert "selected from incomplete results" in str(incomplete.select(replicate=range(9)))
    never_started = results_of(results.dataset.records[1:], results.dataset.origin)
    assert "selected from incomplete results" in str(never_started.select(problem_kind="nk"))
    assert "incomplete" in str(results_of([], results.dataset.origin))
    assert "incomplete" not in str(results.select(problem_kind="nk", replicate=range(6)))


def test_rows_picked_by_their_outcome_are_called_biased(results):
    assert "selected by solved, which biases" in str(results.select(solved=True).select(n=12))


def test_an_uncaught_interrupt_is_one_line(incomplete):
    (line,) = traceback.format_exception_only(sg.Interrupted(incomplete))
    assert line.count("\n") == 1
    assert "12 replicates left unfinished" in line


def test_an_export_keeps_runs_apart_that_start_infeasible(tmp_path):
    def run(least):
        def fitness(batch):
            return np.where(batch.sum(axis=1) >= least, batch.sum(axis=1), -np.inf)

        problem = sg.Function(fitness, 12, vectorized=True)
        return sg.run(ALGORITHMS, problem, generations=20, replicates=4, seed=1, improvements=True)

    with pytest.raises(ValueError, match=r"in 4 runs of .* is infinite"):
        run(13).to_iohanalyzer(tmp_path)
    assert not list(tmp_path.iterdir())
    late = run(8)
    assert np.isinf(late.improvements.best).any()
    late.to_iohanalyzer(tmp_path)
    for path in tmp_path.glob("*/*.json"):
        json.loads(path.read_text(), parse_constant=pytest.fail)
    # Readers split a file into runs wherever the evaluation is 1.
    for path in tmp_path.glob("*/*/*.dat"):
        assert [line.split()[0] for line in path.read_text().splitlines()].count("1") == 4


def test_the_best_of_a_space_is_decoded_or_the_error_says_why_not(tmp_path):
    space = sg.Space(x=sg.Integer(0, 15), sign=sg.Choice([1, -1]))
    problem = sg.Function(lambda x, sign: abs(sign * x + 6), space, minimize=True)
    options = {"evaluations": 300, "seed": 1}
    for _ in "computed", "resumed":
        found = sg.run("steady-state", problem, out=tmp_path, **options)
        assert found.best_parameters == {"x": 6, "sign": -1}
    others = {
        "space.decode": sg.load(tmp_path),
        "masks": sg.run("steady-state", sg.Changing(problem, 100), **options),
        "no function of a Space": sg.run("steady-state", sg.OneMax(5), **options),
    }
    for message, results in others.items():
        with pytest.raises(ValueError, match=message):
            _ = results.best_parameters
