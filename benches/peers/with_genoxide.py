"""genoxide, with its own problems, which it evaluates in Rust. It has no replace-oldest.

It has no max-cut either, so that is a numba function that gets a generation at a time.
"""

import genoxide as gx
import numpy as np
from genoxide.problems.binary import NkLandscape, OneMax, Trap
from landscape import EDGES
from with_numba_long import cut

CROSSING = {"crossover": gx.PointCrossover(1), "crossover_rate": 0.95}


def steady(seed):
    problem = Trap(16, 4)
    operators = {"select": gx.Tournament(2), "mutation": gx.BitFlip(rate=1 / 64), **CROSSING}
    ga = gx.Ga(
        problem.genome, seed=seed, population_size=500, scheme=gx.SteadyState(1), **operators
    )
    return lambda: (ga.run(problem, generations=20_000).best_fitness, 20_000)


def generational_ga(n, rate, seed):
    operators = {"select": gx.Tournament(4), "mutation": gx.BitFlip(rate=rate), **CROSSING}
    scheme = gx.Generational(0)
    return gx.Ga(gx.Binary(n), seed=seed, population_size=128, scheme=scheme, **operators)


def generational(fitness, n, seed):
    rate, generations = (0.05, 100) if n == 64 else (1 / n, 30)
    ga = generational_ga(n, rate, seed)
    options = {"generations": generations, "batch": fitness is cuts}
    return lambda: (ga.run(fitness, **options).best_fitness, 128 * generations)


def islands(seed):
    each = [generational_ga(64, 0.05, 8 * seed + island) for island in range(8)]
    model = gx.Islands(each, topology="ring", interval=10, migrants=2, seed=seed)
    landscape = NkLandscape(64, 6, seed=seed)
    return lambda: (model.run(landscape, generations=30).best_fitness, 8 * 128 * 30)


def cuts(batch):
    return np.array([cut(bits, EDGES) for bits in batch.view(np.uint8)], float)


WORKLOADS = {
    "steady-worst-trap": steady,
    "generational-onemax": lambda seed: generational(OneMax(64), 64, seed),
    "generational-nk": lambda seed: generational(NkLandscape(64, 6, seed=seed), 64, seed),
    "onemax1000": lambda seed: generational(OneMax(1000), 1000, seed),
    "nk1000": lambda seed: generational(NkLandscape(1000, 4, seed=seed), 1000, seed),
    "islands-nk": islands,
    "maxcut": lambda seed: generational(cuts, 800, seed),
}
