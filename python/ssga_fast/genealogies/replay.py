"""Makes a genealogy by running one replicate again, on the engine's plainest path."""

import os
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core, check, limits
from ssga_fast.algorithms import Algorithm
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.execution import arguments
from ssga_fast.execution.configuration import SearchConfiguration
from ssga_fast.genealogies.genealogy import Genealogy
from ssga_fast.genealogies.individuals import Individuals
from ssga_fast.problems import Problem, as_problem
from ssga_fast.problems.base import compiled
from ssga_fast.records import Record

Columns = dict[str, NDArray[Any]]

#: A replay must repeat these outcomes of its row.
_CHECKED = ("evaluations", "best", "final_mean")


def genealogy(
    algorithm: Algorithm | str,
    problem: Problem | str | os.PathLike[str],
    *,
    seed: int,
    replicate: int = 0,
    evaluations: float | str | None = None,
    generations: int | None = None,
    target: float | Literal["optimum"] | None = None,
    stagnation: int | None = None,
) -> Genealogy:
    """Every individual of the run that `run` makes with the same arguments.

    Args:
        algorithm: Any one algorithm, as a value or its text form.
        problem: One problem, as a value, its text form or the path of a file.
        seed: The seed of the study.
        replicate: The index of the run.
        evaluations: The budget, as in `run`.
        generations: The budget instead, as generations after the first population.
        target: A fitness at which the run stops, or `"optimum"`.
        stagnation: Stops the run after this many generations without a better best.

    Raises:
        ValueError: For a noisy `Function`, which cannot be replayed, and before any work if the
            genealogy of the whole budget would not fit in memory.

    Examples:
        >>> import ssga_fast as sg
        >>> run = sg.genealogy(sg.SteadyState(20), sg.OneMax(30), evaluations=400, seed=1)
        >>> len(run.table), len(run.population()), run.summary().best_lost
        (400, 20, 0)
    """
    if seed is None:
        raise TypeError("seed must be a whole number, such as that of the results to explain")
    replicate = check.integer("replicate", replicate, 0, limits.REPLICATE_INDEX - 1)
    stopping = {"evaluations": evaluations, "generations": generations}
    rule: dict[str, Any] = stopping | {"target": target, "stagnation": stagnation}
    return _replay(Algorithm.parse(algorithm), as_problem(problem), seed, replicate, rule)[0]


def genealogy_of_row(dataset: Dataset, row: object) -> Genealogy:
    """Carries out `Results.genealogy`."""
    record, at = _find(dataset, row)
    description, seed = record.description, dataset.origin.settings.seed
    replicate = int(record["replicate"][at])
    rule = {k: v for k, v in description.problem.stopping._asdict().items() if v is not None}
    if _core.STOPPED[record["stopped"][at]] == "interrupted":
        raise ValueError("this row was interrupted, so it is no whole run; finish the study first")
    try:
        algorithm, problem = description.value(), description.problem_value()
    except ValueError as error:
        given = ", ".join(f"{name}={value!r}" for name, value in rule.items())
        call = f"genealogy(algorithm, problem, seed={seed}, replicate={replicate}, {given})"
        raise ValueError(f"{error}. Or give them yourself, in {call}") from None
    spent = int(record["evaluations"][at])
    replayed, outcomes = _replay(algorithm, problem, seed, replicate, rule, spent)
    for name in _CHECKED:
        stored, again = record[name][at], outcomes[name][0]
        if not np.array_equal(stored, again, equal_nan=True):
            raise ValueError(
                f"the replay of {description.title} is not the run in this row: {name} was "
                f"{stored} and is now {again}. A function or an operator of yours has changed, or "
                "is random"
            )
    return replayed


def _find(dataset: Dataset, row: object) -> tuple[Record, int]:
    """The record that holds a row of `runs`, and the row's place in that record."""
    import pandas as pd

    records = dataset.records
    if isinstance(row, pd.DataFrame) and len(row) == 1:
        row = row.iloc[0]
    if isinstance(row, pd.Series):
        labels = row.get("algorithm"), row.get("problem")
        for record in records:
            if (record.parameters["algorithm"], record.parameters["problem"]) == labels:
                for at in np.flatnonzero(record["replicate"] == row.get("replicate")):
                    return record, int(at)
        raise ValueError("no row of runs has this row's algorithm, problem and replicate")
    starts = np.cumsum([0, *map(len, records)])
    if not records:
        raise ValueError("these results have no rows")
    position = check.integer("row, as a position in runs,", row, 0, int(starts[-1]) - 1)
    index = int(starts.searchsorted(position, "right")) - 1
    return records[index], position - int(starts[index])


def _replay(
    algorithm: Algorithm,
    problem: Problem,
    seed: int,
    replicate: int,
    rule: dict[str, Any],
    spent: int | None = None,
) -> tuple[Genealogy, Columns]:
    """The genealogy, and the run's outcomes. `spent` is its evaluations, where they are known."""
    if problem.landscape.noisy:
        raise ValueError(
            f"{problem} is a noisy Function, whose scores cannot be replayed, so it has no "
            "genealogy; Noisy(problem) adds noise that can be"
        )
    plan = arguments.searches(algorithm, problem, seed=seed, **rule)
    (description,), configuration = plan.descriptions, plan.configurations[0]
    configuration = cast(SearchConfiguration, configuration)
    experiment = configuration.experiment()
    expected = spent or experiment.evaluations
    size = experiment.genealogy_bytes * expected // experiment.evaluations
    what = f"a genealogy of {expected:,} evaluations of {problem.n:,} bits"
    limits.require_memory(size + configuration.replicate_bytes, what)

    job = experiment.genealogy(compiled(problem), replicate, **configuration.code())
    _run(job, configuration.cost.needs_gil)
    (outcomes, _), (columns, _) = job.blocks()
    individuals = Individuals(**columns)
    return Genealogy(individuals, description, int(outcomes["evaluations"][0])), outcomes


def _run(job: _core.Job, needs_gil: bool) -> None:
    """Runs the job to its end, or until Ctrl-C. It raises what the user's code raised."""
    pool = _core.Pool(1)
    try:
        if needs_gil:
            pool.run_here(job, 0)
        else:
            pool.submit(job, 0)
        # Python sees Ctrl-C only between these waits.
        while not pool.finished(0.05):
            pass
    finally:
        job.stop()
    if error := job.take_error():
        raise error
