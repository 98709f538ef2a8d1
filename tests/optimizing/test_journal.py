import multiprocessing
import os
import random
import shutil
import sys
import time
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import ssga_fast as sg

STORED = Path(__file__).parent.parent / "journals" / "1"
SMALL = sg.SteadyState(10)
posix = pytest.mark.skipif(sys.platform == "win32", reason="it forks")
forking = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def reopened(folder, **options):
    with sg.Search(SMALL, **{"n": 20, "out": folder} | options) as search:
        return search.result


@pytest.fixture
def written(tmp_path):
    return sg.optimize(sg.NK(20, 3), SMALL, calls=30, batch=4, seed=1, out=tmp_path)


@posix
@forking
def test_a_run_killed_at_random_moments_repeats_only_the_calls_in_flight(tmp_path):
    log, landscape, kills = str(tmp_path / "calls.txt"), sg.NK(40, 3), 50

    def logged(bits):
        with open(log, "ab", buffering=0) as file:  # noqa: PTH123
            file.write(bits.tobytes())
        return landscape.evaluate(bits)

    def go(calls):
        problem = sg.Function(logged, 40)
        return sg.optimize(problem, SMALL, calls=calls, batch=3, seed=1, out=tmp_path)

    go(1)
    moments, journal = random.Random(1), tmp_path / "journal.csv"
    for _ in range(kills):
        size = journal.stat().st_size
        process = multiprocessing.get_context("fork").Process(target=go, args=(10**6,))
        process.start()
        # Most are killed while they write, and the others while they start or replay.
        patient = moments.random() < 0.8
        while patient and journal.stat().st_size <= size:
            assert process.is_alive()
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.002))
        process.kill()
        process.join()
    total = go(0).calls + 20
    resumed = go(total)
    unbroken = sg.optimize(landscape, SMALL, calls=total, batch=3, seed=1)
    assert total > 2 * kills
    assert resumed.history.equals(unbroken.history)
    assert total <= Path(log).stat().st_size // 40 <= total + kills


def test_a_journal_cut_anywhere_goes_on_to_the_same_history(tmp_path):
    def go():
        problem = sg.OneMax(6)
        return sg.optimize(problem, sg.SteadyState(3), calls=7, batch=2, seed=1, out=tmp_path)

    whole, journal = go(), tmp_path / "journal.csv"
    content = journal.read_bytes()
    for length in [*range(0, len(content), 9), *range(len(content) - 30, len(content))]:
        journal.write_bytes(content[:length])
        assert go().genomes.tolist() == whole.genomes.tolist()
        assert journal.read_bytes().rstrip() == content.rstrip()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text.rstrip(),
        lambda text: text + b"\n\n",
        lambda text: text + b"\0" * 100,
    ],
    ids=["crlf", "bom-and-no-last-break", "blank-lines", "power-cut"],
)
def test_a_journal_survives_an_editor_or_a_power_cut(saved, written, tmp_path):
    journal = tmp_path / "journal.csv"
    journal.write_bytes(saved(journal.read_bytes()))
    assert reopened(tmp_path).history.equals(written.history)
    sg.optimize(sg.NK(20, 3), SMALL, calls=40, out=tmp_path)
    assert reopened(tmp_path).calls == 40


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:5] + lines[6:], "cannot replay line 8 .* not fully told"),
        (lambda lines: [*lines[:5], *lines[4:]], "line 6 .* not asked for"),
        (lambda lines: [*lines[:4], "tell,1.01E+19,0.5,\n"], "line 5 .* not 20 zeros and ones"),
        (lambda lines: [lines[0], *lines[2:]], "line 2 .* must be the start"),
        (lambda lines: [lines[0], lines[1].replace(": 1,", ": 9,", 1)], "format version 9"),
        (lambda lines: ["day,weather\n", "1,fine"], "is no journal"),
    ],
)
def test_a_damaged_journal_is_named_and_left_as_it_is(damage, message, written, tmp_path):
    journal = tmp_path / "journal.csv"
    text = "".join(damage(journal.read_text().splitlines(keepends=True)))
    journal.write_text(text)
    with pytest.raises(ValueError, match=message):
        reopened(tmp_path)
    assert journal.read_text() == text


@pytest.mark.parametrize(
    "other", [{"n": 21}, {"seed": 2}, {"minimize": True}, {"noisy": True}, {"repair": abs}], ids=str
)
def test_the_journal_of_another_search_is_refused(other, written, tmp_path):
    with pytest.raises(ValueError, match=f"holds a search with {next(iter(other))} "):
        reopened(tmp_path, **other)


def test_other_tools_read_it(written, tmp_path):
    path = tmp_path / "journal.csv"
    table = pd.read_csv(path, dtype={"genome": str})
    told = table[table.event == "tell"]
    assert told.genome.tolist() == written.history.genome.tolist()
    assert told.fitness.tolist() == pytest.approx(written.history.fitness.tolist(), rel=1e-14)
    assert duckdb.read_csv(str(path)).max("fitness").fetchall() == [(written.best,)]


def test_a_journal_of_format_1_opens_and_goes_on(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    search = sg.Search(sg.SteadyState(4), n=8, repair=lambda bits: bits, out=tmp_path)
    found = search.result
    assert (found.calls, found.errors, found.seed) == (13, 1, 1)
    assert found.best == found.genomes[found.history.error == ""].sum(axis=1).max()
    assert len(search.ask()) == 2


def in_a_fork(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


@posix
@forking
def test_a_full_disk_loses_one_call_and_the_run_goes_on(tmp_path):
    import resource

    def go():
        return sg.optimize(sg.NK(20, 3), SMALL, calls=200, seed=1, out=tmp_path)

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
        with pytest.raises(OSError, match=r"cannot write to .*journal\.csv.* are safe") as raised:
            go()
        os._exit(raised.value.results.calls)

    process = in_a_fork(fill)
    process.join()
    assert reopened(tmp_path).calls == process.exitcode > 30
    assert go().history.equals(sg.optimize(sg.NK(20, 3), SMALL, calls=200, seed=1).history)


@posix
@forking
def test_a_writer_in_another_process_is_refused_until_it_dies(tmp_path):
    started = multiprocessing.get_context("fork").Event()

    def hold():
        with sg.Search(SMALL, n=20, out=tmp_path):
            started.set()
            time.sleep(60)

    process = in_a_fork(hold)
    try:
        assert started.wait(30)
        with pytest.raises(RuntimeError, match="another process is writing"):
            reopened(tmp_path)
    finally:
        process.kill()
        process.join()
    assert reopened(tmp_path).calls == 0
