"""A store resumes the code that made it, and refuses other code."""

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_same
from ssga_fast.storage import verification

RANDOM = np.random.default_rng(1)
WEIGHTS, VALUES = RANDOM.random((2, 40))
KNAPSACK = "lambda x: np.where(x @ WEIGHTS <= CAP * WEIGHTS.sum(), x @ VALUES, -np.inf)"


def run(problem, out, algorithm="steady-state:population=20", **options):
    options = {"evaluations": 600, "replicates": 6, "seed": 1} | options
    return sg.run(algorithm, problem, out=out, **options)


def define(source, **names):
    names |= {"np": np, "WEIGHTS": WEIGHTS, "VALUES": VALUES, "__name__": "mine"}
    return eval(source, names), names


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("algorithm", ["steady-state", sg.SteadyState(20, initial="0" * 40)])
def test_a_raised_capacity_is_refused(vectorized, algorithm, tmp_path):
    fn, names = define(KNAPSACK, CAP=0.30)
    problem = sg.Function(fn, 40, vectorized=vectorized)
    first = run(problem, tmp_path, algorithm)
    names["CAP"] = 0.35
    with pytest.raises(ValueError, match=r"has changed .* in replicate"):
        run(problem, tmp_path, algorithm)
    names["CAP"] = 0.30
    assert_same(run(problem, tmp_path, algorithm), first)


def test_a_change_that_only_the_last_replicate_meets_is_refused(tmp_path):
    seen = []
    run(sg.Function(lambda x: seen.append(x) or x.sum(), 40, name="f"), tmp_path)
    rare = seen[5 * 600]
    with pytest.raises(ValueError, match="in replicate 5"):
        run(sg.Function(lambda x: x.sum() - (x == rare).all(), 40, name="f"), tmp_path)


@pytest.mark.parametrize(
    ("algorithm", "wrap", "options"),
    [
        ("steady-state:population=20,density=0.1", lambda problem: problem, {}),
        ("generational:population=20", lambda problem: sg.Changing(problem, 100), {}),
        ("steady-state:population=20", lambda problem: sg.Noisy(problem, 1), {}),
        ("steady-state:population=20", lambda problem: problem, {"every": 100}),
    ],
    ids=["density", "changing", "noisy", "every"],
)
def test_a_harmless_edit_is_checked_once_and_resumes(algorithm, wrap, options, tmp_path):
    calls = []

    def attempt(fn):
        calls.clear()
        return run(wrap(sg.Function(fn, 40, name="f", **options)), tmp_path, algorithm)

    def edited(x, *_):
        calls.append(x)
        return np.count_nonzero(x)

    first = attempt(lambda x, *_: x.sum())
    assert_same(attempt(edited), first)
    assert len(calls) >= 600
    assert_same(attempt(edited), first)
    assert len(calls) <= verification.FEW_GENOMES
    with pytest.raises(ValueError, match="has changed"):
        attempt(lambda x, *_: x[1:].sum())


def test_a_long_study_is_not_rerun_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(verification, "RERUN_SECONDS", 0)
    calls = []
    run(sg.Function(lambda x: x.sum(), 40, name="f"), tmp_path)
    run(sg.Function(lambda x: calls.append(x) or x.sum(), 40, name="f"), tmp_path)
    assert 600 <= len(calls) <= 600 + 6


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("algorithm", ["steady-state:population=20", "generational:population=21"])
def test_rounding_by_batch_size_is_no_change(dtype, algorithm, tmp_path):
    def attempt(source, replicates):
        fn, _ = define(source, W=VALUES.astype(dtype))
        problem = sg.Function(fn, 40, vectorized=True)
        return run(problem, tmp_path, algorithm, replicates=replicates).runs

    first = attempt("lambda x: x @ W", 7)
    assert attempt("lambda x: x @ W", 7).equals(first)
    assert attempt("lambda x: +(x @ W)", 9)[:7].equals(first)
    with pytest.raises(ValueError, match="has changed"):
        attempt("lambda x: x @ W * 1.001", 9)


def test_a_file_that_the_function_reads_is_part_of_it(tmp_path):
    cap = tmp_path / "cap"
    problem = sg.Function(lambda x: x.sum() * (x.sum() <= int(cap.read_text())), 40)
    cap.write_text("20")
    assert_same(run(problem, tmp_path / "out"), run(problem, tmp_path / "out"))
    cap.write_text("25")
    with pytest.raises(ValueError, match="has changed"):
        run(problem, tmp_path / "out")


def test_a_noisy_function_resumes_only_unchanged(tmp_path):
    def problem(sd):
        generator = np.random.default_rng()
        return sg.Function(lambda x: x.sum() + sd * generator.normal(), 40, noisy=True)

    assert_same(run(problem(1), tmp_path), run(problem(1), tmp_path))
    with pytest.raises(ValueError, match="noise cannot be rerun"):
        run(problem(2), tmp_path)


def test_changed_args_and_repair_are_refused(tmp_path):
    run(sg.Function(np.dot, 40, args=(VALUES,)), tmp_path)
    for options in {"args": (WEIGHTS,)}, {"args": (VALUES,), "repair": np.sort}:
        with pytest.raises(ValueError, match="has changed"):
            run(sg.Function(np.dot, 40, **options), tmp_path)


def test_a_changed_rule_is_refused_and_an_edited_one_resumes(tmp_path):
    def attempt(fn):
        rule = sg.CustomReplacement(fn, name="mine")
        return run("onemax:n=40", tmp_path, sg.SteadyState(20, replacement=rule))

    assert_same(attempt(lambda step: step.oldest), attempt(lambda step: step.births.argmin()))
    with pytest.raises(ValueError, match="replacement rule 'mine' has changed"):
        attempt(lambda step: step.fitness.argmin())
