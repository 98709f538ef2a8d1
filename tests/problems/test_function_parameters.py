"""`args`, `optimum`, `dtype`, `repair`, `every` and a `Space`, in `run`."""

import json

import ioh
import numba
import numpy as np
import pytest
import ssga_fast as sg
from helpers import OUTCOMES

ALGORITHMS = [sg.SteadyState(20), sg.Generational(10)]
WEIGHTS = np.arange(1.0, 21)


def run(problem, **options):
    return sg.run(ALGORITHMS, problem, **{"evaluations": 400, "replicates": 3, "seed": 1} | options)


def assert_alike(problems):
    first, *others = map(run, problems)
    for other in others:
        assert other.runs[OUTCOMES].equals(first.runs[OUTCOMES])
        np.testing.assert_array_equal(other.genomes, first.genomes)
    return first


@numba.njit
def weighted(bits, weights, scale, mode, offset=0.5):
    total = 0.0
    for at in range(len(bits)):
        total += bits[at] * weights[at]
    return offset + total * (scale if len(mode) == 2 else 0)


def test_args_reach_every_kind_of_function_and_keep_numba_native():
    args = WEIGHTS, 2, "up"
    native = sg.Function(weighted, 20, args=args)
    batched = sg.Function(lambda x, w, s, _: 0.5 + s * (x @ w), 20, vectorized=True, args=args)
    assert_alike([native, sg.Function(weighted.py_func, 20, args=args), batched])
    assert native.native
    assert sg.user_code.unpack(sg.user_code.pack(native)).evaluate("1" * 20) == 420.5


def test_a_native_function_sees_its_args_as_they_now_are():
    weights = WEIGHTS.copy()
    problem = sg.Function(weighted, 20, args=(weights, 1, "up"))
    assert problem.evaluate("1" + "0" * 19) == 1.5
    weights[0] = 7
    assert problem.evaluate("1" + "0" * 19) == 7.5
    assert sg.Function(weighted, 20, args=(weights, 3, "up")).evaluate("1" + "0" * 19) == 21.5


def test_threads_never_share_a_scratch_array():
    @numba.njit
    def through(bits, scratch):
        scratch[0] = 0
        for bit in bits:
            scratch[0] += bit
        return scratch[0]

    problem = sg.Function(through, 20, args=(np.zeros(1),))
    assert not problem.native
    assert_alike([problem, sg.OneMax(20)])


@numba.njit
def first_five(bits):
    kept = 0
    for at in range(len(bits)):
        kept += bits[at]
        if kept > 5:
            bits[at] = False
    return bits


def test_the_repaired_genome_is_evaluated_and_kept():
    seen, args = [], (WEIGHTS, 1, "up")

    def spy(bits):
        seen.append(bits.sum(axis=-1).max())
        return 0.5 + bits @ WEIGHTS

    problems = [
        sg.Function(weighted, 20, args=args, repair=first_five),
        sg.Function(weighted, 20, args=args, repair=first_five.py_func),
        sg.Function(spy, 20, repair=first_five),
        sg.Function(spy, 20, vectorized=True, repair=lambda bits: first_five(bits).tolist()),
    ]
    results = assert_alike(problems)
    assert [problem.native for problem in problems] == [True, False, False, False]
    assert max(seen) == results.genomes.sum(axis=1).max() == 5
    np.testing.assert_array_equal(0.5 + results.genomes @ WEIGHTS, results.runs.best)
    assert problems[0].evaluate("1" * 20) == 15.5


@pytest.mark.parametrize(
    "repair", [lambda bits: None, lambda bits: bits[1:], lambda bits: bits + 2]
)
def test_a_repair_must_return_a_genome(repair):
    with pytest.raises(ValueError, match="must return a genome of 4 zeros and ones"):
        run(sg.Function(np.sum, 4, repair=repair))


def test_a_changing_function_gets_the_epoch():
    def swinging(bits, epoch, sign):
        return sign * (1 - 2 * (epoch % 2)) * bits.sum()

    problems = [sg.Function(fn, 20, every=50, args=(1,)) for fn in (swinging, numba.njit(swinging))]
    results = assert_alike(problems)
    assert set(results.runs.problem) == {"swinging:every=50"}
    np.testing.assert_array_equal(results.runs.best, -results.genomes.sum(axis=1))
    assert problems[1].evaluate("1" * 20, epoch=3) == -20


def test_a_space_is_decoded():
    space = sg.Space(depth=sg.Integer(1, 9), kind=sg.Choice(["a", "b"]))
    problem = sg.Function(
        lambda goal, depth, kind: abs(depth - goal) + (kind == "a"), space, True, args=(6,)
    )
    assert space.decode(run(problem).best_genome) == {"depth": 6, "kind": "b"}


@pytest.mark.parametrize(
    "problem",
    [
        sg.Function(np.sum, 12, optimum=12),
        sg.Function(ioh.get_problem("OneMax", 1, 12, ioh.ProblemClass.PBO), 12),
    ],
)
def test_a_known_optimum_is_a_target(problem):
    assert set(run(problem, target="optimum", evaluations=5000).runs.stopped) == {"target"}


def test_an_optimum_that_ioh_does_not_know_is_none():
    assert sg.Function(ioh.get_problem("LABS", 1, 12, ioh.ProblemClass.PBO), 12).optimum is None


def test_the_identity_is_that_of_the_first_release_at_the_defaults():
    described = json.dumps(sg.Function(np.sum, 8, args=(0,), dtype=int).identity, sort_keys=True)
    assert described == '{"kind": "function", "minimize": false, "n": 8, "name": "sum"}'


def test_one_function_runs_at_several_lengths():
    runs = run(sg.grid(sg.Function, fn=np.sum, n=[4, 8])).runs
    assert runs.groupby("problem").best.max().tolist() == [4, 8]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"args": WEIGHTS}, r"as in args=\(data,\)"),
        ({"dtype": str}, "dtype must be"),
        ({"repair": 3}, "repair must be callable"),
        ({"every": 0}, "every must be"),
        ({"noisy": "yes"}, "noisy must be"),
        ({"optimum": np.inf}, "optimum must be"),
        ({"optimum": 2**60 + 1}, "a float cannot hold"),
    ],
)
def test_a_bad_parameter_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sg.Function(np.sum, 8, **options)


@pytest.mark.parametrize("form", [lambda fn: fn, numba.njit], ids=["plain", "numba"])
def test_a_repair_gets_the_args_that_it_needs(form):
    def clear_from(bits, start):
        bits[start:] = False
        return bits

    problem = sg.Function(form(lambda bits, _: bits.sum()), 9, args=(4,), repair=form(clear_from))
    assert run(problem).runs.best.max() == problem.evaluate("1" * 9) == 4
    assert problem.native == (form is numba.njit)
    with pytest.raises(TypeError, match=r"repair must take a genome.*'start'"):
        sg.Function(np.sum, 9, repair=form(clear_from))
