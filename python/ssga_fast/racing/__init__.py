"""Choosing among many algorithms, or population sizes, with fewer runs than a full grid."""

from ssga_fast.racing.races import Race, race
from ssga_fast.racing.sizing import Sizing, smallest_population

__all__ = ["Race", "Sizing", "race", "smallest_population"]
