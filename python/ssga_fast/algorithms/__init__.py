"""The genetic algorithms, the graphs that give them structure, and takeover."""

from ssga_fast.algorithms.base import SLOTS as SLOTS
from ssga_fast.algorithms.base import Algorithm
from ssga_fast.algorithms.base import OnePopulation as OnePopulation
from ssga_fast.algorithms.cellular import Cellular
from ssga_fast.algorithms.generational import Generational
from ssga_fast.algorithms.graphs import Complete, Graph, Ring, Star, Topology, Torus
from ssga_fast.algorithms.islands import Islands
from ssga_fast.algorithms.steady_state import SteadyState
from ssga_fast.algorithms.takeover import Takeover
from ssga_fast.values import Value

#: For each parameter that holds a value, the family of that value.
NESTED: dict[str, type[Value]] = {**SLOTS, "graph": Topology, "algorithm": Algorithm}

__all__ = [
    "Algorithm",
    "Cellular",
    "Complete",
    "Generational",
    "Graph",
    "Islands",
    "Ring",
    "Star",
    "SteadyState",
    "Takeover",
    "Topology",
    "Torus",
]
