"""Our problems as arrays, for the peers that have none of their own."""

import sys
from pathlib import Path

import numpy as np
import ssga_fast as sg
from ssga_fast.problems.base import compiled

sys.path.append(str(Path(__file__).parents[1]))
from workloads import graph, random_edges

#: A graph of the size of Gset's G1, for us and for the peers.
GRAPH, EDGES = graph(800, 19_176), random_edges(800, 19_176).astype(np.uint16)


def nk(n, k, instance):
    """For each locus: the positions that it reads, lowest index bit first, and its table."""
    loci, tables = compiled(sg.NK(n, k, instance=instance)).nk_parts()
    return loci.reshape(n, -1), tables.reshape(n, -1) / (n << 32)
