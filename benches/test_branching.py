"""The branching model's error against simulation, and its time.

`pytest benches/test_branching.py -m "not long"` leaves out the largest populations.
"""

import itertools

import numpy as np
import pytest
import ssga_fast as sg

STRATEGIES = ["oldest", "oldest-elitist", "conservative"]
QUANTILES = [0.1, 0.25, 0.5, 0.75, 0.9, 0.99]


def takeovers(population, selections):
    cases = itertools.product(STRATEGIES, selections, ["youngest", "random"])
    return [
        sg.Takeover(population, rule, selection, start=start) for rule, selection, start in cases
    ]


def errors(takeover, replicates):
    """The error of the probability, and in percent those of the mean and of the worst quantile."""
    model = sg.model(takeover, "branching")
    simulated = sg.simulate(takeover, replicates=replicates, seed=1)
    quantiles = [model.quantile(q, True) / simulated.quantile(q, True) for q in QUANTILES]
    return (
        abs(model.probability - simulated.probability),
        100 * abs(model.mean() / simulated.mean() - 1),
        100 * max(abs(ratio - 1) for ratio in quantiles),
    )


def long(*case):
    return pytest.param(*case, marks=pytest.mark.long)


@pytest.mark.parametrize(
    ("population", "selections", "replicates"),
    [
        (100, "2 3 4", 200_000),
        (100, "tournament:p=0.8", 200_000),
        (500, "tournament:p=0.8", 200_000),
        (500, "2 3 4", 200_000),
        long(5000, "2 3 4", 50_000),
        long(100_000, "2 3 4", 20_000),
    ],
)
def test_error(population, selections, replicates, list_lines):
    """The worst of each error. They include the simulation's own, whose size is given."""
    selections = [int(each) if each.isdigit() else each for each in selections.split()]
    found = [errors(takeover, replicates) for takeover in takeovers(population, selections)]
    probability, mean, quantile = np.max(found, axis=0)
    standard_error = 0.5 / replicates**0.5
    is_held_to_limits = population >= 500 and 2 in selections
    is_missed = max(mean, quantile) > 1 or probability > 0.005 + 2 * standard_error
    line = (
        f"branching, N = {population}, {selections}: probability {probability:.4f} "
        f"(one standard error is up to {standard_error:.4f}), "
        f"mean {mean:.2f}%, quantiles {quantile:.2f}%"
    )
    list_lines([f"{line}  MISSED 0.005 or 1%" if is_held_to_limits and is_missed else line])
    assert len(found) == 6 * len(selections)


@pytest.mark.parametrize("selection", [2, 32, "tournament:p=0.55"])
@pytest.mark.parametrize("population", [500, 10**7])
def test_time(population, selection, in_turns, target):
    """The dearest strategy and start, also under the largest and the weakest tournament."""

    def solve():
        model = sg.model(sg.Takeover(population, "oldest-elitist", selection, start="random"))
        return model.quantile(0.5), model.growth()

    (median, growth), seconds, _ = in_turns(solve, rounds=3)
    assert median < growth.step.max()
    target(seconds, "s", at_most=1)
