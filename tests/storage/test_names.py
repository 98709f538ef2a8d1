"""Problems that share a name, and names that are hard to store."""

import os
import sys

import pytest
import ssga_fast as sg
from helpers import assert_same


def run(problems, algorithm="steady-state:population=6", **options):
    return sg.run(algorithm, problems, evaluations=60, replicates=2, seed=1, **options)


def bests(results):
    return results.runs.groupby("problem", observed=True).best.max().to_dict()


def graph(path, weight):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"2 1\n1 2 {weight}\n")
    return path


def ones(bits):
    return bits.sum()


def test_files_with_one_name_get_labels_that_differ(tmp_path):
    files = [graph(tmp_path / "a/1.txt", 3), graph(tmp_path / "b/1.txt", 4)]
    together = run(files)
    assert bests(together) == {"a/1.txt": 3, "b/1.txt": 4}
    for file in files:
        assert list(bests(run(file, out=tmp_path / "out"))) == ["1.txt"]
    assert bests(sg.load(tmp_path / "out")) == bests(together)
    assert_same(run(files, out=tmp_path / "out"), together)


def test_a_file_that_changed_under_its_path_is_another_problem(tmp_path):
    for weight in 3, 4:
        run(graph(tmp_path / "1.txt", weight), out=tmp_path / "out")
    assert sorted(bests(sg.load(tmp_path / "out")).values()) == [3, 4]


def test_one_function_at_two_lengths_gets_labels_that_differ(tmp_path):
    problems = sg.grid(sg.Function, fn=ones, n=[2, 3])
    assert bests(run(problems)) == {"ones:n=2": 2, "ones:n=3": 3}
    for problem in problems:
        run(problem, out=tmp_path)
    assert bests(sg.load(tmp_path)) == {"ones:n=2": 2, "ones:n=3": 3}


def test_two_functions_with_one_name_and_length_are_refused():
    with pytest.raises(ValueError, match="its own name="):
        run([sg.Function(lambda bits: 1, 4), sg.Function(lambda bits: 2, 4)])


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are bytes")
def test_a_file_name_in_latin_1_is_stored(tmp_path):
    results = run(graph(tmp_path / os.fsdecode(b"caf\xe9.txt"), 3), out=tmp_path / "out")
    assert_same(sg.load(tmp_path / "out"), results)
    assert b"caf" in str(results).encode()


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    results = run("onemax:n=8", out="~/runs")
    results.save("~/saved")
    assert_same(sg.load("~/saved"), sg.load(tmp_path / "home/runs"))
    assert not (tmp_path / "~").exists()


def test_long_initial_genomes_come_back_from_a_store(tmp_path):
    algorithm = sg.SteadyState(6, initial=["01" * 40, "10" * 40])
    run("onemax:n=80", algorithm, out=tmp_path)
    assert sg.load(tmp_path).winner == algorithm
