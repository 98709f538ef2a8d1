"""Goes on with each journal in this folder, up to the calls that the command line gives."""

import sys
from pathlib import Path

import numpy as np
import ssga_fast as sg

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(1)
SPACE = sg.Space(
    depth=sg.Integer(1, 20),
    rate=sg.Real(1e-5, 10, log=True),
    tags=sg.Choice([set("abcde"), frozenset("fgh"), None]),
)


def simulate(depth, rate, tags):
    if depth == 13:
        raise ValueError("unlucky")
    return float((HERE / "scale.txt").read_text()) * (depth + len(tags or "") - rate)


def measure(bits):
    return bits.sum() + RANDOM.normal()


problems = {
    "simulated": sg.Function(simulate, SPACE),
    "measured": sg.Function(measure, 16, noisy=True),
    "built-in": sg.Noisy(sg.NK(16, 2), sd=0.1),
}
for name, problem in problems.items():
    options = {"batch": 4, "on_error": "worst", "seed": 1}
    print(sg.optimize(problem, calls=int(sys.argv[1]), out=HERE / name, **options).calls)
