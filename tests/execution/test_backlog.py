"""How work is cut up."""

import ssga_fast as sg
from hypothesis import given
from hypothesis import strategies as st
from ssga_fast.execution import arguments
from ssga_fast.execution.backlog import Backlog, Task
from ssga_fast.execution.configuration import Cost


def configurations(algorithms="steady-state", problems="onemax:n=8", evaluations=1000):
    return arguments.searches(algorithms, problems, evaluations=evaluations).configurations


def assignments(tasks, workers):
    backlog, taken = Backlog(tasks), []
    while backlog:
        taken.append(backlog.take(workers, backlog.fair_seconds(workers, 0.2)))
    return taken


@given(
    st.integers(0, 200),
    st.integers(1, 700),
    st.sampled_from([1, 3, 16, 64]),
    st.sampled_from([None, 1e-5, 1e-3, 1]),
    st.integers(1, 4),
)
def test_each_replicate_is_assigned_once_and_groups_stay_whole(start, count, group, each, workers):
    (configuration,) = configurations()
    configuration.cost = Cost(each, group, 2**16, 0, False)
    wanted = range(start, start + count)
    spans = [one.replicates for one in assignments([Task(configuration, [wanted])], workers)]
    assert [at for span in spans for at in span] == list(wanted)
    if count >= group * workers:
        assert all(len(span) % group == 0 for span in spans[:-1])


def test_steady_state_runs_on_a_costly_problem_come_in_whole_batches():
    (configuration,) = configurations(problems=sg.NK(1000, 4), evaluations=50_000)
    taken = assignments([Task(configuration, [range(256)])], workers=2)
    # The batch of an NK kernel is 64 genomes with AVX-512, and else 32.
    assert [len(one.replicates) for one in taken] in ([64] * 4, [32] * 8)


def test_the_configurations_of_one_landscape_stay_together():
    each = configurations(
        sg.grid(sg.SteadyState, selection=[2, 50]), sg.grid(sg.OneMax, n=[8, 9, 70])
    )
    taken = assignments([Task(one, [range(1)]) for one in each], workers=2)
    lengths = [one.configuration.problem.n for one in taken]
    assert lengths[::2] == lengths[1::2]
