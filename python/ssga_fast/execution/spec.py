"""Tells the engine what to run. It refuses any field or kind that it does not know."""

import json
from typing import Any

from ssga_fast import _core, limits
from ssga_fast.algorithms import (
    Algorithm,
    Cellular,
    Generational,
    Graph,
    Islands,
    OnePopulation,
    SteadyState,
    Topology,
)
from ssga_fast.operators import BitFlip, Selection, Truncation
from ssga_fast.operators.custom import custom_operators, state_sizes
from ssga_fast.operators.custom_base import CustomOperator
from ssga_fast.problems import Changing, Noisy, Problem
from ssga_fast.records import BUILT_IN_MEASURES, Recording, Stopping
from ssga_fast.values import Value, fraction_count

Spec = dict[str, Any]


def experiment(
    algorithm: Algorithm,
    problem: Problem,
    stopping: Stopping,
    goal: float | None,
    seed: int,
    recording: Recording,
) -> _core.Experiment:
    """An algorithm on a problem, as the engine has checked it.

    Raises:
        ValueError: If the budget does not cover the first population, or a limit is passed.
    """
    unit = "generations" if stopping.evaluations is None else "evaluations"
    spec = {
        "algorithm": algorithm_spec(algorithm, problem.n),
        "bits": problem.n,
        **_environment(problem),
        "budget": {unit: getattr(stopping, unit)},
        "goal": goal,
        "stop_at_goal": stopping.target is not None,
        "stagnation": stopping.stagnation,
        "seed": seed,
        "measures": [
            name if name in BUILT_IN_MEASURES else "custom" for name in recording.measures
        ],
        "improvements": recording.improvements,
    }
    try:
        return _core.Experiment(json.dumps(spec))
    except ValueError as error:
        raise ValueError(f"{error}, in {algorithm}") from None


def search(algorithm: Algorithm, problem: Problem, seed: int) -> _core.Search:
    """Replicate 0 with an endless budget, for a caller that does the evaluating."""
    if isinstance(algorithm, SteadyState) and algorithm.asynchronous:
        raise ValueError(
            f"{algorithm.asynchronous} simulates workers, and so is for run; for real workers, "
            "leave it out of the algorithm and give asynchronous=True to optimize or Search"
        )
    endless = experiment(algorithm, problem, Stopping(limits.EVALUATIONS), None, seed, Recording())
    limits.require_memory(endless.replicate_bytes, f"a population of {algorithm.population:,}")
    return _core.Search(endless, problem.minimize, **code(algorithm, problem.n))


def code(algorithm: Algorithm, bits: int) -> dict[str, Any]:
    """The user's operators in an algorithm, prepared, as the engine's keywords."""
    return {family: each.prepare(bits) for family, each in custom_operators(algorithm).items()}


def selection(value: Selection, population: int, bits: int = 1) -> Spec:
    if isinstance(value, Truncation):
        return {"kind": value.kind, "count": fraction_count(value.fraction, population)}
    return operator(value, bits)


def operator(value: Value, bits: int = 1) -> Spec:
    """An operator, for genomes of this length."""
    if isinstance(value, BitFlip):
        return {"kind": value.kind, "rate": value.probability(bits)}
    return value.spec(bits) if isinstance(value, CustomOperator) else _tagged(value)


def _tagged(value: Value) -> Spec:
    """The kind and the parameters. The engine has its own default for any that came later."""
    return value.identity


def _counted(value: Value, population: int) -> Spec:
    """The parameters, with a count of members in place of their fraction."""
    parameters = dict(value.parameters)
    return {"count": fraction_count(parameters.pop("fraction"), population), **parameters}


def _graph(graph: Topology) -> Spec:
    if isinstance(graph, Graph):
        return {"kind": "edges", **graph.parameters, "edges": graph.edges.pairs.tolist()}
    return _tagged(graph)


def _scheme(algorithm: OnePopulation, bits: int) -> Spec:
    scheme: Spec = {"kind": algorithm.kind}
    if isinstance(algorithm, Cellular):
        scheme |= {"update": algorithm.update, "unless_worse": algorithm.unless_worse}
        return scheme | {"graph": _graph(algorithm.graph)}
    if isinstance(algorithm, Generational):
        scheme |= {"elites": algorithm.elites, "sampling": algorithm.sampling}
        return scheme | {"offspring": algorithm.children}
    assert isinstance(algorithm, SteadyState)
    if algorithm.asynchronous:
        scheme["asynchronous"] = algorithm.asynchronous.parameters
    scheme |= {"offspring": algorithm.offspring, "unique": algorithm.unique}
    return scheme | {"replacement": operator(algorithm.replacement, bits)}


def _migration(islands: Islands) -> Spec:
    population = islands.algorithm.population
    return {
        "graph": _graph(islands.graph),
        "every": islands.every,
        "migrants": islands.migrants,
        "selection": islands.selection and selection(islands.selection, population),
        "replacement": operator(islands.replacement),
    }


def algorithm_spec(algorithm: Algorithm, bits: int) -> Spec:
    """An algorithm on genomes of this length. For islands, all but `islands` is of one island."""
    if isinstance(algorithm, Islands):
        return algorithm_spec(algorithm.algorithm, bits) | {"islands": _migration(algorithm)}
    assert isinstance(algorithm, OnePopulation)
    population = algorithm.population
    selects = selection(algorithm.selection, population, bits)
    if isinstance(algorithm, Cellular) and isinstance(algorithm.selection, Truncation):
        # Neighbourhoods differ in size, so the engine works out each one's count.
        selects["fraction"] = algorithm.selection.fraction
    return {
        "population": population,
        "scheme": _scheme(algorithm, bits),
        "selection": selects,
        "crossover": algorithm.crossover and operator(algorithm.crossover, bits),
        "mutation": algorithm.mutation and operator(algorithm.mutation, bits),
        **state_sizes(algorithm),
        "initial": algorithm.initial or (),
        "density": algorithm.density,
        "second_chance": algorithm.second_chance and _counted(algorithm.second_chance, population),
        "hypermutation": algorithm.hypermutation and algorithm.hypermutation.parameters,
        "immigrants": algorithm.immigrants and _counted(algorithm.immigrants, population),
        "reevaluate": algorithm.reevaluate,
    }


def _environment(problem: Problem) -> Spec:
    """How the fitness changes or is noisy, from its wrappers and from the function inside them."""
    noise = masks = None
    every = problem.every
    if isinstance(problem, Noisy):
        noise, problem = {"sd": problem.sd, "flip": problem.flip}, problem.problem
    if isinstance(problem, Changing):
        masks = {"flips": fraction_count(problem.fraction, problem.n), "cycle": problem.cycle}
    return {
        "change": every and {"every": every, "masks": masks},
        "noise": noise,
        "noisy_function": problem.landscape.noisy,
    }
