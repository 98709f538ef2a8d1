"""A store knows what was asked of it, and says what it lacks."""

import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_same, python, wait_for
from hypothesis import given
from hypothesis import strategies as st
from ssga_fast import api
from ssga_fast.execution import arguments
from ssga_fast.records import Block, Description, Record, Request, count_missing

ALGORITHMS = [sg.SteadyState(10), sg.Generational(10)]


def shard(index, folder, **options):
    plan = arguments.searches(ALGORITHMS, sg.Trap(12), evaluations=50, replicates=12, **options)
    return api.execute(plan, out=folder, shard=(index, 3))


def merge(folders, into):
    for folder in folders:
        shutil.copytree(folder / "parts", into / "parts", dirs_exist_ok=True)
    return sg.load(into)


@pytest.mark.parametrize("sign", ["ssga-meta", "started"])
def test_a_kill_before_the_first_replicate_ends_leaves_all_missing(tmp_path, sign):
    code = """
        import pathlib, sys, time, ssga_fast as sg
        def stuck(bits):
            pathlib.Path(sys.argv[1], "started").touch()
            time.sleep(100)
        sg.run(["steady-state", "generational"], sg.Function(stuck, 8), generations=1,
               replicates=7, out=sys.argv[1])
    """
    with python(code, tmp_path) as process:
        wait_for((tmp_path / sign).exists)
        process.kill()
    assert sg.load(tmp_path).missing == 14


@pytest.mark.parametrize("small_request", [2000, 0])
def test_parts_alone_show_a_forgotten_shard(tmp_path, monkeypatch, small_request):
    monkeypatch.setattr("ssga_fast.storage.store.SMALL_REQUEST", small_request)
    folders = [tmp_path / name for name in "abc"]
    for index, folder in enumerate(folders, 1):
        shard(index, folder, seed=4)
    assert merge(folders[:2], tmp_path / "merged").missing == 8
    whole = sg.run(ALGORITHMS, sg.Trap(12), evaluations=50, replicates=12, seed=4)
    assert_same(merge(folders, tmp_path / "merged"), whole)


def test_shards_without_a_seed_share_one(tmp_path):
    folders = [tmp_path / name for name in "abc"]
    for index, folder in enumerate(folders, 1):
        shard(index, folder)
        shard(index, tmp_path / "shared")
    merged = merge(folders, tmp_path / "merged")
    assert (len(merged.runs), merged.missing) == (24, 0)
    assert_same(merged, sg.load(tmp_path / "shared"))


ranges = st.builds(range, st.integers(0, 20), st.integers(21, 40), st.sampled_from([1, 1, 1, 3]))
short_ranges = st.integers(0, 35).map(lambda start: range(start, start + 4))


@given(st.lists(ranges | short_ranges, min_size=1, max_size=4), st.sets(st.integers(0, 45)))
def test_missing_is_what_any_request_lacks(asked, found):
    blocks = [Block({"replicate": np.array([at])}, None) for at in sorted(found)]
    requests = [Request({"a": None, "absent": None}, each) for each in asked]
    wanted = set().union(*asked)
    lacking = count_missing([Record(Description("a", sg.Takeover(9).form), blocks)], requests)
    assert lacking == len(wanted - found) + len(wanted)


def test_parts_that_cannot_be_listed_are_an_error(tmp_path, monkeypatch):
    shard(1, tmp_path)
    if hasattr(os, "geteuid") and os.geteuid() > 0:
        (tmp_path / "parts").chmod(0)
    else:
        # Permissions do not bind root, or Windows.
        def guarded(call):
            def listing(path):
                if Path(path).name == "parts":
                    raise PermissionError(13, "Permission denied", path)
                return call(path)

            return listing

        for name in "listdir", "scandir":
            monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    try:
        with pytest.raises(PermissionError, match="parts"):
            sg.load(tmp_path)
    finally:
        (tmp_path / "parts").chmod(0o700)


def failing(error, after):
    seen = []

    def fitness(bits):
        if len(seen) == after:
            raise error
        seen.append(bits.sum())
        return seen[-1]

    return sg.Function(fitness, 40), seen


def test_an_error_in_the_fitness_carries_the_results_so_far(tmp_path):
    problem, seen = failing(KeyError("late"), after=250)
    with pytest.raises(KeyError, match="late") as caught:
        sg.run(ALGORITHMS[0], problem, evaluations=100, replicates=5, out=tmp_path)
    results = caught.value.results
    assert list(results.runs.stopped) == ["budget", "budget", "interrupted"]
    assert results.best_genome.sum() == max(seen)
    assert results.missing == sg.load(tmp_path).missing == 3


@pytest.mark.parametrize(("after", "finished"), [(50, 0), (250, 2)])
def test_saving_an_interrupted_result_says_what_it_leaves_out(tmp_path, after, finished):
    with pytest.raises(sg.Interrupted) as caught:
        sg.run(ALGORITHMS[0], failing(KeyboardInterrupt, after)[0], evaluations=100, replicates=5)
    with pytest.warns(UserWarning, match=f"saved {finished} finished .* left out 1 interrupted"):
        caught.value.results.save(tmp_path)
    assert sg.load(tmp_path).missing == 5 - finished


@pytest.mark.parametrize("wanted", [range(5), range(3, 14), range(1, 16, 4)])
def test_part_of_a_stored_block_is_computed_only_for_its_trace(tmp_path, wanted, computed):
    def run(**options):
        return sg.run(ALGORITHMS, sg.NK(20, 2), evaluations=50, seed=1, diversity=True, **options)

    fresh = run(replicates=wanted)
    run(replicates=16, out=tmp_path)
    computed.clear()
    part = run(replicates=wanted, out=tmp_path)
    assert part.runs.equals(fresh.runs)
    assert str(part) == str(fresh)
    assert not computed
    assert_same(pickle.loads(pickle.dumps(part)), fresh)
    assert_same(part, fresh)
    assert len(computed) == 2 * len(wanted)


def test_rows_stored_before_the_optimum_was_known_count_as_solved(tmp_path, monkeypatch):
    def run(**options):
        return sg.run(ALGORITHMS, sg.OneMax(12), evaluations=60, seed=1, **options)

    with monkeypatch.context() as earlier:
        earlier.setattr(sg.OneMax, "optimum", None)
        run(replicates=8, out=tmp_path)
    fresh = run(replicates=12)
    assert 0 < fresh.select(replicate=range(8)).runs.solved.mean() < 1
    assert_same(run(replicates=12, out=tmp_path), fresh)
    assert_same(sg.load(tmp_path), fresh)


def test_parts_from_two_versions_of_a_function_are_noticed(tmp_path):
    def run(weight, replicates, out):
        problem = sg.Function(lambda bits: weight * bits.sum(), 8)
        sg.run(ALGORITHMS, problem, evaluations=20, replicates=replicates, seed=1, out=out)

    run(1, range(2), tmp_path / "a")
    run(2, range(2, 4), tmp_path / "b")
    with pytest.warns(UserWarning, match="different versions of your code"):
        merge([tmp_path / "a", tmp_path / "b"], tmp_path / "merged")
    with pytest.raises(ValueError, match="has changed"):
        run(1, range(4), tmp_path / "merged")
