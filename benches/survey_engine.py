"""The survey's cases for the engine: what a combination costs beside its features alone."""

from functools import partial
from pathlib import Path

import numba
import numpy as np
import ssga_fast as sg

random = np.random.default_rng(0)


def running(algorithm, problem, evaluations=200_000, **options):
    return partial(
        sg.run, algorithm, problem, evaluations=evaluations, seed=1, threads=1, **options
    )


def written(name, header, rows, ending=""):
    lines = (" ".join(map(str, row)) + ending for row in rows.tolist())
    Path(name).write_text("\n".join([header, *lines, ""]))
    return name


def graph(nodes, edges):
    first = random.integers(0, nodes, edges)
    second = (first + random.integers(1, nodes, edges)) % nodes
    rows = np.column_stack([first + 1, second + 1, random.integers(1, 9, edges)])
    return written("graph.txt", f"{nodes} {edges}", rows)


def formula(variables, clauses):
    rows = random.integers(1, variables + 1, (clauses, 3)) * random.choice([-1, 1], (clauses, 3))
    return written("formula.cnf", f"p cnf {variables} {clauses}", rows, " 0")


def schemes():
    """A scheme should cost about what the plain one does, on short genomes and on long."""
    variants = [
        "selection=exponential-rank",
        "selection=truncation",
        "selection=linear-rank",
        "selection=(roulette:scaling=window)",
        "selection=(roulette:scaling=sigma)",
        "selection=(boltzmann:temperature=0.5)",
        "replacement=rank",
        "replacement=restricted-tournament",
        "unique=true",
        "offspring=4",
        "mutation=heavy-tailed",
        "mutation=(flip-exactly:bits=3)",
        "second_chance=second-chance",
        "immigrants=immigrants",
    ]
    texts = [f"steady-state:{variant}" for variant in variants]
    texts += ["generational:sampling=universal", "generational:offspring=700"]
    for problem in sg.Noisy(sg.OneMax(50), sd=1), sg.OneMax(3000):
        plain = running("steady-state", problem, 100_000)
        for text in texts:
            yield f"{text} on {problem}", running(text, problem, 100_000), [plain]


def combinations():
    """A scheme on a problem should cost the scheme on OneMax plus the plain one on the problem."""
    cut, clauses = sg.read_problem(graph(700, 4000)), sg.read_problem(formula(300, 1300))
    crowding = sg.SteadyState(replacement="crowding")
    pairs = [
        (crowding, sg.Changing(cut, every=1000)),
        (sg.SteadyState(reevaluate="change"), sg.Changing(cut, every=50)),
        (sg.SteadyState(selection="truncation", unique=True), sg.Noisy(clauses, sd=1, flip=0.2)),
        (sg.SteadyState(selection="exponential-rank", replacement="rank"), sg.NK(200, 5)),
        (sg.SteadyState(offspring=2), sg.NK(200, 5)),
        (sg.SteadyState(1, 1, None, "1/n", "worst:unless_worse=true"), cut),
        (sg.Generational(4), clauses),
    ]
    for algorithm, problem in pairs:
        easy = sg.OneMax(problem.n)
        if problem.every:
            easy = sg.Changing(easy, problem.every)
        parts = [
            running(algorithm, easy, 50_000),
            running("steady-state", problem.landscape, 50_000),
        ]
        yield f"{algorithm} on {problem}", running(algorithm, problem, 50_000), parts


def a_million_members():
    """Beside the same steps in a small population, and the cache misses of a large one."""
    problem, members = sg.NK(40, 2), 10**6
    table, slots = np.zeros(2 * members), random.integers(0, 2 * members, members)
    misses = (6, partial(table.take, slots))
    for option in "replacement=worst", "selection=exponential-rank", "selection=roulette":
        small = running(f"steady-state:population=1000,{option}", problem, 150_000)
        large = running(f"steady-state:population={members},{option}", problem, 1_500_000)
        yield f"N = 10^6, {option}", large, [(10, small), misses]


def recording():
    for size in 10, 1000:
        same = sg.SteadyState(size), sg.OneMax(2000), 100_000
        recorded = running(*same, diversity=True, improvements=True)
        yield f"diversity and improvements, N = {size}", recorded, [running(*same)]


def ones(bits):
    return np.count_nonzero(bits)


def count_ones(bits):
    total = 0
    for bit in bits:
        total += bit
    return total


def oldest(step):
    return step.oldest


def functions():
    """Beside the same calls from a loop, and the engine on OneMax."""
    native = numba.njit(count_ones)
    loop = numba.njit(lambda genomes: sum([native(genome) for genome in genomes]))
    for n in 20, 5000:
        genomes = random.random((1000, n)) < 0.5
        engine = running("steady-state", sg.OneMax(n), 20_000)
        kinds = {
            "Python": (sg.Function(ones, n), lambda: list(map(ones, genomes))),  # noqa: B023
            "numba": (sg.Function(native, n), partial(loop, genomes)),
        }
        for kind, (problem, calls) in kinds.items():
            calls(), running("steady-state", problem, 100)()
            work = running("steady-state", problem, 20_000)
            yield f"a {kind} function, n = {n}", work, [engine, (20, calls)]


def rules():
    """Beside the built-in twin, and a function of the same kind, which also gets unpacked bits."""
    for kind, wrap in ("Python", lambda function: function), ("numba", numba.njit):
        rule, fitness = sg.CustomReplacement(wrap(oldest)), wrap(lambda bits: 1.0)
        for size, n in (50, 30), (50, 20_000), (20_000, 30):
            custom = running(sg.SteadyState(size, replacement=rule), sg.OneMax(n), size + 10_000)
            twin = running(sg.SteadyState(size, replacement="oldest"), sg.OneMax(n), size + 10_000)
            calls = running(sg.SteadyState(50), sg.Function(fitness, n), 10_000)
            custom(), calls()
            yield f"a {kind} rule, N = {size}, n = {n}", custom, [twin, calls]


def compiling():
    """The first run, beside numba's own compiling of the function."""

    def bare():
        numba.njit(count_ones)(np.ones(8, bool))

    def function():
        running("steady-state", sg.Function(numba.njit(count_ones), 8), 100)()

    def rule():
        algorithm = sg.SteadyState(replacement=sg.CustomReplacement(numba.njit(oldest)))
        running(algorithm, sg.OneMax(8), 200)()

    yield "compiling a numba function", function, [bare]
    yield "compiling a numba rule", rule, [bare]


def spaces():
    space = sg.Space(a=sg.Integer(1, 99), b=sg.Real(1e-4, 1, log=True), c=sg.Choice([1, 2, 3]))
    bits = running("steady-state", sg.Function(ones, space.n), 20_000)
    named = sg.Function(lambda a, b, c: a * b, space)
    yield "a Space under run", running("steady-state", named, 20_000), [bits]


def files_and_evaluate():
    """Reading is set beside splitting the text, and `evaluate` beside a run that is as long."""
    for path in formula(20_000, 200_000), graph(20_000, 200_000):
        split = partial(lambda path: Path(path).read_bytes().split(), path)
        yield f"reading {path}", partial(sg.read_problem, path), [split]
    for problem in sg.Trap(100), sg.NK(100, 4), sg.read_problem(graph(100, 600)):
        genomes = random.random((50_000, 100)) < 0.5
        parts = [running("generational", problem, 50_000), genomes.copy]
        yield f"evaluate {problem}", partial(problem.evaluate, genomes), parts
    one = genomes[0]
    yield "evaluate one genome", partial(problem.evaluate, one), [(4, partial(np.packbits, one))]


def takeovers():
    """A simulated step is set beside a step of a search, and a model beside 1,000 simulations."""
    search = running("steady-state:population=300,replacement=random", sg.OneMax(8), 10**6)
    for options in (
        "replacement=rank,selection=exponential-rank",
        "replacement=oldest,selection=(roulette:scaling=sigma)",
        "replacement=conservative,selection=truncation",
        "replacement=generational,selection=linear-rank",
    ):
        takeover = sg.Takeover.parse(f"takeover:population=300,{options}")
        simulate = partial(sg.simulate, takeover, replicates=1000, seed=1, threads=1)
        steps = simulate().runs.steps.sum()
        yield f"simulate {options}", simulate, [(steps / 10**6, search)]
        if takeover.replacement not in (sg.ReplaceOldest(), sg.Conservative()):
            model = partial(lambda takeover: sg.model(takeover).quantile(0.5), takeover)
            yield f"model {options}", model, [simulate]
