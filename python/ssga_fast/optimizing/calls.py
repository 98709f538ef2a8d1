"""Calls a fitness on a batch of genomes: here, or in the workers of an executor."""

import math
import os
import pickle
import queue
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import foreign
from ssga_fast.execution.cluster import COUNT_SECONDS, is_dask
from ssga_fast.execution.errors import ErrorInTransit
from ssga_fast.optimizing.search import bits_of
from ssga_fast.problems import Function, Problem

#: A genome, and its fitness or what its call raised.
Call = tuple[str, float | Exception]
Score = Callable[[NDArray[np.bool_]], NDArray[np.float64]]

#: Idle threads of BLAS and OpenMP spin by default, and so take the cores of other workers. Fewer
#: threads would do as well, but can round a sum differently, and so change the result.
_NO_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4"}
_RESUME = "with out=, only the calls in flight are lost, and the same call goes on"


class LocalCaller:
    """Makes the calls in this thread."""

    workers = 1

    def __init__(self, problem: Problem) -> None:
        self._n, self._together = problem.n, _takes_batches(problem)
        self._score: Score = (
            problem._scorer() if isinstance(problem, Function) else problem.evaluate
        )

    def each(self, genomes: list[str], deadline: float) -> Iterator[list[Call]]:
        """The calls as they end. None begins after the deadline."""
        self._unsent = [genomes] if self._together else [[genome] for genome in genomes[::-1]]
        while self._unsent and time.monotonic() < deadline:
            yield self.call(self._unsent.pop())

    def wind_down(self) -> None:
        """Begins no further call of this batch."""
        self._unsent = []

    def call(self, genomes: list[str]) -> list[Call]:
        try:
            fitness = self._score(bits_of(genomes, self._n)).tolist()
        except Exception as error:
            if len(genomes) == 1:
                return [(genomes[0], error)]
            # A batch fails as a whole, and only a call for each shows which genomes are at fault.
            return [call for genome in genomes for call in self.call([genome])]
        return list(zip(genomes, fitness, strict=True))


class RemoteCaller:
    """Makes the calls in an executor's workers, which `count` counts if it can."""

    def __init__(self, problem: Problem, executor: Any, count: Callable[[], int | None]) -> None:
        self._executor, self._count = executor, count
        self.workers = count() or 1
        self._together = _takes_batches(problem)
        self._local = LocalCaller(problem) if isinstance(executor, ThreadPoolExecutor) else None
        self._key, self._parcel = uuid.uuid4().hex, b"" if self._local else _parcel(problem)
        #: Each worker needs the problem once, and the first tasks are sure to find one without.
        self._parcels_due = self.workers

    def each(self, genomes: list[str], deadline: float) -> Iterator[list[Call]]:
        """The calls as they end. After the deadline, or `wind_down`, only those already begun."""
        size = -(-len(genomes) // (self._count() or 1)) if self._together else 1
        self._unsent = deque(genomes[at : at + size] for at in range(0, len(genomes), size))
        self._running: dict[Future[Any], list[str]] = {}
        self._ended: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        lost: BaseException | None = None
        try:
            while self._unsent or self._running:
                if time.monotonic() >= deadline or lost:
                    self.wind_down()
                try:
                    # No call waits in a queue, so none has to be taken back, which Dask does
                    # even to one that is running.
                    while self._unsent and len(self._running) < (self._count() or math.inf):
                        self._submit(self._unsent.popleft())
                    yield self._collect() if self._running else []
                except Exception as error:
                    lost = lost or error
        finally:
            for future in self._running:
                future.cancel()
        if lost:
            why = one_line(lost)
            raise RuntimeError(f"a worker died or could not run ({why}); {_RESUME}") from lost

    def wind_down(self) -> None:
        """Begins no further call of this batch."""
        self._unsent.clear()
        if self._count() is None:
            self._running = {f: part for f, part in self._running.items() if not f.cancel()}

    def _submit(self, genomes: list[str]) -> None:
        if self._local:
            future: Future[Any] = self._executor.submit(self._local.call, genomes)
        else:
            parcel = self._parcel if self._parcels_due else None
            self._parcels_due = max(self._parcels_due - 1, 0)
            future = self._executor.submit(_call_in_worker, self._key, parcel, genomes)
        self._running[future] = genomes
        future.add_done_callback(self._ended.put)

    def _collect(self) -> list[Call]:
        """The calls of the next task to end, if one ends soon."""
        try:
            future = self._ended.get(timeout=0.1)
        except queue.Empty:
            return []
        if (genomes := self._running.pop(future, None)) is None:
            return []
        if future.cancelled():
            raise CancelledError("the executor cancelled a call")
        if (calls := future.result()) is None:
            self._parcels_due += 1
            self._unsent.appendleft(genomes)
            return []
        unpacked: list[Any] = [
            (genome, found.unpacked() if isinstance(found, ErrorInTransit) else found)
            for genome, found in calls
        ]
        return unpacked


@contextmanager
def caller_for(
    problem: Problem, workers: int | None, executor: Any
) -> Iterator[LocalCaller | RemoteCaller]:
    """What makes the calls. Workers start afresh, so none holds an earlier version of code."""
    if is_dask(executor):
        yield RemoteCaller(problem, executor.get_executor(pure=False), _thread_counter(executor))
    elif executor is not None:
        yield RemoteCaller(problem, executor, lambda: getattr(executor, "_max_workers", None))
    elif workers is None:
        yield LocalCaller(problem)
    else:
        from loky import ProcessPoolExecutor

        settings = {name: os.environ.get(name, value) for name, value in _NO_SPINNING.items()}
        pool = ProcessPoolExecutor(
            workers, initializer=_start_worker, initargs=(os.getpid(),), env=settings
        )
        try:
            yield RemoteCaller(problem, pool, lambda: workers)
        finally:
            pool.shutdown(kill_workers=True)


def _thread_counter(client: Any) -> Callable[[], int]:
    """A cluster may grow or shrink, and asking it takes a round trip."""

    @lru_cache(maxsize=1)
    def count(period: float) -> int:
        return max(1, sum(client.nthreads().values()))

    return lambda: count(time.monotonic() // COUNT_SECONDS)


def one_line(error: BaseException) -> str:
    """An exception in brief, for a message or for the journal."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    return "".join(letter if letter.isprintable() else "?" for letter in text[:200])


def _takes_batches(problem: Problem) -> bool:
    return not isinstance(problem, Function) or problem.vectorized


def _parcel(problem: Problem) -> bytes:
    try:
        return foreign.dumps(problem)
    except (pickle.PicklingError, TypeError) as error:
        advice = "open such things inside the function, or use executor=ThreadPoolExecutor()"
        raise TypeError(f"{problem} cannot be sent to workers: {error}; {advice}") from error


#: In a worker, the problems that it was last sent.
_received: dict[str, LocalCaller] = {}
_MOST_RECEIVED = 4


def _call_in_worker(key: str, parcel: bytes | None, genomes: list[str]) -> list[Any] | None:
    """Returns `None` to ask for the problem, which may hold much data and so is not always sent."""
    if (local := _received.get(key)) is None:
        if parcel is None:
            return None
        if len(_received) >= _MOST_RECEIVED:
            _received.clear()
        local = _received[key] = LocalCaller(pickle.loads(parcel))
    calls = local.call(genomes)
    return [(g, ErrorInTransit.packed(r) if isinstance(r, Exception) else r) for g, r in calls]


def _start_worker(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker if the parent is killed."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
