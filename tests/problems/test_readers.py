"""Problem files."""

import gzip
import pickle

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given
from hypothesis import strategies as st

CNF = "c three clauses\np cnf 3 3\n1 -2 0\n2 3 0\n-1 -3 0\n"
GRAPH = "3 3\n1 2 5\n2 3 -1.5\n1 3 2\n"
TABLES = '3 2\n2 0 2\n"00" 1\n"01" 20\n"10" 300\n"11" 4000\n1 1\n"1" 0.5\n"0" -0.25\n'
GENOMES = ["000", "100", "001", "011", "111"]
SCORES = {
    CNF: [2, 2, 3, 2, 2],
    GRAPH: [0, 7, 0.5, 7, 0],
    TABLES: [0.75, 299.75, 19.75, 20.5, 4000.5],
}
SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "tabs and blank lines": lambda text: text.replace(" ", "\t ").replace("\n", " \n\n").encode(),
    "no last newline": lambda text: text.strip().encode(),
    "comments": lambda text: ("# é\n%% x\n" + text.replace("\n", " # y\nc z\n")).encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")

    def call(content, name="problem.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sg.read_problem(folder / name)

    return call


@pytest.mark.filterwarnings("ignore:.*no final newline")
@pytest.mark.parametrize("text", SCORES, ids=["cnf", "graph", "tables"])
@pytest.mark.parametrize("form", SAVED)
def test_files_as_they_come(read, text, form):
    problem = read(SAVED[form](text))
    assert problem.evaluate(GENOMES).tolist() == SCORES[text]
    assert problem == read(text) == pickle.loads(pickle.dumps(problem))


def test_clauses_may_span_lines_and_close_as_satlib_does(read):
    assert read("p  cnf 3 3\n1\n-2 0 2 3\n0 -1 -3 0\n%\n0\n\n") == read(CNF)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file ends before its header"),
        ("p wcnf 3 3 9\n", "line 1: expected a header"),
        (CNF.encode("utf-16"), "line 1: expected a header in UTF-8"),
        (CNF.replace("3 3", "3 4"), "line 5: the file ends after 3 of its header's 4 clauses"),
        (CNF.replace("3 3", "3 2"), "line 5: there are more than the 2 clauses"),
        (CNF[:-2], "line 5: the file ends inside a clause"),
        (CNF.replace("2 3", "2 4"), "line 4: a literal must be an integer from -3 to 3, not '4'"),
        (CNF + "%\n1 0\n", "line 7: expected nothing after"),
        (GRAPH.replace("1 2 5", "0 2 5"), "line 2: a node must be an integer from 1 to 3, not '0'"),
        (GRAPH.replace("-1.5", "nan"), "line 3: a weight must be a finite number"),
        (GRAPH.replace("-1.5", "1,5"), "line 3: a weight must be a finite number"),
        (GRAPH[:-2], "line 4: expected an edge"),
        (GRAPH[:-6], "line 3: the file ends before edge 3"),
        (GRAPH + "1 2 1\n", "line 5: the file goes on past the 3 entries"),
        ("9999999 1\n1 2 3\n", "line 1: .* from 1 to 1000000"),
        (TABLES.replace("2 0 2", "2 0 3"), "line 2: a variable must be an integer from 0 to 2"),
        (TABLES.replace('"01"', '"00"'), 'line 4: subfunction 1 has the pattern "00" twice'),
        (TABLES.replace('"11" 4000\n', ""), "line 6: expected a quoted pattern of 2 bits"),
        (gzip.compress(CNF.encode(), mtime=0)[:-9], "damaged or cut-off gzip"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, text, message):
    with pytest.raises(ValueError, match=f"problem.txt.* {message}"):
        read(text)


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr("ssga_fast.limits.PROBLEM_FILE_BYTES", 999)
    with pytest.raises(ValueError, match="past the limit"):
        read(gzip.compress((CNF + "\n" * 1000).encode()))


@given(st.sampled_from(list(SCORES)), st.data())
def test_a_lost_or_doubled_line_is_never_misread(read, text, data):
    lines = [line for line in text.splitlines(keepends=True) if not line.startswith("c")]
    at = data.draw(st.integers(0, len(lines) - 1))
    damaged = data.draw(
        st.sampled_from([lines[:at], lines[:at] + lines[at + 1 :], lines[: at + 1] + lines[at:]])
    )
    with pytest.raises(ValueError, match=r"line \d+"):
        read("".join(damaged))


@pytest.mark.parametrize("text", SCORES, ids=["cnf", "graph", "tables"])
@pytest.mark.filterwarnings("error:.*no final newline")
def test_a_file_cut_anywhere_is_never_misread_silently(read, text):
    for end in range(len(text) - 1):
        with pytest.raises((ValueError, UserWarning), match=r"line \d+"):
            read(text[:end])


@pytest.mark.filterwarnings("ignore:.*no final newline")
@given(st.sampled_from(list(SCORES)), st.integers(0, 70), st.integers(0, 3), st.binary(max_size=3))
def test_damaged_bytes_give_an_error_or_a_problem_that_runs(read, text, at, lost, junk):
    try:
        problem = read(text.encode()[:at] + junk + text.encode()[at + lost :])
    except ValueError as error:
        problem = error
    if isinstance(problem, ValueError):
        assert "problem.txt" in str(problem)
    else:
        assert np.isfinite(sg.run(sg.SteadyState(4), problem, generations=2, seed=1).runs.best[0])


@given(st.lists(st.lists(st.integers(-70, 70).filter(bool), max_size=4), min_size=1), st.randoms())
def test_a_formula_scores_its_satisfied_clauses(read, clauses, rng):
    body = "".join(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)
    bits = [rng.random() < 0.5 for _ in range(70)]
    satisfied = sum(any(bits[abs(x) - 1] == (x > 0) for x in clause) for clause in clauses)
    assert read(f"p cnf 70 {len(clauses)}\n{body}").evaluate(bits) == satisfied


@pytest.mark.parametrize(
    "landscape", [sg.NK(70, 3, instance=2), sg.NK(9, 0), sg.NK(8, 7, "adjacent")]
)
def test_a_landscape_can_be_written_and_read_back(landscape, tmp_path):
    landscape.write(tmp_path / "nk.txt")
    genomes = np.random.default_rng(1).random((200, landscape.n)) < 0.5
    scores = sg.read_problem(tmp_path / "nk.txt").evaluate(genomes)
    np.testing.assert_allclose(scores, landscape.evaluate(genomes), rtol=1e-14)


def test_a_store_knows_a_file_by_its_content(read, tmp_path):
    def run(problem):
        return sg.run(sg.SteadyState(4), problem, generations=2, seed=1, out=tmp_path)

    run(read(GRAPH))
    assert run(read(GRAPH, "renamed.txt")).runs.problem[0] == "renamed.txt"
    assert len(list(tmp_path.glob("parts/*"))) == 1
    assert run(read(GRAPH.replace(" 5", " 50"))).runs.best[0] > 40
    assert sg.load(tmp_path).runs.problem.nunique() == 2
