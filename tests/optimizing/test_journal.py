import errno
import multiprocessing
import os
import random
import shutil
import time
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import posix_only, wait_for
from searches import calls_of, forking, in_a_fork

STORED = Path(__file__).parent.parent / "journals" / "1"
SMALL = sg.SteadyState(10)


def reopened(folder, **options):
    with sg.Search(SMALL, **{"n": 20, "out": folder} | options) as search:
        return search.result


@pytest.fixture
def written(tmp_path):
    return sg.optimize(sg.NK(20, 3), SMALL, calls=30, batch=4, seed=1, out=tmp_path)


@posix_only
@forking
def test_a_run_killed_at_random_moments_repeats_only_the_calls_in_flight(tmp_path):
    log, landscape, kills = str(tmp_path / "calls.txt"), sg.NK(40, 3), 50

    def logged(bits):
        with open(log, "ab", buffering=0) as file:  # noqa: PTH123
            file.write(bits.tobytes())
        return landscape.evaluate(bits)

    def go(calls):
        problem = sg.Function(logged, 40)
        return sg.optimize(problem, SMALL, calls=calls, batch=3, seed=1, out=tmp_path, vouch=True)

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
    assert calls_of(resumed) == calls_of(unbroken)
    assert total <= Path(log).stat().st_size // 40 <= total + kills + 2  # Two new bests.


def without_seconds(content):
    return [line for line in content.splitlines() if not line.startswith(b"seconds,")]


def test_a_journal_cut_anywhere_goes_on_to_the_same_history(tmp_path):
    def go():
        problem = sg.OneMax(6)
        return sg.optimize(problem, sg.SteadyState(3), calls=7, batch=2, seed=1, out=tmp_path)

    whole, journal = go(), tmp_path / "journal.csv"
    content = journal.read_bytes()
    for length in [*range(0, len(content), 9), *range(len(content) - 30, len(content))]:
        journal.write_bytes(content[:length])
        assert go().genomes.tolist() == whole.genomes.tolist()
        assert without_seconds(journal.read_bytes()) == without_seconds(content)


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
        (lambda lines: lines[:5] + lines[6:], "cannot replay line 12 .* not fully told"),
        (lambda lines: [*lines[:6], *lines[5:]], "line 7 .* not asked for"),
        (lambda lines: [*lines[:4], "tell,1.01E+19,0.5,\n"], "line 5 .* not 20 zeros and ones"),
        (lambda lines: [lines[0], *lines[2:]], "line 2 .* must be the start"),
        (lambda lines: [lines[0], lines[1].replace(": 2,", ": 9,", 1)], "format version 9"),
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


@posix_only
@forking
def test_a_full_disk_loses_at_most_one_call_and_the_run_goes_on(tmp_path):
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
    assert reopened(tmp_path).calls in (process.exitcode - 1, process.exitcode)
    assert process.exitcode > 20
    assert calls_of(go()) == calls_of(sg.optimize(sg.NK(20, 3), SMALL, calls=200, seed=1))


@posix_only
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


@posix_only
@forking
def test_the_lock_survives_a_backup_of_the_folder(tmp_path):
    def intrude():
        with pytest.raises(RuntimeError, match="another process is writing"):
            sg.Search(SMALL, n=20, out=tmp_path / "run").ask()

    with sg.Search(SMALL, n=20, out=tmp_path / "run"):
        shutil.copytree(tmp_path / "run", tmp_path / "backup")
        process = in_a_fork(intrude)
        process.join()
    assert process.exitcode == 0


@posix_only
@forking
def test_a_fork_that_outlives_a_killed_writer_does_not_hold_the_lock(tmp_path):
    reading, writing = os.pipe()

    def die_and_leave_a_fork():
        os.close(writing)
        with sg.Search(SMALL, n=20, out=tmp_path):
            if os.fork() == 0:
                (tmp_path / "forked").touch()
                os.read(reading, 1)
            os._exit(0)

    process = in_a_fork(die_and_leave_a_fork)
    try:
        wait_for(lambda: (tmp_path / "forked").exists() and not process.is_alive())
        assert reopened(tmp_path).calls == 0
    finally:
        os.close(writing)
        os.close(reading)


@posix_only
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_file_system_without_locks_is_named(code, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(OSError, match=r"has no locks.*another disk"):
        reopened(tmp_path)


def save_as_an_editor_does(journal):
    shutil.copy(journal, journal.with_suffix(".new"))
    journal.with_suffix(".new").replace(journal)


@posix_only
@pytest.mark.parametrize(
    "meddle",
    [
        save_as_an_editor_does,
        lambda journal: journal.write_bytes(journal.read_bytes().replace(b"\n", b"\r\n")),
        lambda journal: shutil.rmtree(journal.parent),
    ],
    ids=["replaced", "saved-in-place", "removed"],
)
def test_a_journal_that_is_taken_away_during_a_run_is_an_error_at_once(meddle, tmp_path):
    journal, made = tmp_path / "run" / "journal.csv", []

    def meddling(bits):
        made.append(bits)
        if len(made) == 21:
            meddle(journal)
        return bits.sum()

    with pytest.raises(OSError, match=r"another program has .*journal\.csv") as raised:
        sg.optimize(sg.Function(meddling, 20), SMALL, calls=300, out=journal.parent)
    assert raised.value.results.genomes.tolist() == [bits.tolist() for bits in made]
    assert len(made) == 21
    assert not journal.exists() or reopened(journal.parent).calls == 20


@posix_only
def test_a_search_goes_on_with_a_journal_that_was_saved_but_not_without_one(tmp_path):
    search = sg.Search(SMALL, n=20, out=tmp_path / "run")
    genomes = search.ask(2)
    save_as_an_editor_does(tmp_path / "run" / "journal.csv")
    with pytest.raises(OSError, match="saved or replaced"):
        search.tell(genomes[0], 1)
    search.tell(genomes[0], 1)
    shutil.rmtree(tmp_path / "run")
    with pytest.raises(OSError, match="moved or removed") as raised:
        search.tell(genomes[1], 2)
    with pytest.raises(FileNotFoundError, match="has gone"):
        search.ask()
    assert raised.value.results.calls == search.result.calls == 2


def test_a_journal_in_another_encoding_is_named_with_its_line(tmp_path):
    def accented(bits):
        raise ValueError("café fermé")

    sg.optimize(sg.Function(accented, 20), SMALL, calls=2, on_error="worst", out=tmp_path)
    assert reopened(tmp_path).history.error[0] == "ValueError: café fermé"
    journal = tmp_path / "journal.csv"
    journal.write_bytes(journal.read_text("utf-8").encode("cp1252"))
    with pytest.raises(ValueError, match=r"line 6 of .*journal\.csv is not UTF-8"):
        reopened(tmp_path)


def test_a_journal_with_a_very_long_record_reopens(tmp_path):
    space = sg.Space(name=sg.Choice([f"compound-number-{i}" for i in range(8200)]))
    with sg.Search(SMALL, n=space, out=tmp_path) as search:
        search.tell(search.ask(2), [1, 2])
    assert reopened(tmp_path, n=space).best == 2
