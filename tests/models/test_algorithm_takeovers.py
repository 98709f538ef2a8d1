"""`Takeover(algorithm=...)` against an independent program and the exact models."""

import tomllib
from pathlib import Path

import pytest
import ssga_fast as sg
from agreement import assert_agree
from helpers import assert_mean

LITERAL = tomllib.loads(Path(__file__).with_name("literal_takeovers.toml").read_text())["case"]


@pytest.mark.parametrize("case", LITERAL, ids="{0[algorithm]}".format)
def test_agrees_with_an_independent_program(case):
    takeover = sg.Takeover(algorithm=case["algorithm"], start=case["start"])
    runs = sg.simulate(takeover, replicates=10_000, seed=1).runs
    assert_mean(runs.taken_over, *case["probability"])
    assert_mean(runs.steps[runs.taken_over], *case["steps"])


@pytest.mark.parametrize("replacement", [*sg.REPLACEMENTS, "rank-elitist:base=0.8", "generational"])
def test_agrees_with_the_exact_model(replacement):
    settings = [
        ("tournament", {}),
        ("tournament:size=3", {"start": "random", "copies": 2}),
        ("tournament:p=0.7", {"start": "random"}),
        ("roulette", {"advantage": 1.5, "copies": 3}),
    ]
    takeovers, models = [], []
    for selection, options in settings:
        if replacement == "generational":
            algorithm = sg.Generational(9, selection, elites=0)
        else:
            algorithm = sg.SteadyState(9, selection, replacement=replacement)
        takeovers.append(sg.Takeover(algorithm=algorithm, **options))
        models.append(sg.Takeover(9, replacement, selection, **options))
    assert_agree(sg.simulate(takeovers, replicates=10_000, seed=1), models)


def test_a_synchronous_complete_graph_is_a_generational_ga():
    cellular = sg.Takeover(algorithm=sg.Cellular(sg.Complete(12), unless_worse=False))
    results = sg.simulate(cellular, replicates=20_000, seed=1)
    assert_agree(results, [sg.Takeover(12, "generational")])


def test_a_complete_graph_with_uniform_updates_is_replace_random():
    algorithm = sg.Cellular(sg.Complete(12), "linear-rank", update="uniform", unless_worse=False)
    results = sg.simulate(sg.Takeover(algorithm=algorithm), replicates=20_000, seed=1)
    assert_agree(results, [sg.Takeover(12, "random", "linear-rank")])
