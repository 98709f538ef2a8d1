"""Our NK landscapes as arrays, for the peers that have none of their own."""

import ssga_fast as sg
from ssga_fast.problems.base import compiled


def nk(instance):
    """For each locus: the positions that it reads, lowest index bit first, and its table."""
    loci, tables = compiled(sg.NK(64, 6, instance=instance)).nk_parts()
    return loci.reshape(64, 7), tables.reshape(64, 128) / 2**38
