"""Stores that earlier releases wrote. They must never be written again."""

import hashlib
import shutil
from pathlib import Path

import every_kind
import helpers
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from ssga_fast import storage

FIXTURES = Path(__file__).parent.parent / "stores"
#: The columns that version 0.1.0 gave.
SEARCH_COLUMNS = """
    algorithm problem algorithm_kind population selection selection_size selection_p crossover
    crossover_probability mutation mutation_rate elites replacement replacement_size replacement_p
    replacement_elitist replacement_unless_worse second_chance second_chance_every
    second_chance_fraction second_chance_sequential initial problem_kind n minimize vectorized name
    block a b z replicate best best_at final_best final_mean evaluations solved solved_at stopped
"""
TAKEOVER_COLUMNS = """
    takeover population replacement replacement_elitist replacement_unless_worse selection
    selection_size selection_p copies start replicate taken_over steps
"""
ALGORITHMS = [
    sg.SteadyState(10),
    sg.SteadyState(
        12, replacement="kill-tournament-elitist:size=3", second_chance=sg.SecondChance()
    ),
    sg.Generational(10, crossover=None, initial="0" * 12),
]


def digest(*tables):
    text = "".join(table.to_csv(float_format=float.hex, lineterminator="\n") for table in tables)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def assert_same(ours, theirs):
    """Formats 1 and 2 traced diversity, but lack its final value in each run."""
    if "final_diversity" not in ours.runs:
        return helpers.assert_same(ours, theirs)
    runs = (results.runs.drop(columns="final_diversity") for results in (ours, theirs))
    pd.testing.assert_frame_equal(*runs, check_exact=True)
    pd.testing.assert_frame_equal(ours.trace, theirs.trace, check_exact=True)
    return np.testing.assert_array_equal(ours.genomes, theirs.genomes)


def copy_of(name, tmp_path):
    return shutil.copytree(FIXTURES / name, tmp_path / "store")


def stored_rows(folder):
    return sum(len(pd.read_parquet(part)) for part in folder.glob("parts/*"))


def searches(algorithms=ALGORITHMS, divisor=3, **options):
    def fitness(bits):
        return bits.sum() / divisor if bits[0] else np.inf

    cost = sg.Function(fitness, 12, minimize=True, name="coût")
    recording = {"diversity": True, "improvements": True}
    return sg.run(algorithms, [sg.Trap(12), cost], evaluations=60, **recording, **options)


def test_format_1_opens_whole():
    found, takeovers = sg.load(FIXTURES / "1/run"), sg.load(FIXTURES / "1/simulate")
    assert (len(found.runs), found.missing) == (18, 0)
    assert (len(takeovers.runs), takeovers.missing) == (10, 0)
    runs, growth = found.runs[SEARCH_COLUMNS.split()], takeovers["takeover:population=9"].growth()
    assert digest(runs, found.trace, found.improvements) == "41ddb9ecb1ad667c"
    assert digest(takeovers.runs[TAKEOVER_COLUMNS.split()], growth) == "c1dbfef5ee0c3364"
    traps = found.select(problem="trap:n=12")
    np.testing.assert_array_equal(sg.Trap(12).evaluate(traps.genomes), traps.runs.best)


def test_format_1_reads_the_same_as_fresh_results():
    assert_same(sg.load(FIXTURES / "1/run"), searches(replicates=3, seed=5))


def test_format_1_searches_resume_and_extend(tmp_path, computed):
    folder = copy_of("1/run", tmp_path)
    searches(replicates=3, out=folder)
    # Format 1 has no fingerprints, so the function's own replicates are checked, but only once.
    assert 0 < len(computed) <= 9
    assert stored_rows(folder) == 18
    computed.clear()
    more = [*ALGORITHMS, sg.SteadyState(8, replacement="oldest")]
    extended = searches(more, replicates=5, out=folder)
    assert len(computed) == 2 * 4 * 5 - 18
    assert stored_rows(folder) == 2 * 4 * 5
    assert_same(extended, searches(more, replicates=5, seed=5))
    assert_same(sg.load(folder), extended)
    assert sg.load(folder).missing == 0


def test_format_1_refuses_a_changed_function(tmp_path):
    with pytest.raises(ValueError, match="has changed"):
        searches(divisor=4, replicates=3, out=copy_of("1/run", tmp_path))


def test_format_1_takeovers_resume_and_extend(tmp_path, computed):
    folder = copy_of("1/simulate", tmp_path)
    takeovers = [sg.Takeover(9), sg.Takeover(12, "oldest", start="random"), sg.Takeover(7)]
    extended = sg.simulate(takeovers, replicates=8, out=folder)
    assert (len(computed), stored_rows(folder)) == (3 * 8 - 10, 3 * 8)
    assert_same(extended, sg.simulate(takeovers, replicates=8, seed=5))
    assert_same(sg.load(folder), extended)


def test_format_1_with_a_file_and_long_initial_genomes(tmp_path):
    (graph := tmp_path / "graph.txt").write_text("3 2\n1 2 5\n2 3 1\n")
    cost = sg.Function(lambda x: x[::2].sum() + 0.5 * x.sum(), 3, minimize=True, name="weighted")
    algorithms = [sg.SteadyState(50, initial=["011"] * 50), sg.Generational(8)]

    def run(**options):
        return sg.run(algorithms, [graph, cost], generations=2, seed=5, **options)

    folder = copy_of("1-own-problems", tmp_path)
    assert_same(sg.load(folder), run(replicates=3))
    assert_same(run(replicates=6, out=folder), run(replicates=6))
    assert_same(sg.load(folder), run(replicates=6))
    assert stored_rows(folder) == 24


def searches_of_format_2(**options):
    algorithms = [sg.SteadyState(10, selection="linear-rank"), sg.Generational(8, offspring=12)]
    fixed, noisy = sg.Jump(12, 2), sg.Noisy(sg.NK(10, 2), sd=0.1)
    problems = [fixed, sg.Changing(sg.OneMax(12), every=40), noisy]
    rules = {"evaluations": "10*n", "target": {fixed: 11}, "stagnation": 5}
    return sg.run(algorithms, problems, improvements=True, **rules, **options)


def takeovers_of_format_2(**options):
    return sg.simulate([sg.Takeover(9, max_steps=20), sg.Takeover(9, "generational")], **options)


@pytest.mark.parametrize(
    ("name", "call", "configurations"),
    [("2/run", searches_of_format_2, 6), ("2/simulate", takeovers_of_format_2, 2)],
)
def test_format_2_opens_whole_resumes_and_extends(tmp_path, computed, name, call, configurations):
    folder = copy_of(name, tmp_path)
    assert sg.load(folder).missing == 0
    assert_same(sg.load(folder), call(replicates=5, seed=5))
    computed.clear()
    extended = call(replicates=7, out=folder)
    assert (len(computed), stored_rows(folder)) == (2 * configurations, 7 * configurations)
    assert_same(extended, call(replicates=7, seed=5))
    assert_same(sg.load(folder), extended)


def trees(folder):
    described = [record.description for record in storage.read(folder)[0]]
    return [
        (each.id, each.algorithm_id, each.algorithm.as_json(), each.full_texts, each.problem)
        for each in described
    ], [form.as_json() for each in described for form in (each.problem.form, *each.problem.forms)]


def test_the_labels_of_format_2_become_the_trees_of_fresh_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    every_kind.run(replicates=2, out="fresh")
    assert trees(FIXTURES / "2-every-kind") == trees("fresh")
    folder = copy_of("2-every-kind", tmp_path)
    extended = every_kind.run(replicates=3, out=folder)
    assert stored_rows(folder) == len(extended.runs) == 3 * 7 * 3
    assert trees(folder) == trees("fresh")


def test_the_labels_of_format_1_become_the_trees_of_fresh_results(tmp_path):
    searches(replicates=1, seed=5, out=tmp_path)
    assert trees(FIXTURES / "1/run") == trees(tmp_path)


def searches_of_format_3(**options):
    edges = [(node, (3 * node + 1) % 20) for node in range(20)]
    algorithms = [
        sg.SteadyState(10, replacement="worst:ties=random", asynchronous=3),
        sg.Cellular(sg.Graph(edges), update="new-sweep"),
        sg.Islands(sg.Generational(6), sg.Torus(2, 2), every=2, selection=2),
    ]
    problems = [sg.Trap(12), sg.Noisy(sg.Function(every_kind.ones, 12), sd=1)]
    return sg.run(algorithms, problems, generations=4, measures=["fixed", "distinct"], **options)


def takeovers_of_format_3(**options):
    return sg.simulate([sg.Takeover(9), sg.Takeover(algorithm=sg.Cellular(sg.Ring(9)))], **options)


@pytest.mark.parametrize(
    ("name", "call", "configurations"),
    [("3/run", searches_of_format_3, 6), ("3/simulate", takeovers_of_format_3, 2)],
)
def test_format_3_opens_whole_resumes_and_extends(tmp_path, name, call, configurations):
    folder = copy_of(name, tmp_path)
    assert sg.load(folder).missing == 0
    assert_same(sg.load(folder), call(replicates=3, seed=5))
    extended = call(replicates=5, out=folder)
    assert stored_rows(folder) == 5 * configurations
    assert_same(extended, call(replicates=5, seed=5))
    assert_same(sg.load(folder), extended)
