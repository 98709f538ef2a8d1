"""The theory of selection pressure: Markov models of takeover, after Smith and Vavak."""

from ssga_fast.models.markov_model import MarkovModel, methods
from ssga_fast.models.selection_pressure import Pressure, pressure
from ssga_fast.models.takeover_time import TakeoverTime

__all__ = ["MarkovModel", "Pressure", "TakeoverTime", "methods", "pressure"]
