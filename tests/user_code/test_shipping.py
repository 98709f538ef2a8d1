"""A user's code reaches a worker that has none of the user's files, as an independent copy."""

import pickle
import random
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import ssga_fast as sg
from helpers import OUTCOMES, output_of, posix_only
from own_code import define
from ssga_fast import user_code

FILES = {
    "own_data.py": "SCALE = 3",
    "own_late.py": "import own_data\ndef twice(): return 2 * own_data.SCALE",
    "own_fit.py": """
import numba, own_data
def sibling(x): return x * own_data.SCALE
def late(x):
    from own_late import twice
    return x * twice()
@numba.njit
def power(x): return own_data.SCALE * power(x - 1) if x else 1
""",
    "own_locked.py": "import threading\nLOCK = threading.Lock()\ndef f(x): return LOCK and x",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    for name in FILES:
        sys.modules.pop(name.removesuffix(".py"), None)


def sent(value):
    return user_code.unpack(pickle.loads(pickle.dumps(user_code.pack(value))))


def in_a_new_process(expression, value, folder):
    (folder / "sent").write_bytes(pickle.dumps(user_code.pack(value)))
    code = f"""
        import pickle, sys
        from ssga_fast.user_code import unpack
        value = unpack(pickle.load(open(sys.argv[1], "rb")))
        print({expression})
    """
    return output_of(code, folder / "sent")


def test_modules_their_siblings_and_late_imports_are_sent(folder):
    functions = [
        user_code.import_function(f"own_fit:{f}", folder) for f in ("sibling", "late", "power")
    ]
    assert in_a_new_process("[f(2) for f in value]", functions, folder) == "[6, 12, 9]"


def test_a_traceback_still_has_its_file(folder):
    fn = user_code.import_function("own_fit:power", folder)
    assert sent(fn).__code__.co_filename == str(folder / "own_fit.py")


def test_a_module_that_cannot_be_sent_is_named_instead(folder):
    fn = user_code.import_function("own_locked:f", folder)
    assert sent(fn) is fn


def test_a_worker_compiles_once_and_again_after_a_change():
    names = {"BONUS": 1, "__name__": "mine"}
    fn = numba.njit(eval("lambda: BONUS", names))
    first = sent(fn)
    assert sent(fn) is first
    names["BONUS"] = 2
    fn.recompile()
    assert (first(), sent(fn)()) == (1, 2)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="it has no lazy imports")
def test_a_lazy_import_is_sent(folder):
    (folder / "own_lazy.py").write_text("lazy import own_data\nf = lambda: own_data.SCALE")
    assert (
        in_a_new_process("value()", user_code.import_function("own_lazy:f", folder), folder) == "3"
    )


NOISE = {
    "generator": "R = np.random.default_rng()\nf = lambda x: R.random()",
    "seeded": "R = np.random.default_rng(1)\nf = lambda x: R.random()",
    "spawned": "R = np.random.default_rng(1)\nf = lambda x: R.spawn(1)[0].random()",
    "legacy": "R = np.random.RandomState(1)\nf = lambda x: R.rand()",
    "numpy": "f = lambda x: np.random.rand()",
    "numpy's method": "from numpy.random import normal\nf = lambda x: normal()",
    "python": "f = lambda x: random.random()",
    "python's method": "from random import gauss\nf = lambda x: gauss(0, 1)",
    "object": "class A:\n m = lambda s, x: s.r.random()\na = A(); a.r = random.Random(1); f = a.m",
}


def first_noise(parcel):
    """What a task draws first, in a worker that has not seen the parcel, as if just forked."""
    random.seed(1)
    np.random.seed(1)  # noqa: NPY002
    return user_code.unpack(parcel._replace(token=uuid.uuid4().hex)).evaluate("1")


@pytest.mark.parametrize("source", NOISE.values(), ids=NOISE)
def test_each_task_of_a_noisy_function_has_fresh_noise(source):
    problem = sg.Function(define(source, np=np, random=random)["f"], 1, noisy=True)
    from_elsewhere = user_code.pack(problem)._replace(sender=("another process", 0))
    assert len({first_noise(from_elsewhere) for _ in range(5)}) == 5


@pytest.mark.parametrize("start", ["spawn", pytest.param("fork", marks=posix_only)])
def test_replicates_in_a_process_pool_have_independent_noise(start):
    code = """
        import multiprocessing, sys
        from concurrent.futures import ProcessPoolExecutor
        from random import gauss
        import numpy as np, ssga_fast as sg

        R = np.random.default_rng()
        noises = lambda x: R.normal(), lambda x: gauss(0, 1), lambda x: np.random.rand()
        problems = [sg.Function(f, 4, noisy=True, name=f"f{at}") for at, f in enumerate(noises)]
        with ProcessPoolExecutor(2, multiprocessing.get_context(sys.argv[1])) as pool:
            found = sg.run(sg.SteadyState(4), problems, generations=1, replicates=20, executor=pool)
        print(found.runs.best.nunique())
    """
    assert output_of(code, start) == "60"


SCRATCH = """
    import time
    SCRATCH, CALLS = np.zeros(1), []

    def through(bits, scratch):
        CALLS.append(1)
        scratch[0] = bits.sum()
        time.sleep(1e-4)
        return scratch[0]

    f = lambda bits: through(bits, SCRATCH)
"""


@pytest.mark.parametrize("where", ["args", "global"])
def test_no_two_threads_share_a_copy_but_a_log_is_still_written(where):
    names = define(SCRATCH, np=np)
    problem = sg.Function(names["f"], 30)
    if where == "args":
        problem = sg.Function(names["through"], 30, args=(np.zeros(1),))
    options = {"evaluations": 40, "replicates": 16, "seed": 1}
    with ThreadPoolExecutor(4) as pool:
        ours = sg.run(sg.SteadyState(10), problem, executor=pool, **options)
    theirs = sg.run(sg.SteadyState(10), sg.OneMax(30), **options)
    assert ours.runs[OUTCOMES].equals(theirs.runs[OUTCOMES])
    assert len(names["CALLS"]) == 16 * 40


def test_threads_share_the_globals_of_code_that_holds_a_lock():
    lock, state = threading.Lock(), {"calls": 0}

    def counted(bits):
        with lock:
            state["calls"] = state["calls"] + 1
        return 0

    problem = sg.Function(counted, 1)
    with pytest.raises(TypeError, match=r"cannot be sent to workers.*ThreadPoolExecutor"):
        user_code.pack(problem)
    user_code.unpack(user_code.pack(problem, for_threads=True)).evaluate("1")
    assert state["calls"] == 1
