"""Takeover written out member by member, from the definitions. It is slow, and plainly right."""

import itertools
import math
import statistics

import ssga_fast as sg

SELECTIONS = [
    *("linear-rank", "linear-rank:pressure=1", "linear-rank:pressure=2"),
    *(
        "exponential-rank:base=0.8",
        "exponential-rank:base=1",
        "truncation",
        "truncation:fraction=0.3",
    ),
    *("roulette", "roulette:scaling=window", "roulette:scaling=sigma", "boltzmann:temperature=4"),
]


def shared_among_ties(fitness, by_rank):
    """`by_rank` is for the members sorted from the worst."""
    ranked = list(zip(sorted(fitness), by_rank, strict=True))
    means = {f: statistics.fmean(w for g, w in ranked if g == f) for f in set(fitness)}
    return [means[f] for f in fitness]


def selection_weights(selection, fitness):
    size, from_best = len(fitness), range(len(fitness))[::-1]
    match selection:
        case sg.Tournament(size=entrants, p=p):
            draws = list(itertools.product(range(size), repeat=entrants))
            wins = [
                sum(p * (max(d) == i) + (1 - p) * (min(d) == i) for d in draws) for i in range(size)
            ]
            return shared_among_ties(fitness, wins)
        case sg.LinearRank(pressure=s):
            return shared_among_ties(
                fitness, [2 - s + 2 * (s - 1) * i / (size - 1) for i in range(size)]
            )
        case sg.ExponentialRank(base=base):
            return shared_among_ties(fitness, [base**r for r in from_best])
        case sg.Truncation(fraction=fraction):
            count = max(1, math.floor(fraction * size + 0.5))
            return shared_among_ties(fitness, [r < count for r in from_best])
        case sg.Boltzmann(temperature=temperature):
            return [math.exp(f / temperature) for f in fitness]
        case sg.Roulette(scaling="none"):
            return fitness
        case sg.Roulette(scaling="window"):
            return [f - min(fitness) for f in fitness]
    mean = sum(fitness) / size
    sd = math.sqrt(sum((f - mean) ** 2 for f in fitness) / size)
    return [max(0, f - mean + 2 * sd) for f in fitness]


def protected(replacement, fitness):
    """The place of the sole best member under an elitist strategy, else `None`."""
    best = max(fitness)
    return fitness.index(best) if replacement.elitist and fitness.count(best) == 1 else None


def deletion_weights(replacement, fitness):
    weights = shared_among_ties(fitness, [replacement.base**r for r in range(len(fitness))])
    elite = protected(replacement, fitness)
    return [weight * (slot != elite) for slot, weight in enumerate(weights)]


def _tournament(rng, entrants, rule, favoured, other):
    return (favoured if rng.random() < rule.p else other)(entrants)


def _parent(rng, fitness, takeover):
    selection = takeover.selection
    seeded = fitness[:1] * (takeover.replacement == sg.Conservative())
    if isinstance(selection, sg.Tournament):
        entrants = seeded + rng.choices(fitness, k=selection.size - len(seeded))
        return _tournament(rng, entrants, selection, max, min)
    return max(seeded + rng.choices(fitness, selection_weights(selection, fitness)))


def _victim(rng, fitness, replacement):
    """A place in the list, which runs from the oldest."""
    elite = protected(replacement, fitness)
    exposed = [slot for slot in range(len(fitness)) if slot != elite]
    match replacement:
        case sg.ReplaceWorst():
            return fitness.index(min(fitness))
        case sg.ReplaceRandom():
            return rng.choice(exposed)
        case sg.KillTournament(size=size):
            entrants = [(fitness[slot], slot) for slot in rng.choices(exposed, k=size)]
            return _tournament(rng, entrants, replacement, min, max)[1]
        case sg.ReplaceByRank():
            return rng.choices(range(len(fitness)), deletion_weights(replacement, fitness))[0]
    if elite == 0:
        fitness.append(fitness.pop(0))
    return 0


def run(rng, takeover):
    """The steps to takeover, or their negative for a loss."""
    size, steps = takeover.population, 0
    fitness = [1.0] * (size - takeover.copies) + [takeover.advantage] * takeover.copies
    if takeover.start == "random":
        rng.shuffle(fitness)
    while min(fitness) < max(fitness):
        if takeover.replacement == "generational":
            fitness = [_parent(rng, fitness, takeover) for _ in range(size)]
            steps += size
        else:
            child = _parent(rng, fitness, takeover)
            del fitness[_victim(rng, fitness, takeover.replacement)]
            fitness.append(child)
            steps += 1
    return steps if fitness[0] > 1 else -steps
