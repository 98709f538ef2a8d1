"""The one build of a numba fitness: it checks every index, and has the present globals."""

import functools
import os

import numba
import numpy as np
import pytest
import ssga_fast as sg
from helpers import output_of
from numba.experimental import jitclass
from numba.extending import register_jitable
from own_code import define

SHORT = np.ones(32)


def run(problem, **options):
    options = {"evaluations": 300, "replicates": 3, "seed": 1} | options
    return sg.run("steady-state:population=20", problem, **options)


@numba.njit
def weight(at):
    return SHORT[at]


@register_jitable
def bit_63(bits):
    return bits[63]


@numba.njit
def in_a_helper(bits):
    total = 0.0
    for at in range(len(bits)):
        if not bits[at]:
            total += weight(at)
    return total


@numba.njit
def only_on_the_way(bits):
    """One genome in 4,096 reads past the array, and none of those is ever the best."""
    is_rare = True
    for at in range(12):
        is_rare &= bits[at] == (at % 3 == 0)
    return -abs(SHORT[32 * is_rare]) if is_rare else 1.0


@pytest.mark.parametrize(
    "problem",
    [
        sg.Function(in_a_helper, 40),
        sg.Function(functools.partial(in_a_helper), 40),
        sg.Function(numba.njit(lambda bits: bit_63(bits)), 32),
        sg.Function(only_on_the_way, 400),
        sg.Function(numba.njit(lambda bits, w: w[len(bits) - 1]), 40, args=(SHORT,)),
        sg.Function(numba.njit(lambda bits, g: g(len(bits))), 40, args=(weight,)),
        sg.Function(numba.njit(lambda bits, epoch: weight(epoch)), 8, every=100),
        sg.Function(numba.njit(lambda batch: batch[:, 40]), 32, vectorized=True),
        sg.Function(numba.njit(lambda at: weight(at)), sg.Space(at=sg.Integer(0, 63))),
    ],
    ids=["helper", "partial", "jitable", "rare", "args", "passed", "epoch", "batch", "space"],
)
def test_numba_may_not_read_past_an_array(problem):
    with pytest.raises(ValueError, match="reads past an array") as caught:
        run(problem, evaluations=20_000, replicates=64)
    assert caught.value.genome.shape == (problem.n,)


def test_boundscheck_false_gets_the_unchecked_build():
    def beside(bits, view):
        return view[4]

    args = (np.arange(8.0)[:4],)
    unchecked = sg.Function(numba.njit(boundscheck=False)(beside), 1, args=args)
    assert (unchecked.native, unchecked.evaluate("1")) == (True, 4)
    with pytest.raises(ValueError, match="reads past an array"):
        sg.Function(numba.njit(beside), 1, args=args).evaluate("1")


def test_the_users_function_and_numba_are_left_alone():
    fn = numba.njit(lambda bits: bits[0])

    def plain(bits):
        assert "__call__" not in vars(type(weight))
        assert not numba.config.BOUNDSCHECK
        return weight(0)

    assert run([sg.Function(fn, 4), sg.Function(plain, 4)]).runs.best.min() == 1
    assert not fn.overloads


def test_a_jitclass_is_called_as_python_is(capsys):
    @jitclass([("scale", numba.float64)])
    class Scaled:
        def __init__(self):
            self.scale = 2

    problem = sg.Function(numba.njit(lambda bits: Scaled().scale * bits[0]), 4)
    assert (problem.native, run(problem).runs.best[0]) == (False, 2)
    assert "the indices in Scaled cannot be checked" in problem.why_not_native


def test_a_function_of_a_space_works_and_says_that_it_is_not_native():
    fn = numba.njit(lambda goal, x, y: abs(x - goal) + y)
    space = sg.Space(x=sg.Integer(0, 7), y=sg.Integer(0, 3))
    problem = sg.Function(fn, space, minimize=True, args=(5,))
    assert space.decode(run(problem).best_genome) == {"x": 5, "y": 0}
    assert "takes a Space" in problem.why_not_native


CHANGES = {
    "number": ("C = 1\nf = njit(lambda b: C * b[0])", "C = 100"),
    "array": ("C = np.ones(1)\nf = njit(lambda b: C[0] * b[0])", "C[0] = 100"),
}


@pytest.mark.parametrize("then", ["", "f.recompile()"])
@pytest.mark.parametrize(("source", "change"), CHANGES.values(), ids=CHANGES)
def test_a_global_that_changed_between_runs_has_its_new_value(source, change, then):
    names = define(source, np=np, njit=numba.njit)
    problem = sg.Function(names["f"], 4)
    assert run(problem).runs.best[0] == 1
    exec(f"{change}; {then}", names)
    assert run(problem).runs.best[0] == problem.evaluate("1000") == 100


@pytest.mark.parametrize(("source", "change"), CHANGES.values(), ids=CHANGES)
def test_a_global_that_changed_after_a_direct_call_is_an_error(source, change):
    names = define(source, np=np, njit=numba.njit)
    problem = sg.Function(names["f"], 4)
    assert names["f"](np.ones(4, bool)) == run(problem).runs.best[0] == 1
    exec(change, names)
    for _ in range(2):
        with pytest.raises(ValueError, match=r"C has changed .*recompile\(\).* args"):
            run(problem)
    names["f"].recompile()
    assert run(problem).runs.best[0] == 100


def test_a_global_that_changed_after_the_user_compiled_is_an_error():
    source = "C = 1\ndef g(): return C\ng = njit(g)\nf = njit(lambda b: g())\nplain = lambda b: g()"
    names = define(source, njit=numba.njit)
    names["g"]()
    names["C"] = 100
    for fn in names["f"], names["plain"]:
        with pytest.raises(ValueError, match=r"C has changed .* g\.recompile\(\)"):
            run(sg.Function(fn, 4))
    names["g"].recompile()
    assert run(sg.Function(names["f"], 4)).runs.best[0] == 100


def test_a_product_of_bools_is_told_of_dtype():
    fn = numba.njit(lambda bits, matrix: bits @ matrix @ bits)
    with pytest.raises(TypeError, match="dtype=float"):
        run(sg.Function(fn, 3, args=(np.eye(3),)))
    assert sg.Function(fn, 3, args=(np.eye(3),), dtype=float).evaluate("101") == 2


def test_a_signature_holds():
    fn = numba.njit("int64(float64[:], float64[:])")(lambda x, weights: x[1] * weights[0])
    with pytest.raises(TypeError, match=r"write dtype=np\.float64"):
        run(sg.Function(fn, 2, args=(SHORT,)))
    problem = sg.Function(fn, 2, args=(3.5 * SHORT,), dtype=np.float64)
    assert (problem.native, run(problem).runs.best[0]) == (True, 3)


def test_a_parallel_function_runs_on_the_fallback_threading_layer():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        import numba, ssga_fast as sg

        def ones(bits):
            total = 0
            for at in numba.prange(len(bits)):
                total += bits[at]
            return total

        for checks in True, False:
            problem = sg.Function(numba.njit(parallel=True, boundscheck=checks)(ones), 6)
            options = dict(evaluations=200, replicates=4, executor=ThreadPoolExecutor(2), seed=1)
            results = sg.run("steady-state:population=20", problem, **options)
            print(problem.native, results.runs.best.min())
    """
    layer = {"NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "2"}
    assert output_of(code, env=os.environ | layer).split() == ["True", "6.0", "False", "6.0"]
