"""Assertions that simulated takeovers agree with what is known."""

import numpy as np
import ssga_fast as sg


def assert_share(share, expected, *counts):
    """Within five standard errors of samples of these sizes."""
    variance = np.clip(expected * (1 - expected), 0, 1) * sum(1 / count for count in counts)
    assert np.all(np.abs(share - expected) <= 5 * np.sqrt(variance) + 1 / min(counts))


def assert_agree(results, models=None):
    """With the exact model of each takeover, or of the one given in its place."""
    for takeover, modelled in zip(results.takeovers, models or results.takeovers, strict=True):
        simulated, exact = results[takeover], sg.model(modelled)
        count = len(simulated.runs)
        assert_share(simulated.probability, exact.probability, count)
        steps = [exact.quantile(q, given_takeover=True) for q in (0.02, 0.25, 0.5, 0.75, 0.98)]
        assert_share(simulated.cdf(steps), exact.cdf(steps), count)
        error = exact.std() / simulated.runs.taken_over.sum() ** 0.5
        assert abs(simulated.mean() - exact.mean()) <= 5 * error
        growth = simulated.growth().merge(exact.growth(), on="step")
        # A share's variance is at most that of a coin with its mean.
        assert_share(growth.share_x, growth.share_y, count)
