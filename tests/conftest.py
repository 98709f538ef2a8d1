import os
import signal
import subprocess
import sys

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

# A shell's background job ignores SIGINT, and so would the tests and their subprocesses.
signal.signal(signal.SIGINT, signal.default_int_handler)
matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("helpers")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(autouse=True)
def _forget_scratch_modules(tmp_path_factory, monkeypatch):
    """Two tests may each write a module of the same name."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    known = set(sys.modules)
    yield
    scratch = str(tmp_path_factory.getbasetemp())
    for name in sys.modules.keys() - known:
        if str(getattr(sys.modules[name], "__file__", "")).startswith(scratch):
            del sys.modules[name]


def _words(argument):
    if isinstance(argument, str):
        return argument.split()
    return argument if isinstance(argument, list) else [os.fspath(argument)]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command in this process and a scratch folder. Returns its status and output.

    A text is split at its spaces. A path is one word, and a list holds whole words.
    """
    from ssga_fast.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("warnings.formatwarning", None)

    def call(*arguments):
        words = [word for argument in arguments for word in _words(argument)]
        monkeypatch.setattr(sys, "argv", ["ssga-fast", *words])
        with pytest.raises(SystemExit) as ending:
            main()
        return subprocess.CompletedProcess(words, ending.value.code or 0, *capsys.readouterr())

    return call
