"""genoxide, with its own problems, which it evaluates in Rust. It has no replace-oldest."""

import genoxide as gx
from genoxide.problems.binary import NkLandscape, OneMax, Trap


def prepare(problem, seed, units, generations, **options):
    crossing = {"crossover": gx.PointCrossover(1), "crossover_rate": 0.95}
    ga = gx.Ga(problem.genome, seed=seed, **crossing, **options)
    return lambda: (ga.run(problem, generations=generations).best_fitness, units)


def steady(seed):
    operators = {"select": gx.Tournament(2), "mutation": gx.BitFlip(rate=1 / 64)}
    options = {"population_size": 500, "scheme": gx.SteadyState(1)}
    return prepare(Trap(16, 4), seed, 20_000, 20_000, **options, **operators)


def generational(problem, seed):
    operators = {"select": gx.Tournament(4), "mutation": gx.BitFlip(rate=0.05)}
    options = {"population_size": 128, "scheme": gx.Generational(0)}
    return prepare(problem, seed, 12_800, 100, **options, **operators)


WORKLOADS = {
    "steady-worst-trap": steady,
    "generational-onemax": lambda seed: generational(OneMax(64), seed),
    "generational-nk": lambda seed: generational(NkLandscape(64, 6, seed=seed), seed),
}
