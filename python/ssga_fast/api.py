"""The calls that compute and load results."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, cast

from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.execution import arguments
from ssga_fast.execution.execution import Execution
from ssga_fast.execution.plan import Plan
from ssga_fast.problems import Problem
from ssga_fast.results import Interrupted, Results, TakeoverResults, results_of

StrPath = str | os.PathLike[str]
Target = float | Literal["optimum"]


def run(
    algorithms: Algorithm | str | Iterable[Algorithm | str],
    problems: Problem | StrPath | Iterable[Problem | StrPath],
    *,
    evaluations: float | str | Mapping[Any, float | str] | None = None,
    generations: int | Mapping[Any, int] | None = None,
    target: Target | Mapping[Any, Target] | None = None,
    stagnation: int | None = None,
    replicates: int | range = 1,
    seed: int | None = None,
    diversity: bool = False,
    improvements: bool = False,
    threads: int | None = None,
    out: StrPath | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Results:
    """Runs every algorithm on every problem.

    Args:
        evaluations: The budget, the first population included. It is never exceeded.
        generations: The budget instead, as generations after the first population.
        target: A fitness, or `"optimum"`, at which a replicate stops.
        replicates: A count, or a range of indices.
        seed: With its index, this fixes a replicate. `None` draws one, or reuses that in `out`.
        diversity: Whether to trace the mean pairwise Hamming distance, over n.
        improvements: Whether to keep each replicate's (evaluation, new best) pairs.
        threads: By default all cores, or one for each task of an executor.
        out: A folder in which to store results as they come, and from which to resume.
        executor: A `concurrent.futures.Executor` or a Dask `Client`.
        progress: Whether to show a bar. `None` does after a second, in a terminal or notebook.

    Raises:
        Interrupted: On Ctrl-C. Its `results` holds what was found.
    """
    plan = arguments.searches(
        algorithms,
        problems,
        evaluations=evaluations,
        generations=generations,
        target=target,
        stagnation=stagnation,
        replicates=replicates,
        seed=seed,
        diversity=diversity,
        improvements=improvements,
    )
    results = execute(plan, threads=threads, out=out, executor=executor, progress=progress)
    return cast(Results, results)


def simulate(
    takeovers: Takeover | str | Iterable[Takeover | str],
    *,
    replicates: int | range = 1000,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> TakeoverResults:
    """Simulates each takeover until the best class fills the population or dies out.

    The other arguments are those of `run`.
    """
    plan = arguments.simulations(takeovers, replicates=replicates, seed=seed)
    results = execute(plan, threads=threads, out=out, executor=executor, progress=progress)
    return cast(TakeoverResults, results)


def load(directory: StrPath) -> Results | TakeoverResults:
    """Everything that `out=` or `save` stored in a folder, complete or not. It executes nothing."""
    from ssga_fast import storage

    return results_of(*storage.read(directory))


def execute(plan: Plan, **options: Any) -> Results | TakeoverResults:
    """Carries out a plan, with the options of `Execution`, and wraps its records as results."""
    execution = Execution(plan, **options)

    def results() -> Results | TakeoverResults:
        return results_of(execution.records(), execution.origin)

    try:
        execution.run()
        return results()
    except KeyboardInterrupt:
        raise Interrupted(results()) from None
    except Exception as error:
        # An exception of the user's own may be frozen, or use this name already.
        with suppress(AttributeError):
            if isinstance(getattr(error, "results", None), Results | TakeoverResults | None):
                error.results = results()  # type: ignore[attr-defined]
        raise
