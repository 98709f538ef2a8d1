"""Short labels name what differs."""

from pathlib import Path

import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from ssga_fast.algorithms import Algorithm
from ssga_fast.labels import algorithm_labels, problem_labels
from ssga_fast.problems import as_problem
from strategies import algorithms


def labels(values):
    return algorithm_labels([value.form for value in values])


@pytest.mark.parametrize(
    ("axes", "expected"),
    [
        ({"replacement": ["worst", "oldest-elitist"]}, "worst | oldest-elitist"),
        ({"selection": [2, 4]}, "tournament:size=2 | tournament:size=4"),
        ({"selection": [4, "roulette"]}, "tournament:size=4 | roulette"),
        (
            {"selection": ["roulette", "roulette:scaling=window", 2]},
            "roulette:scaling=none | roulette:scaling=window | tournament",
        ),
        (
            {"replacement": ["worst", "worst:unless_worse=true"]},
            "worst | worst:unless_worse=true",
        ),
        (
            {"replacement": ["kill-tournament", "kill-tournament-elitist:size=3"]},
            "kill-tournament:size=2 | kill-tournament-elitist:size=3",
        ),
        ({"mutation": ["1/n", "2/n", None]}, "bit-flip:rate=1/n | bit-flip:rate=2/n | no mutation"),
        (
            {"second_chance": sg.grid(sg.SecondChance, every=[2, 5], fraction=0.5)},
            "second-chance:every=2 | second-chance:every=5",
        ),
        ({"offspring": [1, 10]}, "offspring=1 | offspring=10"),
        ({"density": [0.5, 0.1]}, "density=0.5 | density=0.1"),
        ({"unique": [False, True]}, "not unique | unique"),
        ({"reevaluate": ["never", "change"]}, "reevaluate=never | reevaluate=change"),
        (
            {"replacement": ["worst", "oldest"], "hypermutation": [None, "hypermutation"]},
            "worst | worst, hypermutation | oldest | oldest, hypermutation",
        ),
        (
            {"replacement": ["worst", "oldest"], "population": [10, 100]},
            "N=10, worst | N=10, oldest | N=100, worst | N=100, oldest",
        ),
        ({}, "steady-state:population=500"),
    ],
)
def test_a_grid_shows_its_axes(axes, expected):
    assert " | ".join(labels(sg.grid(sg.SteadyState, **{"population": 500} | axes))) == expected


@pytest.mark.parametrize(
    "expected",
    [
        {
            "steady-state:population=30": "worst",
            "steady-state:population=30,replacement=oldest": "oldest",
            "generational:population=30": "generational",
        },
        {
            "steady-state:offspring=9,replacement=crowding:size=5": "crowding:size=5, offspring=9",
            "generational:elites=0,offspring=700": "generational, elites=0, offspring=700",
        },
        {"generational:population=10": "N=10", "generational:population=20": "N=20"},
        {"generational": "elites=1", "generational:elites=2": "elites=2"},
        {
            "generational": "sampling=independent",
            "generational:sampling=universal": "sampling=universal",
        },
    ],
)
def test_generational_algorithms_are_named_too(expected):
    assert labels(map(Algorithm.parse, expected)) == list(expected.values())


def test_takeovers_show_their_axes():
    takeovers = sg.grid(
        sg.Takeover, population=50, replacement=["random", "generational"], advantage=[2, 1.1]
    )
    assert labels(takeovers) == [
        f"{name}, advantage={advantage}"
        for name in ("random", "generational")
        for advantage in (2.0, 1.1)
    ]


@settings(max_examples=30)
@given(st.lists(algorithms, min_size=1, max_size=5, unique=True))
def test_distinct_algorithms_get_distinct_labels(values):
    assert len(set(labels(values)) - {""}) == len(values)


@pytest.mark.parametrize(
    "expected",
    [
        {"nk:n=20,k=2": "k=2", "nk:n=20,k=4": "k=4"},
        {"nk:n=20,k=2": "instance=0", "nk:n=20,k=2,instance=1": "instance=1"},
        {"trap:n=20": "block=4", "trap:n=20,block=5": "block=5"},
        {"trap:n=20": "trap:n=20", "onemax:n=20": "onemax:n=20"},
        {"onemax:n=20": "onemax:n=20"},
        {
            "noisy:problem=(changing:problem=(onemax:n=9),every=50),sd=1": "every=50, sd=1",
            "noisy:problem=(changing:problem=(onemax:n=9),every=99),sd=2": "every=99, sd=2",
        },
        {"noisy:problem=a.cnf,sd=1": "sd=1", "noisy:problem=a.cnf,sd=2": "sd=2"},
        {
            "changing:problem=a.cnf,every=9": "no cycle",
            "changing:problem=a.cnf,every=9,cycle=2": "cycle=2",
        },
        {"a.cnf": "a.cnf", "b.cnf": "b.cnf"},
    ],
)
def test_problems_of_one_kind_show_what_differs(expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        Path(f"{name}.cnf").write_text("p cnf 2 1\n1 2 0\n")
    assert problem_labels([as_problem(text).form for text in expected]) == list(expected.values())


def test_custom_rules_show_their_names_and_parameters():
    def oldest(step, count):
        return step.oldest

    rules = sg.grid(sg.CustomReplacement, fn=oldest, count=[2, 4])
    shown = labels(sg.grid(sg.SteadyState, population=500, replacement=[*rules, "oldest"]))
    assert shown == ["custom-oldest:count=2", "custom-oldest:count=4", "oldest"]
