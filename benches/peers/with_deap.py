"""DEAP's operators in loops of our own, which spare it the slow `deepcopy` of `eaSimple`."""

import heapq
import random
from types import SimpleNamespace

import numpy as np
from deap import tools
from landscape import nk


def trap(bits):
    return sum(4 if (ones := sum(bits[at : at + 4])) == 4 else 3 - ones for at in range(0, 64, 4))


def first_population(size, fitness, seed):
    random.seed(seed)
    genomes = ([random.getrandbits(1) for _ in range(64)] for _ in range(size))
    return [SimpleNamespace(bits=bits, fitness=fitness(bits)) for bits in genomes]


def crossed(population, tournament):
    pair = [list(parent.bits) for parent in tools.selTournament(population, 2, tournament)]
    return tools.cxOnePoint(*pair) if random.random() < 0.95 else pair


def mutated(bits, rate, fitness):
    tools.mutFlipBit(bits, rate)
    return SimpleNamespace(bits=bits, fitness=fitness(bits))


def steady(seed, replace_worst):
    population = first_population(500, trap, seed)
    heap = sorted((member.fitness, slot, slot) for slot, member in enumerate(population))
    best = heap[-1][0]
    for step in range(20_000):
        child = mutated(crossed(population, 2)[0], 1 / 64, trap)
        slot = heap[0][2] if replace_worst else step % 500
        if replace_worst:
            heapq.heapreplace(heap, (child.fitness, 500 + step, slot))
        population[slot], best = child, max(best, child.fitness)
    return best, 20_000


def generational(seed, fitness):
    population = first_population(128, fitness, seed)
    best = max(member.fitness for member in population)
    for _ in range(100):
        brood = (bits for _ in range(64) for bits in crossed(population, 4))
        population = [mutated(bits, 0.05, fitness) for bits in brood]
        best = max(best, *(member.fitness for member in population))
    return best, 12_800


def on_nk(seed):
    (loci, tables), weights, rows = nk(seed), 1 << np.arange(7), np.arange(64)

    def fitness(bits):
        return tables[rows, np.frombuffer(bytes(bits), np.uint8)[loci] @ weights].sum()

    return lambda: generational(seed, fitness)


WORKLOADS = {
    "steady-oldest-trap": lambda seed: lambda: steady(seed, replace_worst=False),
    "steady-worst-trap": lambda seed: lambda: steady(seed, replace_worst=True),
    "generational-onemax": lambda seed: lambda: generational(seed, sum),
    "generational-nk": on_nk,
}
