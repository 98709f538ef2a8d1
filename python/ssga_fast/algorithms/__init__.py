"""The two genetic algorithms, and takeover under selection alone."""

from ssga_fast.algorithms.base import SLOTS as SLOTS
from ssga_fast.algorithms.base import Algorithm
from ssga_fast.algorithms.generational import Generational
from ssga_fast.algorithms.steady_state import SteadyState
from ssga_fast.algorithms.takeover import Takeover

__all__ = ["Algorithm", "Generational", "SteadyState", "Takeover"]
