"""Values, their text forms, and what is refused."""

import dataclasses
import pickle

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given
from ssga_fast.algorithms import Algorithm
from ssga_fast.operators import Replacement, Selection
from ssga_fast.problems import as_problem
from ssga_fast.values import Value, fraction_count, text
from strategies import values


@given(values)
def test_a_value_comes_back_from_its_text_repr_and_pickle(value):
    copies = Value.parse(str(value)), eval(repr(value), vars(sg)), pickle.loads(pickle.dumps(value))
    assert all(copy == value and hash(copy) == hash(value) for copy in copies)
    for name in value.parameters:
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(value, name, 1)


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (sg.ReplaceOldest(elitist=True), "oldest-elitist"),
        (sg.KillTournament(3), "kill-tournament:size=3"),
        (sg.NK(64, 6), "nk:n=64,k=6"),
        (sg.BitFlip(" 2.0 / n"), "bit-flip:rate=2/n"),
        (sg.BitFlip("1/n"), "bit-flip"),
        (sg.Roulette.parse("roulette:scaling=none"), "roulette"),
        (
            sg.SteadyState(1e3, 4, mutation=0.01),
            "steady-state:population=1000,selection=tournament:size=4,mutation=bit-flip:rate=0.01",
        ),
        (
            sg.Noisy(sg.Changing("onemax:n=9", 50), sd=2),
            "noisy:problem=(changing:problem=(onemax:n=9),every=50),sd=2",
        ),
        (sg.Trap(8, a=3, b=4.0, z=3), "trap:n=8"),
        (sg.SteadyState(replacement=sg.ReplaceWorst()), "steady-state"),
        (sg.SteadyState(500, crossover="none"), "steady-state:population=500,crossover=none"),
        (
            sg.Generational(second_chance=sg.SecondChance(5, 0.5)),
            "generational:second_chance=(second-chance:every=5,fraction=0.5)",
        ),
    ],
)
def test_labels_leave_out_defaults(value, label):
    assert str(value) == label


def test_numpy_scalars_are_unwrapped():
    algorithm = sg.SteadyState(np.int32(7), mutation=sg.BitFlip(np.float32(0.5)))
    assert repr(algorithm) == "SteadyState(population=7, mutation=BitFlip(rate=0.5))"


def test_initial_is_copied():
    genomes = np.zeros((2, 3), bool)
    algorithm = sg.SteadyState(initial=genomes)
    genomes[:] = True
    assert algorithm == dataclasses.replace(sg.SteadyState(), initial="000/000")


@pytest.mark.parametrize(("fraction", "size", "count"), [(0.7, 45, 32), (0.5, 3, 2), (1 / 6, 9, 2)])
def test_replacements_round_half_up(fraction, size, count):
    assert sg.SecondChance(fraction=fraction).replacements(size) == count
    assert fraction_count(fraction, size) == count


def test_a_count_is_at_least_one():
    assert fraction_count(1e-20, 10) == sg.Immigrants(0.01).replacements(10) == 1


def test_a_grid_has_every_combination_with_the_last_axis_fastest():
    algorithms = sg.grid(
        sg.Generational, population=np.array([8, 9]), crossover="uniform", elites=range(2)
    )
    assert [(a.population, a.elites) for a in algorithms] == [(8, 0), (8, 1), (9, 0), (9, 1)]


@pytest.mark.parametrize(
    ("first", "problem", "stored_id"),
    [
        ("steady-state", "onemax:n=8", "0005289b8f4a18ba94b57fd46fc8158c"),
        (
            "steady-state:population=30,selection=tournament:p=0.8,crossover=uniform:probability=0.5,mutation=bit-flip:rate=0.05,replacement=kill-tournament-elitist:size=3",
            "nk:n=8,k=2,instance=4",
            "3b10027f83233d88cc346a9e6700212a",
        ),
        (
            "steady-state:crossover=none,mutation=none,replacement=worst:unless_worse=true,initial=01100110/00001111",
            "trap:n=8,a=2.0",
            "1ddbb3536870ad276cbd1760faa51b4a",
        ),
        (
            "generational:elites=0,second_chance=(second-chance:every=5,fraction=0.5)",
            "leading-ones:n=8",
            "bafff4557f90cd1ffdd9ec1597a03017",
        ),
        (
            "generational:crossover=two-point,second_chance=second-chance:sequential=true",
            "nk:n=8,k=1,neighbors=adjacent,instance=per-replicate",
            "7da518e6a044c37569427a75bde78a8e",
        ),
        ("takeover:population=9", None, "6de218473999db8064a5db4b367cfb3a"),
        (
            "takeover:population=9,replacement=oldest-elitist,selection=tournament:size=3,copies=2,start=random",
            None,
            "4a16216a94e97b4d8fb0250f99fc5646",
        ),
    ],
)
def test_labels_and_ids_are_those_that_version_0_1_0_stored(first, problem, stored_id):
    if problem is None:
        results = sg.simulate(first, replicates=1, seed=1)
    else:
        results = sg.run(first, problem, generations=0, seed=1)
        assert str(as_problem(problem)) == problem
    assert str(Value.parse(first)) == first
    assert results.dataset.records[0].description.id == stored_id


@given(values, values)
def test_values_differ_exactly_when_their_identities_do(one, other):
    assert (one == other) == (one.identity == other.identity)


@pytest.mark.parametrize(
    "later",
    [
        "offspring=2",
        "unique=true",
        "density=0.4",
        "hypermutation=hypermutation",
        "immigrants=immigrants",
        "reevaluate=change",
    ],
)
def test_a_later_parameter_enters_the_identity_once_it_is_set(later):
    added = (
        Algorithm.parse(f"steady-state:{later}").identity.keys() - sg.SteadyState().identity.keys()
    )
    assert added == {later.partition("=")[0]}


def test_text_nests_to_any_depth():
    nested = "a:x=(b:y=(c:z=(1,2),w=3),v=4),u=5"
    assert text.split_parameters(f"first=({nested}),last=6", "") == {"first": nested, "last": "6"}


def test_the_catalogues_list_every_kind_that_needs_no_parameter():
    assert {*sg.SELECTIONS, "boltzmann"} == set(Selection.kinds())
    assert set(sg.ALL_REPLACEMENTS) == set(Replacement.kinds())
    assert sg.ALL_REPLACEMENTS[:8] == sg.REPLACEMENTS


def test_a_wrapper_keeps_the_columns_of_what_it_wraps():
    problem = sg.Noisy(sg.Changing(sg.NK(20, 2, instance=3), 500), sd=2)
    row = sg.run(sg.SteadyState(5), problem, generations=1, seed=1).runs.iloc[0]
    names = ["problem", "problem_kind", "landscape_kind", "n", "k", "instance", "every", "sd"]
    assert row[names].tolist() == [str(problem), "noisy", "nk", 20, 2, 3, 500, 2]


def test_a_wrapper_takes_files_and_functions(tmp_path):
    path = tmp_path / "two clauses (small), a.cnf"
    path.write_text("p cnf 2 2\n1 0\n2 0\n")
    noisy = as_problem(f"noisy:problem=({path}),flip=0.5")
    assert noisy == sg.Noisy(sg.read_problem(path), flip=0.5)
    assert noisy.evaluate(["01", "11"]).tolist() == [1, 2]
    changing = sg.Changing(sg.Function(np.sum, 3, minimize=True), 10)
    assert (changing.n, changing.minimize, changing.evaluate("101")) == (3, True, 2)
    assert sg.Noisy(sg.Changing(sg.Jump(8, 2), 10), sd=1).optimum == 10
