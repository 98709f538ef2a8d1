"""Ranks every feature by its CPU time over what its parts should cost.

A case is a generator in one of the `survey_*.py` files. It prepares its inputs and yields
`(name, work, parts)`. Each part is a call, or a `(count, call)` that counts so many times.
"""

import gc
import inspect
import resource
import time

import pytest
import survey_calls
import survey_engine
import survey_features

CASES = [
    case
    for module in (survey_engine, survey_calls, survey_features)
    for name, case in inspect.getmembers(module, inspect.isgeneratorfunction)
    if case.__module__ == module.__name__ and not name.startswith("_")
]


def clock():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cpu_seconds(call):
    """The least of up to 30 rounds, which stop once they have taken 0.05 s."""
    rounds = []
    while len(rounds) < 30 and sum(rounds) < 0.05:
        started = clock()
        call()
        rounds.append(clock() - started)
    return min(rounds)


@pytest.fixture(scope="module")
def ranking(list_lines):
    rows = []
    yield rows
    list_lines(
        f"{ours / parts:7.1f} times its parts {1000 * ours:9.2f} ms {1000 * parts:9.2f} ms  {name}"
        for name, ours, parts in sorted(rows, key=lambda row: row[2] / row[1])
    )


@pytest.fixture(scope="module", autouse=True)
def _libraries_loaded():
    survey_calls.warm_up()
    # A full collection of the libraries' objects would fall on whichever case it met.
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_survey(case, ranking, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    timed = {}
    for name, work, parts in case():
        ours, expected = cpu_seconds(work), 0
        for part in parts:
            count, call = part if isinstance(part, tuple) else (1, part)
            if call not in timed:
                timed[call] = cpu_seconds(call)
            expected += count * timed[call]
        ranking.append((name, ours, expected))
    assert timed
