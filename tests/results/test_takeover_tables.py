"""Takeovers beside their models, and takeovers of whole algorithms."""

import numpy as np
import pytest
import ssga_fast as sg


def test_each_takeover_is_followed_by_the_models_that_cover_it():
    cells = sg.Takeover(algorithm=sg.Cellular(sg.Torus(4, 4)))
    takeovers = [sg.Takeover(12), sg.Takeover(200, "oldest"), cells]
    results = sg.simulate(takeovers, replicates=400, seed=1)
    beside = results.beside_models()
    sources = ["simulation", "exact model", "simulation", "branching model", "simulation"]
    assert beside.table.source.tolist() == sources
    simulated, modelled = beside.table.iloc[2], beside.table.iloc[3]
    assert simulated.loss_low < modelled.loss < simulated.loss_high
    assert "approximation for large populations" in str(beside)
    assert "model" not in str(results)
    assert results[cells].takeovers == results.select(graph=sg.Torus(4, 4)).takeovers == [cells]
    with pytest.raises(ValueError, match="did you mean 'branching'"):
        results.models(["branchng"])


@pytest.mark.parametrize("replicates", [1, 7, 100, 301])
def test_the_summary_is_that_of_the_runs(replicates):
    islands = sg.Islands(sg.SteadyState(5, replacement="random"), sg.Ring(3), every=1)
    results = sg.simulate(sg.Takeover(algorithm=islands, copies=2), replicates=replicates, seed=1)
    row, runs = results.summary().iloc[0], results.runs
    np.testing.assert_array_equal(results.times, np.sort(runs.steps[runs.taken_over]))
    np.testing.assert_allclose(
        row[["probability", "mean_given_takeover", "std_given_takeover"]].to_numpy(float),
        [runs.taken_over.mean(), results.mean(), results.std()],
    )
    assert row.fillna(-1)[["t50", "t99"]].tolist() == [
        results.quantile(q) or -1 for q in (0.5, 0.99)
    ]
    assert results.growth().share.iloc[0] == pytest.approx(2 / 15)
