"""The theory of selection pressure: models of takeover, and the intensity of a selection."""

from ssga_fast.models.markov_model import MarkovModel, Method, methods
from ssga_fast.models.selection_pressure import Pressure, pressure
from ssga_fast.models.takeover_time import TakeoverTime

__all__ = ["MarkovModel", "Method", "Pressure", "TakeoverTime", "methods", "pressure"]
