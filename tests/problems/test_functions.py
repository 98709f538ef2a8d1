"""A user's own fitness."""

import dataclasses
import gc
import traceback
import weakref

import ioh
import iohinspector
import numba
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import OUTCOMES, evaluated
from ssga_fast.execution.threads import Threads

ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=20, replacement=sg.REPLACEMENTS),
    sg.SteadyState(1, second_chance=None),
    sg.SteadyState(9, second_chance="second-chance"),
    *sg.grid(sg.Generational, population=15, elites=[0, 2], second_chance=[None, "second-chance"]),
]


@numba.njit
def ones(bits):
    return bits.sum()


def vandal(bits):
    total = bits.sum(axis=-1)
    bits[...] = True
    KEPT.append(bits)
    return total


KEPT = []
ONEMAXES = {
    "plain": sg.Function(lambda bits: int(bits.sum()), 70),
    "vectorized": sg.Function(lambda batch: batch.sum(axis=1), 70, vectorized=True),
    "list": sg.Function(lambda batch: [sum(row) for row in batch.tolist()], 70, vectorized=True),
    "numba": sg.Function(ones, 70),
    "changes its array": sg.Function(vandal, 70),
    "changes its batch": sg.Function(vandal, 70, vectorized=True),
    "numba changes its array": sg.Function(numba.njit(lambda b: (b.sum(), b.fill(True))[0]), 70),
    "ioh": sg.Function(ioh.get_problem("OneMax", 1, 70, ioh.ProblemClass.PBO), 70),
}


def run(problem, algorithms=ALGORITHMS, **options):
    return sg.run(algorithms, problem, **{"evaluations": 190, "replicates": 5, "seed": 1} | options)


@pytest.mark.parametrize("name", ONEMAXES)
@pytest.mark.parametrize("target", [None, 46])
def test_onemax_as_a_function_repeats_the_built_in(name, target):
    options = {"target": target, "diversity": True, "improvements": True}
    ours, built_in = run(ONEMAXES[name], **options), run(sg.OneMax(70), **options)
    assert ours.runs[OUTCOMES].equals(built_in.runs[OUTCOMES])
    np.testing.assert_array_equal(ours.genomes, built_in.genomes)
    for table in "trace", "improvements":
        tables = (getattr(results, table).drop(columns="problem") for results in (ours, built_in))
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_steady_state_batch_has_a_child_from_each_of_many_replicates():
    batches, _ = evaluated(sg.SteadyState(10), 8, generations=1, replicates=256)
    assert [batch.shape for batch in batches] == [(2560, 8), *[(256, 8)] * 10]


@pytest.mark.parametrize(
    ("fn", "minimize", "back"),
    [
        (lambda bits: bits.sum() - 1000.0, False, lambda values: values + 1000),
        (lambda bits: 70 - bits.sum(), True, lambda values: 70 - values),
        (lambda bits: -1 / (1 + bits.sum()), False, lambda values: (-1 / values - 1).round()),
    ],
)
def test_only_the_order_of_fitness_matters(fn, minimize, back):
    ours, built_in = run(sg.Function(fn, 70, minimize)), run(sg.OneMax(70))
    for metric in "best", "final_best":
        assert back(ours.runs[metric]).equals(built_in.runs[metric])
    np.testing.assert_array_equal(ours.best_genome, built_in.best_genome)


@pytest.mark.parametrize("sign", [1, -1])
def test_infinity_marks_the_infeasible(sign):
    def fitness(bits):
        return sign * (bits.sum() if bits.sum() <= 5 else -np.inf)

    results = run(sg.Function(fitness, 10, minimize=sign < 0), ALGORITHMS[:2], target=5 * sign)
    assert set(results.runs.best) == {5 * sign}
    assert results.trace.current_mean[0] == -sign * np.inf
    assert results.compare("final_mean").p_value[0] == 1


def test_infinite_means_are_ranked_by_their_feasible_runs():
    problem = sg.Function(lambda bits: bits.sum() if bits.sum() <= 11 else -np.inf, 40)
    results = run(problem, ALGORITHMS[:8], replicates=30)
    feasible = np.isfinite(results.runs.best).to_numpy().reshape(8, 30).sum(axis=1)
    lines = str(results).splitlines()
    counts = [feasible[sg.REPLACEMENTS.index(line.split()[1])] for line in lines[4:12]]
    assert 0 < counts[-1] < counts[0] < 30
    assert counts == sorted(counts, reverse=True)
    assert "Infinite" in results.plot().figure.texts[0].get_text()


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (float("nan"), ValueError, "nan"),
        (None, TypeError, "None"),
        (np.ones(2), TypeError, r"array\(\[1., 1.\]\)"),
        ("3", TypeError, "'3'"),
        (1j, TypeError, "1j"),
    ],
)
def test_what_is_no_number_is_named_with_its_genome(vectorized, value, error, shown):
    def one(bits):
        return value if bits.all() else 0

    problem = sg.Function(
        lambda x: list(map(one, x)) if vectorized else one(x), 3, False, vectorized
    )
    with pytest.raises(error, match=f"returned {shown} for genome 111"):
        run(problem)


def test_a_batch_needs_a_value_for_each_row():
    with pytest.raises(TypeError, match="one number for each"):
        run(sg.Function(np.sum, 8, vectorized=True))


@pytest.mark.parametrize("vectorized", [False, True])
def test_an_exception_comes_back_as_itself(vectorized):
    mine = LookupError("mine")

    def broken(bits):
        raise mine

    with pytest.raises(LookupError) as caught:
        run(sg.Function(broken, 8, vectorized=vectorized))
    assert caught.value is mine
    assert traceback.extract_tb(mine.__traceback__)[-1].name == "broken"


def press_ctrl_c(bits):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("problem", "error"),
    [
        (sg.Function(lambda bits: 1 / 0, 8), ZeroDivisionError),
        (sg.Function(lambda bits: 1 / 0, 8, vectorized=True), ZeroDivisionError),
        (sg.Function(press_ctrl_c, 8), sg.Interrupted),
        (sg.Function(numba.njit(lambda bits: np.nan), 8), ValueError),
    ],
    ids=["plain", "vectorized", "interrupted", "numba"],
)
def test_a_failed_run_frees_its_threads(problem, error, monkeypatch):
    backends, feed = weakref.WeakSet(), Threads.feed
    monkeypatch.setattr(Threads, "feed", lambda self, jobs: (backends.add(self), feed(self, jobs)))
    with pytest.raises(error) as caught:
        run(problem)
    assert len(backends) == 1
    del caught
    gc.collect()
    assert len(backends) == 0


@pytest.mark.parametrize(
    ("fn", "error", "message"),
    [
        (lambda bits: 1 // (3 - bits.sum()), RuntimeError, "raised an exception for genome 111"),
        (lambda bits: np.nan if bits.all() else 0.0, ValueError, "returned nan for genome 111"),
        (lambda bits: None if bits.all() else 0.0, RuntimeError, "for genome 111"),
        (lambda bits: bits, TypeError, "return a real number, not array"),
        (lambda bits: 1j, TypeError, "return a real number, not complex"),
        (lambda bits: bits[2] + bits[3], ValueError, "reads past an array; is n=3 right"),
        (lambda bits: bits.missing, TypeError, "numba cannot compile"),
    ],
)
def test_numba_never_makes_up_a_fitness(fn, error, message):
    with pytest.raises(error, match=message):
        run(sg.Function(numba.njit(fn), 3))


def test_a_store_refuses_a_function_that_changed(tmp_path):
    def problem(weight):
        return sg.Function(lambda bits: weight * bits.sum(), 8, name="mine")

    first = run(problem(1), ALGORITHMS[0], out=tmp_path)
    assert run(problem(1), ALGORITHMS[0], out=tmp_path).runs.equals(first.runs)
    with pytest.raises(ValueError, match=r"'mine' has changed .* scored 8.0, and now scores 16"):
        run(problem(2), ALGORITHMS[1], out=tmp_path)


def test_a_store_notices_a_changed_penalty(tmp_path):
    def problem(penalty):
        return sg.Function(lambda bits: bits.sum() if bits.sum() <= 8 else -penalty, 16)

    assert run(problem(5), ALGORITHMS[0], out=tmp_path).runs.best.min() == 8
    with pytest.raises(ValueError, match=r"scored -5.0, and now scores -1000"):
        run(problem(1000), ALGORITHMS[0], out=tmp_path)


def test_callables_that_hold_arrays_are_told_apart():
    @dataclasses.dataclass
    class Weighted:
        weights: np.ndarray

        def __call__(self, bits):
            return self.weights @ bits

    scores = [sg.Function(Weighted(np.full(3, weight)), 3).evaluate("111") for weight in (1, 2)]
    assert scores == [3, 6]


def test_an_ioh_problem_must_keep_its_length():
    with pytest.raises(ValueError, match="needs n=70"):
        sg.Function(ONEMAXES["ioh"].fn, 64)


def test_iohinspector_reads_back_the_same_values(tmp_path):
    problems = [sg.NK(12, 2), sg.Function(lambda b: b.sum() / 3e7, 9, minimize=True, name="../a b")]
    results = run(problems, ALGORITHMS[:2], improvements=True)
    results.to_iohanalyzer(tmp_path)
    manager = iohinspector.DataManager()
    manager.add_folder(str(tmp_path))
    data = manager.load(monotonic=False, include_meta_data=True).to_pandas()
    assert data.data_id.nunique() == len(results.runs)
    for (algorithm, problem, run_id), theirs in data.groupby(
        ["algorithm_name", "function_name", "run_id"]
    ):
        ours = results.select(algorithm=algorithm, problem=problem, replicate=run_id - 1)
        expected = ours.improvements[["evaluation", "best"]].to_numpy()
        np.testing.assert_array_equal(theirs[["evaluations", "raw_y"]][: len(expected)], expected)
        assert (theirs.evals.iloc[0], theirs.best_y.iloc[0]) == (190, ours.runs.best[0])
    with pytest.raises(FileExistsError, match="not empty"):
        results.to_iohanalyzer(tmp_path)
