"""The literal twin: slow versions of the algorithms, written from their definitions in the docs.

It shares no code with the engine, and agrees with it in distribution only. A genome is an integer,
and fitness is greater for the fitter.
"""

import itertools
import math
import statistics
from dataclasses import dataclass, replace

import numpy as np
import ssga_fast as sg


@dataclass(frozen=True)
class Member:
    genome: int
    fitness: float
    born: int


def count_of(fraction, total):
    return max(1, math.floor(fraction * total + 0.5 + 1e-9))


def shared_by_ties(by_rank, fitness):
    """Each member's probability, given a weight for each rank from the worst up."""
    ranked, total = sorted(fitness), sum(by_rank)
    shares = {}
    for value in set(fitness):
        first, ties = ranked.index(value), ranked.count(value)
        shares[value] = sum(by_rank[first : first + ties]) / ties / total
    return [shares[value] for value in fitness]


def rank_weights(rule, size):
    ranks = range(1, size + 1)
    if size == 1:
        return [1]
    match rule:
        case sg.Tournament(size=k, p=p):
            wins = [i**k - (i - 1) ** k for i in ranks]
            return [p * win + (1 - p) * loss for win, loss in zip(wins, wins[::-1], strict=True)]
        case sg.LinearRank(pressure=s):
            return [2 - s + 2 * (s - 1) * (i - 1) / (size - 1) for i in ranks]
        case sg.ExponentialRank(base=base):
            return [base ** (size - i) for i in ranks]
        case sg.Truncation(fraction=fraction):
            return [size - i < count_of(fraction, size) for i in ranks]


def weigh(rule, finite):
    match rule:
        case sg.Boltzmann(temperature=temperature):
            return lambda f: math.exp((f - max(finite)) / temperature)
        case sg.Roulette(scaling="none"):
            return lambda f: f
        case sg.Roulette(scaling="window"):
            return lambda f: f - min(finite)
        case sg.Roulette(scaling="sigma"):
            mean = statistics.fmean(finite)
            sd = math.sqrt(statistics.fmean((f - mean) ** 2 for f in finite))
            return lambda f: max(0, f - mean + 2 * sd)


def chances(rule, fitness):
    """The probability that the selection gives each member."""
    if not isinstance(rule, sg.Roulette | sg.Boltzmann):
        return shared_by_ties(rank_weights(rule, len(fitness)), fitness)
    finite = [f for f in fitness if f > -math.inf]
    weights = [1] * len(fitness)
    if finite:
        weight = weigh(rule, finite)
        weights = [weight(f) if f > -math.inf else 0 for f in fitness]
        if not any(weights):
            weights = [f > -math.inf for f in fitness]
    return [weight / sum(weights) for weight in weights]


class World:
    """A problem with its clock, its masks and its noise, and the true score of each evaluation."""

    def __init__(self, rng, problem, score):
        self.rng, self.score, self.n = rng, score, problem.n
        self.noise = problem if isinstance(problem, sg.Noisy) else None
        inner = problem.problem if self.noise else problem
        self.change = inner if isinstance(inner, sg.Changing) else None
        self.masks, self.scores, self.records = [0], [], []

    @property
    def spent(self):
        return len(self.scores)

    def epoch(self, evaluation):
        return (evaluation - 1) // self.change.every if self.change else 0

    def truth(self, genome, evaluation):
        epoch = self.epoch(evaluation)
        if self.change and self.change.cycle:
            epoch %= self.change.cycle
        while len(self.masks) <= epoch:
            moved = self.rng.sample(range(self.n), count_of(self.change.fraction, self.n))
            self.masks.append(self.masks[-1] ^ sum(1 << at for at in moved))
        return self.score(genome ^ self.masks[epoch])

    def evaluate(self, genome):
        now = self.spent + 1
        true = self.truth(genome, now)
        same_epoch = now > 1 and self.epoch(now) == self.epoch(now - 1)
        self.records.append(max(true, self.records[-1]) if same_epoch else true)
        self.scores.append(true)
        if not self.noise:
            return true
        if self.rng.random() < self.noise.flip:
            genome ^= 1 << self.rng.randrange(self.n)
        return self.truth(genome, now) + self.rng.gauss(0, self.noise.sd)


class Run:
    """One replicate. `members` is in slot order."""

    def __init__(self, rng, algorithm, world, budget=math.inf):
        self.rng, self.algorithm, self.world, self.budget = rng, algorithm, world, budget
        self.size, self.n = algorithm.population, world.n
        self.births = itertools.count()
        self.children_in_epoch = {}
        self.reevaluated_in = self.bred = 0
        genomes = [self.flips(algorithm.density) for _ in range(self.size)]
        self.members = [self.born(genome, world.evaluate(genome)) for genome in genomes]
        self.snapshot = list(self.members)

    def born(self, genome, fitness):
        return Member(genome, fitness, next(self.births))

    @property
    def left(self):
        return self.budget - self.world.spent

    def by_age(self):
        return sorted(range(self.size), key=lambda slot: self.members[slot].born)

    def worst_first(self):
        return sorted(self.by_age(), key=lambda slot: self.members[slot].fitness)

    def tournament(self, members, slots, rule, sign=1, first=None):
        entrants = self.rng.choices(slots, k=rule.size)
        entrants[0] = entrants[0] if first is None else first
        sign = -sign if self.rng.random() >= rule.p else sign
        return max(entrants, key=lambda slot: sign * members[slot].fitness)

    def select(self, members, oldest=None, rule=None):
        rule, slots = rule or self.algorithm.selection, range(len(members))
        if isinstance(rule, sg.Tournament):
            return self.tournament(members, slots, rule, first=oldest)
        (picked,) = self.rng.choices(slots, chances(rule, [member.fitness for member in members]))
        if oldest is not None and members[oldest].fitness >= members[picked].fitness:
            return oldest
        return picked

    def universal(self, count):
        shares = chances(self.algorithm.selection, [member.fitness for member in self.members])
        edges, start = list(itertools.accumulate(shares)), self.rng.random()
        picked = [sum(edge <= (start + i) / count for edge in edges[:-1]) for i in range(count)]
        return self.rng.sample(picked, count)

    def flips(self, rate):
        return sum(1 << at for at in range(self.n) if self.rng.random() < rate)

    def cross(self, *slots):
        mother, father = (self.members[slot].genome for slot in slots)
        crossover, swapped = self.algorithm.crossover, 0
        if crossover and self.rng.random() < crossover.probability:
            cuts = self.rng.sample(range(1, self.n), 2)
            swapped = {
                "one-point": 2**self.n - 2 ** cuts[0],
                "two-point": 2 ** max(cuts) - 2 ** min(cuts),
                "uniform": self.rng.getrandbits(self.n),
            }[crossover.kind]
        differing = (mother ^ father) & swapped
        return mother ^ differing, father ^ differing

    def mutate(self, genome):
        """For the child that is evaluated next."""
        epoch, hyper = self.world.epoch(self.world.spent + 1), self.algorithm.hypermutation
        nth = self.children_in_epoch[epoch] = self.children_in_epoch.get(epoch, 0) + 1
        if hyper and epoch > 0 and nth <= hyper.generations * self.size:
            return genome ^ self.flips(hyper.rate)
        return self.usual_mutation(genome)

    def usual_mutation(self, genome):
        match self.algorithm.mutation:
            case sg.BitFlip(rate=rate):
                return genome ^ self.flips(1 / self.n if rate is None else rate)
            case sg.HeavyTailed(beta=beta):
                strengths = range(1, max(1, self.n // 2) + 1)
                (strength,) = self.rng.choices(strengths, [a**-beta for a in strengths])
                return genome ^ self.flips(strength / self.n)
            case sg.FlipExactly(bits=bits):
                return genome ^ sum(1 << at for at in self.rng.sample(range(self.n), bits))
        return genome

    def child(self, crossed):
        genome = self.mutate(crossed)
        return genome, self.world.evaluate(genome)

    def victim(self, rule, genome, child_fitness, parents):
        """A slot or None, and whether a worse child is dropped."""
        members, slots = self.members, range(self.size)
        fitness = [member.fitness for member in members]
        is_sole = rule.elitist and fitness.count(max(fitness)) == 1
        elite = fitness.index(max(fitness)) if is_sole else None
        others = [slot for slot in slots if slot != elite]

        def nearest(candidates):
            return min(candidates, key=lambda slot: (members[slot].genome ^ genome).bit_count())

        match rule:
            case sg.ReplaceWorst(ties="random"):
                least = [slot for slot in slots if fitness[slot] == min(fitness)]
                if rule.unless_worse and child_fitness == min(fitness):
                    least.append(None)
                return self.rng.choice(least), rule.unless_worse
            case sg.ReplaceWorst():
                return self.worst_first()[0], rule.unless_worse
            case sg.ReplaceRandom():
                return self.rng.choice(others), False
            case sg.KillTournament():
                return self.tournament(members, others, rule, sign=-1), False
            case sg.ReplaceByRank():
                shares = shared_by_ties([rule.base**rank for rank in slots], fitness)
                return self.rng.choices(others, [shares[slot] for slot in others])[0], False
            case sg.ReplaceParent():
                return min(parents, key=fitness.__getitem__), True
            case sg.DeterministicCrowding():
                return nearest(parents), True
            case sg.Crowding() | sg.RestrictedTournament():
                return nearest(self.rng.choices(slots, k=rule.size)), rule.kind != "crowding"
        if self.by_age()[0] == elite:
            members[elite] = replace(members[elite], born=next(self.births))
        return self.by_age()[0], False

    def insert(self, genome, fitness, parents, rule=None):
        is_unique = isinstance(self.algorithm, sg.SteadyState) and self.algorithm.unique
        if is_unique and any(member.genome == genome for member in self.members):
            return
        rule = rule or self.algorithm.replacement
        slot, unless_worse = self.victim(rule, genome, fitness, parents)
        if slot is not None and not (unless_worse and fitness < self.members[slot].fitness):
            self.members[slot] = self.born(genome, fitness)

    def step(self, count):
        is_conservative = self.algorithm.replacement == sg.Conservative()
        brood = []
        for oldest in self.by_age()[:count] if is_conservative else [None] * count:
            parents = [self.select(self.members, oldest) for _ in range(2)]
            brood.append((*self.child(self.cross(*parents)[0]), parents))
        for child in brood:
            self.insert(*child)

    def survive(self, brood):
        elites = sorted(self.members, key=lambda member: -member.fitness)[: self.algorithm.elites]
        fittest = sorted(range(len(brood)), key=lambda birth: -brood[birth][1])
        kept = [(elite.genome, elite.fitness) for elite in elites]
        kept += [brood[birth] for birth in sorted(fittest[: self.size - len(elites)])]
        self.members = [self.born(*member) for member in kept]

    def generation(self, count):
        needed = count + count % 2
        if self.algorithm.sampling == "universal":
            parents = self.universal(needed)
        else:
            parents = [self.select(self.members) for _ in range(needed)]
        crossed = [one for at in range(0, needed, 2) for one in self.cross(*parents[at : at + 2])]
        self.survive([self.child(genome) for genome in crossed[:count]])

    def put(self, slot, genome, fitness):
        self.members[slot] = Member(genome, fitness, self.members[slot].born)

    def between(self, generation):
        algorithm, world = self.algorithm, self.world
        if (rule := algorithm.second_chance) and generation % rule.every == 0:
            for slot in self.worst_first()[: count_of(rule.fraction, self.size)]:
                donor = self.snapshot[self.select(self.snapshot)]
                victim = self.worst_first()[0] if rule.sequential else slot
                self.put(victim, donor.genome, donor.fitness)
            self.snapshot = list(self.members)
        if rule := algorithm.immigrants:
            fittest = max(self.members, key=lambda member: (member.fitness, -member.born))
            for slot in self.worst_first()[: min(count_of(rule.fraction, self.size), self.left)]:
                genome = fittest.genome ^ self.flips(rule.rate)
                self.put(slot, genome, world.evaluate(genome))
        epoch = world.epoch(world.spent + 1)
        has_changed = algorithm.reevaluate == "change" and epoch != self.reevaluated_in
        if has_changed or algorithm.reevaluate == "always":
            self.reevaluated_in = epoch
            for slot, member in enumerate(self.members[: min(self.size, self.left)]):
                self.put(slot, member.genome, world.evaluate(member.genome))

    @property
    def children_a_generation(self):
        if isinstance(self.algorithm, sg.SteadyState):
            return self.size
        return self.algorithm.offspring or self.size - self.algorithm.elites

    def evolve(self, generations=math.inf):
        """Goes on until this generation has ended, or the budget."""
        is_steady = isinstance(self.algorithm, sg.SteadyState)
        length = self.children_a_generation
        least = 1 if is_steady else length
        while (room := min(self.left, generations * length - self.bred)) >= least:
            count = min(self.algorithm.offspring, room) if is_steady else length
            (self.step if is_steady else self.generation)(count)
            self.bred += count
            if self.bred % length == 0:
                self.between(self.bred // length)
        return self

    def outcome(self):
        return outcome(self.world, sorted(self.members, key=lambda member: member.born))


def outcome(world, members):
    """What a run reports, given its last population from the oldest to the youngest."""
    true = [world.truth(member.genome, world.spent) for member in members]
    genomes = [member.genome for member in members]
    distances = [(one ^ other).bit_count() for one, other in itertools.combinations(genomes, 2)]
    found = {
        "best": max(world.scores),
        "final_best": max(true),
        "final_mean": statistics.fmean(true),
        "evaluations": world.spent,
        "diversity": statistics.fmean(distances) / world.n,
        "distinct": len(set(genomes)),
        "fixed": statistics.fmean(
            len({genome >> at & 1 for genome in genomes}) == 1 for at in range(world.n)
        ),
        "fitness_sd": float(np.std(true)),
    }
    if world.noise or world.change:
        returned = max(reversed(members), key=lambda member: member.fitness)
        found["best"] = world.truth(returned.genome, world.spent)
        found["best_observed"] = returned.fitness
        found["online"] = statistics.fmean(world.scores)
        found["offline"] = statistics.fmean(world.records)
    return found
