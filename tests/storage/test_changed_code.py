"""A store resumes the code that made it, and refuses other code."""

import time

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
    assert len(calls) <= 4
    with pytest.raises(ValueError, match="has changed"):
        attempt(lambda x, *_: x[1:].sum())


def test_a_sample_clears_no_edit(tmp_path, monkeypatch):
    """The edit shows in the last replicate alone, and there is no time to rerun that far."""
    monkeypatch.setattr(verification, "RERUN_SECONDS", 0.3)
    seen = []
    run(sg.Function(lambda x: seen.append(x) or x.sum(), 40, name="f"), tmp_path)
    rare = seen[5 * 600]

    def edited(x):
        time.sleep(2e-4)
        return x.sum() + 100 * (x == rare).all()

    with pytest.raises(ValueError, match=r"the change is in its code.* within 0.3 s.*vouch=True"):
        run(sg.Function(edited, 40, name="f"), tmp_path)


def test_a_rerun_ends_in_time_even_inside_a_replicate(tmp_path, monkeypatch):
    monkeypatch.setattr(verification, "RERUN_SECONDS", 0.1)
    calls = []
    run(sg.Function(lambda x: x.sum(), 40, name="f"), tmp_path)
    with pytest.raises(ValueError, match="would have to be rerun within"):
        run(
            sg.Function(lambda x: calls.append(time.sleep(0.01)) or x.sum(), 40, name="f"), tmp_path
        )
    assert len(calls) < 600


def test_an_edit_is_refused_if_some_stored_work_cannot_be_rerun(tmp_path):
    run(sg.Noisy(sg.Function(lambda x: x.sum(), 40, name="f"), 1), tmp_path)
    with pytest.raises(ValueError, match=r"the call must include .* on noisy"):
        run(sg.Function(lambda x: +x.sum(), 40, name="f"), tmp_path)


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


@pytest.mark.parametrize(
    ("wrap", "options"),
    [
        (lambda problem: problem, {}),
        (lambda problem: sg.Noisy(problem, 1), {}),
        (lambda problem: problem, {"every": 100}),
        (lambda problem: sg.Noisy(sg.Changing(problem, 40, cycle=4), 1), {}),
        (lambda problem: problem, {"noisy": True}),
    ],
    ids=["plain", "wrapped", "every", "masked", "noisy"],
)
def test_the_probe_notices_what_the_fingerprint_cannot(wrap, options, tmp_path):
    generator, sd = np.random.default_rng(1), 20 * options.get("noisy", 0)

    def fitness(x, epoch=0):
        scale = float((tmp_path / f"fold{0}.txt").read_text())
        return scale * x.sum() + epoch + (sd and sd * generator.normal())

    def attempt(scale, replicates):
        (tmp_path / "fold0.txt").write_text(str(scale))
        problem = wrap(sg.Function(fitness, 40, **options))
        return run(problem, tmp_path / "out", evaluations=250, replicates=replicates)

    attempt(30, 2)
    attempt(30, 3)
    with pytest.raises(ValueError, match=r"genome [01]{40} scored .*, and now scores .*vouch"):
        attempt(1, 6)
    assert len(sg.load(tmp_path / "out").runs) == 3


@pytest.mark.parametrize("named", ["data/cap", "data"])
def test_depends_on_notices_what_the_probe_cannot(named, tmp_path):
    (cap := tmp_path / "data/cap").parent.mkdir()

    def fitness(x):
        return x.sum() * (x.sum() <= int(cap.read_text()))

    def attempt(text):
        cap.write_text(text)
        problem = sg.Function(fitness, 40, depends_on=tmp_path / named)
        return run(problem, tmp_path / "data/out", evaluations=150)

    first = attempt("20")
    assert_same(attempt("20\n"), first)
    with pytest.raises(ValueError, match=r"is in the content of (cap|data); in replicate"):
        attempt("25")
    with pytest.raises(FileNotFoundError, match=r"depends_on names .*lost"):
        sg.Function(fitness, 40, depends_on=[tmp_path / "lost"])


def test_a_noisy_function_resumes_only_unchanged(tmp_path):
    def problem(sd):
        generator = np.random.default_rng(1)
        return sg.Function(lambda x: x.sum() + sd * generator.normal(), 40, noisy=True)

    assert_same(run(problem(1), tmp_path), run(problem(1), tmp_path))
    with pytest.raises(ValueError, match="the change is in sd; noise cannot be rerun"):
        run(problem(2), tmp_path)


class Counting:
    def __init__(self):
        self.calls, self.cache = 0, {}

    def __call__(self, x):
        self.calls += 1
        return self.cache.setdefault(x.tobytes(), x.sum())


def test_counters_and_caches_resume_with_four_calls_in_this_process_and_the_next(tmp_path):
    for fitness, replicates in [(kept := Counting(), 2), (kept, 4), (kept, 6), (Counting(), 8)]:
        before = fitness.calls
        run(sg.Function(fitness, 40), tmp_path, replicates=replicates)
        assert 0 <= fitness.calls - before - 2 * 600 <= 4


def test_code_that_cannot_be_looked_into_is_rerun(tmp_path):
    def problem(cap):
        caps = (cap for _ in range(10**9))
        return sg.Function(lambda x: x.sum() * (x.sum() <= next(caps)), 40)

    assert_same(run(problem(20), tmp_path), run(problem(20), tmp_path))
    with pytest.raises(ValueError, match="in replicate"):
        run(problem(25), tmp_path)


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
