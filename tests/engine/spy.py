"""Watches a run from outside, through the genomes that it evaluates."""

import numpy as np
import ssga_fast as sg


def evaluated_genomes(algorithm, n, fitness, *, minimize=False, replicate=0, **options):
    """Every genome that one replicate evaluates, in order, and the results."""
    batches = []

    def spy(batch):
        batches.append(batch.copy())
        return fitness(batch)

    problem = sg.Function(spy, n, minimize=minimize, vectorized=True)
    replicates = range(replicate, replicate + 1)
    results = sg.run(algorithm, problem, seed=1, replicates=replicates, **options)
    return np.concatenate(batches), results


def flat(batch):
    return np.zeros(len(batch))
