"""Runs that cover all that version 0.1.0 could do, and digests of everything that they return.

Run as a script under that version, this prints pinned.json.
"""

import hashlib
import json
import random
import tempfile
from pathlib import Path

import numpy as np
import ssga_fast as sg

RUN_COLUMNS = ["replicate", "best", "best_at", "final_best", "final_mean", "evaluations"]
MEASURES = ["best", "current_best", "current_mean", "diversity"]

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


def _distinct(rng, n, count):
    # Only `random()` is promised to repeat in every version of Python.
    picked = {}
    while len(picked) < count:
        picked[int(rng.random() * n)] = None
    return list(picked)


def _cnf(rng, n):
    clauses = [
        " ".join(str((v + 1) * (-1) ** (rng.random() < 0.5)) for v in _distinct(rng, n, 2 + i % 3))
        for i in range(3 * n)
    ]
    return [f"p cnf {n} {len(clauses)}", *(f"{clause} 0" for clause in clauses)]


def _graph(weigh):
    def lines(rng, n):
        edges = [(*_distinct(rng, n, 2), weigh(rng.random())) for _ in range(3 * n)]
        return [f"{n} {len(edges)}", *(f"{i + 1} {j + 1} {weight}" for i, j, weight in edges)]

    return lines


def _tables(rng, n):
    lines = [f"{n} {n // 2}"]
    for size in (1 + i % 4 for i in range(n // 2)):
        lines.append(" ".join(map(str, [size, *_distinct(rng, n, size)])))
        lines += [f'"{row:0{size}b}" {rng.random() - 0.3!r}' for row in range(2**size)]
    return lines


FILES = {
    "cnf": _cnf,
    "plain-cut": _graph(lambda _: 1),
    "signed-cut": _graph(lambda u: 1 if u < 0.5 else -1),
    "whole-cut": _graph(lambda u: int(200 * u) - 50),
    "fractional-cut": _graph(lambda u: 10 * u - 3),
    "tables": _tables,
}
PROBLEMS = [
    *(f"{kind}:n={n}" for kind in ("onemax", "leading-ones") for n in (5, 64, 700)),
    *("trap:n=64", "trap:n=130,block=5", "trap:n=600,block=8", "trap:n=70,block=7,a=2.5,b=9,z=3"),
    *("trap:n=300,block=100", "nk:n=20,k=2", "nk:n=64,k=6", "nk:n=100,k=3,neighbors=adjacent"),
    *("nk:n=450,k=4", "nk:n=30,k=12", "nk:n=70,k=2,instance=per-replicate"),
    *(f"{name} {n}" for name in FILES for n in (40, 400)),
    *("function", "vectorized"),
]


def _changes(bits):
    return np.count_nonzero(bits[..., 1:] != bits[..., :-1], axis=-1) - 0.25 * bits[..., 0]


def _problem(name):
    if name in ("function", "vectorized"):
        return sg.Function(_changes, 70, minimize=True, vectorized=name == "vectorized")
    if " " not in name:
        return name
    kind, n = name.split()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / kind
        path.write_text("\n".join([*FILES[kind](random.Random(1), int(n)), ""]))
        return sg.read_problem(path)


def _digest(columns):
    data = b"".join(np.nan_to_num(np.asarray(c, float), nan=-1).tobytes() for c in columns)
    return hashlib.sha256(data).hexdigest()[:16]


def _search(algorithms, problem, **options):
    results = sg.run(algorithms, _problem(problem), seed=2024, **options)
    runs, trace = results.runs, results.trace
    measures = [name + end for name in MEASURES if name in trace for end in ("", "_se")]
    columns = [
        *(runs[name] for name in RUN_COLUMNS),
        runs.solved_at.fillna(0),
        runs.stopped == "target",
        results.genomes,
        *(trace[name] for name in ("generation", "evaluations", *measures)),
    ]
    if options.get("improvements"):
        columns += [results.improvements[name] for name in ("replicate", "evaluation", "best")]
    return _digest(columns)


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
    growths = [results[one].growth().select_dtypes("number") for one in takeovers[::7]]
    return _digest([results.runs.steps, results.runs.taken_over, *growths])


def _cases():
    """By name, a function with its arguments and options."""
    for problem in PROBLEMS:
        for count in (1, 3) if problem == "function" else (1, 30, 70):
            options = {"generations": 6, "replicates": count}
            yield f"{problem} x{count}", (_search, [ALGORITHMS, problem], options)
    for count in (1, 70):
        recorded = {"replicates": count, "diversity": True, "improvements": True}
        for problem in ("trap:n=32", "nk:n=200,k=3", "vectorized"):
            options = {"evaluations": 333} | recorded
            yield f"cut short, {problem} x{count}", (_search, [ALGORITHMS, problem], options)
        for problem, target in (
            ("onemax:n=24", "optimum"),
            ("nk:n=200,k=3", 0.58),
            ("vectorized", 20),
        ):
            options = {"evaluations": 600, "target": target} | recorded
            yield f"to a target, {problem} x{count}", (_search, [ALGORITHMS, problem], options)
    late = {"replicates": range(2**40 + 3, 2**40 + 9), "generations": 400}
    yield "long", (_search, [ALGORITHMS, "trap:n=64"], late)
    large = [
        *sg.grid(sg.SteadyState, population=5000, replacement=sg.REPLACEMENTS),
        sg.Generational(5000),
    ]
    for problem in ("onemax:n=64", "nk:n=40,k=2"):
        yield f"large, {problem}", (_search, [large, problem], {"generations": 4, "replicates": 2})
    seeded = [make(6, initial=["0" * 20, "01" * 10]) for make in (sg.SteadyState, sg.Generational)]
    yield "initial", (_search, [seeded, "nk:n=20,k=2"], {"generations": 9, "replicates": 30})
    for selection in ("tournament", "tournament:size=3", "tournament:p=0.8"):
        yield f"takeover, {selection}", (_takeovers, [selection], {"replicates": 150})


CASES = dict(_cases())


def digest(name):
    call, arguments, options = CASES[name]
    return call(*arguments, **options)


if __name__ == "__main__":
    print(json.dumps({name: digest(name) for name in CASES}, indent=0))
