"""What every operator must do. A kind that has no example here fails the first test."""

import json
import pickle

import pytest
import ssga_fast as sg
from helpers import assert_same
from ssga_fast.algorithms import SLOTS

EXAMPLES = [
    sg.Tournament(3),
    sg.LinearRank(1.9),
    sg.ExponentialRank(0.8),
    sg.Truncation(0.3),
    sg.Roulette("sigma"),
    sg.Boltzmann(2),
    sg.OnePointCrossover(0.5),
    sg.TwoPointCrossover(0.5),
    sg.UniformCrossover(0.5),
    sg.BitFlip("3/n"),
    sg.HeavyTailed(2),
    sg.FlipExactly(2),
    sg.ReplaceWorst(unless_worse=True),
    sg.ReplaceRandom(elitist=True),
    sg.ReplaceOldest(elitist=True),
    sg.KillTournament(2, 0.8, elitist=True),
    sg.Conservative(),
    sg.ReplaceByRank(0.8, elitist=True),
    sg.ReplaceParent(),
    sg.DeterministicCrowding(),
    sg.Crowding(4),
    sg.RestrictedTournament(4),
    sg.SecondChance(3, 0.5),
    sg.Hypermutation(0.3, 2),
    sg.Immigrants(0.3, 0.1),
]
PROBLEM = sg.Changing(sg.NK(24, 2), every=50)
OPTIONS = {"evaluations": 200, "replicates": 6, "seed": 1}


def algorithms_with(operator):
    makers = (
        [sg.SteadyState] if operator.family == "replacement" else [sg.SteadyState, sg.Generational]
    )
    return [
        one
        for make in makers
        for one in sg.grid(make, population=12, **{operator.family: operator})
    ]


@pytest.fixture(scope="module")
def results():
    plain = [sg.SteadyState(12), sg.Generational(12)]
    every = [algorithm for operator in EXAMPLES for algorithm in algorithms_with(operator)]
    return sg.run(plain + every, PROBLEM, **OPTIONS)


def test_every_kind_has_an_example():
    assert set(map(type, EXAMPLES)) == {
        one for family in SLOTS.values() for one in family.members() if one.kind != "asynchronous"
    }


@pytest.mark.parametrize("operator", EXAMPLES, ids=str)
def test_an_operator_is_a_documented_value(operator):
    make = type(operator)
    copies = [
        SLOTS[operator.family].parse(str(operator)),
        pickle.loads(pickle.dumps(operator)),
        *sg.grid(make, **operator.parameters),
    ]
    assert {operator, *copies} == {operator}
    assert getattr(sg, make.__name__) is make
    assert all(f"{name}:" in make.__doc__ for name in [*operator.parameters, "Examples"])


@pytest.mark.parametrize("operator", EXAMPLES, ids=str)
def test_an_operator_takes_effect_and_shows_in_the_columns(operator, results):
    for algorithm in algorithms_with(operator):
        runs = results.select(**{operator.family: operator}, algorithm_kind=algorithm.kind).runs
        assert runs.algorithm.tolist() == [str(algorithm)] * 6
        assert set(runs.evaluations) <= set(range(189, 201))
        plain = results.select(algorithm=type(algorithm)(12)).runs
        assert runs.online.tolist() != plain.online.tolist()
        for name, value in operator.parameters.items():
            assert set(runs[f"{operator.family}_{name}"]) == {3 / 24 if value == "3/n" else value}


def test_a_study_file_runs_and_stores_every_operator(results, cli, tmp_path):
    lines = [f"{name} = {value}" for name, value in OPTIONS.items()]
    lines += ["[[problem]]", 'kind = "changing"', 'problem = "nk:n=24,k=2"', "every = 50"]
    lines += ["[[algorithm]]", 'kind = ["steady-state", "generational"]', "population = 12"]
    for operator in EXAMPLES:
        kinds = [algorithm.kind for algorithm in algorithms_with(operator)]
        table = {"kind": operator.kind} | operator.parameters
        cells = ", ".join(f"{name} = {json.dumps(value)}" for name, value in table.items())
        lines += ["[[algorithm]]", f"kind = {json.dumps(kinds)}", "population = 12"]
        lines.append(f"{operator.family} = {{ {cells} }}")
    (tmp_path / "study.toml").write_text("\n".join(lines))
    ended = cli("sweep study.toml --out stored")
    assert ended.returncode == 0, ended.stderr
    assert_same(sg.load(tmp_path / "stored"), results)


def test_the_grid_of_both_catalogues_runs():
    algorithms = sg.grid(
        sg.SteadyState, population=9, selection=sg.SELECTIONS, replacement=sg.ALL_REPLACEMENTS
    )
    results = sg.run(algorithms, sg.OneMax(70), generations=9, replicates=2, seed=1)
    assert results.runs.best.tolist() == results.genomes.sum(axis=1).tolist()
    assert len(results.runs) == 2 * 5 * 14
