"""Builds versions of the package side by side, and times workloads on them."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
BUILDS = ROOT / ".benchmarks" / "builds"


def git(*arguments):
    return subprocess.check_output(["git", "-C", ROOT, *arguments], text=True).strip()


def build_commit(commit):
    """The folder of the package as it was at a commit, which is built only once."""
    folder = BUILDS / commit
    if not folder.exists():
        with tempfile.TemporaryDirectory() as source:
            git("clone", "--quiet", "--shared", "--no-checkout", ".", source)
            git("-C", source, "checkout", "--quiet", commit)
            # In a target folder shared with the checkout, cargo could mistake one for the other.
            _install(source, folder, CARGO_TARGET_DIR=os.fspath(Path(source, "target")))
    return folder


def build_checkout():
    """The folder of the package as it is now, with its uncommitted changes."""
    return _install(ROOT, BUILDS / "checkout")


def _install(source, folder, **environment):
    # A build that is stopped must not pass for a finished one.
    unfinished = folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", unfinished, source], env=os.environ | environment, check=True)
    shutil.rmtree(folder, ignore_errors=True)
    return unfinished.rename(folder)


def time_command(folder, arguments):
    """Runs `ssga-fast` from the package in `folder`, and returns its processor time."""
    command, before = [sys.executable, "-m", "ssga_fast", *arguments], os.times()
    subprocess.run(command, env=_importing_from(folder), stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def _importing_from(folder):
    return os.environ | {"PYTHONPATH": os.fspath(folder)}


@contextmanager
def timer(folder, workload):
    """Starts a process on the package in `folder`. Gives a call that times the workload there."""
    command = [sys.executable, Path(__file__).with_name("workloads.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=_importing_from(folder), **pipes) as process:
        if hasattr(os, "sched_setaffinity"):
            # The cores of a shared machine differ in speed, so all versions get the same one.
            os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
        assert Path(process.stdout.readline().strip()).is_relative_to(folder)

        def seconds():
            print(workload, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        seconds()  # The first call fills caches.
        yield seconds
