"""A fingerprint changes with whatever can change a function's result, and with nothing else."""

import os
import sys
import textwrap
import threading

import numba
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import output_of
from hypothesis import given
from hypothesis import strategies as st
from ssga_fast.foreign import best_fingerprint, fingerprint, is_conclusive

IMPORTS = "import collections, dataclasses, enum, functools, math, numba, os, numpy as np\n"
#: Each has a place for a number that decides what `f` returns.
REACHES = {
    "constant": "f = lambda x: x + {}",
    "global": "CAP = {}\nf = lambda x: x + CAP",
    "in a comprehension": "CAP = {}\nf = lambda x: [b + CAP for b in x]",
    "closure": "f = (lambda cap: lambda x: x + cap)({})",
    "default": "def f(x, cap={}): return x + cap",
    "keyword default": "def f(x, *, cap={}): return x + cap",
    "partial": "f = functools.partial(max, default={})",
    "array": "W = np.zeros(100_000); W[50_000] = {}\nf = lambda x: W @ x",
    "object array": "W = np.array([None, {}])\nf = lambda x: W",
    "masked array": "W = np.ma.masked_equal([1, 2], {})\nf = lambda x: W",
    "frame": "import pandas as pd\nD = pd.DataFrame(dict(a=['x'], b=[{}]))\nf = lambda x: D",
    "frame's text": "import pandas as pd\nD = pd.DataFrame(dict(a=['{}']))\nf = lambda x: D",
    "frame's index": "import pandas as pd\nD = pd.Series([0], [{}])\nf = lambda x: D",
    "sparse": "from scipy import sparse\nM = sparse.csr_array([[{}]])\nf = lambda x: M @ x",
    "estimator": "from sklearn.svm import SVC\nM = SVC(C={})\nf = lambda x: M.fit(x)",
    "helper": "def g(): return {}\nf = lambda x: g()",
    "cached helper": "@functools.cache\ndef g(): return {}\nf = lambda x: g()",
    "recursive": "def f(x): return f(x - 1) if x else {}",
    "attribute": "def f(x): return f.cap\nf.cap = {}",
    "method": "class A:\n def m(self, x): return self.cap\na = A(); a.cap = {}; f = a.m",
    "base class": "class A:\n cap = {}\nclass B(A):\n __call__ = lambda s, x: s.cap\nf = B()",
    "property": "class A:\n cap = property(lambda s: {})\nf = lambda x: A().cap",
    "unpickled": "class A:\n __getstate__ = lambda s: 0\na = A(); a.cap = {}\nf = lambda x: a.cap",
    "slots": "class A:\n __slots__ = 'cap',\na = A(); a.cap = {}\nf = lambda x: a.cap",
    "dataclass": "@dataclasses.dataclass\nclass A:\n cap: int\na = A({})\nf = lambda x: a.cap",
    "named tuple": "a = collections.namedtuple('A', 'cap')({})\nf = lambda x: a.cap",
    "enum": "class A(enum.Enum):\n CAP = {}\nf = lambda x: A.CAP.value",
    "set": "S = set(['a', 'b', ('c', {})])\nf = lambda x: x in S",
    "cycle": "L = [{}]; L.append(L)\nf = lambda x: L[0]",
    "read log": "L = [{}]\ndef f(x): L.append(x); return L[0]",
    "read tally": "N = {}\ndef f(x):\n global N\n N += 1\n return N",
    "jitted helper": "C = {}\ng = numba.njit(lambda: C)\nf = numba.njit(lambda x: g())",
    "ufunc": "g = numba.vectorize(lambda x: {})\nf = lambda x: g(x)",
    "np.vectorize": "f = np.vectorize(lambda x: {})",
    "generator": "R = np.random.default_rng({})\nf = lambda x: R.random()",
    "built-in problem": "import ssga_fast as sg\nf = sg.NK(8, 2, instance={}).evaluate",
    "library function": "g = [0, math.sin, math.cos][{}]\nf = lambda x: g(x)",
}


def define(source, file="a.py"):
    names = {"__name__": "mine"}
    exec(compile(IMPORTS + textwrap.dedent(source), file, "exec"), names)
    return names["f"]


@pytest.mark.parametrize("source", REACHES.values(), ids=REACHES)
def test_a_value_counts_however_it_is_reached(source):
    one, two = (fingerprint(define(source.format(number))) for number in (1, 2))
    assert None is not one != two is not None
    assert fingerprint(define("\n# Moved.\n\n" + source.format(1), "b/c.py")) == one


def test_it_is_the_same_in_every_process():
    light = [s.format(1) for s in REACHES.values() if "sklearn" not in s]
    code = f"""
        from ssga_fast.foreign import fingerprint
        for source in {light!r}:
            names = {{"__name__": "mine"}}
            exec({IMPORTS!r} + source, names)
            print(fingerprint(names["f"]))
    """
    printed = output_of(code, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert printed.split() == [fingerprint(define(source)) for source in light]


def test_comments_docstrings_layout_and_unused_globals_do_not_count():
    plain = "def f(x):\n    y = np.sum(x) if x else 2\n    return y"
    dressed = '''
        OTHER = 5
        def f(x):
            """Adds up."""
            total = (  # Why.
                np.sum(x)
                if x
                else 2
            )
            pass
            return total
    '''
    assert fingerprint(define(plain)) == fingerprint(define(dressed))


@pytest.mark.parametrize(
    "source",
    [
        "N = 0\ndef f(x):\n global N\n N += len(x)",
        "N = [0]\ndef f(x):\n N[0] += 1",
        "L = []\ndef f(x):\n L.append(x)",
        "g = functools.cache(len)\ndef f(x):\n g(x)",
        "from random import random\nf = lambda x: random() + np.random.rand()",
        "import ssga_fast as sg\nP = sg.NK(2, 1)\nf = lambda x: (P.evaluate(x), str(P))",
    ],
)
def test_being_called_does_not_count(source):
    f = define(source)
    before = fingerprint(f)
    f("01")
    assert fingerprint(f) == before is not None


@pytest.mark.parametrize(
    "use",
    [
        "import own_limits\nf = lambda x: own_limits.cap()",
        "import own_limits\nf = lambda x: getattr(own_limits, x)",
        "def f(x):\n from own_limits import cap\n return cap()",
    ],
)
def test_the_users_own_modules_count(use, tmp_path, monkeypatch):
    (tmp_path / "own_limits.py").write_text("CAP = 1\ndef cap(): return CAP")
    monkeypatch.syspath_prepend(tmp_path)
    f = define(use)
    before = fingerprint(f)
    sys.modules["own_limits"].CAP = 2
    after = fingerprint(f)
    del sys.modules["own_limits"]
    assert None is not before != after


def test_an_environment_variable_counts(monkeypatch):
    f, seen = define("f = lambda x: os.environ['CAP']"), set()
    for name, value in ("CAP", "1"), ("OTHER", "1"), ("CAP", "2"):
        monkeypatch.setenv(name, value)
        seen.add(fingerprint(f))
    assert len(seen) == 2


def test_what_cannot_be_seen_is_unknown():
    numbers, lock = (x for x in "ab"), threading.Lock()
    assert fingerprint(lambda x: next(numbers)) is None
    assert fingerprint(lambda x: globals()["CAP"]) is None
    assert is_conclusive(best_fingerprint(lambda x: lock))
    assert not is_conclusive(best_fingerprint(lambda x: np.loadtxt("weights.txt") @ x))


def test_a_build_that_froze_an_older_global_is_unknown():
    f = define("CAP = 1\nf = numba.njit(lambda x: x + CAP)")
    fresh = fingerprint(f)
    assert (f(0), fingerprint(f)) == (1, fresh)
    f.py_func.__globals__["CAP"] = 2
    assert (f(0), fingerprint(f)) == (1, None)
    f.recompile()
    assert fingerprint(f) == fingerprint(define("CAP = 2\nf = numba.njit(lambda x: x + CAP)"))


def test_a_frame_counts_by_content_and_not_by_history():
    grown = pd.DataFrame({"a": [1.0, 2.0]})
    grown["b"] = [3.0, 4.0]
    assert fingerprint(grown) == fingerprint(pd.DataFrame([[1.0, 3], [2, 4.0]], columns=[*"ab"]))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "1", b"1", 1.0]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(st.none(), inner)
    ),
)


@given(VALUES, VALUES)
def test_different_data_never_shares_one(one, other):
    assert (fingerprint(one) == fingerprint(other)) == (repr(one) == repr(other))


def test_a_function_covers_all_that_it_was_given():
    def f(bits=None, *args, **parameters):
        return 0

    options = [{}, {"args": (1,)}, {"args": (2,)}, {"dtype": int}, {"repair": numba.njit(f)}]
    problems = [sg.Function(f, 3, **each) for each in options]
    problems += [sg.Function(f, sg.Space(x=sg.Integer(low, low + 7))) for low in (0, 1)]
    assert len({problem.fingerprint for problem in problems} - {None}) == len(problems)
