"""What is refused, and in which words."""

import pytest
import ssga_fast as sg
from ssga_fast.operators import Replacement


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
        ("SteadyState(mutation=1)", ValueError, "below 1, not 1;.*2/n.*flip-exactly"),
        (
            "SteadyState(mutation='1/m')",
            ValueError,
            "heavy-tailed, flip-exactly, or a rate.*or none",
        ),
        ("SteadyState(mutation=True)", TypeError, "mutation must be BitFlip"),
        ("SteadyState(selection=2.5)", TypeError, "size must be an integer"),
        ("SteadyState(crossover='0.9')", ValueError, "write one-point:probability=0.9$"),
        ("SteadyState(crossover='9')", ValueError, "uniform, or module:function, or none$"),
        ("SteadyState(replacement=len)", TypeError, r"CustomReplacement\(fn\)"),
        ("SteadyState(selection='boltzmann')", ValueError, "boltzmann needs temperature"),
        ("SteadyState(selection='(roulette')", ValueError, "unknown selection"),
        ("run('steady-state:selection=(roulette')", ValueError, "parentheses.*do not match"),
        ("SteadyState(offspring=0)", ValueError, "offspring.*1 to 10,000,000"),
        (
            "SteadyState(9, replacement='conservative', offspring=10)",
            ValueError,
            "conservative.*offspring=10",
        ),
        (
            "SteadyState(9, offspring=2, immigrants='immigrants')",
            ValueError,
            "immigrants.*offspring=2 must divide",
        ),
        (
            "SteadyState(9, offspring=18, reevaluate='change')",
            ValueError,
            "reevaluate.*must divide",
        ),
        (
            "SteadyState(9, offspring=2, second_chance='second-chance')",
            ValueError,
            "second_chance.*must divide",
        ),
        ("SteadyState(4, immigrants=Immigrants(0.9))", ValueError, "immigrants.*replaces 4 of 4"),
        ("SteadyState(1, replacement='rank-elitist')", ValueError, "population of 2 or more"),
        ("SteadyState(density=1.5)", ValueError, "density must be a number from 0 to 1"),
        ("SteadyState(reevaluate=True)", ValueError, "never, always, change"),
        ("Generational(10, offspring=8)", ValueError, "offspring for 9 places.*not 8"),
        ("Generational(sampling='sus')", ValueError, "independent, universal"),
        ("LinearRank(2.5)", ValueError, "pressure must be a number from 1 to 2"),
        ("ExponentialRank(0)", ValueError, "base.*above 0 and at most 1, not 0"),
        ("Truncation(0)", ValueError, "fraction.*above 0"),
        ("Roulette('linear')", ValueError, "none, window, sigma"),
        ("Boltzmann(float('inf'))", ValueError, "temperature must be a finite number above 0"),
        ("Crowding(10**6 + 1)", ValueError, "size.*1 to 1,000,000"),
        ("BitFlip('-1/n')", ValueError, "c in a rate of c/n"),
        ("Takeover(9, 'crowding')", ValueError, r"crowding needs to know.*Takeover\(algorithm="),
        (
            "Takeover(9, 'generatonal')",
            ValueError,
            "mean 'generational'.*rank-elitist, generational",
        ),
        ("SteadyState(replacement='kill_tournament:size')", ValueError, "expected name=value"),
        ("Takeover(9, advantage=1)", ValueError, "advantage.*above 1"),
        ("Noisy(OneMax(8))", ValueError, "sd or flip above 0"),
        ("Noisy(Noisy(OneMax(8), 1), flip=1)", ValueError, "one Noisy"),
        ("Changing(Noisy(OneMax(8), 1), 9)", ValueError, r"Noisy\(Changing"),
        ("Changing(Changing(OneMax(8), 5), 9)", ValueError, "changes already"),
        ("Changing(OneMax(8), 9, cycle=1)", ValueError, "cycle.*from 2"),
        ("Changing(OneMax(8), 9, fraction=0)", ValueError, "fraction.*above 0"),
        ("NK(8, 2, instance='0..4')", TypeError, "unless 'per-replicate', must be an integer"),
        ("run(SteadyState(mutation='9/n'))", ValueError, "9/n is a rate above 1 on onemax:n=8"),
        ("run(SteadyState(mutation=FlipExactly(9)))", ValueError, "needs 9 bits"),
        (
            "run(SteadyState(hypermutation='hypermutation'))",
            ValueError,
            "hypermutation.*never changes",
        ),
        ("run(SteadyState(reevaluate='always'))", ValueError, "reevaluate=always can do nothing"),
        (
            "run(SteadyState(reevaluate='change'), Noisy(OneMax(8), 1))",
            ValueError,
            "use reevaluate=always",
        ),
        (
            "run(SteadyState(selection='roulette'), Noisy(OneMax(8), 1))",
            ValueError,
            "below 0.*window",
        ),
        (
            "run(SteadyState(selection='roulette'), Function(sum, 8, True))",
            ValueError,
            "minimised.*window",
        ),
        ("run(problems=Changing(OneMax(8), 50), target=8)", ValueError, "takes no target"),
        (
            "run(Generational(offspring=700), generations=None, evaluations=500)",
            ValueError,
            "no evaluations for children.*800",
        ),
        (
            "run(SteadyState(immigrants='immigrants'), generations=None, evaluations=100)",
            ValueError,
            "no evaluations for children",
        ),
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
        ("run(generations=None, evaluations=99)", ValueError, "population of 100, in steady-state"),
        ("run(generations=10**14)", ValueError, "past the limit of 10.15 evaluations"),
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


@pytest.mark.parametrize(
    ("parent", "arguments", "advice"),
    [
        (sg.OneMax, [8], r"Function\(fn, n\)"),
        (sg.Function, [sum, 8], r"Function\(fn, n\)"),
        (sg.ReplaceOldest, [], "CustomReplacement"),
        (Replacement, [], "CustomReplacement"),
        (sg.Tournament, [], "CustomSelection"),
        (sg.SteadyState, [], "CustomReplacement.*CustomSelection"),
        (sg.BitFlip, [], "CustomMutation"),
    ],
)
def test_a_subclass_is_refused_since_it_would_run_as_its_parent(parent, arguments, advice):
    class Mine(parent):
        kind = "mine"

    with pytest.raises(TypeError, match=f"Mine is a subclass of {parent.__name__}.*{advice}"):
        Mine(*arguments)
    assert Mine not in parent.members()


def test_a_noisy_function_takes_no_target():
    with pytest.raises(ValueError, match="true fitness, which is unknown"):
        run(problems=sg.Function(sum, 8, noisy=True), target=8)


def test_universal_sampling_needs_probabilities():
    with pytest.raises(ValueError, match=r"sampling=universal.*custom selection"):
        sg.Generational(
            selection=sg.CustomSelection(lambda step: 0, name="first"), sampling="universal"
        )


def test_roulette_is_refused_on_a_file_that_can_score_below_zero(tmp_path):
    (tmp_path / "graph.txt").write_text("3 2\n1 2 5\n2 3 -1\n")
    with pytest.raises(ValueError, match=r"can score below 0.*window"):
        run(sg.SteadyState(selection="roulette"), sg.Changing(tmp_path / "graph.txt", 50))


@pytest.mark.parametrize("slot", ["selection", "crossover", "mutation", "replacement"])
def test_a_bare_function_is_told_its_wrapper(slot):
    with pytest.raises(TypeError, match=rf"use Custom{slot.title()}\(fn\)"):
        sg.SteadyState(**{slot: lambda step: 0})
