"""The expected evaluations to a target, and the coverage of their interval."""

import numpy as np
import pytest
import ssga_fast as sg
from scipy import stats
from ssga_fast.analysis import expected
from synthetic import BUDGET, record, results_of, times


def estimate(solved_at):
    return expected.of_runs(np.where(solved_at > 0, solved_at, BUDGET), solved_at > 0, BUDGET)


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.mark.parametrize("success", [0.03, 0.2, 0.6, 0.9, 0.98, 1])
@pytest.mark.parametrize("count", [15, 100])
def test_the_interval_covers_however_many_runs_fail(success, count):
    rng = np.random.default_rng(1)
    truth = 500.5 + BUDGET * (1 - success) / success
    drawn = [times(rng, count, success) for _ in range(800)]
    # Runs that all succeed speak only for the time of a success.
    truths = [500.5 if solved_at.all() else truth for solved_at in drawn]
    covered = np.mean(
        [e.low <= t <= e.high for e, t in zip(map(estimate, drawn), truths, strict=True)]
    )
    # With few successes or few failures their count is coarse, and so is the rate.
    coarse = count * min(success, 1 - success) < 5
    assert 0.92 <= covered <= (1 if coarse else 0.975)


def test_the_interval_covers_over_instances_of_unequal_difficulty():
    rng = np.random.default_rng(1)

    def pooled():
        solved_at = np.array([times(rng, 10, success) for success in rng.beta(1, 2, 12)])
        spent = np.where(solved_at > 0, solved_at, BUDGET)
        means = spent.mean(axis=1), (solved_at > 0).mean(axis=1)
        return expected.of_instances(*means, estimate(solved_at.ravel()))

    assert 0.93 <= coverage((pooled() for _ in range(800)), 500.5 + 2 * BUDGET) <= 0.98


def test_the_interval_covers_for_random_search_cut_short():
    # Each evaluation hits one of 2^8 genomes, so restarts expect 256, though 68% of runs fail.
    options = {"generations": 0, "target": "optimum", "replicates": 30 * 400, "seed": 1}
    sampler = sg.SteadyState(100)
    solved_at = sg.run(sampler, sg.OneMax(8), **options).runs.solved_at.fillna(0).to_numpy(int)
    groups = solved_at.reshape(400, 30)
    estimates = (expected.of_runs(np.where(at > 0, at, 100), at > 0, 100) for at in groups)
    assert coverage(estimates, 256) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize(
    ("problems", "over"),
    [(sg.Jump(20, 2), None), (sg.grid(sg.NK, n=8, k=1, instance=range(4)), "instance")],
)
def test_runs_that_all_succeed_have_one_interval_whatever_the_cap(problems, over):
    options = {"target": 0.5 if over else "optimum", "replicates": 100, "seed": 1}
    near, far = (
        sg.run(sg.SteadyState(10), problems, evaluations=e, **options) for e in (10**5, 10**9)
    )
    assert near.runs.solved.all()
    row = far.summary(over=over).iloc[0]
    assert row.equals(near.summary(over=over).iloc[0])
    assert row.success_low < 1
    assert "does not allow for unseen failures" in str(far)
    if not over:
        student = stats.ttest_1samp(far.runs.solved_at.astype(float), 0).confidence_interval()
        assert (row.expected_low, row.expected_high) == pytest.approx(student, rel=0.03)


def test_a_failure_is_never_summarised_as_a_time():
    some, none = [100, 0, 0, 0], [0] * 4
    results = results_of([record(f"{at}", [1] * 4, solved_at=at) for at in (some, none)])
    summary = results.summary("evaluations")
    assert summary["mean"].tolist() == [100 + 3 * BUDGET, np.inf]
    assert summary["median"].tolist() == [np.inf] * 2
    # Four failures leave room for a failure rate of 0.025^(1/4) = 0.398, and no less.
    assert summary.expected_low[1] == pytest.approx(BUDGET * 0.398 / 0.602, rel=0.01)
    assert summary.expected_high[1] == np.inf
    text = results.table().to_markdown()
    assert "(25% solved)" in text
    assert "(0% solved)" in text
