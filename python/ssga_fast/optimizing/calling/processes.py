"""A pool of worker processes, each of which can be ended and replaced on its own.

An executor cannot do that: it does not say which process runs a task, and one death breaks it.
Each worker is a new interpreter, so none holds an earlier version of the user's code. What it says
on its connection is defined in `worker.py`.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from enum import Enum, auto
from multiprocessing.connection import Pipe, wait
from multiprocessing.reduction import ForkingPickler
from typing import Any

from ssga_fast import user_code
from ssga_fast.optimizing.calling.calls import unpacked
from ssga_fast.optimizing.calling.pool import PATIENCE, Ended, Loss, Pool, Task
from ssga_fast.optimizing.calling.watchdog import __file__ as WATCHDOG_FILE
from ssga_fast.optimizing.calling.watchdog import end_process_tree, ending_process_tree
from ssga_fast.problems import Problem

#: Idle threads of BLAS and OpenMP spin by default, and so take the cores of other workers. Fewer
#: threads would do as well, but can round a sum differently, and so change the result.
_NO_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4"}
#: The pool gives up when so many workers in a row die before their first task.
_FAILED_STARTS = 3
#: How long idle workers get to exit by themselves when the pool closes.
_EXIT_SECONDS = 2.0


class _Stage(Enum):
    STARTING = auto()
    LOADING = auto()
    SERVING = auto()


class _Worker:
    """One process, and the task that it is running."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self.stage = _Stage.STARTING
        self.task: Task | None = None
        self.began_at = 0.0
        code = "from ssga_fast.optimizing.calling.worker import main; main()"
        with theirs:
            if sys.platform == "win32":
                self.process = _start_python(code, bytes(ForkingPickler.dumps(theirs)))
            else:
                handle = theirs.fileno()
                self.process = _start_python(code, pickle.dumps(handle), pass_fds=[handle])
        with suppress(OSError):
            self.process.stdin.close()  # type: ignore[union-attr]

    def end(self) -> None:
        end_process_tree(self.process.pid)
        self.process.wait()
        self.connection.close()


class ProcessPool(Pool):
    """Starts its workers when the first task is due. A task may take `timeout` seconds."""

    isolates_tasks = True

    def __init__(self, problem: Problem, size: int, timeout: float | None) -> None:
        self._parcel = pickle.dumps(user_code.pack(problem))
        self._size, self._timeout = size, timeout or math.inf
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._watchdog: subprocess.Popen[bytes] | None = None
        self._failed_starts = 0
        self._next_inspection = 0.0
        #: Why a worker cannot be had. It is raised once the other workers' tasks have ended.
        self._breakdown: Exception | None = None

    @property
    def workers(self) -> int:
        return self._size

    def has_room(self) -> bool:
        return self._breakdown is None and bool(self._idle)

    def start(self, task: Task) -> None:
        worker = self._idle.pop()
        worker.task, worker.began_at = task, time.monotonic()
        self._send(worker, pickle.dumps(task.genomes))

    def collect(self) -> list[Ended]:
        if self._breakdown and not any(worker.task for worker in self._workers):
            raise self._breakdown
        if len(self._workers) < self._size and not self._breakdown:
            try:
                self._add_worker()
            except OSError as error:
                self._breakdown = error
            patience = 0.0
        else:
            patience = max(self._next_inspection - time.monotonic(), 0)
        by_connection = {worker.connection: worker for worker in self._workers}
        ended: list[Ended] = []
        for connection in wait(by_connection, patience):
            ended += self._receive(by_connection[connection])  # type: ignore[index]
        if time.monotonic() >= self._next_inspection:
            ended += self._inspect()
        return ended

    def close(self) -> None:
        try:
            self._let_idle_workers_exit()
        finally:
            while self._workers:
                self._remove(self._workers[-1])
            if self._watchdog:
                with suppress(OSError), self._watchdog:
                    end_process_tree(self._watchdog.pid)

    def _let_idle_workers_exit(self) -> None:
        """A worker that exits by itself closes its files and runs its `atexit` functions."""
        with ExitStack() as stack:
            for worker in self._idle:
                stack.enter_context(ending_process_tree(worker.process.pid))
                worker.connection.close()
            deadline = time.monotonic() + _EXIT_SECONDS
            with suppress(subprocess.TimeoutExpired):
                for worker in self._idle:
                    worker.process.wait(max(deadline - time.monotonic(), 0))

    def _add_worker(self) -> None:
        if self._watchdog is None:
            # Run by its path, it need not import this package.
            code = f"import runpy; runpy.run_path({WATCHDOG_FILE!r}, run_name='__main__')"
            self._watchdog = _start_python(code, b"", stdout=subprocess.DEVNULL)
        self._workers.append(_Worker())
        self._tell_watchdog()

    def _remove(self, worker: _Worker) -> None:
        worker.end()
        self._workers.remove(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        self._tell_watchdog()

    def _tell_watchdog(self) -> None:
        assert self._watchdog
        _write(self._watchdog, b"%a\n" % [worker.process.pid for worker in self._workers])

    def _send(self, worker: _Worker, message: bytes) -> None:
        with suppress(OSError):  # `collect` will find that the worker has died.
            worker.connection.send_bytes(message)

    def _receive(self, worker: _Worker) -> list[Ended]:
        try:
            message = pickle.loads(worker.connection.recv_bytes())
        except (EOFError, OSError):
            return self._bury(worker)
        if worker.stage is _Stage.STARTING:
            # Any earlier, a large problem would have held up this process until it was read.
            worker.stage = _Stage.LOADING
            self._send(worker, self._parcel)
            return []
        if worker.stage is _Stage.LOADING:
            if message is not None:
                error = message.unpacked()
                self._breakdown = RuntimeError(f"a worker could not load the fitness: {error!r}")
                self._breakdown.__cause__ = error
                self._remove(worker)
                return []
            worker.stage, self._failed_starts = _Stage.SERVING, 0
        task, worker.task = worker.task, None
        self._idle.append(worker)
        return [] if task is None else [(task, unpacked(message))]

    def _inspect(self) -> list[Ended]:
        """Finds the tasks that are overdue, and the dead workers whose connection is still open.

        It stays open if the fitness has forked a process that lives on.
        """
        now, ended = time.monotonic(), []
        for worker in list(self._workers):
            seconds = now - worker.began_at if worker.task else 0
            is_dead = worker.process.poll() is not None
            if not (is_dead or seconds > self._timeout) or _has_message(worker):
                continue
            if is_dead or worker.task is None:
                ended += self._bury(worker)
            else:
                self._remove(worker)
                error = TimeoutError(f"the call was ended after {self._timeout:g} s")
                ended.append((worker.task, Loss(error, seconds)))
        self._next_inspection = now + min(PATIENCE, self._timeout / 10)
        return ended

    def _bury(self, worker: _Worker) -> list[Ended]:
        """Removes a worker that has died, with all that it started."""
        self._remove(worker)
        cause = _cause_of_death(worker.process.returncode)
        if worker.stage is not _Stage.SERVING:
            self._failed_starts += 1
            if self._failed_starts >= max(_FAILED_STARTS, self._size + 1):
                self._breakdown = RuntimeError(f"the workers die before their first call ({cause})")
        if worker.task is None:
            return []
        seconds = time.monotonic() - worker.began_at
        return [(worker.task, Loss(RuntimeError(f"its worker died ({cause})"), seconds))]


def _has_message(worker: _Worker) -> bool:
    """A call that has ended is kept, even if this process was too busy to see it in time."""
    return bool(wait([worker.connection], 0))


def _cause_of_death(status: int) -> str:
    return f"exit status {status}" if status >= 0 else signal.strsignal(-status) or "a signal"


def _start_python(code: str, message: bytes, **options: Any) -> "subprocess.Popen[bytes]":
    """Runs `code` with our import path and arguments, and `message` on its standard input.

    The process leads a group of its own. So Ctrl-C reaches only this process, which then ends it.
    """
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    setup = "import pickle, sys; sys.path[:], sys.argv[:] = pickle.load(sys.stdin.buffer)"
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"{setup}; {code}"],
        stdin=subprocess.PIPE,
        env=_NO_SPINNING | dict(os.environ),
        start_new_session=True,
        **options,
    )
    _write(process, pickle.dumps((sys.path, sys.argv)) + message)
    return process


def _write(process: "subprocess.Popen[bytes]", message: bytes) -> None:
    assert process.stdin
    with suppress(OSError):  # The process has died.
        process.stdin.write(message)
        process.stdin.flush()
