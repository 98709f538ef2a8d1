"""Takeover under the schemes that go by a table or by generations, and their models."""

import pytest
import ssga_fast as sg
from workloads import Workload, takeover


@pytest.mark.parametrize(
    ("replacement", "selection", "limit"),
    [("oldest", "linear-rank", 2), ("rank", "exponential-rank", 3), ("generational", 2, 1.25)],
)
def test_a_step_against_oldest(replacement, selection, limit, times_as_long):
    def call():
        values = sg.Takeover(500, replacement, selection)
        return sg.simulate(values, replicates=8192, seed=1, threads=1, progress=False)

    workload = Workload(call, int(call().runs.steps.sum()))
    times_as_long(workload, takeover(replicates=8192), at_most=limit)


@pytest.mark.long
def test_the_slowest_generational_model(in_turns, target):
    def chance(selection):
        return sg.model(sg.Takeover(5000, "generational", selection)).probability

    neutral, ours, theirs = in_turns(lambda: chance(1), lambda: chance(2), rounds=2)
    assert neutral == pytest.approx(1 / 5000)
    target(ours / theirs, "times as long", at_most=12)
