"""Study and choose selection and replacement in genetic algorithms."""

from ssga_fast._core import VERSION as __version__
from ssga_fast.algorithms import Generational, SteadyState, Takeover
from ssga_fast.api import load, run, simulate
from ssga_fast.models import TakeoverModel, model
from ssga_fast.operators import (
    REPLACEMENTS,
    BitFlip,
    Conservative,
    KillTournament,
    OnePointCrossover,
    ReplaceOldest,
    ReplaceRandom,
    ReplaceWorst,
    SecondChance,
    Tournament,
    TwoPointCrossover,
    UniformCrossover,
)
from ssga_fast.problems import NK, Function, LeadingOnes, OneMax, Trap, read_problem
from ssga_fast.results import Interrupted, Results, TakeoverResults
from ssga_fast.values import grid

__all__ = [
    "NK",
    "REPLACEMENTS",
    "BitFlip",
    "Conservative",
    "Function",
    "Generational",
    "Interrupted",
    "KillTournament",
    "LeadingOnes",
    "OneMax",
    "OnePointCrossover",
    "ReplaceOldest",
    "ReplaceRandom",
    "ReplaceWorst",
    "Results",
    "SecondChance",
    "SteadyState",
    "Takeover",
    "TakeoverModel",
    "TakeoverResults",
    "Tournament",
    "Trap",
    "TwoPointCrossover",
    "UniformCrossover",
    "__version__",
    "grid",
    "load",
    "model",
    "read_problem",
    "run",
    "simulate",
]
