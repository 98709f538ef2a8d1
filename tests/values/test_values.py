"""Values, their text forms, and what is refused."""

import dataclasses
import pickle

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given
from hypothesis import strategies as st
from ssga_fast.values import Value

shares = st.floats(0, 1)
tournaments = st.tuples(st.integers(2, 9), st.just(1)) | st.tuples(st.just(2), st.floats(0.5, 1))
selections = tournaments.map(lambda pair: sg.Tournament(*pair))
replacements = st.one_of(
    st.builds(sg.ReplaceWorst, st.booleans()),
    st.builds(sg.ReplaceRandom, st.booleans()),
    st.builds(sg.ReplaceOldest, st.booleans()),
    st.builds(lambda pair, elitist: sg.KillTournament(*pair, elitist), tournaments, st.booleans()),
    st.just(sg.Conservative()),
)
crossovers = st.sampled_from([sg.OnePointCrossover, sg.TwoPointCrossover, sg.UniformCrossover])
slots = {
    "population": st.integers(10, 200),
    "selection": selections,
    "crossover": st.none() | st.builds(lambda make, p: make(p), crossovers, shares),
    "mutation": st.none() | st.builds(sg.BitFlip, st.none() | shares),
    "second_chance": st.none()
    | st.builds(sg.SecondChance, st.integers(1, 9), st.floats(0.1, 0.9), st.booleans()),
    "initial": st.none() | st.lists(st.text("01", min_size=4, max_size=4), min_size=1, max_size=3),
}
values = st.one_of(
    selections,
    replacements,
    st.builds(sg.SteadyState, replacement=replacements, **slots),
    st.builds(sg.Generational, elites=st.integers(0, 9), **slots),
    st.builds(sg.Takeover, st.integers(5, 99), replacements, selections, st.integers(1, 4)),
    st.builds(
        sg.Trap, st.just(12), st.sampled_from([3, 4]), st.none() | shares, z=st.integers(1, 2)
    ),
    st.builds(
        sg.NK, st.just(9), st.integers(0, 8), instance=st.sampled_from([0, 7, "per-replicate"])
    ),
    st.builds(sg.LeadingOnes, st.integers(1, 99)),
)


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


def test_a_grid_has_every_combination_with_the_last_axis_fastest():
    algorithms = sg.grid(
        sg.Generational, population=np.array([8, 9]), crossover="uniform", elites=range(2)
    )
    assert [(a.population, a.elites) for a in algorithms] == [(8, 0), (8, 1), (9, 0), (9, 1)]


def run(algorithms="steady-state", problems="onemax:n=8", **options):
    return sg.run(algorithms, problems, **{"generations": 1} | options)


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("BitFlip(5)", ValueError, "rate must be a number from 0 to 1, not 5"),
        ("BitFlip(float('nan'))", ValueError, "not nan"),
        ("BitFlip('0.1')", TypeError, "not '0.1'"),
        ("NK(8, 8)", ValueError, "k for n=8 must be an integer from 0 to 7, not 8"),
        ("NK(64, 40)", ValueError, r"limit of 2\^27"),
        ("NK(8, 2, 'ring')", ValueError, "'ring'.*random, adjacent"),
        ("Trap(10)", ValueError, "block=4 must divide n=10"),
        ("Trap(8, z=4)", ValueError, "z must be an integer from 1 to 3"),
        ("OneMax(10**6 + 1)", ValueError, "1 to 1,000,000"),
        ("SteadyState(0)", ValueError, "population must be an integer from 1 to 10,000,000, not 0"),
        ("SteadyState(True)", TypeError, "not True"),
        ("SteadyState(2.5)", TypeError, "not 2.5"),
        ("SteadyState(replacement='oldst')", ValueError, "'oldst'.*mean 'oldest'.*conservative"),
        ("SteadyState(replacement='worst-elitist')", ValueError, "unknown replacement"),
        ("SteadyState(replacement='random:size=2')", ValueError, "'size'; choose from elitist"),
        ("SteadyState(replacement=None)", TypeError, "replacement must be ReplaceWorst"),
        ("SteadyState(selection=Tournament(1), replacement='conservative')", ValueError, "size 2"),
        ("SteadyState(2, second_chance='second-chance')", ValueError, "replaces 2 of 2"),
        ("SteadyState(1, initial=['0', '1'])", ValueError, "initial has 2 genomes"),
        ("SteadyState(initial=[[0, 2]])", ValueError, "zeros and ones"),
        ("SteadyState(initial=['01', '1'])", ValueError, "of one length"),
        ("Generational(5, elites=5)", ValueError, "elites.*0 to 4, not 5"),
        ("Tournament(3, 0.9)", ValueError, "p=0.9 needs size=2"),
        ("Tournament(2, 0.4)", ValueError, "0.5 to 1"),
        ("ReplaceOldest('yes')", TypeError, "true or false"),
        ("Takeover(5, copies=5)", ValueError, "1 to 4"),
        ("Takeover(1)", ValueError, "from 2"),
        ("grid(NK, n=range(9, 999), k=2, instance=range(999))", ValueError, "limit of 100,000"),
        ("grid(OneMax, n=[])", ValueError, "axis n is empty"),
        ("grid(SteadyState, populaton=3)", ValueError, "mean 'population'"),
        ("run(problems='nk:n=8')", ValueError, "nk needs k"),
        ("run(problems='nk:n=8,n=9')", ValueError, "sets n twice"),
        ("run(problems=sum)", TypeError, r"Function\(fn, n\)"),
        ("run([])", ValueError, "algorithms is empty"),
        ("run(evaluations=500)", TypeError, "one budget"),
        ("run(generations=None)", TypeError, "one budget"),
        ("run(generations=None, evaluations=99)", ValueError, "cover the first population of 100"),
        ("run(generations=10**14)", ValueError, "evaluations are past the limit"),
        ("run(problems=NK(64, 6), target='optimum')", ValueError, "not known"),
        ("run(target=float('nan'))", ValueError, "finite"),
        ("run(seed=-1)", ValueError, "seed"),
        ("run(threads=0)", ValueError, "threads"),
        ("run(executor='dask')", TypeError, "Executor"),
        ("run(replicates=range(3, 3))", ValueError, "replicates"),
        ("run(replicates=range(10**15))", ValueError, "result rows are past the limit"),
        ("run(SteadyState(initial='01'))", ValueError, "2 bits, but onemax:n=8 takes 8"),
        ("run(SteadyState(10**7), OneMax(10**4))", ValueError, "limit of 2 GiB"),
        ("run(generations=999, replicates=range(0, 2 * 10**8, 2))", ValueError, "more memory"),
        ("run(problems=OneMax(10**6), replicates=10**8)", ValueError, "more memory than is free"),
        ("run(problems=[Function(lambda b: 0, 4), Function(lambda b: 1, 4)])", ValueError, "name="),
    ],
)
def test_bad_input_is_named(code, error, message):
    with pytest.raises(error, match=message):
        eval(code, vars(sg) | {"run": run})
