"""GAs beside a dozen lines of simulated annealing: `python benches/annealing.py`.

On a QUBO and a cut, each gets the same number of evaluations, where one proposed flip is one. The
annealer's temperatures follow from the matrix alone, and the GAs are not tuned either.
"""

import time

import networkx as nx
import numba
import numpy as np
import ssga_fast as sg

EVALUATIONS = 10**6
RUNS = 10


@numba.njit
def anneal(matrix, flips, seed):
    """The greatest x'Qx that it meets, for a symmetric Q."""
    np.random.seed(seed)  # noqa: NPY002
    n, hottest = len(matrix), np.sqrt((matrix**2).sum() / len(matrix))
    bits, field, value, best = np.zeros(n), np.zeros(n), 0.0, 0.0
    for flip in range(flips):
        bit = np.random.randint(n)  # noqa: NPY002
        change = 1 - 2 * bits[bit]
        gain = 2 * change * field[bit] + matrix[bit, bit]
        if gain > hottest * 0.005 ** (flip / flips) * np.log(np.random.random()):  # noqa: NPY002
            bits[bit] += change
            field += change * matrix[bit]
            value += gain
            best = max(best, value)
    return best


def cases():
    """Each problem, with the matrix whose x'Qx is its fitness."""
    random = np.random.default_rng(1)
    upper = np.triu(random.integers(-100, 101, (1000, 1000)) * (random.random((1000, 1000)) < 0.1))
    matrix = upper + np.triu(upper, 1).T
    yield sg.QUBO(matrix, minimize=False, name="QUBO, 1,000 bits"), matrix
    graph = nx.gnm_random_graph(800, 4700, seed=1)
    yield sg.MaxCut(graph, name="Cut, 800 nodes"), nx.laplacian_matrix(graph).toarray()


def report(problem, method, bests, seconds):
    print(
        f"{problem.name:<18}{method:<44}{np.median(bests):>9,.0f}{min(bests):>9,.0f}"
        f"{max(bests):>9,.0f}{seconds / RUNS:>9.2f}"
    )


ALGORITHMS = {
    "steady state, worst": sg.SteadyState(crossover="uniform"),
    "steady state, worst, N = 50, no duplicates": sg.SteadyState(50, 2, "uniform", unique=True),
    "steady state, oldest": sg.SteadyState(crossover="uniform", replacement="oldest"),
    "steady state, deterministic crowding": sg.SteadyState(
        100, 1, "uniform", replacement="deterministic-crowding"
    ),
    "generational": sg.Generational(crossover="uniform"),
}

anneal(np.eye(2), 1, 0)
print(f"{'problem':<18}{'method':<44}{'median':>9}{'least':>9}{'most':>9}{'s a run':>9}")
for problem, matrix in cases():
    genome = np.arange(problem.n) % 3 == 0
    assert problem.evaluate(genome) == genome @ matrix @ genome
    started = time.process_time()
    bests = [anneal(matrix.astype(float), EVALUATIONS, seed) for seed in range(RUNS)]
    report(problem, "annealing", bests, time.process_time() - started)
    for name, algorithm in ALGORITHMS.items():
        started = time.process_time()
        results = sg.run(algorithm, problem, evaluations=EVALUATIONS, replicates=RUNS, seed=1)
        report(problem, name, results.runs.best, time.process_time() - started)
