"""The survey's cases for measures, genealogies, structure, asynchrony and problems from memory."""

from functools import partial
from pathlib import Path

import networkx as nx
import numba
import numpy as np
import pandas as pd
import ssga_fast as sg
from scipy import sparse
from survey_calls import afresh, bare_figure, command, drawn, folders, python
from survey_engine import oldest, ones, random, running

MEASURES = ["diversity", "distinct", "fixed", "fitness_sd"]


def least_fit(population):
    return population.fitness.min()


def measures():
    """Beside the same run without them."""
    for size, n in (10, 30), (500, 64), (500, 5000), (50_000, 64):
        same = sg.SteadyState(size), sg.OneMax(n), 4 * size + 50_000
        plain = running(*same)
        for measure in MEASURES:
            yield f"{measure}, N = {size}, n = {n}", running(*same, measures=measure), [plain]
        for kind, function in ("Python", least_fit), ("numba", numba.njit(least_fit)):
            measured = running(*same, measures=function)
            measured()
            yield f"a {kind} measure, N = {size}, n = {n}", measured, [plain]


def genealogies():
    """Beside the run and a table of its size, and each view beside the genealogy itself."""
    cases = [
        (sg.SteadyState(50), 64, 2000),
        (sg.SteadyState(500), 64, 300_000),
        (sg.SteadyState(500), 4000, 20_000),
        (sg.Generational(500), 64, 100_000),
        (sg.Islands(sg.SteadyState(50), sg.Ring(10)), 64, 100_000),
        (sg.Cellular(sg.Torus(100, 100)), 64, 100_000),
    ]
    for algorithm, n, evaluations in cases:
        name = f"{algorithm}, n = {n}, {evaluations:,} evaluations"
        replay = partial(sg.genealogy, algorithm, sg.Trap(n), evaluations=evaluations, seed=1)
        table = partial(pd.DataFrame, np.ones((evaluations, 8)), copy=True)
        parts = [running(algorithm, sg.Trap(n), evaluations), table]
        yield f"genealogy of {name}", lambda replay=replay: replay().table, parts
        parts = [*parts, partial(np.sort, random.random(evaluations))]
        yield f"its summary, {name}", lambda replay=replay: replay().summary(), parts
        for kind in "founders", "alleles":
            plot = partial(drawn, replay(), kind=kind)
            yield f"its {kind}, {name}", plot, [*parts, bare_figure]


def flip_one(step):
    at = int(step.random[0] * len(step.child))
    step.child[at] = not step.child[at]


def take_one(step):
    at = int(step.random[0] * len(step.child))
    step.child[at] = step.genomes[step.parents[1], at]


def operators():
    """Beside a replacement of the same kind, which also makes one call a step."""
    for kind, wrap in ("Python", lambda function: function), ("numba", numba.njit):
        rule, mutate, cross = wrap(oldest), wrap(flip_one), wrap(take_one)
        variants = {
            "mutation": {"mutation": sg.CustomMutation(mutate, draws=1)},
            "mutation with a draw a bit": {"mutation": sg.CustomMutation(mutate, draws="n")},
            "crossover": {"crossover": sg.CustomCrossover(cross, draws=1)},
            "state": {"replacement": sg.CustomReplacement(rule, state=4, member_state=4)},
        }
        for size, n in (50, 30), (50, 5000), (20_000, 30):
            same = sg.OneMax(n), size + 10_000
            plain = running(sg.SteadyState(size, replacement=sg.CustomReplacement(rule)), *same)
            draws = (10, partial(random.random, 1000 * n))
            plain()
            for name, options in variants.items():
                custom = running(sg.SteadyState(size, **options), *same)
                custom()
                parts = [plain, draws] if "draw" in name else [plain]
                yield f"a {kind} {name}, N = {size}, n = {n}", custom, parts


def structures():
    """Beside one population of the same total size."""
    hubs = sg.Graph(nx.barabasi_albert_graph(900, 3, seed=1))
    variants = [
        sg.SteadyState(900, replacement="worst:ties=random"),
        sg.SteadyState(900, asynchronous=32),
        sg.SteadyState(900, asynchronous=800),
        sg.SteadyState(900, asynchronous=sg.Asynchronous(32, slowdown=10)),
        sg.Islands(sg.SteadyState(100), sg.Ring(9)),
        sg.Islands(sg.Generational(100), sg.Ring(9)),
        sg.Islands(sg.SteadyState(4), sg.Ring(225)),
        sg.Islands(sg.SteadyState(100), sg.Ring(9), every=1, migrants=10),
        sg.Cellular(sg.Torus(30, 30)),
        sg.Cellular(sg.Torus(30, 30), update="uniform"),
        sg.Cellular(sg.Torus(30, 30, radius=5), selection="linear-rank"),
        sg.Cellular(sg.Complete(900)),
        sg.Cellular(sg.Star(900), selection="roulette"),
        sg.Cellular(hubs, update="new-sweep"),
    ]
    for problem in sg.NK(64, 6), sg.OneMax(3000):
        plain = running(sg.SteadyState(900), problem, 20_000, replicates=8)
        for algorithm in variants:
            work = running(algorithm, problem, 20_000, replicates=8)
            yield f"{str(algorithm)[:90]} on {problem}", work, [plain]
    same = sg.OneMax(64), 10**6
    plain = running(sg.SteadyState(250_000), *same)
    for large in sg.Cellular(sg.Torus(500, 500)), sg.Islands(sg.SteadyState(250), sg.Ring(1000)):
        yield str(large), running(large, *same), [plain]
    edges = random.integers(0, 50_000, (200_000, 2))
    yield "a Graph of 200,000 edges", partial(sg.Graph, edges), [partial(np.unique, edges, axis=0)]


def takeovers_of_algorithms():
    """Beside a search of as many children, and the branching model beside 1,000 simulations."""
    for algorithm in (
        sg.SteadyState(20),
        sg.SteadyState(5000, replacement="oldest"),
        sg.Generational(500),
        sg.Cellular(sg.Torus(32, 32)),
        sg.Islands(sg.SteadyState(50), sg.Ring(8)),
    ):
        takeover, replicates = sg.Takeover(algorithm=algorithm), 20_000 // algorithm.population
        simulate = partial(sg.simulate, takeover, replicates=replicates, seed=1, threads=1)
        steps = int(simulate().runs.steps.mean()) + algorithm.population
        search = running(algorithm, sg.OneMax(8), steps, replicates=replicates)
        yield f"takeover of {algorithm}", simulate, [search]
    takeover = sg.Takeover(5000, "oldest-elitist", start="random")
    simulate = partial(sg.simulate, takeover, replicates=1000, seed=1, threads=1)
    yield "the branching model", lambda: sg.model(takeover).quantile(0.5), [simulate]


def _as_file(name, n, pairs, weights):
    lines = (f"{i + 1} {j + 1} {w}\n" for (i, j), w in zip(pairs.tolist(), weights, strict=True))
    Path(name).write_text(f"{n} {len(weights)}\n{''.join(lines)}")
    return name


def problems_from_memory():
    """Building and running, beside the same problem from a file."""
    for n, density in (50, 0.5), (700, 0.9), (20_000, 0.001):
        upper = sparse.triu(sparse.random_array((n, n), density=density, rng=random), 1).tocoo()
        upper.data = np.ceil(99 * upper.data)
        pairs, matrix = np.column_stack([upper.row, upper.col]), (upper + upper.T).tocsr()
        path = _as_file("pairs.txt", n, pairs, upper.data)
        ways = {
            "a sparse QUBO": (partial(sg.QUBO, matrix), "qubo-min"),
            "a cut from rows": (partial(sg.MaxCut, np.column_stack([pairs, upper.data])), None),
            "a cut from networkx": (partial(sg.MaxCut, nx.Graph(matrix)), None),
        }
        if n < 1000:
            ways["a dense QUBO"] = partial(sg.QUBO, matrix.toarray()), "qubo-min"
        for name, (build, format) in ways.items():
            read = partial(sg.read_problem, path, format)
            yield f"building {name}, n = {n}", build, [read]
            runs = [running("generational", problem, 3000) for problem in (build(), read())]
            yield f"running {name}, n = {n}", runs[0], runs[1:]
    clauses = (random.integers(1, 5001, (50_000, 3)) * random.choice([-1, 1], (50_000, 3))).tolist()
    lines = (" ".join(map(str, clause)) + " 0\n" for clause in clauses)
    Path("formula.cnf").write_text(f"p cnf 5000 50000\n{''.join(lines)}")
    read = partial(sg.read_problem, "formula.cnf")
    yield "building MaxSAT, 50,000 clauses", partial(sg.MaxSAT, clauses), [read]


def _sweep(algorithms, **options):
    return running(algorithms, sg.Trap(32), 600, replicates=10, **options)


def _uses(work, results, saved):
    return {
        "run": work,
        "print": lambda: str(afresh(results)),
        "trace": lambda: afresh(results).trace,
        "plot": partial(drawn, results),
        "save": lambda: results.save(next(folders)),
        "load": lambda: sg.load(saved).runs,
    }


def sweeps():
    """Each use of 100 configurations, beside that of as many plain ones."""
    sizes = range(10, 110)
    plain = [sg.SteadyState(size) for size in sizes]
    uses = {}
    for name, work in {
        "plain": _sweep(plain),
        "measures": _sweep(plain, measures=MEASURES),
        "asynchrony": _sweep([sg.SteadyState(size, asynchronous=8) for size in sizes]),
        "islands": _sweep([sg.Islands(sg.SteadyState(size), sg.Ring(2)) for size in sizes]),
        "cells": _sweep([sg.Cellular(sg.Ring(size)) for size in sizes]),
    }.items():
        results = work()
        results.save(saved := next(folders))
        uses[name] = _uses(work, results, saved)
        for use, call in uses[name].items():
            if name != "plain":
                yield f"{use}, 100 configurations with {name}", call, [uses["plain"][use]]


def structured_commands():
    """Beside Python loading the libraries that the job needs."""
    tables = python("-c", "import pandas, scipy.special")
    figures = python("-c", "import pandas, scipy.special, matplotlib.figure")
    algorithms = [
        "cellular:graph=(torus:rows=6,columns=6)",
        "islands:algorithm=(steady-state:population=9),graph=(ring:size=4)",
        "steady-state:population=36,asynchronous=8",
    ]
    options = " ".join(f"--algorithm {algorithm}" for algorithm in algorithms)
    compare = f"compare --problem onemax:n=30 --evaluations 1000 --replicates 10 {options}"
    yield "the compare command, structured", command(f"{compare} --measure distinct"), [tables]
    takeover = command(f"takeover --replicates 100 {options}")
    yield "the takeover command, structured", takeover, [tables]
    Path("study.toml").write_text(
        f'seed = 1\nreplicates = 10\nevaluations = 500\nproblem = "trap:n=32"\n'
        f"measures = {MEASURES}\nalgorithm = {algorithms}\n"
    )
    command("sweep study.toml --out structured")()
    yield (
        "a study, structured",
        lambda: command(f"sweep study.toml --out {next(folders)}")(),
        [tables],
    )
    yield "its report", command("report structured"), [figures, (8, bare_figure)]


def structured_dask():
    """Beside the same run here, and a task of Dask's for each ten configurations."""
    from distributed import Client

    hubs = sg.Graph(nx.barabasi_albert_graph(5000, 3, seed=1))
    algorithms = sg.grid(sg.Cellular, graph=hubs, selection=range(1, 51))
    local = running(algorithms, sg.QUBO(random.random((40, 40))), 10_000, measures="distinct")
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    loopback["worker_dashboard_address"] = "127.0.0.1:0"
    with Client(processes=False, threads_per_worker=2, **loopback) as client:
        parts = [local, lambda: client.gather(client.map(abs, range(5), pure=False))]
        yield "Dask, 50 configurations on a graph", partial(local, executor=client), parts


def optimizing():
    """Beside a plain `optimize` of as many calls."""
    for n in 60, 5000:
        optimize = partial(sg.optimize, sg.Function(ones, n), calls=2000, seed=1)
        variants = {
            "asynchronous": {"asynchronous": True},
            "islands": {"algorithm": sg.Islands(sg.SteadyState(10), sg.Ring(4))},
            "cells": {"algorithm": sg.Cellular(sg.Torus(6, 6))},
        }
        for name, options in variants.items():
            yield f"optimize, {name}, n = {n}", partial(optimize, **options), [optimize]
        journaled = partial(optimize, asynchronous=True, out=next(folders))
        journaled()
        yield f"resuming an asynchronous journal, n = {n}", journaled, [optimize]
        pooled = partial(optimize, workers=2)
        work = partial(pooled, asynchronous=True, timeout=60)
        yield f"optimize, asynchronous workers with a timeout, n = {n}", work, [pooled]
