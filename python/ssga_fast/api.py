"""The calls that compute and load results."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, cast

from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.execution import arguments
from ssga_fast.execution.execution import Execution
from ssga_fast.execution.plan import Plan
from ssga_fast.problems import Problem
from ssga_fast.results import Interrupted, Results, TakeoverResults, results_of

__all__ = ["load", "run", "simulate"]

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
    measures: str | Callable[..., float] | Iterable[str | Callable[..., float]] = (),
    diversity: bool = False,
    improvements: bool = False,
    threads: int | None = None,
    out: StrPath | None = None,
    vouch: bool = False,
    executor: Any = None,
    progress: bool | None = None,
) -> Results:
    """Runs every algorithm on every problem.

    Each pair is a configuration, and each of its replicates is one run. The seed and a replicate's
    index fix its result, whatever the threads, the executor, or the other runs of the call. All
    arguments are checked first. Then what `out` holds is reused, and the rest is computed.

    Args:
        algorithms: One algorithm or several, as values or text forms. `grid` makes many.
        problems: One problem or several, as values, text forms or the paths of problem files.
        evaluations: The budget of a run, the first population included. It is never exceeded.
            A formula such as `"50*n^2"` gives a problem of n bits c*n^a evaluations.
        generations: The budget instead, as generations after the first population.
        target: A fitness at which a run stops, or `"optimum"` for each problem's own. This and
            either budget may be a dict, which gives the problems that are its keys a value each.
        stagnation: Stops a run after this many generations without a better best.
        replicates: A count, or a range of indices.
        seed: A whole number. `None` draws one, or reuses the one in `out`.
        measures: What to trace of the population. Each also gives `runs` a column
            `final_<name>`. `"diversity"` is the mean pairwise Hamming distance over n,
            `"distinct"` the number of different genomes, `"fixed"` the share of loci at which all
            members agree, and `"fitness_sd"` the standard deviation of fitness. A function of your
            own gets a population with `genomes`, `fitness` and `births`, and returns a number.
        diversity: Short for `measures=["diversity"]`.
        improvements: Whether to keep each run's (evaluation, new best) pairs.
        threads: By default all cores, or one for each task of an executor.
        out: A folder in which to store results as they come, and from which to resume.
        vouch: Whether to take your word that your functions still give what `out` holds. This
            skips every check of them.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, to do the work.
        progress: Whether to show a bar. `None` does after a second, in a terminal or notebook.

    Returns:
        The results, with a row for each run in `runs`. Printing them ranks the algorithms.

    Raises:
        Interrupted: On Ctrl-C. Its `results` holds what was found, as does that of any other
            exception during the work, such as one from your own fitness or rule.

    Examples:
        >>> import ssga_fast as sg
        >>> algorithms = sg.grid(sg.SteadyState, population=20, replacement=["worst", "oldest"])
        >>> results = sg.run(algorithms, sg.OneMax(16), evaluations=500, replicates=5, seed=1)
        >>> len(results.runs)
        10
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
        measures=measures,
        diversity=diversity,
        improvements=improvements,
    )
    results = execute(
        plan, threads=threads, out=out, vouch=vouch, executor=executor, progress=progress
    )
    return cast(Results, results)


def simulate(
    takeovers: Takeover | str | Iterable[Takeover | str],
    *,
    replicates: int | range = 1000,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    vouch: bool = False,
    executor: Any = None,
    progress: bool | None = None,
) -> TakeoverResults:
    """Simulates each takeover until the best class fills the population or dies out.

    Args:
        takeovers: One `Takeover` or several, as values or text forms.
        replicates: A count, or a range of indices.
        seed: A whole number. `None` draws one, or reuses the one in `out`.
        threads: By default all cores, or one for each task of an executor.
        out: A folder in which to store results as they come, and from which to resume.
        vouch: Whether to take your word that your functions still give what `out` holds. This
            skips every check of them.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, to do the work.
        progress: Whether to show a bar. `None` does after a second, in a terminal or notebook.

    Returns:
        The chance of takeover and the distribution of its time, with a row for each run in `runs`.

    Raises:
        Interrupted: On Ctrl-C. Its `results` holds what was found.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.simulate(sg.Takeover(20, "worst"), replicates=100, seed=1).probability
        1.0
    """
    plan = arguments.simulations(takeovers, replicates=replicates, seed=seed)
    results = execute(
        plan, threads=threads, out=out, vouch=vouch, executor=executor, progress=progress
    )
    return cast(TakeoverResults, results)


def load(directory: StrPath) -> Results | TakeoverResults:
    """Reads everything that `out=` or `save` stored in a folder. It runs no code from there.

    Args:
        directory: The folder. Its study need not be complete, and may still be running.

    Returns:
        Results like those of `run` or `simulate`. Their `missing` counts the replicates that were
        asked for and are not there.

    Examples:
        >>> import tempfile
        >>> import ssga_fast as sg
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = sg.run("steady-state", sg.OneMax(8), generations=1, replicates=3, out=folder)
        ...     results = sg.load(folder)
        >>> len(results.runs), results.missing
        (3, 0)
    """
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
