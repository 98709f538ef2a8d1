"""A noisy study, as a user would write it. It is run as `noisy_study.py REPLICATES`."""

import enum
import logging
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import ssga_fast as sg

HERE = Path(__file__).parent
LOG = logging.getLogger("study")
NOISE = np.random.default_rng()
CALLS = 0


class Mode(enum.Enum):
    STRICT = 1
    LENIENT = 2


class Limits(NamedTuple):
    capacity: int
    penalty: float = 2.0


@dataclass(frozen=True)
class Settings:
    limits: Limits
    mode: Mode = Mode.STRICT
    skipped: frozenset[str] = field(default_factory=lambda: frozenset({"a", "b", "c"}))
    weights: Path = HERE / "data" / "weights.txt"


SETTINGS = Settings(Limits(capacity=30))


def value(bits):
    global CALLS
    CALLS += 1
    LOG.debug(f"call with {bits.sum():>3} ones")
    weights = [int(word) for word in SETTINGS.weights.read_text().split()]
    excess = max(0, bits @ weights - SETTINGS.limits.capacity)
    if SETTINGS.mode is Mode.LENIENT:
        excess = 0
    return bits.sum() - SETTINGS.limits.penalty * excess + NOISE.normal(scale=0.1)


problem = sg.Function(value, n=8, noisy=True, depends_on=HERE / "data")
options = {"generations": 2, "replicates": int(sys.argv[1]), "seed": 1, "out": HERE / "out"}
results = sg.run(sg.SteadyState(5), problem, **options)
print(CALLS, *results.runs.best)
