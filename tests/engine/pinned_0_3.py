"""Runs that cover what version 0.3.0 added.

Run as a script under that version, this prints pinned_0_3.json.
"""

import json
from functools import partial

import numpy as np
import ssga_fast as sg
from digests import changes, columns_of, digest, takeover_columns

SEED = 2026
UPDATES = ["synchronous", "line-sweep", "fixed-sweep", "new-sweep", "uniform"]
#: Node 4 is isolated.
DIRECTED = sg.Graph([(0, 1), (0, 3), (1, 0), (2, 3), (3, 5), (5, 0), (5, 2)], directed=True)


def _splice(step):
    taken = step.random < 0.2 + step.progress / 2
    step.child[taken] = step.genomes[step.parents[1]][taken]


def _flip_in_turn(step):
    step.state[0] += 1
    step.child_state[0] += step.random[0]
    step.child[int(step.state[0] + step.child_state[0]) % len(step.child)] ^= True


def _least_marked(step):
    return int(step.member_state[:, 0].argmin()) if step.evaluations % 3 else step.oldest


CROSSOVER = sg.CustomCrossover(_splice, draws="n")
MUTATION = sg.CustomMutation(_flip_in_turn, draws=1, state=1, member_state=1)
FAMILIES = {
    "random ties": [
        sg.SteadyState(12, replacement="worst:ties=random"),
        sg.SteadyState(12, 1, "uniform", replacement="worst:unless_worse=true,ties=random"),
    ],
    "asynchronous": [
        sg.SteadyState(12, asynchronous=32),
        sg.SteadyState(12, replacement="conservative", asynchronous=sg.Asynchronous(5, 0.5, 30)),
        sg.SteadyState(12, "truncation", replacement="parent", asynchronous=sg.Asynchronous(7, 0)),
        sg.SteadyState(12, replacement="random", second_chance="second-chance", asynchronous=3),
    ],
    "cellular": [
        *sg.grid(sg.Cellular, graph=sg.Torus(3, 5), update=UPDATES),
        sg.Cellular(sg.Torus(6, 7, 2, diagonals=True), 3, "uniform", unless_worse=False),
        sg.Cellular(sg.Ring(11, 2, directed=True), "linear-rank", update="new-sweep"),
        sg.Cellular(sg.Star(9), "boltzmann:temperature=0.7", update="uniform"),
        sg.Cellular(sg.Complete(8), "exponential-rank:base=0.7", mutation="heavy-tailed"),
        sg.Cellular(DIRECTED, "truncation", update="line-sweep", density=0.3),
        sg.Cellular(DIRECTED, "roulette:scaling=sigma", "two-point"),
    ],
    "islands": [
        sg.Islands(sg.SteadyState(6), sg.Ring(4), every=2),
        sg.Islands(sg.SteadyState(6, offspring=3), DIRECTED, 1, 2, "linear-rank", "crowding"),
        sg.Islands(
            sg.Generational(7, second_chance="second-chance"), sg.Star(4), 2, 3, 2, "random"
        ),
        sg.Islands(
            sg.Generational(5, immigrants="immigrants"), sg.Torus(2, 2), 3, 1, None, "oldest"
        ),
    ],
}
WITH_STATE = [
    sg.SteadyState(8, 2, CROSSOVER, MUTATION, sg.CustomReplacement(_least_marked, member_state=1)),
    sg.SteadyState(8, 2, CROSSOVER, second_chance="second-chance", asynchronous=3),
    sg.Generational(7, 2, CROSSOVER, MUTATION),
    sg.Cellular(sg.Ring(6), mutation=MUTATION),
    sg.Islands(sg.SteadyState(4, mutation=MUTATION), sg.Ring(2), every=1),
]
MEASURES = ["diversity", "distinct", "fixed", "fitness_sd"]


def _search(algorithms, problem, replicates):
    options = {"generations": 7, "replicates": replicates, "measures": MEASURES}
    results = sg.run(algorithms, problem, seed=SEED, **options)
    added = [*(f"final_{name}" for name in MEASURES), "time", "online", "offline"]
    columns = [results.runs[name] for name in added if name in results.runs]
    return digest([*columns_of(results), *columns, results.trace[MEASURES]])


def _takeovers(algorithms):
    takeovers = sg.grid(
        sg.Takeover, algorithm=algorithms, start=["youngest", "random"], max_steps=2000
    )
    return digest(takeover_columns(sg.simulate(takeovers, replicates=9, seed=SEED), takeovers[::5]))


def _genealogies(algorithms):
    columns = []
    for algorithm in algorithms:
        run = sg.genealogy(algorithm, sg.Trap(16), generations=3, seed=SEED, replicate=2)
        numbers = run.table[["parent", "other_parent", "fitness", "slot", "born", "died"]]
        columns += [numbers.to_numpy(float, na_value=np.nan), run.genomes]
    return digest(columns)


def _asynchronous_search():
    """Five genomes are out at a time, and come back in a fixed order that is not theirs."""
    search, told = sg.Search(sg.SteadyState(8), n=20, seed=SEED, asynchronous=True), []
    waiting = list(search.ask(4))
    for turn in range(60):
        waiting += list(search.ask(1))
        told.append(waiting.pop(turn * turn % len(waiting)))
        search.tell(told[-1], changes(told[-1]))
    return digest([told, search.result.population.fitness])


def _cases():
    """By name, the call that gives each digest."""
    problems = [sg.Trap(64), sg.NK(100, 4), sg.Noisy(sg.OneMax(300), 1, 0.3)]
    for name, algorithms in FAMILIES.items():
        for problem in problems:
            for count in (1, 70):
                yield f"{name}, {problem} x{count}", partial(_search, algorithms, problem, count)
        yield f"{name}, takeover", partial(_takeovers, algorithms)
        yield f"{name}, genealogy", partial(_genealogies, algorithms[:3])
    changing = sg.Changing(sg.Trap(32), every=37)
    yield "cellular, changing", partial(_search, FAMILIES["cellular"], changing, 3)
    yield "operators with state", partial(_search, WITH_STATE, sg.Trap(32), 2)
    yield "asynchronous ask and tell", _asynchronous_search


CASES = dict(_cases())

if __name__ == "__main__":
    print(json.dumps({name: call() for name, call in CASES.items()}, indent=0))
