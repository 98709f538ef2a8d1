"""The literal twin of asynchronous evaluation, cellular GAs and islands. See `literal`."""

import heapq
import itertools
import math

import ssga_fast as sg
from literal import Run, count_of, outcome


def neighbours(graph):
    """For each node, the nodes that it draws from as a cell, or sends to as an island."""
    match graph:
        case sg.Ring(size=size, radius=radius, directed=directed):
            steps = range(0 if directed else -radius, radius + 1)
            reached = [{(node + step) % size for step in steps} for node in range(size)]
        case sg.Torus(rows=rows, columns=columns, radius=radius, diagonals=diagonals):
            moves = itertools.product(range(-radius, radius + 1), repeat=2)
            moves = [move for move in moves if diagonals or sum(map(abs, move)) <= radius]
            reached = [
                {
                    (row + down) % rows * columns + (column + right) % columns
                    for down, right in moves
                }
                for row in range(rows)
                for column in range(columns)
            ]
        case sg.Complete(size=size):
            reached = [set(range(size))] * size
        case sg.Star(size=size):
            reached = [set(range(size))] + [{0}] * (size - 1)
        case sg.Graph():
            reached = [set() for _ in range(graph.size)]
            for one, other in graph.edges.pairs.tolist():
                reached[one].add(other)
                if not graph.directed:
                    reached[other].add(one)
    return [sorted(nodes - {node}) for node, nodes in enumerate(reached)]


class AsynchronousRun(Run):
    """A steady-state replicate whose children take time to evaluate."""

    def __init__(self, rng, algorithm, world, budget=math.inf):
        super().__init__(rng, algorithm, world, budget)
        self.time, self.in_flight, self.order = 0, [], itertools.count()

    def breed(self):
        is_conservative = self.algorithm.replacement == sg.Conservative()
        oldest = self.by_age()[len(self.in_flight)] if is_conservative else None
        parents = [self.select(self.members, oldest) for _ in range(2)]
        genome = self.usual_mutation(self.cross(*parents)[0])
        clock = self.algorithm.asynchronous
        duration = math.exp(clock.spread * self.rng.gauss(0, 1))
        duration *= clock.slowdown ** (genome.bit_count() / self.n)
        heapq.heappush(self.in_flight, (self.time + duration, next(self.order), genome, parents))

    def step(self, count):
        # The events that were due after the last insertion have happened by now.
        while len(self.in_flight) < self.algorithm.asynchronous.workers:
            self.breed()
        self.time, _, genome, parents = heapq.heappop(self.in_flight)
        self.insert(genome, self.world.evaluate(genome), parents)

    def outcome(self):
        return super().outcome() | {"time": self.time}


class CellularRun(Run):
    """A replicate with a member in each node of a graph."""

    def __init__(self, rng, algorithm, world, budget=math.inf):
        super().__init__(rng, algorithm, world, budget)
        self.neighbours = neighbours(algorithm.graph)
        self.fixed_order = rng.sample(range(self.size), self.size)

    def order(self):
        """The cells of one generation."""
        cells = range(self.size)
        match self.algorithm.update:
            case "synchronous" | "line-sweep":
                return list(cells)
            case "fixed-sweep":
                return self.fixed_order
            case "new-sweep":
                return self.rng.sample(cells, self.size)
            case "uniform":
                return self.rng.choices(cells, k=self.size)

    def updated(self, cell):
        """The member that an update leaves in the cell."""
        slots = [cell, *self.neighbours[cell]]
        local = [self.members[slot] for slot in slots]
        parents = [slots[self.select(local)] for _ in range(2)]
        genome = self.usual_mutation(self.cross(*parents)[0])
        fitness = self.world.evaluate(genome)
        if self.algorithm.unless_worse and fitness < self.members[cell].fitness:
            return self.members[cell]
        return self.born(genome, fitness)

    def evolve(self, generations=math.inf):
        is_synchronous = self.algorithm.update == "synchronous"
        least = self.size if is_synchronous else 1
        while self.bred < generations * self.size and self.left >= least:
            cells = self.order()[: min(self.size, self.left)]
            if is_synchronous:
                self.members = [self.updated(cell) for cell in cells]
            else:
                for cell in cells:
                    self.members[cell] = self.updated(cell)
            self.bred += len(cells)
        return self


class IslandsRun:
    """A replicate with a run in each node of a graph. They share one world, and so one budget."""

    def __init__(self, rng, algorithm, world, budget=math.inf, make_island=Run):
        self.algorithm, self.world, self.budget = algorithm, world, budget
        self.neighbours = neighbours(algorithm.graph)
        self.islands = [
            make_island(rng, algorithm.algorithm, world, budget) for _ in self.neighbours
        ]

    def emigrants(self, island):
        count, members = self.algorithm.migrants, island.members
        if rule := self.algorithm.selection:
            return [members[island.select(members, rule=rule)] for _ in range(count)]
        return sorted(members, key=lambda member: (-member.fitness, -member.born))[:count]

    def migrate(self):
        picked = [self.emigrants(island) for island in self.islands]
        for migrants, destinations in zip(picked, self.neighbours, strict=True):
            for migrant, destination in itertools.product(migrants, destinations):
                arrival = migrant.genome, migrant.fitness, None
                self.islands[destination].insert(*arrival, self.algorithm.replacement)

    def evaluations_a_generation(self):
        """Those of all islands' children and events."""
        island, algorithm = self.islands[0], self.algorithm.algorithm
        spent = island.children_a_generation
        if algorithm.immigrants:
            spent += count_of(algorithm.immigrants.fraction, island.size)
        if algorithm.reevaluate == "always":
            spent += island.size
        return spent * len(self.islands)

    def evolve(self, generations=math.inf):
        generation, cost = 0, self.evaluations_a_generation()
        while generation < generations and self.world.spent + cost <= self.budget:
            generation += 1
            for island in self.islands:
                island.evolve(generation)
            if generation % self.algorithm.every == 0:
                self.migrate()
        return self

    def outcome(self):
        by_age = [island.members[slot] for island in self.islands for slot in island.by_age()]
        return outcome(self.world, by_age)


def twin_of(algorithm):
    """The class that runs this algorithm."""
    match algorithm:
        case sg.Islands():
            return IslandsRun
        case sg.Cellular():
            return CellularRun
        case sg.SteadyState(asynchronous=sg.Asynchronous()):
            return AsynchronousRun
    return Run
