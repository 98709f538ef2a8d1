"""One expensive run, and choosing among many algorithms."""

from ssga_fast.optimizing import Found, Search, optimize
from ssga_fast.tuning.racing import Race, race
from ssga_fast.tuning.sizing import Sizing, smallest_population

__all__ = ["Found", "Race", "Search", "Sizing", "optimize", "race", "smallest_population"]
