"""Measures and simulated time, on their way through runs and stores."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import assert_same

ALGORITHMS = [
    sg.SteadyState(12, asynchronous=4),
    sg.Cellular(sg.Graph([(0, 1), (1, 2), (2, 3), (3, 0)], size=5)),
    sg.Islands(sg.Generational(6), sg.Ring(3), every=2),
]
ALL = ["fixed", "distinct", "fitness_sd", "diversity"]


def run(algorithms=ALGORITHMS, **options):
    return sg.run(
        algorithms, sg.Trap(16), **{"generations": 4, "replicates": 5, "seed": 3} | options
    )


def test_each_column_holds_the_measure_of_its_name():
    genomes = ["00001111", "00001111", "00000001", "00111111"]
    algorithm = sg.SteadyState(4, initial=genomes)
    results = sg.run(algorithm, sg.OneMax(8), generations=0, measures=ALL)
    # The six pairs differ in 0, 3, 2, 3, 2 and 5 bits. Bits 0, 1 and 7 are the same in all.
    expected = {
        "fixed": 3 / 8,
        "distinct": 3,
        "fitness_sd": np.std([4, 4, 1, 6]),
        "diversity": 15 / 6 / 8,
    }
    for name, value in expected.items():
        assert results.runs[f"final_{name}"].item() == pytest.approx(value)
        assert results.trace[name].item() == pytest.approx(value)


def test_a_trace_ends_at_the_mean_of_the_final_values():
    results = run(ALGORITHMS[0], measures=ALL)
    last = results.trace.iloc[-1]
    for curve, column in {"time": "time"}.items() | {(name, f"final_{name}") for name in ALL}:
        assert last[curve] == pytest.approx(results.runs[column].mean())
        assert last[f"{curve}_se"] == pytest.approx(results.runs[column].sem())


def test_diversity_is_short_for_its_measure():
    assert_same(run(diversity=True), run(measures="diversity"))


def test_a_store_gives_any_of_its_measures_in_any_order(tmp_path, computed):
    stored = run(measures=ALL, out=tmp_path)
    assert_same(sg.load(tmp_path), stored)
    for measures in ["diversity", "fixed"], []:
        fresh = run(measures=measures)
        computed.clear()
        assert_same(run(measures=measures, out=tmp_path), fresh)
        assert not computed
    assert_same(run(measures=ALL, replicates=3, out=tmp_path), run(measures=ALL, replicates=3))


def test_a_store_gains_a_measure_and_keeps_those_that_it_had(tmp_path):
    run(measures="fixed", out=tmp_path)
    run(measures="distinct", replicates=7, out=tmp_path)
    assert_same(sg.load(tmp_path), run(measures=["distinct", "fixed"], replicates=7))
    assert len(pd.read_parquet(tmp_path / "parts")) == 3 * (5 + 7)


def test_a_measure_that_only_some_replicates_have_is_named_and_left_out(tmp_path):
    run(ALGORITHMS[0], measures="fixed", out=tmp_path)
    run(ALGORITHMS[0], measures="distinct", replicates=2, out=tmp_path)
    with pytest.warns(UserWarning, match="only some replicates .* have distinct;"):
        assert_same(sg.load(tmp_path), run(ALGORITHMS[0], measures="fixed"))


def test_a_stored_algorithm_is_rebuilt(tmp_path):
    run(out=tmp_path)
    assert [r.description.value() for r in sg.load(tmp_path).dataset.records] == ALGORITHMS


@pytest.mark.parametrize(
    ("measures", "message"),
    [(["distinkt"], "did you mean 'distinct'"), ([True], "a measure must be"), (7, "not 7")],
)
def test_a_wrong_measure_is_named(measures, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run(measures=measures)


def ones_named(name, scale=1):
    def ones(population):
        return scale * population.genomes.sum(axis=1).mean()

    ones.__name__ = ones.__qualname__ = name
    return ones


def test_a_measure_of_ones_own_goes_by_its_name_among_the_others():
    measures = ["fixed", ones_named("ones"), "distinct", ones_named("twice", 2)]
    with ThreadPoolExecutor(2) as executor:
        results = sg.run(
            ALGORITHMS, "onemax:n=9", generations=3, measures=measures, executor=executor
        )
    np.testing.assert_allclose(results.runs.final_ones, results.runs.final_mean)
    np.testing.assert_allclose(results.trace.twice, 2 * results.trace.current_mean)


def test_a_store_resumes_with_a_measure_of_ones_own_or_without_it(tmp_path):
    measures = [ones_named("ones"), "fixed"]
    run(measures=measures, replicates=2, out=tmp_path)
    assert_same(run(measures=measures, out=tmp_path), run(measures=measures))
    assert_same(sg.load(tmp_path), run(measures=measures))
    assert_same(run(replicates=6, out=tmp_path), run(replicates=6))
    with pytest.warns(UserWarning, match="have ones;"):
        assert_same(sg.load(tmp_path), run(measures="fixed", replicates=6))


def test_a_changed_measure_is_refused_unless_it_is_vouched_for(tmp_path):
    stored = run(measures=ones_named("ones"), out=tmp_path)
    with pytest.raises(ValueError, match="ones"):
        run(measures=ones_named("ones", 2), replicates=6, out=tmp_path)
    assert sg.load(tmp_path).missing == 0
    assert_same(run(measures=ones_named("ones", 2), out=tmp_path, vouch=True), stored)


@pytest.mark.parametrize("name", ["best", "mean", "distinct", "time", "fixed_se"])
def test_a_measure_may_not_take_the_name_of_another_column(name):
    with pytest.raises(ValueError, match=f"cannot be named '{name}'"):
        run(measures=ones_named(name))


def test_two_measures_may_not_share_a_name():
    with pytest.raises(ValueError, match="both named 'ones'"):
        run(measures=[ones_named("ones"), ones_named("ones", 2)])
