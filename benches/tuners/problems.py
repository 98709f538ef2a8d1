"""Five numeric problems and a choice of a subset. All are minimised."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    name: str
    #: Takes a point in the unit cube, or a bool for each item of a subset.
    loss: Callable
    size: int
    is_subset: bool = False


def shifted(point, radius):
    """The point in a cube of this radius, whose origin is off the centre and off any round grid."""
    return radius * 2 * (point - (0.5 + 0.3 * np.sin(np.arange(1, len(point) + 1))))


def ellipsoid(point):
    return np.logspace(0, 3, len(point)) @ shifted(point, 5) ** 2


def rosenbrock(point):
    x = shifted(point, 2) + 1
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def rastrigin(point):
    x = shifted(point, 5.12)
    return np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x))


def ackley(point):
    x = shifted(point, 32)
    funnel, ripples = np.exp(-0.2 * np.sqrt(np.mean(x**2))), np.exp(np.cos(2 * np.pi * x).mean())
    return 20 + np.e - 20 * funnel - ripples


def griewank(point):
    x = shifted(point, 600)
    return 1 + x @ x / 4000 - np.cos(x / np.sqrt(np.arange(1, len(x) + 1))).prod()


SITES, CUSTOMERS = np.split(np.random.default_rng(0).random((460, 2)), [60])
DISTANCES = np.linalg.norm(SITES[:, None] - CUSTOMERS, axis=2)


def depots(chosen):
    """Each open site costs 2, and each customer the distance to the nearest."""
    return 2 * chosen.sum() + DISTANCES[chosen].min(axis=0, initial=2).sum()


PROBLEMS = [
    Problem("ellipsoid", ellipsoid, 5),
    Problem("Rosenbrock", rosenbrock, 5),
    Problem("Rastrigin", rastrigin, 5),
    Problem("Ackley", ackley, 8),
    Problem("Griewank", griewank, 8),
    Problem("depots", depots, len(SITES), is_subset=True),
]
