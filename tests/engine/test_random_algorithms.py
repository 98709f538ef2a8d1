"""What holds for every algorithm, on random ones with noise, change and events."""

import numpy as np
import pandas as pd
import ssga_fast as sg
import strategies
from helpers import assert_same
from hypothesis import given, reject, settings
from hypothesis import strategies as st

MEASURES = ["diversity", "distinct", "fixed", "fitness_sd"]
algorithms = st.one_of(
    strategies.algorithms, strategies.cellular, strategies.islands, strategies.asynchronous
)


def ones_and_runs(batch):
    return batch.sum(axis=1) + (batch[:, 1:] == batch[:, :-1]).sum(axis=1) / 4


def observed(problem, every, sd):
    """The problem, changing if `every` is given and noisy if `sd` is."""
    problem = sg.Changing(problem, every, 0.3) if every else problem
    return sg.Noisy(problem, sd, flip=0.2) if sd else problem


@settings(max_examples=60)
@given(
    algorithms,
    st.sampled_from([sg.OneMax(4), sg.Trap(64), sg.NK(70, 3, instance="per-replicate")]),
    st.none() | st.integers(5, 200),
    st.none() | st.floats(0.01, 2),
    st.floats(2, 7),
)
def test_a_replicate_is_the_same_however_it_is_run(algorithm, landscape, every, sd, generations):
    budget = int(generations * algorithm.population) + 130
    problem = observed(landscape, every, sd)

    def run(**options):
        return sg.run(algorithm, problem, evaluations=budget, seed=3, **options)

    try:
        algorithm.check_on(problem)
    except ValueError:
        reject()
    together = run(replicates=20, threads=1)
    runs = together.runs
    assert (runs.evaluations <= budget).all()
    assert (runs.final_mean <= runs.final_best + 1e-9).all()
    if every or sd:
        assert (runs.best <= runs.final_best).all()
        assert (runs.online <= runs.offline + 1e-9).all()
    else:
        assert (runs.final_best <= runs.best).all()
    assert_same(run(replicates=20, threads=3), together)
    alone = run(replicates=range(17, 18), measures=MEASURES, improvements=True)
    pd.testing.assert_frame_equal(
        alone.runs[runs.columns], together.select(replicate=17).runs, check_exact=True
    )
    np.testing.assert_array_equal(alone.genomes[0], together.genomes[17])


@settings(max_examples=60)
@given(algorithms, st.integers(0, 4))
def test_the_record_matches_the_evaluations(algorithm, generations):
    batches = []

    def spy(batch):
        batches.append(batch.copy())
        return ones_and_runs(batch)

    problem = sg.Function(spy, 4 if ",initial=" in str(algorithm) else 12, vectorized=True)
    try:
        algorithm.check_on(problem)
    except ValueError:
        reject()
    results = sg.run(algorithm, problem, generations=generations, seed=3, improvements=True)
    genomes, run = np.concatenate(batches), results.runs.iloc[0]
    scores = ones_and_runs(genomes)
    assert (run.evaluations, run.best, run.best_at) == (
        len(scores),
        scores.max(),
        scores.argmax() + 1,
    )
    np.testing.assert_array_equal(results.best_genome, genomes[scores.argmax()])
    records = np.flatnonzero(np.diff(np.maximum.accumulate(scores), prepend=-1))
    assert results.improvements.evaluation.tolist() == (records + 1).tolist()
