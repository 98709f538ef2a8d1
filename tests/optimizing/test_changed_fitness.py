"""A journal goes on with the function that wrote it, and with no other."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import ssga_fast as sg
from helpers import output_of
from searches import calls_of

JOURNALS = Path(__file__).parent.parent / "journals"
SMALL = sg.SteadyState(10)


def test_a_changed_function_or_args_is_refused_until_vouched_for(tmp_path):
    def go(fn, weights, **options):
        problem = sg.Function(fn, 3, args=(np.array(weights),), name="f")
        return sg.optimize(problem, SMALL, out=tmp_path, **options)

    with pytest.raises(ZeroDivisionError):
        go(lambda bits, w: 1 / 0, [1, 2, 3], calls=2)
    go(lambda bits, w: bits @ w, [1, 2, 3], calls=2)
    before = (tmp_path / "journal.csv").read_bytes()
    for fn, weights in (lambda bits, w: bits @ w, [1, 2, 4]), (lambda bits, w: w @ bits, [1, 2, 3]):
        with pytest.raises(ValueError, match="vouch=True"):
            go(fn, weights, calls=4)
    assert (tmp_path / "journal.csv").read_bytes() == before
    assert go(np.dot, [1, 2, 3], calls=4, vouch=True).calls == 4
    assert go(np.dot, [1, 2, 3], calls=6).calls == 6


def from_a_database():
    with closing(sqlite3.connect("data/signs.db")) as database:
        return database.execute("select sign from signs").fetchone()[0]


def set_sign(sign, monkeypatch):
    Path("data/fold0.csv").write_text(str(sign))
    monkeypatch.setenv("SIMULATOR_SIGN", str(sign))
    with closing(sqlite3.connect("data/signs.db")) as database:
        database.executescript(
            f"drop table if exists signs; create table signs as select {sign} sign"
        )


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize(
    "read",
    [
        lambda: sum(float(Path(f"data/fold{i}.csv").read_text()) for i in range(1)),
        lambda: float(next(Path("data").glob("*.csv")).read_text()),
        lambda: float(os.environ["SIMULATOR_SIGN"]),
        from_a_database,
    ],
    ids=["formatted", "glob", "environment", "sqlite"],
)
def test_the_probe_notices_a_change_in_what_the_function_reads(read, noisy, tmp_path, monkeypatch):
    random = np.random.default_rng(1)
    problem = sg.Function(
        lambda bits: read() * bits.sum() + noisy * random.normal(), 20, noisy=noisy
    )

    def go(sign, calls):
        set_sign(sign, monkeypatch)
        return sg.optimize(problem, SMALL, calls=calls, seed=1, out="run").calls

    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    assert (go(1, 20), go(1, 22)) == (20, 22)
    before = Path("run/journal.csv").read_bytes()
    for calls in 22, 30:
        with pytest.raises(ValueError, match="vouch=True"):
            go(-1, calls)
    assert Path("run/journal.csv").read_bytes() == before


def test_a_declared_file_is_watched_where_no_probed_genome_would_show_it(tmp_path):
    def go(text):
        (tmp_path / "rare.txt").write_text(text)
        problem = sg.Function(np.sum, 20, depends_on=[tmp_path / "rare.txt"])
        return sg.optimize(problem, calls=3, out=tmp_path / "run")

    assert calls_of(go("1")) == calls_of(go("1"))
    with pytest.raises(ValueError, match=r"rare\.txt"):
        go("2")


def test_a_function_that_keeps_a_log_and_a_cache_is_still_itself(tmp_path):
    cache, log = {}, tmp_path / "log"

    def logged(bits):
        with log.open("a") as file:
            print(bits.sum(), file=file)
        return cache.setdefault(bits.tobytes(), bits.sum())

    problem = sg.Function(logged, 20)
    for limit in 5, 10:
        assert sg.optimize(problem, calls=limit, out=tmp_path).calls == len(cache) == limit
    cache.clear()
    assert sg.optimize(problem, calls=15, out=tmp_path).calls == 15


def test_a_probe_that_fails_once_is_tried_again(tmp_path):
    def served(bits):
        outages = int((tmp_path / "outages").read_text())
        (tmp_path / "outages").write_text(str(outages - 1))
        return 1 / 0 if outages > 0 else bits.sum()

    def go(outages):
        (tmp_path / "outages").write_text(str(outages))
        return sg.optimize(sg.Function(served, 20), calls=5, on_error="worst", out=tmp_path)

    assert calls_of(go(0)) == calls_of(go(2))
    with pytest.raises(ValueError, match="vouch=True"):
        go(9)


def test_another_built_in_problem_or_other_added_noise_is_refused(tmp_path):
    function = sg.Function(np.sum, 20)
    pairs = [
        (sg.NK(20, 3), sg.NK(20, 3, instance=1)),
        (sg.Noisy(function, sd=1, flip=0.5), sg.Noisy(function, sd=2, flip=0.5)),
    ]
    for number, (first, second) in enumerate(pairs):
        for calls in 3, 6:
            sg.optimize(first, calls=calls, seed=1, out=tmp_path / str(number))
        with pytest.raises(ValueError, match="vouch=True"):
            sg.optimize(second, calls=9, out=tmp_path / str(number))


SETS = """
import sys, ssga_fast as sg
space = sg.Space(tags=sg.Choice([set("abcdef"), [frozenset("ghijk")], {"x": set("lmnop")}]))
problem = sg.Function(lambda tags: len(tags), space)
print(sg.optimize(problem, calls=int(sys.argv[2]), seed=1, out=sys.argv[1]).calls)
"""


def test_a_choice_of_sets_resumes_under_another_hash_seed(tmp_path):
    for calls in "2", "3":
        assert output_of(SETS, tmp_path, calls, env=os.environ | {"PYTHONHASHSEED": calls}) == calls


def test_options_that_swap_places_are_refused_by_a_search(tmp_path):
    def opened(options, out, **more):
        return sg.Search(SMALL, n=sg.Space(f=sg.Choice(options)), out=tmp_path / out, **more)

    functions, words = [lambda x: x + 1, lambda x: x * 2], ["a", "b"]
    for options, out in (functions, "functions"), (words, "words"):
        with opened(options, out) as search:
            search.tell(search.ask(), 1)
        opened(options, out).close()
    with pytest.raises(ValueError, match=r"options of a Choice.*vouch=True"):
        opened(functions[::-1], "functions")
    assert opened(functions[::-1], "functions", vouch=True).result.calls == 1
    with pytest.raises(ValueError, match=r"a/b', not .*b/a'"):
        opened(words[::-1], "words", vouch=True)


@pytest.mark.parametrize("project", ["1-project", "2-project"])
def test_stored_journals_resume_in_another_folder_without_vouching(project, tmp_path):
    """Each was begun by its `tune.py` on Python 3.11: the first with release 0.2.0."""
    folder = shutil.copytree(JOURNALS / project, tmp_path / "moved")
    journals = {path: path.read_bytes() for path in folder.glob("*/journal.csv")}

    def resume():
        command = [sys.executable, folder / "tune.py", "45"]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    if project == "2-project":
        # No probed genome shows this edit, so the stored fingerprint must mean something here.
        script = (folder / "tune.py").read_text()
        (folder / "tune.py").write_text(script.replace("depth == 2", "depth == 21"))
        assert "the change is in its code" in resume().stderr
        (folder / "tune.py").write_text(f"# A comment.\n{script}")
    ended = resume()
    assert (ended.stderr, ended.stdout.split()) == ("", ["45"] * len(journals))
    for path, before in journals.items():
        after = path.read_bytes()
        assert after.startswith(before)
        assert (before.count(b"\ntell,"), after.count(b"\ntell,")) == (30, 45)
    if project == "1-project":
        (folder / "scale.txt").write_text("-2\n")
        assert "now scores" in resume().stderr
