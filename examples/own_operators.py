"""Four operators from the literature, written as your own would be.

Run this file to see each beside a built-in algorithm. It needs numba.
"""

import math

import numba
import numpy as np
import ssga_fast as sg


@numba.njit
def distance(one, other):
    apart = 0
    for locus in range(len(one)):
        apart += one[locus] != other[locus]
    return apart


@numba.njit
def clearing(step, radius):
    """Replaces the least fit of the cleared members, so that each niche keeps its winner.

    From the fittest down, each member that is not yet cleared wins a niche, and clears all others
    within `radius` of it. If nobody is cleared, the least fit of all leaves.
    """
    is_cleared = np.zeros(len(step.fitness), np.bool_)
    for winner in np.argsort(-step.fitness):
        if not is_cleared[winner]:
            for slot, genome in enumerate(step.genomes):
                if slot != winner and distance(genome, step.genomes[winner]) <= radius:
                    is_cleared[slot] = True
    victim = -1
    for slot, fitness in enumerate(step.fitness):
        if is_cleared[slot] and (victim < 0 or fitness < step.fitness[victim]):
            victim = slot
    return victim if victim >= 0 else step.fitness.argmin()


@numba.njit
def shrinking_radius(step, start):
    """A child competes with its nearest member if that is within a radius, else with the worst.

    The radius falls from `start` to 0 over the budget, so the run explores before it converges.
    """
    nearest, least = 0, len(step.child) + 1
    for slot, genome in enumerate(step.genomes):
        apart = distance(genome, step.child)
        if apart < least:
            nearest, least = slot, apart
    rival = nearest if least < start * (1 - step.progress) else step.fitness.argmin()
    return rival if step.child_fitness >= step.fitness[rival] else -1


@numba.njit
def oldest_lineage(step):
    """Replaces the member whose line of descent has gone longest without an improvement.

    A member's state is the evaluation at which its age began. A child inherits that from its first
    parent, unless it is fitter than the parent. Among equally old members the least fit leaves.
    """
    if step.child_fitness > step.fitness[step.parents[0]]:
        step.child_state[0] = step.evaluations
    began = step.member_state[:, 0]
    victim = 0
    for slot in range(1, len(began)):
        if (began[slot], step.fitness[slot]) < (began[victim], step.fitness[victim]):
            victim = slot
    return victim


@numba.njit
def self_adaptive(step, factor):
    """Bit-flip mutation at a rate that each child inherits, changes, and then uses.

    A member's state is the logarithm of its rate, in units of the usual 1/n. The rate is multiplied
    or divided by `factor`, and kept from 1/(4n) to 1/2. Selection then favours the rates that work.
    It needs n + 1 draws: one for each bit, and one for the rate.
    """
    n = len(step.child)
    change = math.log(factor) if step.random[n] < 0.5 else -math.log(factor)
    step.child_state[0] = min(max(step.child_state[0] + change, math.log(1 / 4)), math.log(n / 2))
    rate = math.exp(step.child_state[0]) / n
    for locus in range(n):
        step.child[locus] ^= step.random[locus] < rate


def both_optima(population):
    """A measure for TwoMax: 1 if the population holds all zeros and all ones."""
    ones = population.genomes.sum(axis=1)
    return ones.min() == 0 and ones.max() == population.genomes.shape[1]


CLEARING = sg.CustomReplacement(clearing, radius=15)
SHRINKING_RADIUS = sg.CustomReplacement(shrinking_radius, start=20)
OLDEST_LINEAGE = sg.CustomReplacement(oldest_lineage, member_state=1)
SELF_ADAPTIVE = sg.CustomMutation(self_adaptive, draws=64 + 1, member_state=1, factor=1.5)

if __name__ == "__main__":
    options = {"evaluations": 10_000, "replicates": 40, "seed": 1}
    niching = [sg.SteadyState(10, 1, None, replacement=rule) for rule in ("worst", CLEARING)]
    print(sg.run(niching, sg.TwoMax(30), measures=[both_optima], **options))

    replacements = ["worst", "oldest", SHRINKING_RADIUS, OLDEST_LINEAGE]
    replacing = sg.grid(sg.SteadyState, population=30, replacement=replacements)
    print(sg.run(replacing, sg.NK(64, 6, instance="per-replicate"), **options))

    mutating = sg.grid(sg.SteadyState, population=30, mutation=["1/n", SELF_ADAPTIVE])
    print(sg.run(mutating, sg.NK(64, 6, instance="per-replicate"), **options))
