"""Every kind of problem and rule goes through a store, and comes back the same."""

import pickle
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import assert_same
from ssga_fast.records import Settings
from ssga_fast.records.rebuilding import rebuild
from ssga_fast.storage.old_formats import OldDescriber

TRUTH = ["best_observed", "online", "offline"]


def ones(bits):
    return bits.sum()


def drifting(bits, epoch):
    return (bits == epoch % 2).sum()


def oldest(step, skip):
    return step.younger[step.oldest] if skip else step.oldest


def run(problems, algorithms=("steady-state:population=8", "generational:population=8"), **options):
    return sg.run(algorithms, problems, **{"evaluations": 90, "replicates": 5, "seed": 1} | options)


def test_changing_and_noisy_problems_resume_beside_fixed_ones(tmp_path, computed):
    (graph := tmp_path / "graph.txt").write_text("3 2\n1 2 5\n2 3 1\n")
    problems = [
        sg.OneMax(12),
        sg.Changing(graph, every=20),
        sg.Noisy(sg.Function(ones, 9), sd=1),
        sg.Noisy(sg.Changing(sg.NK(10, 2), every=30), flip=0.2),
        sg.Function(drifting, 7, every=25),
    ]
    run(problems, replicates=3, improvements=True, out=tmp_path / "out")
    computed.clear()
    resumed = run(problems, improvements=True, out=tmp_path / "out")
    assert len(computed) == 2 * 5 * 2
    assert_same(resumed, run(problems))
    assert_same(loaded := sg.load(tmp_path / "out"), resumed)
    assert loaded.improvements.equals(resumed.improvements)

    for table in loaded.runs, pd.read_parquet(tmp_path / "out/parts"):
        fixed = table.problem == "onemax:n=12"
        assert table.best_at.notna().equals(fixed)
        assert all(table[name].isna().equals(fixed) for name in TRUTH)
    descriptions = [record.description for record in loaded.dataset.records[::2]]
    metrics = [each.default_metric for each in descriptions]
    assert metrics == ["best", "offline", "best", "offline", "offline"]
    assert [each.problem.goal for each in descriptions] == [12, None, None, None, None]


def test_a_changing_problem_takes_no_target():
    with pytest.raises(ValueError, match="target"):
        run(sg.Changing(sg.OneMax(8), every=20), target="optimum")


def test_stored_runs_of_a_noisy_function_are_kept_and_never_repeated(tmp_path, computed):
    problem = sg.Function(lambda bits: bits.sum() + np.random.default_rng().normal(), 9, noisy=True)
    first = run(problem, replicates=4, out=tmp_path)
    computed.clear()
    assert run(problem, out=tmp_path).select(replicate=range(4)).runs.equals(first.runs)
    assert len(computed) == 2
    part = run(problem, replicates=3, out=tmp_path)
    assert part.runs.equals(first.select(replicate=range(3)).runs)
    with pytest.raises(ValueError, match="ask for all the stored replicates"):
        _ = part.trace
    assert pickle.loads(pickle.dumps(part)).runs.equals(part.runs)


def test_rules_of_your_own_resume_and_a_changed_one_is_refused(tmp_path, computed):
    def algorithms(fn, skip):
        rules = sg.grid(sg.CustomReplacement, fn=fn, name="mine", skip=skip)
        return sg.grid(sg.SteadyState, population=8, replacement=rules)

    run("onemax:n=30", algorithms(oldest, 0), out=tmp_path)
    computed.clear()
    both = run("onemax:n=30", algorithms(oldest, [0, 1]), out=tmp_path)
    assert len(computed) == 5
    assert_same(sg.load(tmp_path), both)
    with pytest.raises(ValueError, match="'mine' has changed"):
        run("onemax:n=30", algorithms(lambda step, skip: 0, [0, 2]), out=tmp_path)
    with pytest.raises(ValueError, match="cannot be rebuilt"):
        _ = sg.load(tmp_path).winner


def test_an_error_in_a_rule_carries_the_results_so_far():
    rule = sg.CustomReplacement(lambda step: 1 // int(step.fitness.max() < 20))
    with pytest.raises(RuntimeError, match="raised ZeroDivisionError") as caught:
        run("onemax:n=24", sg.SteadyState(8, replacement=rule), evaluations=10**5)
    assert caught.value.results.runs.best.max() >= 20


def test_a_stored_label_never_imports_a_module(tmp_path, monkeypatch):
    (tmp_path / "never_wanted.py").write_text("def rule(step):\n    return 0\n")
    monkeypatch.chdir(tmp_path)
    columns = {"algorithm": "steady-state:replacement=never_wanted:rule"}
    with pytest.raises(ValueError, match="names code"):
        OldDescriber(Settings(1), {})("id", columns, None, 100, None)
    with pytest.raises(ValueError, match="cannot be rebuilt"):
        rebuild(replace(sg.SteadyState().form, chosen={"replacement": "never_wanted:rule"}), {})
    assert "never_wanted" not in sys.modules


def test_an_edit_that_is_harmless_is_checked_only_once(tmp_path, computed):
    run(sg.Function(ones, 9), out=tmp_path)
    edited = sg.Function(lambda bits: np.count_nonzero(bits), 9, name="ones")
    computed.clear()
    run(edited, out=tmp_path)
    assert computed
    computed.clear()
    run(edited, out=tmp_path)
    assert not computed


def test_a_function_that_counts_its_calls_is_still_the_same(tmp_path, computed):
    calls = []

    def counting(bits):
        calls.append(None)
        return bits.sum()

    for _ in range(2):
        run(sg.Function(counting, 9), out=tmp_path)
    assert len(computed) == 10
