"""A fingerprint changes with whatever can change a function's result, and with nothing else."""

import itertools
import json
import os
import shutil
import sys
import textwrap
import threading
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import output_of
from hypothesis import given
from hypothesis import strategies as st
from own_code import define as define_all
from ssga_fast.user_code import identify

LAZY = pytest.mark.skipif(sys.version_info < (3, 15), reason="it has no lazy imports")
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
    "operator": "f = [0, lambda x: x + 1, lambda x: x - 1][{}]",
    "class body": "def g(cap):\n def f(x):\n  class A: c = cap\n  return A.c\n return f\nf = g({})",
    "shadowed": "W = [{}]\nf = lambda x: [W for W in W]",
    "factory": "@dataclasses.dataclass\nclass A:\n c: list = dataclasses.field(default_factory=lambda: {})\nf = lambda x: A().c",  # noqa: E501
    "dict": "D = dict(a=0, b={})\nf = lambda x: D['b']",
    "f-string": "f = lambda x: f'{{x!r:>{{x}}}} {}'",
    "path": "import pathlib\nP = pathlib.Path('/data/{}')\nf = lambda x: P.read_text()",
    "library function": "g = [0, math.sin, math.cos][{}]\nf = lambda x: g(x)",
}


def define(source, has_source=True):
    return define_all(IMPORTS + textwrap.dedent(source), has_source)["f"]


def fingerprint(value):
    found = identify(value)
    return found.digest if found.is_complete else None


@pytest.mark.parametrize("has_source", [True, False], ids=["source", "prompt"])
@pytest.mark.parametrize("source", REACHES.values(), ids=REACHES)
def test_a_value_counts_however_it_is_reached(source, has_source):
    one, two = (identify(define(source.format(number), has_source)) for number in (1, 2))
    assert one.digest != two.digest
    assert two.compare([one.text]).changed
    if source == REACHES["class body"] and not has_source:
        return  # Later Pythons put a class's line number among the constants of its code.
    moved = identify(define("\n# Moved.\n\n" + source.format(1), has_source))
    assert moved.digest == one.digest
    assert moved.compare([one.text]).is_same


#: What these reach is laid out by their libraries, and may move with a version.
IN_LIBRARIES = {"masked array", "sparse", "estimator", "ufunc", "np.vectorize", "generator"}
IN_LIBRARIES |= {"built-in problem", "jitted helper"}
PINNED = Path(__file__).with_name("fingerprints.json")


def test_it_is_the_same_under_every_python():
    """Stores hold such digests. They were made by Python 3.11, and CI checks the newest too."""
    sources = {name: REACHES[name] for name in REACHES if name not in IN_LIBRARIES}
    found = {name: fingerprint(define(source.format(1))) for name, source in sources.items()}
    assert found == json.loads(PINNED.read_text())


def test_it_is_the_same_under_another_hash_seed():
    light = [s.format(1) for s in REACHES.values() if "sklearn" not in s and "pandas" not in s]
    light += ["D = {k: len(k) for k in {'a', 'bb', 'ccc', 'd'}}\nf = lambda x: D[x]"]
    light += ["f = numba.njit(fastmath={'nsz', 'arcp', 'afn', 'contract'})(lambda x: x)"]
    code = f"""
        from own_code import define
        from ssga_fast.user_code import identify
        for source in {light!r}:
            print(identify(define({IMPORTS!r} + source)["f"]).digest)
    """
    printed = output_of(code, cwd=PINNED.parent, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert printed.split() == [fingerprint(define(source)) for source in light]


def test_it_names_what_changed():
    source = """
        CAP, W = {}, [1, {}]
        def helper(): return {}
        class Model:
            def score(self): return self.scale
        MODEL = Model(); MODEL.scale = {}
        def f(x): return CAP + W[x] + helper() + MODEL.score() + {}
    """
    before = identify(define(source.format(*"00000"))).text
    for at, name in enumerate(["CAP", "W", "helper", "Model.scale", "its value"]):
        edited = define(source.format(*(int(at == place) for place in range(5))))
        assert identify(edited).compare([before]).changed == (name,)


def test_what_a_library_or_python_lays_out_proves_nothing_across_their_versions(monkeypatch):
    source = "M = np.ma.masked_equal([1, 2], {})\nCAP = {}\nf = lambda x: M + CAP"
    before = identify(define(source.format(1, 1))).text
    monkeypatch.setattr(np, "__version__", "99")
    compare = lambda *numbers: identify(define(source.format(*numbers))).compare([before])  # noqa: E731
    assert compare(1, 1).is_same
    assert compare(2, 1) == ((), False)
    assert compare(2, 2) == (("CAP",), True)
    assert identify(define(source.format(1, 1), has_source=False)).compare([before]) == ((), False)


def test_an_edit_that_brings_in_another_library_is_a_change():
    forms = "f = lambda x: x", "f = np.dot", "f = math.sin", "f = lambda x, g=np.sum: g(x)"
    for one, other in itertools.permutations([identify(define(form)) for form in forms], 2):
        assert one.compare([other.text]).changed


def test_a_file_that_was_edited_after_its_import_is_not_believed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_early.py").write_text("def f(x): return x + 1")
    (tmp_path / "own_late.py").write_text("def f(x): return x - 10")
    running, edited = __import__("own_early").f, __import__("own_late").f
    shutil.copy(tmp_path / "own_late.py", tmp_path / "own_early.py")
    assert not identify(running).compare([identify(edited).text]).is_same


def test_a_package_that_pip_put_anywhere_is_a_library(tmp_path, monkeypatch):
    (tmp_path / "far_lib").mkdir()
    (tmp_path / "far_lib/__init__.py").write_text("CACHE = 1\ndef g(): return CACHE")
    (tmp_path / "far_lib-1.0.dist-info").mkdir()
    (tmp_path / "far_lib-1.0.dist-info/RECORD").write_text("far_lib/__init__.py,sha256=a,9\n")
    monkeypatch.syspath_prepend(tmp_path)
    f = define("import far_lib\nf = lambda x: far_lib.g()")
    before = fingerprint(f)
    sys.modules["far_lib"].CACHE = 2
    assert fingerprint(f) == before is not None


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
        "C = {}\ndef f(x):\n if x not in C: C[x] = 1\n return C[x]",
        "import logging\nLOG = logging.getLogger()\nf = lambda x: LOG.debug(x)",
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
        pytest.param("lazy import own_limits\nf = lambda x: own_limits.cap()", marks=LAZY),
        pytest.param("lazy from own_limits import cap\nf = lambda x: cap()", marks=LAZY),
    ],
)
@pytest.mark.parametrize("has_source", [True, False], ids=["source", "prompt"])
def test_the_users_own_modules_count(use, has_source, tmp_path, monkeypatch):
    (tmp_path / "own_limits.py").write_text("CAP = 1\ndef cap(): return CAP")
    monkeypatch.syspath_prepend(tmp_path)
    f = define(use, has_source)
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
    assert fingerprint(lambda x: lock) is not None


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
