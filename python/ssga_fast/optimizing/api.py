"""`optimize`: one run on an expensive fitness, which never loses or repeats a call."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Literal

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm, SteadyState
from ssga_fast.api import StrPath
from ssga_fast.execution.backends import check_executor
from ssga_fast.execution.progress import progress_bar
from ssga_fast.optimizing.calls import caller_for
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.identity import Identity
from ssga_fast.optimizing.loop import Loop, StopConditions, optional_count
from ssga_fast.optimizing.search import Search
from ssga_fast.optimizing.state import LARGEST_ASK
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
    callback: Callable[[Found], Any] | None = None,
    on_error: Literal["raise", "worst"] = "raise",
    seed: int | None = None,
    out: StrPath | None = None,
    progress: bool | None = None,
    vouch: bool = False,
) -> Found:
    """Runs one algorithm once on an expensive fitness, and calls it on no genome twice.

    It asks a `Search` for a batch, calls the fitness on each genome, and tells each result as it
    comes. Between batches it looks at the limits, of which one is needed. With `out`, a run that
    was killed or that reached a limit goes on when it is called again.

    Args:
        problem: A `Function`, or any other problem that does not change.
        algorithm: A `SteadyState` or a `Generational`, or its text form. The default is
            `SteadyState(20, selection=4, crossover="uniform", unique=True)`.
        calls: The most calls of the fitness, counting those already in the journal. The best of a
            noisy function is then estimated by 32 more.
        seconds: The time after which this call begins no further call of the fitness.
        stagnation: Stops after this many calls without a better best.
        target: A fitness, or `"optimum"`, at which to stop.
        batch: The genomes in each ask. By default the journal's last, or else the workers. With
            the seed it fixes the result, and 1 gives replicate 0 of `run`.
        workers: How many processes to start for the calls. By default they are made in this one.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, in place of `workers`.
        callback: Gets the result so far after each batch, and returns true to stop.
        on_error: `"worst"` scores a call that raises or returns NaN as the worst possible.
        seed: Fixes the run. `None` draws one, or reuses that in `out`.
        out: A folder for the journal, from which the same call goes on.
        progress: Whether to show a bar. `None` does after a second, in a terminal or notebook.
        vouch: Says that the function, though changed, still gives the scores in the journal.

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
    algorithm = Algorithm.parse(algorithm)
    algorithm.check_on(problem)
    until = StopConditions.checked(problem, started, calls, seconds, stagnation, target, callback)
    batch = optional_count("batch", batch, LARGEST_ASK)
    workers = optional_count("workers", workers, limits.THREADS)
    check_executor(executor)
    if workers and executor is not None:
        raise TypeError("give either workers or executor")
    tolerant = check.choice("on_error", on_error, ("raise", "worst")) == "worst"
    progress = None if progress is None else check.flag("progress", progress)
    check.flag("vouch", vouch)

    with (
        caller_for(problem.landscape, workers, executor) as caller,
        _search_for(problem, algorithm, seed, out) as search,
        nullcontext() if out is None else Identity(search, problem, vouch) as identity,
    ):
        loop = Loop(search, caller, until, tolerant, problem, identity)
        try:
            share = loop.share_done if calls is not None or seconds is not None else None
            with progress_bar(progress, share, loop.status):
                stopped = loop.run(batch or search._state().batch or caller.workers)
                if problem.noisy:
                    loop.estimate_best()
            found = search._found(stopped)
            if isinstance(problem, Function) and found.best_genome is not None:
                problem._check_bounds(found.best_genome[None])
            return found
        except KeyboardInterrupt:
            raise SearchInterrupted(search._found("interrupted")) from None
        except Exception as error:
            # An exception of the user's own may be frozen, or use this name already.
            vars(error).setdefault("results", search._found("error"))
            raise


class SearchInterrupted(Interrupted):
    """Ctrl-C during `optimize`. Its `results` is a `Found`."""

    def __init__(self, found: Any) -> None:
        super().__init__(found)

    def __str__(self) -> str:
        return "this exception's `results` holds what was found"


def _search_for(
    problem: Problem, algorithm: Algorithm, seed: int | None, out: StrPath | None
) -> Search:
    function = problem.landscape if isinstance(problem.landscape, Function) else None
    return Search(
        algorithm,
        n=(function and function.space) or problem.n,
        minimize=problem.minimize,
        repair=function._fitness.mend if function else None,
        noisy=problem.noisy,
        seed=seed,
        out=out,
    )
