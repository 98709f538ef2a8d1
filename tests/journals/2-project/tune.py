"""Goes on with each journal in this folder, up to the calls that the command line gives."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ssga_fast as sg

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(1)
SPACE = sg.Space(
    depth=sg.Integer(1, 20, log=True),
    rate=sg.Real(1e-5, 10, log=True),
    shape=sg.Choice([lambda x: x + 1, lambda x: 2 * x]),
)


@dataclass
class Model:
    bonus: float = 0.5

    def score(self, depth, rate):
        return sum(self.bonus * level for level in range(depth)) - rate


def simulate(depth, rate, shape):
    if depth == 2:
        raise ValueError(f"{depth} is unlucky")
    return float((HERE / "scale.txt").read_text()) * shape(Model().score(depth, rate))


def measure(bits):
    return bits.sum() + RANDOM.normal()


problems = {
    "simulated": sg.Function(simulate, SPACE, depends_on=[HERE / "scale.txt"]),
    "measured": sg.Function(measure, 16, noisy=True, repair=lambda bits: np.r_[False, bits[1:]]),
}
for name, problem in problems.items():
    options = {"batch": 4, "asynchronous": True, "retry": True, "on_error": "worst", "seed": 1}
    print(sg.optimize(problem, calls=int(sys.argv[1]), out=HERE / name, **options).calls)
