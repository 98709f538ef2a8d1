"""Runs that cover all that version 0.1.0 could do.

Run as a script under that version, this prints pinned_0_1.json.
"""

import json
from functools import partial

import ssga_fast as sg
from digests import (
    changes,
    clause,
    columns_of,
    digest,
    edge_list,
    file_problem,
    tables,
    takeover_columns,
)

ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=17, replacement=sg.REPLACEMENTS),
    sg.SteadyState(1, crossover=None, replacement="worst:unless_worse=true"),
    sg.SteadyState(9, "tournament:size=5", "uniform", replacement="kill-tournament:size=3"),
    sg.SteadyState(
        9, "tournament:p=0.7", mutation=None, replacement="kill-tournament-elitist:p=0.6"
    ),
    sg.SteadyState(9, "tournament:size=3", "two-point", sg.BitFlip(0.1), "conservative"),
    sg.SteadyState(12, replacement="oldest-elitist", second_chance="second-chance"),
    sg.SteadyState(12, second_chance=sg.SecondChance(1, 0.5, sequential=True)),
    sg.Generational(16),
    sg.Generational(70, "tournament:size=4", "two-point:probability=0.5", sg.BitFlip(0.05), 0),
    sg.Generational(11, "tournament:size=1", "uniform", elites=4, second_chance="second-chance"),
    sg.Generational(10, "tournament:p=0.8", None, second_chance=sg.SecondChance(3, 0.3, True)),
]


def _cnf(rng, n):
    return [f"p cnf {n} {3 * n}", *(clause(rng, n, 2 + i % 3) for i in range(3 * n))]


FILES = {
    "cnf": _cnf,
    "plain-cut": edge_list(lambda _: 1),
    "signed-cut": edge_list(lambda u: 1 if u < 0.5 else -1),
    "whole-cut": edge_list(lambda u: int(200 * u) - 50),
    "fractional-cut": edge_list(lambda u: 10 * u - 3),
    "tables": tables(4),
}
PROBLEMS = [
    *(f"{kind}:n={n}" for kind in ("onemax", "leading-ones") for n in (5, 64, 700)),
    *("trap:n=64", "trap:n=130,block=5", "trap:n=600,block=8", "trap:n=70,block=7,a=2.5,b=9,z=3"),
    *("trap:n=300,block=100", "nk:n=20,k=2", "nk:n=64,k=6", "nk:n=100,k=3,neighbors=adjacent"),
    *("nk:n=450,k=4", "nk:n=30,k=12", "nk:n=70,k=2,instance=per-replicate"),
    *(f"{name} {n}" for name in FILES for n in (40, 400)),
    *("function", "vectorized"),
]


def _problem(name):
    if name in ("function", "vectorized"):
        return sg.Function(changes, 70, minimize=True, vectorized=name == "vectorized")
    if " " not in name:
        return name
    kind, n = name.split()
    return file_problem(FILES[kind], int(n))


def _search(algorithms, problem, **options):
    results = sg.run(algorithms, _problem(problem), seed=2024, **options)
    return digest(columns_of(results, options.get("improvements")))


def _takeovers(selection, **options):
    takeovers = sg.grid(
        sg.Takeover,
        population=[3, 70],
        replacement=[*sg.REPLACEMENTS, "kill-tournament:size=3", "worst:unless_worse=true"],
        selection=selection,
        copies=[1, 2],
        start=["youngest", "random"],
    )
    results = sg.simulate(takeovers, seed=2024, **options)
    return digest(takeover_columns(results, takeovers[::7]))


def _cases():
    """By name, the call that gives each digest."""
    for problem in PROBLEMS:
        for count in (1, 3) if problem == "function" else (1, 30, 70):
            options = {"generations": 6, "replicates": count}
            yield f"{problem} x{count}", partial(_search, ALGORITHMS, problem, **options)
    for count in (1, 70):
        recorded = {"replicates": count, "diversity": True, "improvements": True}
        for problem in ("trap:n=32", "nk:n=200,k=3", "vectorized"):
            options = {"evaluations": 333} | recorded
            yield f"cut short, {problem} x{count}", partial(_search, ALGORITHMS, problem, **options)
        for problem, target in (
            ("onemax:n=24", "optimum"),
            ("nk:n=200,k=3", 0.58),
            ("vectorized", 20),
        ):
            options = {"evaluations": 600, "target": target} | recorded
            yield (
                f"to a target, {problem} x{count}",
                partial(_search, ALGORITHMS, problem, **options),
            )
    late = {"replicates": range(2**40 + 3, 2**40 + 9), "generations": 400}
    yield "long", partial(_search, ALGORITHMS, "trap:n=64", **late)
    large = [
        *sg.grid(sg.SteadyState, population=5000, replacement=sg.REPLACEMENTS),
        sg.Generational(5000),
    ]
    for problem in ("onemax:n=64", "nk:n=40,k=2"):
        yield f"large, {problem}", partial(_search, large, problem, generations=4, replicates=2)
    seeded = [make(6, initial=["0" * 20, "01" * 10]) for make in (sg.SteadyState, sg.Generational)]
    yield "initial", partial(_search, seeded, "nk:n=20,k=2", generations=9, replicates=30)
    for selection in ("tournament", "tournament:size=3", "tournament:p=0.8"):
        yield f"takeover, {selection}", partial(_takeovers, selection, replicates=150)


CASES = dict(_cases())


if __name__ == "__main__":
    print(json.dumps({name: call() for name, call in CASES.items()}, indent=0))
