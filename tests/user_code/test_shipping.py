"""A user's code reaches a worker that has none of the user's files."""

import pickle
import sys

import numba
import pytest
from helpers import output_of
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


def test_modules_their_siblings_and_late_imports_are_sent(folder):
    functions = [
        user_code.import_function(f"own_fit:{f}", folder) for f in ("sibling", "late", "power")
    ]
    (folder / "sent").write_bytes(user_code.dumps(functions))
    code = "import pickle, sys; print([f(2) for f in pickle.load(open(sys.argv[1], 'rb'))])"
    assert output_of(code, folder / "sent") == "[6, 12, 9]"


def test_a_module_that_cannot_be_sent_is_named_instead(folder):
    fn = user_code.import_function("own_locked:f", folder)
    assert pickle.loads(user_code.dumps(fn)) is fn


def test_a_worker_compiles_once_and_again_after_a_change():
    names = {"BONUS": 1, "__name__": "mine"}
    fn = numba.njit(eval("lambda: BONUS", names))
    first = pickle.loads(user_code.dumps(fn))
    assert pickle.loads(user_code.dumps(fn)) is first
    names["BONUS"] = 2
    fn.recompile()
    assert (first(), pickle.loads(user_code.dumps(fn))()) == (1, 2)
