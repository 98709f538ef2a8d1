"""DEAP's operators in loops of our own, which spare it the slow `deepcopy` of `eaSimple`."""

import heapq
import random
from functools import partial
from types import SimpleNamespace

import numpy as np
from deap import tools
from landscape import EDGES, nk

ENDS = EDGES.T.astype(np.intp, order="C")


def trap(bits):
    return sum(4 if (ones := sum(bits[at : at + 4])) == 4 else 3 - ones for at in range(0, 64, 4))


def first_population(size, fitness, seed, n=64):
    random.seed(seed)
    genomes = ([random.getrandbits(1) for _ in range(n)] for _ in range(size))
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


def generational(seed, fitness, n=64, rate=0.05, generations=100):
    population = first_population(128, fitness, seed, n)
    best = max(member.fitness for member in population)
    for _ in range(generations):
        brood = (bits for _ in range(64) for bits in crossed(population, 4))
        population = [mutated(bits, rate, fitness) for bits in brood]
        best = max(best, *(member.fitness for member in population))
    return best, 128 * generations


def nk_fitness(n, k, instance):
    (loci, tables), weights, rows = nk(n, k, instance), 1 << np.arange(k + 1), np.arange(n)
    return lambda bits: tables[rows, np.frombuffer(bytes(bits), np.uint8)[loci] @ weights].sum()


def cut(bits):
    sides = np.frombuffer(bytes(bits), np.uint8)
    return np.count_nonzero(sides[ENDS[0]] != sides[ENDS[1]])


def long(seed, fitness, n):
    return partial(generational, seed, fitness, n, 1 / n, 30)


WORKLOADS = {
    "steady-oldest-trap": lambda seed: lambda: steady(seed, replace_worst=False),
    "steady-worst-trap": lambda seed: lambda: steady(seed, replace_worst=True),
    "generational-onemax": lambda seed: lambda: generational(seed, sum),
    "generational-nk": lambda seed: partial(generational, seed, nk_fitness(64, 6, seed)),
    "onemax1000": lambda seed: long(seed, sum, 1000),
    "nk1000": lambda seed: long(seed, nk_fitness(1000, 4, seed), 1000),
    "maxcut": lambda seed: long(seed, cut, 800),
}
