"""Tuned numba for long genomes: packed words to breed, and a byte for each bit to evaluate."""

import numpy as np
from landscape import EDGES, nk
from numba import uint64
from with_numba import ONE, draw, duel, inline, kernel, popcount, two_below


@inline
def parent(state, fitness):
    state, one = duel(state, fitness)
    state, other = duel(state, fitness)
    return state, other if fitness[other] > fitness[one] else one


@inline
def breed(state, genomes, fitness, children, n):
    for pair in range(0, len(children), 2):
        state, first = parent(state, fitness)
        state, second = parent(state, fitness)
        state, word = draw(state)
        cut = np.int64(two_below(word, n - 1)[0]) + 1 if word < uint64(0.95 * 2.0**64) else 0
        for at in range(genomes.shape[1]):
            head = cut - 64 * at
            mask = ~uint64(0) if head >= 64 else (ONE << uint64(max(head, 0))) - ONE
            swap = (genomes[first, at] ^ genomes[second, at]) & mask
            children[pair, at] = genomes[first, at] ^ swap
            children[pair + 1, at] = genomes[second, at] ^ swap
    position, scale = -1, 1 / np.log1p(-1 / n)
    while True:
        state, word = draw(state)
        position += 1 + int(np.log((np.int64(word >> uint64(11)) + 1) * 2.0**-53) * scale)
        if position >= n * len(children):
            return state
        slot, bit = divmod(position, n)
        children[slot, bit >> 6] ^= ONE << uint64(bit & 63)


def generational(evaluate):
    @kernel
    def run(seed, n, reads, tables):
        state, genomes = draw(uint64(seed))[1], np.empty((128, (n + 63) // 64), np.uint64)
        for slot, at in np.ndindex(genomes.shape):
            state, word = draw(state)
            genomes[slot, at] = word >> uint64(max(0, 64 * at + 64 - n))
        children, fitness, best = genomes.copy(), np.empty(128), 0.0
        bits = np.empty(64 * genomes.shape[1], np.uint8)
        for generation in range(31):
            if generation:
                state = breed(state, genomes, fitness, children, n)
                genomes, children = children, genomes
            for slot in range(128):
                fitness[slot] = evaluate(genomes[slot], bits, reads, tables)
            best = max(best, fitness.max())
        return best, 3840

    return run


@inline
def unpack(genome, bits):
    for at, word in enumerate(genome):
        for bit in range(64):
            bits[64 * at + bit] = word >> uint64(bit) & ONE


@inline
def ones(genome, bits, reads, tables):
    total = 0
    for word in genome:
        total += popcount(word)
    return total


@inline
def nk_fitness(genome, bits, loci, tables):
    unpack(genome, bits)
    total = 0.0
    for locus in range(len(loci)):
        row = uint64(0)
        for digit in range(5):
            row |= uint64(bits[loci[locus, digit]]) << uint64(digit)
        total += tables[locus, row]
    return total


@kernel
def cut(bits, edges):
    total = 0
    for edge in range(len(edges)):
        total += bits[edges[edge, 0]] ^ bits[edges[edge, 1]]
    return total


@inline
def cut_fitness(genome, bits, edges, tables):
    unpack(genome, bits)
    return cut(bits, edges)


on_onemax, on_nk, on_cut = map(generational, (ones, nk_fitness, cut_fitness))


def prepare_nk(seed):
    loci, tables = nk(1000, 4, seed)
    return lambda: on_nk(seed, 1000, loci, tables)


WORKLOADS = {
    "onemax1000": lambda seed: lambda: on_onemax(seed, 1000, 0, 0),
    "nk1000": prepare_nk,
    "maxcut": lambda seed: lambda: on_cut(seed, 800, EDGES, 0),
}
