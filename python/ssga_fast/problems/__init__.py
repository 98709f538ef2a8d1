"""Problems: built in, made from data or the user's own, and their changing and noisy forms."""

from ssga_fast.problems.base import Problem
from ssga_fast.problems.built_in import (
    BuiltIn,
    Jump,
    LeadingOnes,
    OneMax,
    RoyalRoad,
    Trap,
    TwoMax,
)
from ssga_fast.problems.clauses import MaxSAT
from ssga_fast.problems.data_problem import DataProblem
from ssga_fast.problems.files import read_problem
from ssga_fast.problems.function import Function
from ssga_fast.problems.nk import NK
from ssga_fast.problems.parameters import Choice, Integer, Real
from ssga_fast.problems.parsing import as_problem
from ssga_fast.problems.quadratic import QUBO, MaxCut
from ssga_fast.problems.space import Space
from ssga_fast.problems.wrappers import Changing, Noisy

__all__ = [
    "NK",
    "QUBO",
    "BuiltIn",
    "Changing",
    "Choice",
    "DataProblem",
    "Function",
    "Integer",
    "Jump",
    "LeadingOnes",
    "MaxCut",
    "MaxSAT",
    "Noisy",
    "OneMax",
    "Problem",
    "Real",
    "RoyalRoad",
    "Space",
    "Trap",
    "TwoMax",
    "as_problem",
    "read_problem",
]
