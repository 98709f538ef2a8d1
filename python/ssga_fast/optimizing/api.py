"""`optimize`: one run on an expensive fitness, which never loses or repeats a call."""

import time
import warnings
from collections.abc import Callable
from contextlib import closing
from typing import Any, Literal

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm, SteadyState
from ssga_fast.api import StrPath
from ssga_fast.execution.backends import check_executor
from ssga_fast.execution.progress import progress_bar
from ssga_fast.optimizing.batch_size import BatchSize
from ssga_fast.optimizing.calling import dispatcher_for
from ssga_fast.optimizing.evaluator import Evaluator
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.journalled import JournalledSearch
from ssga_fast.optimizing.loop import Loop
from ssga_fast.optimizing.settings import Settings
from ssga_fast.optimizing.state import LARGEST_ASK
from ssga_fast.optimizing.stopping import StopConditions, optional_count
from ssga_fast.optimizing.verification import verified
from ssga_fast.problems import Function, Problem, as_problem
from ssga_fast.results import Interrupted

#: Few calls favour a small population, which `unique` keeps from filling with copies.
DEFAULT_ALGORITHM = SteadyState(20, selection=4, crossover="uniform", unique=True)


def optimize(
    problem: Problem | StrPath,
    algorithm: Algorithm | str = DEFAULT_ALGORITHM,
    *,
    calls: int | None = None,
    seconds: float | None = None,
    stagnation: int | None = None,
    target: float | Literal["optimum"] | None = None,
    batch: int | None = None,
    workers: int | None = None,
    executor: Any = None,
    asynchronous: bool = False,
    timeout: float | None = None,
    callback: Callable[[Found], Any] | None = None,
    on_error: Literal["raise", "worst"] = "raise",
    retry: bool = False,
    seed: int | None = None,
    out: StrPath | None = None,
    progress: bool | None = None,
    vouch: bool = False,
) -> Found:
    """Runs one algorithm once on an expensive fitness, and remembers every score.

    It breeds a batch of genomes, calls the fitness on each, and records each result as it comes.
    It needs one limit or more. With `out`, a run that was killed or that reached a limit goes on
    when it is called again.

    A genome is scored a second time only as a check, which does not count among the `calls`: a new
    best when the run ends, and two stored genomes when it resumes.

    Args:
        problem: A `Function`, or any other problem that does not change.
        algorithm: Any algorithm, or its text form. The default is
            `SteadyState(20, selection=4, crossover="uniform", unique=True)`.
        calls: The most calls of the fitness, counting those already in the journal. The best of a
            noisy function is then estimated by 32 more.
        seconds: The time after which this call begins no further call of the search. The estimate
            of a noisy function's best is made within it.
        stagnation: Stops after this many calls without a better best.
        target: A fitness, or `"optimum"`, at which to stop.
        batch: The genomes in each batch. By default the journal's last, or else the workers. With
            the seed it fixes the result, and 1 gives replicate 0 of `run`. In an asynchronous run
            it is the most calls in flight, and by default the workers.
        workers: How many processes to start for the calls. By default they are made in this one.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, in place of `workers`.
        asynchronous: Whether a worker gets its next genome the moment that it is free. A resume
            is still exact, but the seed no longer fixes the result. It needs a `SteadyState`.
        timeout: The seconds that one call may take. After that its process is ended, with all that
            it started, and the call has failed. It implies a worker, and takes no `executor`.
        callback: Gets the result so far after each batch, or each asynchronous call, and returns
            true to stop.
        on_error: `"worst"` scores a failed call as the worst possible, and goes on. A call fails
            if it raises, returns NaN, passes the `timeout` or kills its worker twice. If the first
            20 calls all fail, that is an error all the same.
        retry: Whether to call the journal's failed genomes again first.
        seed: Fixes the run. `None` draws one, or reuses that in `out`.
        out: A folder for the journal, from which the same call goes on.
        progress: Whether to show a bar. `None` does after a second, in a terminal or notebook.
        vouch: Says that the function still gives the scores in the journal, and skips the checks.

    Raises:
        Interrupted: On Ctrl-C. Its `results` is what was found. Any other exception during the
            run has `results` too, and one from the fitness has its `genome`.

    Examples:
        >>> import ssga_fast as sg
        >>> space = sg.Space(x=sg.Integer(0, 99), y=sg.Integer(0, 99))
        >>> bowl = sg.Function(lambda x, y: (x - 30) ** 2 + (y - 70) ** 2, space, minimize=True)
        >>> sg.optimize(bowl, calls=1000, seed=1).best_parameters
        {'x': 30, 'y': 70}
    """
    started, problem = time.monotonic(), as_problem(problem)
    if problem.every is not None:
        raise ValueError(f"{problem} changes, so no score of it can be kept; study it with run")
    if not isinstance(problem.landscape, Function):
        problem.evaluate("0" * problem.n)  # It refuses a family of landscapes.
    settings = _settings(problem, algorithm, seed)
    until = StopConditions.checked(problem, started, calls, seconds, stagnation, target, callback)
    batch = optional_count("batch", batch, LARGEST_ASK)
    workers = optional_count("workers", workers, limits.THREADS)
    timeout = _checked_timeout(timeout, executor)
    check_executor(executor)
    if workers and executor is not None:
        raise TypeError("give either workers or executor")
    tolerant = check.choice("on_error", on_error, ("raise", "worst")) == "worst"
    progress = None if progress is None else check.flag("progress", progress)
    asynchronous = check.flag("asynchronous", asynchronous)
    retry, vouch = check.flag("retry", retry), check.flag("vouch", vouch)

    with (
        dispatcher_for(problem.landscape, workers, executor, timeout) as dispatcher,
        closing(JournalledSearch(settings, out, asynchronous, vouch)) as search,
    ):
        state = search.state()
        evaluator = Evaluator(dispatcher, problem, tolerant, state.seed)
        loop = Loop(search, evaluator, problem, until, BatchSize(batch, state.batch, asynchronous))
        share_done = None if calls is None and seconds is None else loop.share_done
        try:
            with (
                progress_bar(progress, share_done, loop.status),
                verified(search, problem, evaluator, vouch) as is_new,
            ):
                # A function that never worked and has changed since has been repaired.
                if retry or (is_new and not state.has_scores):
                    loop.retry_failed()
                stopped = loop.search()
                loop.confirm_best()
        except KeyboardInterrupt:
            raise SearchInterrupted(search.result("interrupted")) from None
        except BaseException as error:
            # An exception of the user's own may be frozen, or use this name already.
            vars(error).setdefault("results", search.result("error"))
            raise
        found = search.result(stopped, loop.busy)
    if found.best != found.best_observed and not problem.noisy:
        warnings.warn(found.warnings[0], stacklevel=2)
    return found


class SearchInterrupted(Interrupted):
    """Ctrl-C during `optimize`. Its `results` is a `Found`."""

    def __init__(self, found: Any) -> None:
        super().__init__(found)

    def __str__(self) -> str:
        return "this exception's `results` holds what was found"


def _settings(problem: Problem, algorithm: Algorithm | str, seed: int | None) -> Settings:
    algorithm = Algorithm.parse(algorithm)
    algorithm.check_on(problem)
    landscape = problem.landscape
    genomes: dict[str, Any] = {"n": problem.n}
    if isinstance(landscape, Function):
        genomes["n"] = landscape.space or landscape.n
        genomes["repair"] = landscape.repair_genome
    return Settings.checked(
        algorithm, seed, minimize=problem.minimize, noisy=problem.noisy, **genomes
    )


def _checked_timeout(timeout: object, executor: object) -> float | None:
    if timeout is None:
        return None
    if (seconds := check.real("timeout", timeout)) <= 0:
        raise ValueError(f"timeout must be above 0, not {seconds:g}")
    if executor is not None:
        raise TypeError("an executor cannot end a call, so timeout needs workers in its place")
    return seconds
