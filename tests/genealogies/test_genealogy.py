"""A genealogy is the very run of its row, and its summary is what a plain count gives."""

import _thread
import itertools
import threading
import time

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from strategies import crossovers, mutations, replacements, selections

MEASURES = ["diversity", "distinct", "fixed", "fitness_sd"]
_variation = {
    "selection": selections,
    "crossover": st.none() | crossovers,
    "mutation": st.none() | mutations,
}
_one_population = _variation | {
    "population": st.sampled_from([6, 12]),
    "second_chance": st.none()
    | st.builds(sg.SecondChance, st.integers(1, 3), st.floats(0.1, 0.8), st.booleans()),
    "immigrants": st.none() | st.builds(sg.Immigrants, st.floats(0.1, 0.5)),
}


@st.composite
def built(draw, make, **parameters):
    """A value from these strategies, of those that make sense."""
    arguments = {name: draw(strategy) for name, strategy in parameters.items()}
    try:
        return make(**arguments)
    except ValueError:
        return reject()


_steady = {"replacement": replacements, "unique": st.booleans(), **_one_population}


def every_other_slot(step):
    step.state[0] += 2
    return int(step.state[0]) % len(step.fitness)


def flip_one(step):
    step.child[int(step.random[0] * len(step.child))] ^= True


_custom = sg.SteadyState(
    7,
    replacement=sg.CustomReplacement(every_other_slot, state=1),
    mutation=sg.CustomMutation(flip_one, draws=1),
)
_plain = built(sg.SteadyState, offspring=st.sampled_from([1, 3]), **_steady) | built(
    sg.Generational, elites=st.integers(0, 3), **_one_population
)
_graphs = st.sampled_from(
    [sg.Ring(5), sg.Ring(3, directed=True), sg.Torus(3, 3), sg.Star(4), sg.Complete(2)]
)
_updates = st.sampled_from(["synchronous", "line-sweep", "fixed-sweep", "new-sweep", "uniform"])
algorithms = st.one_of(
    _plain,
    st.sampled_from([_custom, sg.Islands(_custom, sg.Ring(3), every=2)]),
    built(sg.SteadyState, asynchronous=st.integers(1, 6), **_steady),
    built(sg.Cellular, graph=_graphs, update=_updates, unless_worse=st.booleans(), **_variation),
    built(
        sg.Islands,
        algorithm=_plain,
        graph=_graphs,
        every=st.integers(1, 2),
        migrants=st.integers(1, 3),
        replacement=st.sampled_from(["worst", "random", "oldest"]),
    ),
)
problems = st.sampled_from(
    [
        sg.OneMax(10),
        sg.NK(70, 2, instance="per-replicate"),
        sg.Function(lambda bits: bits[:5].sum() * 1.5, 9, minimize=True),
    ]
)
rules = st.fixed_dictionaries(
    {"evaluations": st.integers(110, 250), "stagnation": st.none() | st.just(3)},
    optional={"target": st.just(9)},
)


def plain_summary(run, end, sign):
    """`summary` by its definitions, one individual at a time."""
    rows = run.table.astype(object).where(run.table.notna(), None).to_dict("records")

    def line(at):
        return [] if at is None else [at, *line(rows[at]["parent"])]

    def alive(t):
        return [r for r in rows if r["born"] <= t and (r["died"] is None or t < r["died"])]

    left = [at for at, r in enumerate(rows) if None not in (r["slot"], r["died"])]
    parents = [r["parent"] for r in rows if r["origin"] == "child"]
    best = [max(sign * r["fitness"] for r in alive(t)) for t in range(1, end + 1)]
    lines = [line(at) for at, r in enumerate(rows) if r["died"] is None]
    common = set.intersection(*map(set, lines))
    return {
        "sampled": len({genome.tobytes() for genome in run.genomes}),
        "best_lost": sum(later < earlier for earlier, later in itertools.pairwise(best)),
        "lifetime": pd.Series([rows[at]["died"] - rows[at]["born"] for at in left]).mean(),
        "offspring_variance": pd.Series([parents.count(at) for at in left]).var(ddof=0),
        "founders": len({each[-1] for each in lines}),
        "common_ancestor": end - rows[max(common)]["born"] if common else np.nan,
    }


@settings(max_examples=100)
@given(algorithms, problems, rules, st.integers(0, 99))
def test_a_genealogy_is_the_run_of_its_row(algorithm, problem, rule, seed):
    try:
        results = sg.run(algorithm, problem, replicates=3, seed=seed, measures=MEASURES, **rule)
    except ValueError:
        reject()
    row, run = results.runs.iloc[2], results.genealogy(2)
    table, last, sign = run.table, run.population(), -1 if problem.minimize else 1

    assert (sign * table.fitness).max() == sign * row.best
    assert (run.genomes[table.fitness == row.best] == results.genomes[2]).all(axis=1).any()
    assert table.origin.isin(["initial", "child", "immigrant"]).sum() == row.evaluations
    assert (table.parent.dropna() < table.parent.dropna().index).all()
    copies = table[table.origin.isin(["donor", "migrant"])]
    np.testing.assert_array_equal(run.genomes[copies.index], run.genomes[copies.parent.tolist()])
    assert copies.other_parent.isna().all()
    assert (table.died == table.born)[table.slot.isna()].all()

    assert (sign * last.fitness).max() == sign * row.final_best
    assert last.fitness.mean() == pytest.approx(row.final_mean)
    assert not last.duplicated(["island", "slot"]).any()
    genomes, record = run.genomes[last.index], results.dataset.records[0]
    distances = (genomes[:, None] != genomes).mean(axis=2)
    measures = {
        "diversity": distances.sum() / (len(last) * (len(last) - 1) or 1),
        "distinct": len(np.unique(genomes, axis=0)),
        "fixed": (genomes == genomes[0]).all(axis=0).mean(),
        "fitness_sd": last.fitness.std(ddof=0),
    }
    assert measures == pytest.approx({k: record[f"final_{k}"][2] for k in MEASURES}, abs=1e-9)
    if row.evaluations >= algorithm.population:
        for at in algorithm.population, (algorithm.population + row.evaluations) // 2, None:
            assert len(run.population(at)) == algorithm.population
    expected = plain_summary(run, row.evaluations, sign)
    assert run.summary().to_dict() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    "problem", [sg.Noisy(sg.OneMax(20), sd=2), sg.Changing(sg.OneMax(20), every=70)], ids=str
)
def test_noisy_and_changing_runs_are_replayed_with_the_fitness_first_observed(problem):
    algorithm = sg.SteadyState(10, replacement="oldest", reevaluate="always")
    results = sg.run(algorithm, problem, evaluations=300, replicates=2, seed=1)
    run = results.genealogy(1)
    assert len(run.population()) == 10
    assert len(run.table) < results.runs.evaluations[1]


def test_a_row_is_found_by_position_or_by_content_also_in_a_store(tmp_path):
    algorithms = sg.grid(sg.SteadyState, population=8, replacement=["worst", "random"])
    options = {"evaluations": "9*n", "seed": 5}
    sg.run(algorithms, sg.grid(sg.OneMax, n=[9, 12]), replicates=3, out=tmp_path, **options)
    results = sg.load(tmp_path)
    expected = sg.genealogy(algorithms[1], "onemax:n=12", replicate=1, **options).table
    for row in 10, results.runs.iloc[10], results.runs.iloc[[10]]:
        pd.testing.assert_frame_equal(results.genealogy(row).table, expected)
    with pytest.raises(ValueError, match="from 0 to 11"):
        results.genealogy(12)


def test_a_store_that_lacks_the_code_says_what_to_give(tmp_path):
    problem = sg.Function(np.sum, 8)
    sg.run("steady-state", problem, generations=2, replicates=2, seed=7, out=tmp_path)
    with pytest.raises(ValueError, match=r"the code of sum.*seed=7, replicate=1, generations=2\)"):
        sg.load(tmp_path).genealogy(1)


def test_a_function_that_has_changed_gives_no_false_genealogy():
    weights = np.ones(8)
    results = sg.run("steady-state", sg.Function(weights.dot, 8), generations=2, seed=1)
    weights[0] = 5
    with pytest.raises(ValueError, match="is not the run in this row"):
        results.genealogy(0)


def test_a_run_that_ended_early_needs_only_the_memory_of_what_it_spent():
    options = {"evaluations": 10**9, "target": "optimum", "seed": 1}
    results = sg.run("steady-state", sg.OneMax(20), **options)
    assert len(results.genealogy(0).table) == results.runs.evaluations[0]


@pytest.mark.parametrize(
    ("problem", "options", "error", "message"),
    [
        (sg.Function(np.sum, 8, noisy=True), {}, ValueError, "cannot be replayed"),
        (sg.OneMax(10**6), {"evaluations": 10**9}, ValueError, "more memory than is free"),
        (sg.OneMax(8), {"seed": None}, TypeError, "seed must be"),
        (sg.OneMax(8), {"replicate": -1}, ValueError, "replicate must be"),
        (sg.Function(lambda bits: 1 // 0, 8), {}, ZeroDivisionError, "zero"),
    ],
)
def test_what_has_no_genealogy_is_refused(problem, options, error, message):
    with pytest.raises(error, match=message):
        sg.genealogy("steady-state", problem, **{"evaluations": 200, "seed": 1} | options)


@pytest.mark.parametrize("in_python", [False, True])
def test_ctrl_c_ends_a_replay_at_once(in_python):
    slow = sg.Function(np.sum, 8) if in_python else sg.OneMax(8)
    algorithm = sg.SteadyState(selection=10**5)
    threading.Timer(0.2, _thread.interrupt_main).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        sg.genealogy(algorithm, slow, evaluations=10**6, seed=1)
    assert time.monotonic() - started < 20


def test_the_plots_show_the_shares_in_the_population_of_each_moment():
    run = sg.genealogy(
        sg.SteadyState(12, replacement="random"), sg.OneMax(9), evaluations=60, seed=1
    )
    populations = [run.population(at).index for at in range(12, 61)]
    ones = np.transpose([run.genomes[rows].mean(axis=0) for rows in populations])
    np.testing.assert_allclose(run.plot(kind="alleles").images[0].get_array(), ones)

    founder = list(range(12))
    for parent in run.table.parent[12:]:
        founder.append(founder[parent])
    shares = np.array([np.bincount(np.take(founder, rows), minlength=12) for rows in populations])
    largest = shares.sum(axis=0).argmax()
    lowest_band = run.plot().collections[0]
    assert lowest_band.get_label().startswith(f"founder {largest},")
    outline = pd.DataFrame(lowest_band.get_paths()[0].vertices).groupby(0)[1].max()
    np.testing.assert_allclose(outline, shares[: len(outline), largest] / 12)


@pytest.mark.parametrize("kind", ["founders", "alleles"])
@pytest.mark.parametrize(("population", "evaluations"), [(1, 30), (210, 210)])
def test_the_least_and_the_widest_runs_are_drawn(kind, population, evaluations):
    run = sg.genealogy(sg.SteadyState(population), sg.OneMax(5), evaluations=evaluations, seed=1)
    run.plot(kind=kind, width="column").figure.canvas.draw()
    assert 1 <= run.summary().founders <= population
