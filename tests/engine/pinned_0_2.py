"""Runs that cover what version 0.2.0 added.

Run as a script under that version, this prints pinned_0_2.json.
"""

import json
from functools import partial

import numpy as np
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

SEED = 2025
SELECTIONS = [
    *("linear-rank", "linear-rank:pressure=2", "exponential-rank:base=0.8", "truncation"),
    *("roulette:scaling=window", "roulette:scaling=sigma", "boltzmann:temperature=0.7"),
]
REPLACEMENTS = [
    *("rank:base=0.7", "rank-elitist", "parent", "deterministic-crowding", "crowding"),
    "restricted-tournament:size=5",
]
WITH_SELECTIONS = [
    *(
        sg.SteadyState(13, selection, replacement=replacement)
        for selection, replacement in zip(SELECTIONS, sg.REPLACEMENTS[1:], strict=True)
    ),
    *(sg.Generational(13, selection) for selection in SELECTIONS[::2]),
    *(sg.Generational(12, selection, sampling="universal") for selection in SELECTIONS[1::2]),
    sg.Generational(12, 3, elites=0, offspring=31, sampling="universal"),
    sg.SteadyState(12, "truncation:fraction=0.2", second_chance="second-chance"),
]
WITH_REPLACEMENTS = [
    *sg.grid(sg.SteadyState, population=11, replacement=REPLACEMENTS),
    sg.SteadyState(9, "exponential-rank", "uniform", replacement="rank"),
    sg.SteadyState(12, mutation="heavy-tailed", replacement="conservative", offspring=5),
    sg.SteadyState(6, 1, replacement="worst:unless_worse=true", offspring=40),
    sg.SteadyState(12, "linear-rank", replacement="deterministic-crowding", offspring=3),
    sg.SteadyState(12, mutation="flip-exactly:bits=2", unique=True, density=0.2),
    sg.SteadyState(1, 1, None, "heavy-tailed:beta=2", "worst:unless_worse=true"),
    sg.SteadyState(1, 1, None, "flip-exactly", "worst:unless_worse=true"),
    sg.SteadyState(10, mutation="3/n", immigrants="immigrants:rate=0.05"),
    sg.Generational(9, 2, "uniform", "heavy-tailed", elites=2, offspring=20, density=0.9),
    sg.Generational(9, 2, "two-point", "flip-exactly:bits=3", immigrants="immigrants"),
]
OPERATORS = WITH_SELECTIONS + WITH_REPLACEMENTS
#: One algorithm for each way of asking for fitness: singly, near the last genome, and in batches.
CALLERS = [
    sg.SteadyState(40),
    sg.SteadyState(1, 1, None, "1/n", "worst:unless_worse=true"),
    sg.Generational(70),
]
RESPONSES = [
    *sg.grid(sg.SteadyState, population=10, replacement=["worst", "oldest", "conservative"]),
    sg.SteadyState(10, "roulette:scaling=sigma", offspring=5, reevaluate="always"),
    sg.SteadyState(10, "truncation", replacement="rank", second_chance="second-chance"),
    sg.Generational(10, reevaluate="always", immigrants="immigrants"),
]
RESPONSES_TO_CHANGE = [
    sg.SteadyState(10, hypermutation="hypermutation", immigrants="immigrants", reevaluate="change"),
    sg.SteadyState(10, hypermutation="hypermutation:rate=0.1,generations=2", unique=True),
    sg.Generational(11, hypermutation="hypermutation", reevaluate="change"),
]


def _cnf(rng, n):
    """Three literals a clause, at the ratio where such formulas are hardest."""
    count = int(4.3 * n)
    return [f"p cnf {n} {count}", *(clause(rng, n, 3) for _ in range(count))]


def _wcnf(heaviest, longest):
    """A writer of weighted clauses, of which every ninth is hard."""

    def lines(rng, n):
        weights = ["h" if i % 9 == 0 else 1 + int(heaviest * rng.random()) for i in range(5 * n)]
        return [f"{w} {clause(rng, n, 1 + i % longest)}" for i, w in enumerate(weights)]

    return lines


def _qubo(weigh, density):
    def lines(rng, n):
        cells = [(i, j) for i in range(n) for j in range(i, n) if rng.random() < density]
        entries = [f"{i + 1} {j + 1} {weigh(rng.random())}" for i, j in cells]
        return [f"{n} {len(entries)}", *entries]

    return lines


#: By name: the writer, the variables and the format.
FILES = {
    "3-sat": (_cnf, 100, None),
    "long 3-sat": (_cnf, 1100, None),
    "light wcnf": (_wcnf(3, 3), 60, None),
    "heavy wcnf": (_wcnf(10**9, 12), 150, None),
    "dense plain cut": (edge_list(lambda _: 1, 30), 100, None),
    "dense signed cut": (edge_list(lambda u: 1 if u < 0.5 else -1, 20), 200, None),
    "dense whole cut": (edge_list(lambda u: int(2000 * u) - 500, 15), 50, None),
    "long cut": (edge_list(lambda _: 1), 1500, None),
    "sparse qubo": (_qubo(lambda u: int(200 * u) - 100, 0.1), 130, "qubo-min"),
    "dense qubo": (_qubo(lambda u: int(200 * u) - 100, 1), 64, "qubo-max"),
    "fractional qubo": (_qubo(lambda u: u - 0.5, 0.5), 70, "qubo-min"),
    "wide tables": (tables(9), 60, None),
}
KERNELS = [
    *("jump:n=30,k=3", "jump:n=200,k=70", "twomax:n=64", "twomax:n=333", "royal-road:n=24,block=3"),
    *("royal-road:n=64,block=2", "royal-road:n=300,block=5", "trap:n=60,block=3"),
    *(f"nk:n=40,k={k}" for k in (0, 1, 3, 4, 5, 6, 7, 8, 9)),
    *("nk:n=128,k=5", "nk:n=250,k=7,neighbors=adjacent", "nk:n=1100,k=2", "nk:n=200,k=10"),
    *FILES,
]
LONG_GENOMES = ["onemax:n=1000", "onemax:n=10000", "trap:n=4100,block=5", "leading-ones:n=3000"]


def _drifting(bits, epoch):
    return changes(bits) + (-1) ** epoch * bits[..., :9].sum(axis=-1)


def _two_of_the_first_eight(bits):
    bits = bits.copy()
    bits[np.flatnonzero(bits[:8])[2:]] = False
    return bits


def _nearest_of_oldest(step, count):
    slot = victim = step.oldest
    for _ in range(count - 1):
        slot = step.younger[slot]
        if (step.genomes[slot] != step.child).sum() < (step.genomes[victim] != step.child).sum():
            victim = slot
    return victim


def _either_parent_if_worse(step):
    victim = step.parents[int(2 * step.random[0])]
    return victim if step.fitness[victim] <= step.child_fitness else -1


def _fitter_or_younger(step):
    one, other = (step.random[:2] * len(step.births)).astype(int)
    merit = step.fitness if step.random[2] < 0.7 else step.births
    return one if merit[one] >= merit[other] else other


CUSTOM_SELECTION = sg.CustomSelection(_fitter_or_younger, draws=3)
CUSTOM_REPLACEMENT = sg.CustomReplacement(_nearest_of_oldest, count=3)
CUSTOM = [
    sg.SteadyState(8, replacement=CUSTOM_REPLACEMENT),
    sg.SteadyState(8, replacement=sg.CustomReplacement(_either_parent_if_worse, draws=1)),
    sg.SteadyState(8, CUSTOM_SELECTION, replacement=CUSTOM_REPLACEMENT, offspring=4),
    sg.SteadyState(8, CUSTOM_SELECTION, replacement="conservative", second_chance="second-chance"),
    sg.Generational(8, CUSTOM_SELECTION),
]


def _search(algorithms, problem, **options):
    if problem in FILES:
        problem = file_problem(*FILES[problem])
    results = sg.run(algorithms, problem, seed=SEED, **options)
    runs = results.runs
    observed = [runs[name] for name in ("best_observed", "online", "offline") if name in runs]
    stagnant = runs.stopped == "stagnation"
    return digest([*columns_of(results, options.get("improvements")), *observed, stagnant])


def _ask_and_tell(algorithms, count, **options):
    columns = []
    for algorithm in algorithms:
        search = sg.Search(algorithm, n=20, seed=SEED, **options)
        for _ in range(60 // count):
            genomes = search.ask(count)
            search.tell(genomes, changes(genomes))
            columns.append(genomes)
        found = search.result
        columns += [[found.calls, found.evaluations], found.population.fitness]
    return digest(columns)


def _takeovers(replicates, **axes):
    takeovers = sg.grid(sg.Takeover, start=["youngest", "random"], **axes)
    results = sg.simulate(takeovers, seed=SEED, replicates=replicates)
    return digest(takeover_columns(results, takeovers[::5]))


def _operator_cases():
    problems = ("trap:n=64", "nk:n=64,k=6", "onemax:n=200", "light wcnf")
    for problem in problems:
        for count in (1, 3, 70):
            options = {"generations": 8, "replicates": count}
            yield f"operators, {problem} x{count}", partial(_search, OPERATORS, problem, **options)
    plain = [sg.SteadyState(15, "roulette"), sg.Generational(15, "roulette", sampling="universal")]
    yield "roulette", partial(_search, plain, "nk:n=30,k=2", generations=20, replicates=5)
    large = [
        *(sg.SteadyState(3000, selection, replacement="oldest") for selection in SELECTIONS[1:]),
        *(sg.SteadyState(3000, replacement=rule, unique=True) for rule in REPLACEMENTS[1:4]),
    ]
    for problem in ("onemax:n=30", "nk:n=64,k=6"):
        yield f"large, {problem}", partial(_search, large, problem, generations=3, replicates=2)
        yield f"long, {problem}", partial(_search, OPERATORS, problem, generations=300)
    recorded = {"replicates": 9, "diversity": True, "improvements": True}
    for name, budget in {
        "cut short": {"evaluations": 211},
        "to a target": {"evaluations": 500, "target": 17},
        "stagnant": {"generations": 40, "stagnation": 3},
    }.items():
        yield name, partial(_search, OPERATORS, "trap:n=20", **budget, **recorded)


def _problem_cases():
    for problem in KERNELS:
        for count, evaluations in ((1, 1500), (4, 400), (70, 300)):
            options = {"evaluations": evaluations, "replicates": count}
            yield f"{problem} x{count}", partial(_search, CALLERS, problem, **options)
    # A kernel may prepare tables only once it has been given much work.
    for problem in ("3-sat", "dense qubo", "dense signed cut", "light wcnf", "nk:n=64,k=11"):
        options = {"evaluations": 2500, "replicates": 64}
        yield f"busy, {problem}", partial(_search, CALLERS[0], problem, **options)
    varied = [
        *WITH_REPLACEMENTS[3::2],
        sg.SteadyState(9, 2, "two-point", sg.BitFlip(0.02), "oldest"),
        sg.Generational(20),
        sg.Generational(21, 4, "uniform", sg.BitFlip(0.05), elites=0),
    ]
    for problem in LONG_GENOMES:
        for count in (1, 5):
            options = {"generations": 5, "replicates": count, "diversity": True}
            yield f"{problem} x{count}", partial(_search, varied, problem, **options)


def _environment_cases():
    nk = sg.NK(70, 3, instance="per-replicate")
    vectorized = sg.Function(changes, 40, minimize=True, vectorized=True)
    noisy = {
        "trap": sg.Noisy(sg.Trap(32), sd=2),
        "nk": sg.Noisy(sg.NK(64, 6), 0.02, 0.3),
        "vectorized": sg.Noisy(vectorized, flip=0.5),
    }
    changing = {
        "onemax": sg.Changing(sg.OneMax(150), 25),
        "noisy nk": sg.Noisy(sg.Changing(nk, 17, 0.2, cycle=3), sd=0.01),
        "function": sg.Function(_drifting, 30, vectorized=True, every=33),
    }
    for count in (1, 3, 70):
        options = {"evaluations": 123, "replicates": count, "improvements": True}
        for name, problem in noisy.items():
            yield f"noisy {name} x{count}", partial(_search, RESPONSES, problem, **options)
        for name, problem in changing.items():
            algorithms = RESPONSES + RESPONSES_TO_CHANGE
            yield f"changing {name} x{count}", partial(_search, algorithms, problem, **options)
    to_a_target = {"generations": 60, "target": 15, "replicates": 9}
    problem = sg.Noisy(sg.OneMax(16), 1)
    yield "noisy, to a target", partial(_search, RESPONSES, problem, **to_a_target)


def _user_code_cases():
    repaired = sg.Function(changes, 20, repair=_two_of_the_first_eight)
    yield "repair", partial(_search, WITH_REPLACEMENTS[::2], repaired, generations=4, replicates=2)
    for count in (1, 3):
        options = {"generations": 6, "replicates": count}
        for problem in ("trap:n=32", "nk:n=100,k=3"):
            yield f"custom, {problem} x{count}", partial(_search, CUSTOM, problem, **options)
    searchers = [*OPERATORS[::4], CUSTOM[2], sg.SteadyState(8, replacement="conservative")]
    for count in (1, 6):
        yield f"ask {count}", partial(_ask_and_tell, searchers, count)
    yield "ask, minimised", partial(_ask_and_tell, searchers[:3], 4, minimize=True)
    yield "ask, noisy", partial(_ask_and_tell, searchers[:3], 4, noisy=True)


def _takeover_cases():
    replacements = [*sg.REPLACEMENTS, "rank:base=0.9", "rank-elitist", "generational"]
    for selection in (*SELECTIONS[::2], "truncation", "roulette", "roulette:scaling=sigma", 2):
        axes = {"population": [5, 40], "replacement": replacements, "selection": selection}
        axes |= {"advantage": 1.5, "copies": 2, "max_steps": 3000}
        yield f"takeover, {selection}", partial(_takeovers, 40, **axes)
    axes = {"replacement": [CUSTOM_REPLACEMENT, "oldest"], "selection": [CUSTOM_SELECTION, 2]}
    yield "takeover, custom", partial(_takeovers, 5, population=8, max_steps=60, **axes)


CASES = {
    name: call
    for cases in (
        _operator_cases,
        _problem_cases,
        _environment_cases,
        _user_code_cases,
        _takeover_cases,
    )
    for name, call in cases()
}

if __name__ == "__main__":
    print(json.dumps({name: call() for name, call in CASES.items()}, indent=0))
