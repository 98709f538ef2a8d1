"""What a ranking says of changing and noisy problems."""

import pytest
import ssga_fast as sg


def printed(problem):
    return str(sg.run(sg.SteadyState(10), problem, evaluations=200, replicates=2, seed=1))


@pytest.mark.parametrize("every", [199, 200])
def test_it_says_if_the_budget_ends_before_the_first_change(every):
    text = printed(sg.Changing(sg.OneMax(8), every))
    assert ("No run met a change" in text) == (every == 200)


def test_it_says_what_solved_means_under_noise():
    assert "may return another genome" in printed(sg.Noisy(sg.OneMax(4), sd=1))
    assert "may return another genome" not in printed(sg.OneMax(4))
