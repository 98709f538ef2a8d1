import random

import numpy as np
from deap import algorithms, base, creator, tools

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def select(score, n, calls, seed):
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda genes: (score(np.array(genes, bool)),))
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    toolbox.register("select", tools.selTournament, tournsize=3)
    population = [creator.Individual(random.choices([0, 1], k=n)) for _ in range(20)]
    best = tools.HallOfFame(1)
    algorithms.eaSimple(population, toolbox, 0.5, 0.2, calls // 12, halloffame=best, verbose=False)
    return np.array(best[0], bool)
