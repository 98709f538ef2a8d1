"""How a command ends when the user's code, the console or a pipe fails."""

import errno
import io
import os
import signal
import subprocess
import sys

import pytest
import ssga_fast as sg
from helpers import linux_only, output_of, python

SMALL = "--population 10 --evaluations 50 --replicates 2 --seed 1"


def command(*words, **options):
    return subprocess.run(
        [sys.executable, "-m", "ssga_fast", *words, *SMALL.split()],
        stderr=subprocess.PIPE,
        **options,
    )


@pytest.mark.parametrize(
    "error",
    ["BrokenPipeError(32, 'mine')", "EOFError('mine')", "SystemExit('mine')", "TypeError('mine')"],
)
@pytest.mark.parametrize("use", ["--n 4 --problem", "--replacement"])
def test_any_error_of_the_users_own_keeps_its_traceback(cli, tmp_path, error, use):
    sys.modules.pop("failing", None)
    (tmp_path / "failing.py").write_text(f"def mine(given):\n    raise {error}\n")
    ended = cli("compare", use, "failing:mine", SMALL)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "line 2, in mine" in ended.stderr
    assert error.partition("(")[0] in ended.stderr


@pytest.mark.parametrize("form", ["table", "csv"])
def test_a_closed_pipe_is_no_error_and_loses_no_plot(tmp_path, form):
    reader, writer = os.pipe()
    os.close(reader)
    words = "compare", "--format", form, "--plot", tmp_path / "plot.png", *SMALL.split()
    ended = subprocess.run(
        [sys.executable, "-m", "ssga_fast", *words], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert ended.returncode == 0
    assert (tmp_path / "plot.png").exists()


@pytest.mark.parametrize(("number", "status"), [(errno.EINVAL, 0), (errno.ENOSPC, 2)])
def test_windows_closed_pipe_is_no_error_but_a_full_disk_is(
    cli, tmp_path, monkeypatch, number, status
):
    class Failing(io.TextIOWrapper):
        def write(self, text):
            raise OSError(number, os.strerror(number))

    with Failing(io.FileIO(tmp_path / "output", "w")) as stream, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", stream)
        ended = cli("compare --plot plot.svg", SMALL)
    assert ended.returncode == status
    assert (tmp_path / "plot.svg").exists() == (status == 0)


def test_a_command_leaves_the_process_as_it_found_it():
    code = """
        import contextlib, gc, os, signal, sys, warnings
        import pandas, scipy.stats
        from ssga_fast.cli import main

        def settings():
            hooks = warnings.showwarning, warnings.formatwarning, signal.getsignal(signal.SIGTERM)
            return hooks, gc.get_threshold(), dict(os.environ), sys.stdout, sys.stdout.errors

        before = settings()
        with contextlib.suppress(SystemExit):
            main()
        assert settings() == before
    """
    assert "worst" in output_of(code, "compare", *SMALL.split())


@linux_only
def test_any_file_name_is_stored_and_printed(tmp_path):
    name = os.fsdecode(b"caf\xe9 ") + "\u65e5\x1b[2J.cnf"
    (tmp_path / name).write_text("p cnf 2 1\n1 2 0\n")
    ended = command(
        *("compare", "--problem", name, "--out", "runs"),
        stdout=subprocess.PIPE,
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert ended.returncode == 0
    assert b"2J.cnf" in ended.stdout
    assert b"\x1b" not in ended.stdout + ended.stderr
    assert len(sg.load(tmp_path / "runs").runs) == 16


def test_a_message_cannot_rewrite_the_terminal(cli):
    ended = cli("compare --problem \x1b[2Jabsent.cnf")
    assert ended.returncode == 2
    assert "?[2Jabsent.cnf: No such file" in ended.stderr


def test_a_pipe_that_breaks_during_the_work_is_no_success(cli, monkeypatch):
    def break_pipe(self):
        raise BrokenPipeError(32, "Broken pipe")

    monkeypatch.setattr("ssga_fast.api.Execution.run", break_pipe)
    assert cli("compare", SMALL).returncode != 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_while_pandas_loads_lets_it_load_and_saves(number, tmp_path):
    code = f"""
        import signal, sys
        from ssga_fast.cli import main

        class Interrupter:
            def find_spec(self, name, *_):
                if name == "pandas.core.frame":
                    signal.raise_signal({int(number)})
                elif name == "pandas.io.api":
                    print("loaded")

        sys.meta_path.insert(0, Interrupter())
        main()
    """
    words = "compare --problem onemax:n=8 --evaluations 600 --replicates 10000 --out"
    with python(code, *words.split(), tmp_path, stderr=subprocess.PIPE) as process:
        output, errors = process.communicate(timeout=120)
    assert (process.returncode, output) == (130, "loaded\n")
    results = sg.load(tmp_path)
    assert f"interrupted after {len(results.runs):,} of 80,000 replicates" in errors
