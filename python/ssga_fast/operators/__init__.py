"""The parts of an algorithm: selection, variation, replacement and responses to change."""

from ssga_fast.operators.asynchronous import Asynchronous
from ssga_fast.operators.crossover import (
    Crossover,
    OnePointCrossover,
    TwoPointCrossover,
    UniformCrossover,
)
from ssga_fast.operators.custom import (
    CustomCrossover,
    CustomMutation,
    CustomReplacement,
    CustomSelection,
)
from ssga_fast.operators.mutation import BitFlip, FlipExactly, HeavyTailed, Mutation
from ssga_fast.operators.replacement import (
    ALL_REPLACEMENTS,
    REPLACEMENTS,
    Conservative,
    Crowding,
    DeterministicCrowding,
    KillTournament,
    ReplaceByRank,
    Replacement,
    ReplaceOldest,
    ReplaceParent,
    ReplaceRandom,
    ReplaceWorst,
    RestrictedTournament,
)
from ssga_fast.operators.responses import Hypermutation, Immigrants, SecondChance
from ssga_fast.operators.selection import (
    SELECTIONS,
    Boltzmann,
    ExponentialRank,
    LinearRank,
    Roulette,
    Selection,
    Tournament,
    Truncation,
)

__all__ = [
    "ALL_REPLACEMENTS",
    "REPLACEMENTS",
    "SELECTIONS",
    "Asynchronous",
    "BitFlip",
    "Boltzmann",
    "Conservative",
    "Crossover",
    "Crowding",
    "CustomCrossover",
    "CustomMutation",
    "CustomReplacement",
    "CustomSelection",
    "DeterministicCrowding",
    "ExponentialRank",
    "FlipExactly",
    "HeavyTailed",
    "Hypermutation",
    "Immigrants",
    "KillTournament",
    "LinearRank",
    "Mutation",
    "OnePointCrossover",
    "ReplaceByRank",
    "ReplaceOldest",
    "ReplaceParent",
    "ReplaceRandom",
    "ReplaceWorst",
    "Replacement",
    "RestrictedTournament",
    "Roulette",
    "SecondChance",
    "Selection",
    "Tournament",
    "Truncation",
    "TwoPointCrossover",
    "UniformCrossover",
]
