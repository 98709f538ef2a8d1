"""Slow, literal versions of the algorithms, written from docs/algorithms.md. They share no code
with the engine, and agree with it in distribution only."""

import itertools
import math
from dataclasses import dataclass

import ssga_fast as sg


@dataclass(frozen=True)
class Member:
    genome: tuple
    fitness: float
    born: int


def tournament(rng, members, rule, sign=1, first=None):
    entrants = [rng.choice(members) for _ in range(rule.size)]
    entrants[0] = first or entrants[0]
    upset = rng.random() >= rule.p
    return max(entrants, key=lambda member: (-sign if upset else sign) * member.fitness)


def worst(members):
    return min(members, key=lambda member: (member.fitness, member.born))


def oldest(members):
    return min(members, key=lambda member: member.born)


def parent(rng, members, algorithm):
    seeded = getattr(algorithm, "replacement", None) == sg.Conservative()
    return tournament(rng, members, algorithm.selection, first=oldest(members) if seeded else None)


def replace(rng, members, rule, genome, fitness, clock):
    top = max(member.fitness for member in members)
    holders = [member for member in members if member.fitness == top]
    elite = holders[0] if rule.elitist and len(holders) == 1 else None
    others = [member for member in members if member is not elite]
    match rule:
        case sg.ReplaceWorst():
            victim = worst(members)
            if rule.unless_worse and fitness < victim.fitness:
                return
        case sg.ReplaceRandom():
            victim = rng.choice(others)
        case sg.KillTournament():
            victim = tournament(rng, others, rule, sign=-1)
        case _:
            victim = oldest(others)
            if elite is oldest(members):
                members[members.index(elite)] = Member(elite.genome, top, next(clock))
    members[members.index(victim)] = Member(genome, fitness, next(clock))


def children(rng, algorithm, mother, father):
    n, crossover = len(mother), algorithm.crossover
    swapped = set()
    if crossover and rng.random() < crossover.probability:
        swapped = {
            "one-point": lambda: range(rng.randrange(1, n), n),
            "two-point": lambda: range(*sorted(rng.sample(range(1, n), 2))),
            "uniform": lambda: {at for at in range(n) if rng.random() < 0.5},
        }[crossover.kind]()
    rate = (algorithm.mutation.rate or 1 / n) if algorithm.mutation else 0
    for head, tail in (mother, father), (father, mother):
        yield tuple(
            (tail if at in swapped else head)[at] ^ (rng.random() < rate) for at in range(n)
        )


def refresh(rng, members, old, algorithm):
    rule, candidates = algorithm.second_chance, list(members)
    for _ in range(math.floor(rule.fraction * len(members) + 0.5)):
        victim = worst(members if rule.sequential else candidates)
        donor = tournament(rng, old, algorithm.selection)
        members[members.index(victim)] = Member(donor.genome, donor.fitness, victim.born)
        candidates = [member for member in candidates if member is not victim]


def search(rng, algorithm, fitness, n, generations):
    """The best ever, the last population's best and mean, and its diversity."""
    clock, size, seen = itertools.count(), algorithm.population, []

    def score(genome):
        seen.append(fitness(genome))
        return seen[-1]

    def mate():
        return children(rng, algorithm, *(parent(rng, members, algorithm).genome for _ in "12"))

    genomes = [tuple(rng.getrandbits(1) for _ in range(n)) for _ in range(size)]
    members = [Member(genome, score(genome), next(clock)) for genome in genomes]
    old = list(members)
    for generation in range(1, generations + 1):
        if isinstance(algorithm, sg.SteadyState):
            for _ in range(size):
                child = next(mate())
                replace(rng, members, algorithm.replacement, child, score(child), clock)
        else:
            elites = sorted(members, key=lambda member: -member.fitness)[: algorithm.elites]
            brood = [child for _ in range((size - len(elites) + 1) // 2) for child in mate()]
            kept = [(member.genome, member.fitness) for member in elites]
            kept += [(child, score(child)) for child in brood[: size - len(elites)]]
            members = [Member(*member, next(clock)) for member in kept]
        if algorithm.second_chance and generation % algorithm.second_chance.every == 0:
            refresh(rng, members, old, algorithm)
            old = list(members)
    values = [member.fitness for member in members]
    pairs = list(itertools.combinations([member.genome for member in members], 2))
    differing = sum(a != b for pair in pairs for a, b in zip(*pair, strict=True))
    return max(seen), max(values), sum(values) / size, differing / (n * len(pairs))


def takeover(rng, values):
    """Whether the best class took over, and after how many steps."""
    size, clock = values.population, itertools.count()
    young = range(size - values.copies, size)
    best = young if values.start == "youngest" else rng.sample(range(size), values.copies)
    members = [Member((), int(slot in best), next(clock)) for slot in range(size)]
    steps = 0
    while 0 < sum(member.fitness for member in members) < size:
        replace(rng, members, values.replacement, (), parent(rng, members, values).fitness, clock)
        steps += 1
    return members[0].fitness == 1, steps
