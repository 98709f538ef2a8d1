"""Tables and statistics on large results."""

import numpy as np
import pytest
import ssga_fast as sg
from ssga_fast.results import results_of


def study(algorithms=100, problems=30, replicates=100, **options):
    """Short runs, since only the count of rows matters here."""
    return sg.run(
        sg.grid(sg.SteadyState, population=4, mutation=np.linspace(0.01, 0.5, algorithms).tolist()),
        sg.grid(sg.OneMax, n=range(8, 8 + problems)),
        evaluations=40,
        replicates=replicates,
        seed=1,
        **options,
    )


def afresh(results):
    """The same results, with nothing cached."""
    return results_of(results.dataset.records, results.dataset.origin)


VIEWS = {
    "table": lambda results: results.table().to_latex(),
    "ranks": lambda results: str(results.ranks()),
    "print": str,
    "summary": lambda results: results.summary(),
    "runs": lambda results: results.runs,
    "select": lambda results: results.select(n=range(8, 20), solved=False).runs,
}


@pytest.mark.parametrize("stop", [None, "optimum"])
@pytest.mark.parametrize("view", ["table", "ranks"])
def test_a_papers_study(view, stop, in_turns, target):
    results = study(target=stop)
    _, seconds, _ = in_turns(lambda: VIEWS[view](afresh(results)), rounds=3)
    target(seconds, "s", at_most=10)


@pytest.mark.long
@pytest.mark.parametrize(
    "larger", [{"algorithms": 1000}, {"problems": 300}, {"replicates": 1000}], ids=str
)
@pytest.mark.parametrize("view", ["table", "ranks"])
def test_ten_times_that(view, larger, in_turns, target):
    small, large = study(), study(**larger)
    _, seconds, usual = in_turns(
        lambda: VIEWS[view](afresh(large)), lambda: VIEWS[view](afresh(small)), rounds=3
    )
    # Ranks test every pair of algorithms.
    needed = 100 if view == "ranks" and "algorithms" in larger else 10
    target(seconds / usual, "x the time", at_most=1.2 * needed)


@pytest.mark.parametrize("shape", [(8, 1, 125_000), (100, 10, 1000), (1000, 10, 100)], ids=str)
@pytest.mark.parametrize("view", ["print", "summary", "runs", "select"])
def test_a_million_rows(view, shape, in_turns, target):
    results = study(*shape)
    _, seconds, _ = in_turns(lambda: VIEWS[view](afresh(results)), rounds=3)
    target(seconds, "s", at_most=3)
