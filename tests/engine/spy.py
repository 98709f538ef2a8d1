"""Watches a run from outside, through the genomes that it evaluates."""

import numpy as np
from helpers import evaluated


def evaluated_genomes(algorithm, n, fitness, *, minimize=False, replicate=0, **options):
    """Every genome that one replicate evaluates, in order, and the results."""
    replicates = range(replicate, replicate + 1)
    batches, results = evaluated(algorithm, n, fitness, minimize, replicates=replicates, **options)
    return np.concatenate(batches), results


def flat(batch):
    return np.zeros(len(batch))
