"""Storing, resuming and loading."""

import errno
import json
import os
import pickle
import random
import shutil
import time

import duckdb
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import assert_same, python
from ssga_fast.storage import parts

ALGORITHMS = [sg.SteadyState(10), sg.SteadyState(12, replacement="oldest"), sg.Generational(10)]
PROBLEMS = [sg.Trap(12), sg.NK(70, 2)]


def run(algorithms=ALGORITHMS, **options):
    return sg.run(
        algorithms, PROBLEMS, **{"evaluations": 100, "replicates": 11, "seed": 1} | options
    )


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_what_is_stored_loads_the_same(tmp_path):
    results = run(out=tmp_path / "out", diversity=True, improvements=True, target=11)
    results.save(tmp_path / "saved")
    for loaded in sg.load(tmp_path / "out"), sg.load(tmp_path / "saved"):
        assert_same(loaded, results)
        assert loaded.improvements.equals(results.improvements)
        assert (loaded.provenance, loaded.missing) == (results.provenance, 0)


def test_takeovers_resume_and_load(tmp_path):
    takeovers = sg.grid(sg.Takeover, population=[30, 9], replacement=["oldest", "worst"])
    sg.simulate(takeovers[1:], replicates=77, seed=3, out=tmp_path)
    resumed = sg.simulate(takeovers, replicates=300, out=tmp_path)
    assert_same(resumed, sg.simulate(takeovers, replicates=300, seed=3))
    assert_same(sg.load(tmp_path), resumed)


def test_only_missing_work_is_done(tmp_path, computed):
    run(ALGORITHMS[:2], replicates=range(3, 8), out=tmp_path)
    before = files(tmp_path)
    computed.clear()
    extended = run(out=tmp_path, seed=None)
    assert len(computed) == 6 * 11 - 4 * 5
    assert_same(run(out=tmp_path), extended)
    assert len(computed) == 6 * 11 - 4 * 5
    assert_same(extended, run())
    assert_same(sg.load(tmp_path), extended)
    assert before.items() < files(tmp_path).items()


@pytest.mark.parametrize("replicates", [range(3), range(5, 20), range(0, 15, 2)])
def test_any_range_of_a_stored_study_is_right_and_computed_once(tmp_path, replicates, computed):
    run(out=tmp_path)
    assert_same(run(out=tmp_path, replicates=replicates), run(replicates=replicates))
    computed.clear()
    run(out=tmp_path, replicates=replicates)
    assert not computed
    assert len(sg.load(tmp_path).runs) == 6 * len({*range(11), *replicates})


def test_an_extension_records_what_the_store_did(tmp_path):
    rich = {"diversity": True, "improvements": True}
    run(out=tmp_path, replicates=4, **rich)
    assert_same(run(out=tmp_path), run())
    assert_same(sg.load(tmp_path), run(**rich))
    assert sg.load(tmp_path).improvements.equals(run(**rich).improvements)


def test_a_failed_call_leaves_nothing_missing(tmp_path):
    with pytest.raises(ZeroDivisionError):
        sg.run(
            ALGORITHMS, sg.Function(lambda bits: 1 / 0, 4), evaluations=100, seed=1, out=tmp_path
        )
    with pytest.raises(ValueError, match=r"no runs yet: remove .*ssga-meta"):
        run(out=tmp_path, seed=2)
    run(out=tmp_path)
    assert sg.load(tmp_path).missing == 0


def test_ctrl_c_during_the_last_write_loses_nothing(tmp_path, monkeypatch):
    encode, presses = parts.encode, [KeyboardInterrupt]

    def interrupted(*arguments):
        if presses:
            raise presses.pop()
        return encode(*arguments)

    monkeypatch.setattr(parts, "encode", interrupted)
    with pytest.raises(sg.Interrupted):
        run(out=tmp_path)
    assert_same(sg.load(tmp_path), run())


def test_saving_never_mixes_two_functions(tmp_path):
    def of(weight, replicates):
        problem = sg.Function(lambda bits: weight * bits.sum(), 16)
        return sg.run(ALGORITHMS[0], problem, evaluations=50, replicates=replicates, seed=1)

    of(1, 4).save(tmp_path)
    before = files(tmp_path)
    of(1, 4).save(tmp_path)
    with pytest.raises(ValueError, match="has changed"):
        of(2, range(4, 8)).save(tmp_path)
    with pytest.raises(ValueError, match="holds other results"):
        pickle.loads(pickle.dumps(of(2, 6))).save(tmp_path)
    assert files(tmp_path) == before


def test_more_recording_is_computed_and_less_is_reused(tmp_path, computed):
    for recording in {}, {"diversity": True}, {"improvements": True}:
        assert_same(run(out=tmp_path, **recording), run(**recording))
    computed.clear()
    plain = run(out=tmp_path)
    assert not computed
    assert_same(plain, run())
    both, loaded = run(diversity=True, improvements=True), sg.load(tmp_path)
    assert_same(loaded, both)
    assert loaded.improvements.equals(both.improvements)


def test_pandas_and_duckdb_read_the_parts(tmp_path):
    results = run(out=tmp_path)
    expected = results.runs.groupby("algorithm", observed=True).best.sum().to_dict()
    table = pd.read_parquet(tmp_path / "parts")
    assert table.groupby("algorithm", observed=True).best.sum().to_dict() == pytest.approx(expected)
    query = f"select algorithm, sum(best) from '{tmp_path}/parts/*.parquet' group by 1"
    assert dict(duckdb.sql(query).fetchall()) == pytest.approx(expected)
    row = table[table.problem == "nk:n=70,k=2"].iloc[0]
    genome = np.unpackbits(np.frombuffer(row.genome, np.uint8), count=70, bitorder="little")
    assert (PROBLEMS[1].evaluate(genome), json.loads(row.parameters)["k"]) == (row.best, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 2}, "seed 1, not 2"),
        ({"evaluations": 101}, "evaluations 100, not 101"),
        ({"target": 3}, "target None, not 3"),
    ],
)
def test_a_folder_holds_one_budget_and_seed(tmp_path, options, message):
    run(out=tmp_path)
    before = files(tmp_path)
    with pytest.raises(ValueError, match=message):
        run(out=tmp_path, **options)
    with pytest.raises(ValueError, match=message):
        run(**options).save(tmp_path)
    with pytest.raises(ValueError, match="'run', not 'simulate'"):
        sg.simulate(sg.Takeover(5), seed=1, out=tmp_path)
    assert files(tmp_path) == before


def test_another_stream_version_loads_but_does_not_resume(tmp_path, monkeypatch):
    results = run(out=tmp_path)
    monkeypatch.setattr("ssga_fast._core.STREAM_VERSION", 99)
    assert_same(sg.load(tmp_path), results)
    with pytest.raises(ValueError, match="stream version 1, not 99"):
        run(out=tmp_path)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr("ssga_fast.storage.folder.FORMAT_VERSION", 4)
        run(out=tmp_path)
    with pytest.raises(ValueError, match="format version 4"):
        sg.load(tmp_path)


def test_a_part_from_another_study_is_refused(tmp_path):
    run(out=tmp_path / "a")
    run(out=tmp_path / "b", seed=2)
    shutil.copytree(tmp_path / "b/parts", tmp_path / "a/parts", dirs_exist_ok=True)
    with pytest.raises(ValueError, match=r"part-.* seed 2, not 1"):
        sg.load(tmp_path / "a")


def test_the_users_files_are_left_alone(tmp_path):
    (tmp_path / "parts").mkdir()
    for name in "notes.txt", "settings.json", "parts/part-1.parquet", "parts/.mine.tmp":
        (tmp_path / name).write_text("mine")
    before = files(tmp_path)
    assert_same(run(out=tmp_path), sg.load(tmp_path))
    assert before.items() < files(tmp_path).items()


@pytest.mark.parametrize(
    "harm", [lambda b: b[:200], lambda b: b"", lambda b: b[:300] + b"!" + b[301:]]
)
def test_a_damaged_part_is_named_and_computed_again(tmp_path, harm):
    run(out=tmp_path, replicates=4)
    (part,) = tmp_path.glob("parts/*")
    results = run(out=tmp_path)
    part.write_bytes(damaged := harm(part.read_bytes()))
    with pytest.warns(UserWarning, match=part.name):
        assert sg.load(tmp_path).missing == 24
    with pytest.warns(UserWarning, match=part.name):
        assert_same(run(out=tmp_path), results)
    assert_same(sg.load(tmp_path), results)
    assert damaged in files(tmp_path).values()


def test_lost_settings_are_taken_from_the_parts(tmp_path):
    results = run(out=tmp_path)
    (tmp_path / "ssga-meta/settings.json").write_text("{")
    with pytest.raises(ValueError, match=r"settings\.json is damaged"):
        sg.load(tmp_path)
    shutil.rmtree(tmp_path / "ssga-meta")
    assert_same(run(out=tmp_path, seed=None), results)


def test_a_full_disk_is_named_and_harms_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(out=tmp_path)
    (part,) = tmp_path.glob("parts/*")
    part.unlink()
    run(out=tmp_path, replicates=4)
    before = files(tmp_path)
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        with pytest.raises(OSError, match=r"cannot write to .*No space left"):
            run(out=tmp_path)
    assert files(tmp_path) == before
    assert_same(run(out=tmp_path), run())


WORKER = """
    import sys, ssga_fast as sg
    from ssga_fast.execution import threads
    from ssga_fast.storage import store
    store.FLUSH_SECONDS, threads.JOB_SECONDS = 0, 0.004
    out = sys.argv[1]
    algorithms = sg.grid(sg.SteadyState, population=50, replacement=sg.REPLACEMENTS)
    sg.run(algorithms, "nk:n=64,k=6", evaluations=20_000, replicates=60, threads=1, out=out)
"""


def unbroken(seed):
    algorithms = sg.grid(sg.SteadyState, population=50, replacement=sg.REPLACEMENTS)
    return sg.run(algorithms, "nk:n=64,k=6", evaluations=20_000, replicates=60, seed=seed)


def test_a_study_killed_at_random_moments_resumes_to_the_same_results(tmp_path):
    rng, sizes = random.Random(1), []
    while not sizes or sg.load(tmp_path).missing:
        with python(WORKER, tmp_path) as worker:
            while (
                len(list(tmp_path.glob("parts/part-*"))) <= sum(sizes[-1:])
                and worker.poll() is None
            ):
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.25))
            worker.kill()
        sizes.append(len(list(tmp_path.glob("parts/part-*"))))
        assert len(sizes) < 99
    loaded = sg.load(tmp_path)
    assert len(sizes) > 1
    assert_same(loaded, unbroken(loaded.provenance["seed"]))


def test_processes_that_start_together_agree_on_one_seed(tmp_path):
    workers = [python(WORKER, tmp_path / "new") for _ in range(3)]
    for worker in workers:
        worker.communicate(timeout=120)
    assert [worker.returncode for worker in workers] == [0, 0, 0]
    loaded = sg.load(tmp_path / "new")
    assert_same(loaded, unbroken(loaded.provenance["seed"]))


def test_a_fitness_that_changes_the_working_directory_does_not_move_the_store(
    tmp_path, monkeypatch
):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)

    def wandering(bits):
        os.chdir(elsewhere)
        return bits.sum()

    problem = sg.Function(wandering, 8)
    results = sg.run(sg.SteadyState(4), problem, generations=2, replicates=3, out="study")
    assert_same(sg.load(tmp_path / "study"), results)
    assert not any(elsewhere.iterdir())
