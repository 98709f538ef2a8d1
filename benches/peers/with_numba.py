"""Tuned numba: one-word genomes, an inline generator, skips between flips, and a heap."""

import numpy as np
from landscape import nk
from numba import int64, njit, uint64
from numba.extending import intrinsic

inline = njit(inline="always", error_model="numpy")
kernel = njit(error_model="numpy", fastmath=True)
ONE, LOW = uint64(1), uint64(0xFFFF_FFFF)


@intrinsic
def popcount(typing, word):
    return int64(word), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@inline
def draw(state):
    """SplitMix64: the next state, and its word."""
    state += uint64(0x9E3779B97F4A7C15)
    word = (state ^ state >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> uint64(27)) * uint64(0x94D049BB133111EB)
    return state, word ^ word >> uint64(31)


@inline
def two_below(word, bound):
    return (word & LOW) * uint64(bound) >> uint64(32), (word >> uint64(32)) * uint64(
        bound
    ) >> uint64(32)


@inline
def duel(state, fitness):
    state, word = draw(state)
    one, other = two_below(word, len(fitness))
    return state, other if fitness[other] > fitness[one] else one


@inline
def swapped(state, first, second):
    state, word = draw(state)
    tail = ~uint64(0) << two_below(word, 63)[0] + ONE
    return state, (first ^ second) & (tail if word < uint64(0.95 * 2.0**64) else uint64(0))


@inline
def flips(state, skip, scale):
    mask = uint64(0)
    while skip < 64:
        mask |= ONE << uint64(skip)
        state, word = draw(state)
        skip += 1 + int(np.log((np.int64(word >> uint64(11)) + 1) * 2.0**-53) * scale)
    return state, skip - 64, mask


@inline
def first_population(seed, size):
    state, genomes = draw(uint64(seed))[1], np.empty(size, np.uint64)
    for slot in range(size):
        state, genomes[slot] = draw(state)
    return state, genomes


@inline
def trap(genome):
    halves = genome & genome >> ONE
    return (
        48
        - popcount(genome)
        + 5 * popcount(halves & halves >> uint64(2) & uint64(0x1111111111111111))
    )


@kernel
def replace_top(heap, entry):
    at = 0
    while at < 250:
        child = 2 * at + 1 + (heap[2 * at + 2] < heap[2 * at + 1])
        if entry <= heap[child]:
            break
        heap[at], at = heap[child], child
    heap[at] = entry


@kernel
def steady(seed, replace_worst):
    state, genomes = first_population(seed, 500)
    fitness = np.array([trap(genome) for genome in genomes])
    # An entry is a fitness, a birth date and a slot. The last one is a sentinel.
    heap = np.append(np.sort(fitness << 40 | np.arange(500) * 513), 1 << 60)
    best, skip, slot, scale = fitness.max(), 0, -1, 1 / np.log1p(-1 / 64)
    for step in range(20_000):
        state, first = duel(state, fitness)
        state, second = duel(state, fitness)
        state, swap = swapped(state, genomes[first], genomes[second])
        state, skip, mask = flips(state, skip, scale)
        child = genomes[first] ^ swap ^ mask
        score = trap(child)
        if replace_worst:
            slot = heap[0] & 511
            replace_top(heap, score << 40 | (500 + step) << 9 | slot)
        else:
            slot = 0 if slot == 499 else slot + 1
        genomes[slot], fitness[slot], best = child, score, max(best, score)
    return best, 20_000


def generational(evaluate):
    @kernel
    def run(seed, rows, tables):
        state, genomes = first_population(seed, 128)
        children, parents, fitness = genomes.copy(), genomes.copy(), np.empty(128)
        best, skip, scale = 0.0, 0, 1 / np.log1p(-0.05)
        for generation in range(101):
            for slot in range(128):
                fitness[slot] = evaluate(genomes[slot], rows, tables)
                best = max(best, fitness[slot])
            for slot in range(128 if generation < 100 else 0):
                state, one = duel(state, fitness)
                state, other = duel(state, fitness)
                parents[slot] = genomes[other if fitness[other] > fitness[one] else one]
            for pair in range(0, 128 if generation < 100 else 0, 2):
                state, swap = swapped(state, parents[pair], parents[pair + 1])
                for slot in range(pair, pair + 2):
                    state, skip, mask = flips(state, skip, scale)
                    children[slot] = parents[slot] ^ swap ^ mask
            genomes, children = children, genomes
        return best, 12_800

    return run


@inline
def nk_fitness(genome, rows, tables):
    """`rows` has, for each byte of the genome and its value, eight loci's row bits in a word."""
    total = 0.0
    for group in range(8):
        packed = uint64(0)
        for byte in range(8):
            packed |= rows[byte, genome >> uint64(8 * byte) & uint64(255), group]
        for locus in range(8):
            total += tables[8 * group + locus, packed >> uint64(8 * locus) & uint64(255)]
    return total


on_onemax = generational(inline(lambda genome, rows, tables: popcount(genome)))
on_nk = generational(nk_fitness)


def prepare_nk(seed):
    loci, tables = nk(64, 6, seed)
    bytes_ = np.arange(256, dtype=np.uint64) << 8 * np.arange(8, dtype=np.uint64)[:, None]
    rows = ((bytes_[..., None, None] >> loci & 1) << np.arange(7, dtype=np.uint64)).sum(axis=-1)
    packed = np.ascontiguousarray(rows, np.uint8).view(np.uint64)
    return lambda: on_nk(seed, packed, tables)


def torus_neighbourhoods(side):
    """For each cell: itself and its four neighbours."""
    cells = np.arange(side**2, dtype=np.uint16).reshape(side, side)
    shifted = [np.roll(cells, shift, axis) for shift in (1, -1) for axis in (0, 1)]
    return np.stack([cells, *shifted], axis=-1).reshape(-1, 5)


@inline
def local_duel(state, fitness, neighbourhoods, cell):
    state, word = draw(state)
    first, second = two_below(word, 5)
    one, other = neighbourhoods[cell, first], neighbourhoods[cell, second]
    return state, other if fitness[other] > fitness[one] else one


@kernel
def cellular(seed, neighbourhoods):
    size = len(neighbourhoods)
    state, genomes = first_population(seed, size)
    fitness = np.array([trap(genome) for genome in genomes])
    next_genomes, next_fitness = genomes.copy(), fitness.copy()
    skip, scale = 0, 1 / np.log1p(-1 / 64)
    for _ in range(20):
        for cell in range(size):
            state, first = local_duel(state, fitness, neighbourhoods, cell)
            state, second = local_duel(state, fitness, neighbourhoods, cell)
            state, swap = swapped(state, genomes[first], genomes[second])
            state, skip, mask = flips(state, skip, scale)
            child = genomes[first] ^ swap ^ mask
            score = trap(child)
            next_genomes[cell] = child if score >= fitness[cell] else genomes[cell]
            next_fitness[cell] = max(score, fitness[cell])
        genomes, next_genomes = next_genomes, genomes
        fitness, next_fitness = next_fitness, fitness
    return fitness.max(), 20 * size


TORUS = torus_neighbourhoods(32)


@kernel
def takeover(seed):
    state, ring = draw(uint64(seed))[1], np.zeros(500, np.uint8)
    ring[-1], copies, steps, slot = 1, 1, 0, 0
    while 0 < copies < 500:
        state, word = draw(state)
        one, other = two_below(word, 500)
        child = ring[one] | ring[other]
        copies += np.int64(child) - np.int64(ring[slot])
        ring[slot], steps, slot = child, steps + 1, 0 if slot == 499 else slot + 1
    return steps, steps


WORKLOADS = {
    "takeover-oldest": lambda seed: lambda: takeover(seed),
    "steady-oldest-trap": lambda seed: lambda: steady(seed, False),
    "steady-worst-trap": lambda seed: lambda: steady(seed, True),
    "generational-onemax": lambda seed: lambda: on_onemax(seed, 0, 0),
    "generational-nk": prepare_nk,
    "cellular-trap": lambda seed: lambda: cellular(seed, TORUS),
}
